"""The regression check: today's scores against the reference, and its verdicts against a list."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from mixboost.analysis.drift import CELL_TOLERANCE, drift
from mixboost.defaults import SEEDS
from mixboost.errors import MixboostError
from mixboost.methods import registry
from mixboost.paper.published import published_cells
from mixboost.paper.study import PAPER_CLASSIFIERS, Study
from mixboost.paper.tables import TABLES
from mixboost.runs.grid import Grid
from mixboost.runs.reference import FOLDER, is_covered, reference_scores
from mixboost.runs.runner import Runner

PLACE = ["table", "dataset", "column", "minority_rows"]


def grids(study: Study) -> list[Grid]:
    """Tables II to VIII, then each built-in method and classifier that is in none of them."""
    others = [name for name in registry.CLASSIFIERS if name not in PAPER_CLASSIFIERS]
    return [
        *(grid for table in TABLES.values() for grid in table.grids(study)),
        study.grid([*registry.CONTROLS, *registry.OURS], [4]),
        replace(study, classifiers=others).grid(["none", "mixboost-r"], [4]),
    ]


def check(runner: Runner, study: Study) -> tuple[list[str], list[str]]:
    """Return what was covered, and what is wrong. The runner's store must be empty."""
    if len(study.seeds) > SEEDS:
        raise MixboostError(f"The reference has {SEEDS} seeds, so no more can be checked.")
    study.tasks[:] = [task for task in study.tasks if not task.target.is_multiclass]
    differing = [task.id for task in study.tasks if not is_covered(task)]
    study.tasks[:] = filter(is_covered, study.tasks)
    study.tasks.missing |= dict.fromkeys(differing, "Its values differ from the reference's.")
    if not study.tasks:
        raise MixboostError("None of these datasets is in the reference for the paper.")

    reference = reference_scores()
    scores = runner.run(*grids(study))
    found = drift(scores, reference)
    verdicts = published_verdicts(reference)
    tally = ", ".join(f"{n} {name}" for name, n in verdicts["verdict"].value_counts().items())
    covered = [
        f"Recomputed {found.cells:,} cells, of every built-in method and classifier "
        f"({len(study.tasks)} of 20 tasks, "
        f"{len(study.seeds)} of {SEEDS} seeds; the reference has {len(reference):,} in all): "
        f"{found.within:,} are within {CELL_TOLERANCE}.",
        *study.missing_notes(),
        f"Verdicts on {len(verdicts)} published cells, from the reference: {tally}.",
    ]
    listed = pd.read_csv(FOLDER / "verdicts.csv")
    return covered, [*found.problems, *changed_verdicts(verdicts, listed)]


def published_verdicts(scores: pd.DataFrame) -> pd.DataFrame:
    """Judge every published cell. This needs scores only, not the datasets."""
    scores = scores[scores["classifier"].isin(PAPER_CLASSIFIERS)]
    datasets = list(published_cells().index.unique("dataset"))
    cells = pd.concat(
        table.cells_of(scores, [d for d in datasets if d in (table.only or datasets)]).assign(
            table=number
        )
        for number, table in TABLES.items()
    )
    return cells[[*PLACE, "published", "mean", "verdict"]].round({"mean": 4})


def changed_verdicts(verdicts: pd.DataFrame, listed: pd.DataFrame) -> Iterator[str]:
    both = verdicts.merge(listed, on=PLACE, how="outer", suffixes=("", "_listed"))
    for cell in both[both["verdict"] != both["verdict_listed"]].itertuples():
        yield (
            f"Table {cell.table}, {cell.dataset}, {cell.column}, k = {cell.minority_rows}: "
            f"the verdict is '{cell.verdict}', but '{cell.verdict_listed}' is listed."
        )
