"""What a reader must know about the data and the plug-ins, besides the scores."""

from collections.abc import Iterator, Sequence

import pandas as pd

from mixboost.data.catalogue import Loaded
from mixboost.data.task import Task
from mixboost.runs.grid import Grid
from mixboost.runs.request import missing_notes
from mixboost.scores import SCORED, WHOLE


def data_notes(tasks: Sequence[Task]) -> list[str]:
    missing = missing_notes(tasks) if isinstance(tasks, Loaded) else []
    return missing + [note for task in tasks for note in task.notes]


def row_count_notes(scores: pd.DataFrame, grid: Grid) -> Iterator[str]:
    """Say where a plug-in added another number of rows than the protocol gives every sampler."""
    asked = {
        (task.id, str(k)): grid.protocol.splitter.training_rows(task, k)
        for task in grid.tasks
        for k in grid.minority_rows
    }
    plugins = {method.label: method for method in grid.methods if not method.builtin}
    cells = scores[scores["method"].isin(plugins) & scores["status"].isin(SCORED)]
    cells = cells.assign(
        asked=[asked[each] for each in zip(cells["dataset"], cells["minority_rows"], strict=True)]
    )
    for method, own in cells[cells["classifier"] != WHOLE].groupby("method", sort=False):
        other = own[own["rows_added"] != own["asked"]]
        if len(other):
            first = other.iloc[0]
            note = (
                f"{method} added a different number of rows than the protocol's n in "
                f"{len(other):,} of {len(own):,} cells: on {first['dataset']}, "
                f"{first['rows_added']:,} instead of {first['asked']:,}."
            )
            if len(other) == len(own) and not plugins[method].params:
                note += " A class or function that names a parameter n_samples is handed n."
            yield note
