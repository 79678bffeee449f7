"""Try a method or classifier on a little data before the long run."""

from collections.abc import Callable, Sequence

import numpy as np

from mixboost.data.task import Task
from mixboost.errors import MixboostError
from mixboost.experiment.protocol import DEFAULT_PROTOCOL
from mixboost.plugins.specs import Spec
from mixboost.runs.grid import Series, trimmed
from mixboost.runs.store import BROKEN, METRICS
from mixboost.workers.unit import Cell, Row, Unit

MOST_ROWS_PER_CLASS = 1000
TIME_LIMIT = 120

Compute = Callable[[Unit], dict[int, Row]]


def inspect(specs: Sequence[Spec], compute: Compute) -> list[Row]:
    """Load and build each spec in a worker, and return what kind it is."""
    y = np.array([0, 0, 1, 1], dtype=np.int8)
    toy = Task(id="toy", title="", source="", seed_name="", X=np.eye(4), y=y)
    cells = [Cell(position, spec, None) for position, spec in enumerate(specs)]
    rows = compute(Unit(toy, 1, 0, DEFAULT_PROTOCOL, cells, purpose="inspect"))
    for cell in cells:
        if rows[cell.key]["status"] != "ok":
            raise MixboostError(explain(f"{cell.method.label} cannot be loaded", rows[cell.key]))
    return [rows[cell.key] for cell in cells]


def check(spec: Spec, candidates: Sequence[Series], compute: Compute) -> str:
    """Run the smallest cell that uses `spec` twice; return what went wrong, if anything did."""
    series = min(candidates, key=lambda s: (np.inf if s.k == "all" else s.k, s.task.X.size))
    task = trimmed(series.task, series.k, MOST_ROWS_PER_CLASS)
    unit = Unit(task, series.k, 0, DEFAULT_PROTOCOL, [series.cell])
    place = f"{spec.label} failed its check on {task.id} with {series.k} minority rows"

    first = compute(unit)[series.cell.key]
    if first["status"] in BROKEN:
        return explain(place, first)
    second = compute(unit)[series.cell.key]
    same_rows = first.get("training_set") == second.get("training_set")
    scores = [[row.get(metric, 0.0) for metric in METRICS] for row in (first, second)]
    if not (same_rows and np.allclose(scores[0], scores[1], rtol=0, atol=1e-9)):
        raise MixboostError(
            f"{place}: it is not repeatable, as two runs with one seed differ. Take a parameter "
            "named random_state, make every generator from it, as in "
            "numpy.random.default_rng(random_state), and keep no state between calls."
        )
    return ""


def explain(headline: str, row: Row) -> str:
    trace = row.get("traceback", "")
    return f"{headline}:\n{trace}{row['reason']}"
