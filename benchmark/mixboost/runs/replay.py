"""One cell in the caller's own process, with nothing caught and nothing stored."""

from mixboost.errors import MixboostError
from mixboost.experiment.contract import ContractError
from mixboost.runs.grid import Grid, series_of
from mixboost.runs.store import OUTCOME
from mixboost.workers.steps import Steps
from mixboost.workers.unit import Finished, Row, Unit


def replay_cell(grid: Grid, seed: int) -> Row:
    steps = Steps(catch=False)
    try:
        whole = {m.fingerprint for m in grid.methods if steps.load(m).is_whole_classifier}
        series, *others = series_of(grid, whole)
        if others:
            raise MixboostError("replay runs one cell: give one dataset and no sweep.")
        if series.skipped:
            raise MixboostError(f"This cell is skipped: {series.skipped}.")
        unit = Unit(series.task, series.k, seed, grid.protocol, [series.cell])
        (row,) = (message.row for message in steps.run(unit) if isinstance(message, Finished))
    except ContractError as error:
        raise MixboostError(f"{grid.methods[0].label}: {error}") from None
    return series.labels | {"seed": seed} | {name: row[name] for name in OUTCOME if name in row}
