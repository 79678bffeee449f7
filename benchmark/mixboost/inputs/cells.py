"""A column before it is read: its cells, and what its format declares about them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import tzinfo
from enum import Enum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype

MISSING = frozenset(
    spelling
    for marker in ("", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "NaT", "null", "<null>")
    for spelling in (marker, marker.lower(), marker.upper())
) - {"nat", "NAT"}
LARGEST_EXACT = 2**53  # of the whole numbers that a float holds
# Without these, one gap would turn long identifiers into rounded floats.
EXACT_TYPES = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
EPOCH = pd.Timestamp(0, tz="UTC")


class Kind(Enum):
    NUMBERS = "numbers"
    DATES = "dates"
    CLOCK = "times of day or durations"
    LEVELS = "categories"
    TEXT = "free text"
    EMPTY = "no values"


class CellError(ValueError):
    """A cell cannot be read. `option` is how a user of the harness can say what it means."""

    def __init__(self, row: int, problem: str, option: str = "") -> None:
        super().__init__(problem)
        self.row = row
        self.option = option


@dataclass(frozen=True, eq=False)
class Column:
    """Cells of text, or of float64 if the format declares numbers, dates or durations."""

    name: str
    cells: pa.Array  # dates and durations are in seconds
    declared: Kind | None = None
    verbatim: bool = False  # null is its only gap, and letter case counts
    date_order: str | None = None
    zone: tzinfo | None = None
    is_index: bool = False  # of a frame

    @property
    def is_text(self) -> bool:
        return not pa.types.is_floating(self.cells.type)

    def with_nulls(self, gaps: Collection[str] | None = None) -> pa.Array:
        """Return the cells with null for each of `gaps`; by default, for any spelling of one."""
        if not self.is_text or (self.verbatim and gaps is None):
            return self.cells
        is_gap = pc.is_in(self.cells, pa.array(MISSING if gaps is None else gaps, pa.string()))
        return pc.if_else(is_gap, None, self.cells) if is_gap.true_count else self.cells

    def as_written(self) -> pd.Series:
        """Return the cells in the type that the user gave them."""
        cells = self.cells.to_pandas()
        if self.declared is Kind.DATES:
            dates = pd.to_datetime(cells, unit="s", utc=True).dt.round("us")
            return dates.dt.tz_convert(self.zone)
        return pd.to_timedelta(cells, unit="s") if self.declared is Kind.CLOCK else cells


def column_of(name: str, series: pd.Series) -> Column:
    """Return a frame's column. Whatever is no float, date or duration becomes text."""
    if isinstance(series.dtype, pd.ArrowDtype):
        series = pa.array(series).to_pandas(types_mapper=EXACT_TYPES.get)
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, levels = pd.factorize(series)
        # One gap turns whole numbers into floats, so 5.0 is 5.
        names = [f"{v:.0f}" if isinstance(v, float) and v.is_integer() else str(v) for v in levels]
        return Column(name, trimmed([*names, ""]).take(codes % (len(names) + 1)), Kind.LEVELS)
    if series.dtype == object:
        series = typed(series)
    if series.dtype.kind == "M":
        seconds = pa.array(seconds_since_1970(series), from_pandas=True)
        return Column(name, seconds, Kind.DATES, zone=series.dt.tz)
    if series.dtype.kind == "m":
        return Column(name, pa.array(series.dt.total_seconds(), from_pandas=True), Kind.CLOCK)
    if is_numbers(series):
        numbers = series.to_numpy(np.float64)
        return Column(name, pa.array(numbers, from_pandas=True))
    if infer_dtype(series) == "bytes":
        series = series.str.decode("utf-8", "backslashreplace")
    return Column(name, trimmed(series.astype("str").fillna("")))


def typed(series: pd.Series) -> pd.Series:
    """Return a column of Python objects in the type that they all have."""
    kind = infer_dtype(series)
    if kind not in ("integer", "integer-na", "floating", "decimal", "mixed-integer-float"):
        return series.infer_objects()
    numbers = series.fillna(np.nan).astype(np.float64)
    is_rounded = kind != "floating" and (numbers.abs() >= LARGEST_EXACT).any()
    return series if is_rounded else numbers


def is_numbers(series: pd.Series) -> bool:
    """Tell whether a column is numbers that floats can hold, which long identifiers are not."""
    if series.dtype.kind in "iu":
        return not (np.abs(series.to_numpy(np.float64)) >= LARGEST_EXACT).any()
    return series.dtype.kind == "f"


def seconds_since_1970(dates: pd.Series) -> np.ndarray:
    since = pd.to_datetime(dates, utc=True).dt.as_unit("us") - EPOCH
    return since.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)


def trimmed(cells: Iterable[str]) -> pa.Array:
    texts = pa.array(cells, pa.large_string())
    is_chunked = isinstance(texts, pa.ChunkedArray)  # as a frame that was concatenated is
    return pc.utf8_trim_whitespace(texts.combine_chunks() if is_chunked else texts)


def floats(numbers: pa.Array) -> np.ndarray:
    return numbers.cast(pa.float64()).to_numpy(zero_copy_only=False)


def matches(cells: pa.Array, pattern: str, *, gap: bool = False) -> np.ndarray:
    """Return whether each cell has the pattern, and `gap` for a null."""
    return pc.match_substring_regex(cells, pattern).fill_null(gap).to_numpy(zero_copy_only=False)


def shown(cells: pa.Array, row: int) -> str:
    return repr(str(cells[int(row)].as_py())[:40])


def refuse(cells: pa.Array, is_wrong: np.ndarray, problem: str, option: str = "") -> None:
    """Raise for the first wrong cell, if there is one. It takes the place of {} in `problem`."""
    if is_wrong.any():
        row = int(is_wrong.argmax())
        raise CellError(row, problem.replace("{}", shown(cells, row), 1), option)
