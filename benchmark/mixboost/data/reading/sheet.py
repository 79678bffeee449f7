"""What every reader returns: named columns that remember where each row came from."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

import numpy as np
import pandas as pd
import pyarrow as pa

from mixboost.data.reading.limits import check_shape
from mixboost.errors import MixboostError
from mixboost.inputs.cells import CellError, Column, column_of, trimmed
from mixboost.inputs.columns import ColumnReader, Feature, Habits
from mixboost.wording import quoted

Line = tuple[int, list[str]]
"""A line number, and the cells that start on that line."""

BATCH_CELLS = 200_000


@dataclass
class Sheet:
    """A table before its cells are interpreted. ``target`` is the file's own choice, if any."""

    name: str
    columns: list[Column]
    row_numbers: Sequence[int]
    row_word: str = "line"
    target: str | None = None
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    decimal: str | None = None  # the mark, if the format declares it

    def take(self, rows: np.ndarray) -> Sheet:
        columns = [replace(column, cells=column.cells.take(rows)) for column in self.columns]
        return replace(self, columns=columns, row_numbers=[self.row_numbers[row] for row in rows])

    def habits(self, dates: str | None = None, decimal: str | None = None) -> Habits:
        return Habits(self.columns, self.separator, dates, self.decimal or decimal)

    def read(self, column: Column, habits: Habits) -> Feature:
        with self.locating(column):
            return ColumnReader().fit_transform(column, habits)

    @contextmanager
    def locating(self, column: Column) -> Iterator[None]:
        """Give a reader's error the cell's place in the file, and a way out."""
        try:
            yield
        except CellError as error:
            way_out = error.option or "Correct it, or --drop the column."
            raise self.error(error.row, column, f"{error} {way_out}") from None

    def named(self, name: str) -> list[Column]:
        """The columns of this name or, if there is none, of this name in another letter case."""
        exact = [column for column in self.columns if column.name == name]
        folded = name.strip().casefold()
        return exact or [c for c in self.columns if c.name.strip().casefold() == folded]

    def column(self, name: str, purpose: str) -> Column:
        matches = self.named(name)
        if len(matches) > 1:
            raise MixboostError(f"{self.name} has {len(matches)} columns named {name!r}.")
        if not matches:
            names = [column.name for column in self.columns]
            close = get_close_matches(name, names, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"Its columns are {quoted(names)}."
            raise MixboostError(f"{self.name} has no column {name!r} {purpose}. {hint}")
        return matches[0]

    def error(self, row: int, column: Column, problem: str) -> MixboostError:
        place = f"{self.row_word} {self.row_numbers[row]}, column {column.name!r}"
        return MixboostError(f"{self.name}, {place}: {problem}")


def no_rows(name: str) -> MixboostError:
    return MixboostError(f"{name} is empty: it has no rows of data.")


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
            batches.append(trimmed(pending))
            pending = []
    flat = pa.concat_arrays([*batches, trimmed(pending)])
    del batches
    return [flat.take(np.arange(start, len(flat), width)) for start in range(width)], numbers


def frame_sheet(name: str, frame: pd.DataFrame) -> Sheet:
    """The columns of a data frame, after those levels of its index that have a name."""
    check_shape(name, *frame.shape)
    columns = [
        replace(
            _frame_column(name, label, frame.index.get_level_values(at).to_series()), is_index=True
        )
        for at, label in enumerate(frame.index.names)
        if label is not None and label not in frame.columns
    ]
    columns += [_frame_column(name, label, series) for label, series in frame.items()]
    return Sheet(name, columns, range(1, len(frame) + 1), row_word="row")


def _frame_column(frame_name: str, label: object, series: pd.Series) -> Column:
    try:
        return column_of(str(label), series)
    except UnicodeEncodeError as error:
        raise MixboostError(
            f"{frame_name}, column {label!r}: {error.object[:40]!r} is not valid text. "
            "Read the table again with its own encoding."
        ) from error
