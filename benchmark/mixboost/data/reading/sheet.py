"""What every reader returns: named columns that remember where each row came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixboost.data.reading.limits import check_shape
from mixboost.errors import MixboostError

Line = tuple[int, list[str]]
"""A line number, and the cells that start on that line."""

BATCH_CELLS = 200_000
LISTED_NAMES = 6


@dataclass(frozen=True)
class Column:
    """Text or float64 cells. ``nominal`` is set where the format declares them categorical."""

    name: str
    cells: pa.Array
    nominal: bool = False

    @property
    def is_text(self) -> bool:
        return not pa.types.is_floating(self.cells.type)


@dataclass
class Sheet:
    """A table before its cells are interpreted. ``target`` is the file's own choice, if any."""

    name: str
    columns: list[Column]
    row_numbers: Sequence[int]
    row_word: str = "line"
    target: str | None = None
    decimal_comma: bool = False
    notes: list[str] = field(default_factory=list)

    def error(self, row: int, column: Column, problem: str) -> MixboostError:
        place = f"{self.row_word} {self.row_numbers[row]}, column {column.name!r}"
        return MixboostError(f"{self.name}, {place}: {problem}")


def no_rows(name: str) -> MixboostError:
    return MixboostError(f"{name} is empty: it has no rows of data.")


def listing(names: Iterable[str]) -> str:
    """The first few names, quoted, for a message."""
    quoted = [repr(name) for name in names]
    rest = len(quoted) - LISTED_NAMES
    return ", ".join(quoted[:LISTED_NAMES]) + (f" and {rest:,} more" if rest > 0 else "")


def gather_columns(
    name: str, rows: Iterable[Line], width: int, row_word: str = "line"
) -> tuple[list[pa.Array], list[int]]:
    """Turn rows of text into trimmed columns and their row numbers, refusing a ragged row."""
    batches, numbers = [], []
    pending: list[str] = []
    for number, cells in rows:
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise MixboostError(
                f"{name}, {row_word} {number}: expected {width} cells but found {len(cells)}. "
                "Correct or remove that row."
            )
        numbers.append(number)
        pending += cells[:width]
        # Python strings take several times the memory of Arrow's, so few are held at once.
        if len(pending) >= BATCH_CELLS:
            check_shape(name, len(numbers), width)
            batches.append(_trimmed(pending))
            pending = []
    flat = pa.concat_arrays([*batches, _trimmed(pending)])
    del batches
    return [flat.take(np.arange(start, len(flat), width)) for start in range(width)], numbers


def frame_sheet(name: str, frame: pd.DataFrame) -> Sheet:
    """The columns of a data frame, without its index."""
    check_shape(name, *frame.shape)
    columns = []
    for label, series in frame.items():
        if series.dtype.kind in "iuf":
            cells = pa.array(series.to_numpy(np.float64, na_value=np.nan), from_pandas=True)
        else:
            try:
                cells = _trimmed(series.astype("str").to_numpy(object, na_value=""))
            except UnicodeEncodeError as error:
                raise MixboostError(
                    f"{name}, column {label!r}: {error.object[:40]!r} is not valid text. "
                    "Read the table again with its own encoding."
                ) from error
        columns.append(Column(str(label), cells, isinstance(series.dtype, pd.CategoricalDtype)))
    return Sheet(name, columns, range(1, len(frame) + 1), row_word="row")


def _trimmed(cells: Iterable[str]) -> pa.Array:
    return pc.utf8_trim_whitespace(pa.array(cells, pa.large_string()))
