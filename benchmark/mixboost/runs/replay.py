"""One cell in the caller's own process, with nothing caught and nothing stored."""

from mixboost.errors import ContractError, MixboostError
from mixboost.runs.grid import Grid, series_of
from mixboost.runs.results import Result
from mixboost.workers.steps import Steps
from mixboost.workers.unit import Finished, Starting, Unit


def replay_cell(grid: Grid, seed: int, fold: int = 0) -> Result:
    if not len(grid.tasks) == len(grid.methods) == len(grid.classifiers) == 1:
        raise MixboostError("replay runs one cell: give one dataset and no sweep.")
    (task,), (k,), (method,) = grid.tasks, grid.minority_rows, grid.methods
    messages: list[Starting | Finished] = []
    steps = Steps(messages.append, catch=False)
    try:
        classifier = None if steps.load(method, []).is_whole else grid.classifiers[0]
        (series,) = series_of(grid, task, k, [(method, classifier)])
        if series.skipped:
            raise MixboostError(f"This cell is skipped: {series.skipped}.")
        if fold >= series.folds:
            raise MixboostError(f"--fold must be below {series.folds} with this split.")
        steps.run(Unit(task, k, grid.protocol, [series.cell], seed, fold))
    except ContractError as error:
        raise MixboostError(f"{method.label}: {error}") from None
    (finished,) = (message for message in messages if isinstance(message, Finished))
    return Result(series, seed, fold, finished.outcome)
