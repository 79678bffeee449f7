"""Mark the rows that are a settled row over again, or share an entity with a positive."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mixboost.ranking.candidates import Candidates
from mixboost.ranking.identifiers import row_identifiers
from mixboost.ranking.matching import MIN_AGREEMENT
from mixboost.ranking.reviews import Reviews, State


def marks_of(candidates: Candidates, reviews: Reviews) -> pd.DataFrame:
    """Return, by candidate, the `mark` of each open row that has one, and if it `is_settled`."""
    marks: dict[int, tuple[str, bool]] = {}
    is_open = reviews.states == State.OPEN
    is_open[: candidates.first_listed] = False
    is_positive = reviews.is_positive

    def place(row: int) -> str:
        if candidates.has_new and row < candidates.table_rows:
            return f"row {row + 1} of the table"
        return f"row {row - candidates.first_listed + 1}"

    # A later mark replaces an earlier one, so the closest tie comes last.
    for row, other in _sharing(candidates.groups, is_open, is_positive):
        marks[row] = f"in one group with a positive ({place(other)})", False
    for entity in candidates.table.screen.grouping.entities:
        for row, other in _sharing(candidates.names(entity), is_open, is_positive):
            marks[row] = f"same {entity.name} as a positive ({place(other)})", False
    for identifier in row_identifiers(candidates.table)[:1]:
        names = candidates.names(identifier)
        for row, other in _sharing(names, is_open, reviews.states != State.OPEN):
            # Another file may use the same numbers for other things.
            is_equal = np.isclose(candidates.X[row], candidates.X[other], 1e-9, equal_nan=True)
            if is_equal.mean() >= MIN_AGREEMENT:
                what = "a positive" if is_positive[other] else "cleared"
                marks[row] = f"already {what}: same {identifier.name} as {place(other)}", True
    frame = pd.DataFrame(marks.values(), index=list(marks), columns=["mark", "is_settled"])
    return frame.astype({"mark": "str", "is_settled": bool})


def _sharing(
    names: np.ndarray, is_wanted: np.ndarray, is_source: np.ndarray
) -> Iterator[tuple[int, int]]:
    """Yield each wanted row that has the name of a source, and the first such source."""
    sources = pd.Series(np.flatnonzero(is_source), index=names[is_source])
    sources = sources[sources.index.notna() & ~sources.index.duplicated()]
    rows = np.flatnonzero(is_wanted & np.isin(names, sources.index))
    return zip(rows.tolist(), sources[names[rows]].tolist(), strict=True)
