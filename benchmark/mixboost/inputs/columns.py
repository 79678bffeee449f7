"""The one reader of a column, for the estimators, for a user's table and for its new rows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixboost.inputs import dates, numbers
from mixboost.inputs.cells import (
    LARGEST_EXACT,
    MISSING,
    Column,
    Kind,
    floats,
    matches,
    refuse,
    trimmed,
)
from mixboost.inputs.notation import POINT

MAX_LEVELS = 40  # that get a column each
MAX_MIXED_LEVELS = 20  # of a category such as 1, 2, 3, "4+"
MIN_WORDS = 2.5  # in an average cell of free text, which is more than a name has
SAMPLE_CELLS = 1_000
SAMPLE_COLUMNS = 20
BOOLEANS = ("false", "true")
# "None" is a fair name for a level, but among numbers or dates it can only be a gap.
_GAPS_AMONG_NUMBERS = pa.array({"none", *map(str.lower, MISSING)})
# 1,000 is not 1, and 99E999 is a code.
_NO_PLAIN_NUMBER = re.compile(r"[1-9]\d*,\d{3}$|\d[eE]\d{3}")
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}|\pL{2}\S*"  # those scripts have no spaces


@dataclass(frozen=True)
class Habits:
    """How a table writes dates and numbers, for a column whose own cells do not show it."""

    columns: Sequence[Column] = ()
    separator: str = ""
    dates: str | None = None  # as the user has said
    decimal: str | None = None

    @cached_property
    def marks(self) -> set[str]:
        return self._proven(numbers.proven_mark)

    @cached_property
    def order(self) -> str | None:
        orders = self._proven(dates.proven_order)
        return orders.pop() if len(orders) == 1 else None

    @property
    def usual_decimal(self) -> str | None:
        if self.decimal or len(self.marks) == 1:
            return self.decimal or next(iter(self.marks))
        # These separators leave the comma free to be the decimal mark.
        return None if self.separator in (";", "\t", "|") else POINT

    def _proven(self, proof: Callable[[pa.Array], str | None]) -> set[str]:
        texts = (column for column in self.columns if column.is_text and not column.declared)
        samples = (Column("", column.cells[:SAMPLE_CELLS]).with_nulls() for column in texts)
        return set(islice(filter(None, map(proof, samples)), SAMPLE_COLUMNS))


@dataclass(frozen=True, eq=False)
class Feature:
    """A column as floats, with NaN for a gap. For categories and text they index `levels`."""

    column: Column
    reader: ColumnReader
    values: np.ndarray
    levels: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def kind(self) -> Kind:
        return self.reader.kind

    @cached_property
    def present(self) -> np.ndarray:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def value_counts(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct values in order, with any gap last, and the number of rows of each."""
        return np.unique(self.values, return_counts=True)

    @property
    def distinct(self) -> int:
        values, _ = self.value_counts
        return len(values) - int(np.isnan(values[-1]))

    @cached_property
    def is_whole(self) -> bool:
        values = self.value_counts[0][: self.distinct]
        return self.kind is Kind.NUMBERS and np.array_equal(values, values.round())


class ColumnReader:
    """`fit_transform` decides what a column's cells mean, and `transform` only applies that.

    So a cell has one value, whatever rows it comes with. Both raise `CellError`.
    """

    kind: Kind
    format: numbers.NumberFormat | dates.DateFormat | dates.ClockFormat
    levels: tuple[str, ...] = ()

    def fit_transform(self, column: Column, habits: Habits) -> Feature:
        cells = column.with_nulls()
        if cells.null_count == len(cells):
            self.kind = Kind.EMPTY
            return self.transform(column)
        self.kind = Kind.NUMBERS
        self.format = numbers.NumberFormat()
        values = None if column.declared else self.format.fit_plain(cells, habits)
        if values is None:
            cells = _without_gap_words(cells)
            self.kind = column.declared or _kind_of(cells)
            if self.kind is Kind.LEVELS:
                return self.fit_levels(column)
            if self.kind is Kind.DATES:
                self.format = dates.DateFormat(column.date_order)
            elif self.kind is Kind.CLOCK:
                self.format = dates.ClockFormat()
            values = self.format.fit_transform(cells, habits)
        if column.is_text and _merges_long_codes(cells, values):
            return self.fit_levels(column)
        return Feature(column, self, _finite(cells, values))

    def fit_levels(self, column: Column) -> Feature:
        """Read any column as categories, as for an identifier that mixes 1042 and A17."""
        self.verbatim = column.verbatim
        self.gaps = frozenset[str]() if column.verbatim else MISSING
        codes, names = self._level_names(column)
        self.levels = tuple(sorted(set(names), key=lambda name: (name.casefold(), name)))
        if column.verbatim:
            self.gaps = MISSING - set(self.levels)
        if set(self.levels) <= set(BOOLEANS):
            self.levels = BOOLEANS
        is_varied = len(self.levels) > min(MAX_LEVELS, (len(codes) - codes.null_count) / 2)
        self.kind = Kind.TEXT if is_varied and _are_wordy(self.levels) else Kind.LEVELS
        return self._coded(column, codes, names)

    def transform(self, column: Column) -> Feature:
        """Read a column as the fitted one was read. New levels get the codes after the known."""
        if self.kind in (Kind.LEVELS, Kind.TEXT):
            return self._coded(column, *self._level_names(column))
        cells = _without_gap_words(column.cells)
        if self.kind is Kind.EMPTY or cells.null_count == len(cells):
            return Feature(column, self, np.full(len(cells), np.nan))
        if not column.is_text and (column.declared or Kind.NUMBERS) is not self.kind:
            self._refuse_type(column)
        if column.is_text and self.kind is Kind.NUMBERS:
            booleans = pc.index_in(pc.utf8_lower(cells), pa.array(BOOLEANS))
            cells = pc.coalesce(booleans.cast(cells.type), cells)
        return Feature(column, self, _finite(cells, self.format.transform(cells)))

    def _level_names(self, column: Column) -> tuple[pa.Array, list[str]]:
        """Return each cell's position among the column's spellings, and the level of each."""
        encoded = column.with_nulls(self.gaps).dictionary_encode()
        if column.is_text:
            names = [level_name(text, self.verbatim) for text in encoded.dictionary.to_pylist()]
        else:
            written = Column("", encoded.dictionary, column.declared, zone=column.zone).as_written()
            names = [spelling_key(str(value)) for value in written]
        return encoded.indices, names

    def _coded(self, column: Column, codes: pa.Array, names: list[str]) -> Feature:
        position = {name: at for at, name in enumerate(self.levels)}
        if not column.is_text or not position.keys() >= set(names):
            names = self._respelled(column, names, position)
        for name in names:
            position.setdefault(name, len(position))
        positions = pa.array([position[name] for name in names], pa.float64())
        return Feature(column, self, floats(positions.take(codes)), tuple(position))

    def _respelled(self, column: Column, names: list[str], known: dict[str, int]) -> list[str]:
        """Another file or frame may have 1 or 1.0 for the level 01, or another letter case."""
        by_key = defaultdict(list)
        for level in self.levels:
            by_key[spelling_key(level)].append(level)
        if self.levels == BOOLEANS:
            by_key.update({"0": ["false"], "1": ["true"]})
        if not column.is_text and names:
            pattern = dates.DATE if column.declared is Kind.DATES else r"^-?\d"
            is_comparable = matches(trimmed(list(by_key)), pattern).any()
            if not is_comparable or any(len(by_key.get(name, ())) > 1 for name in names):
                self._refuse_type(column)
        return [n if n in known else by_key.get(spelling_key(n), [n])[0] for n in names]

    def _refuse_type(self, column: Column) -> None:
        found = (column.declared or Kind.NUMBERS).value
        problem = f"it holds {found}, but the rows that were learned from hold {self.kind.value}."
        refuse(column.cells, ~np.isnan(floats(column.cells)), problem)


def level_name(text: str, verbatim: bool = False) -> str:
    """Return one name for texts that differ only in letter case, spacing or a final full stop."""
    name = " ".join(unicodedata.normalize("NFKC", text).replace("\0", " ").split())
    return name if verbatim else name.casefold().removesuffix(".") or name


def spelling_key(text: str, verbatim: bool = False) -> str:
    """As `level_name`, with one name too for 1, 01 and 1.0, and for a day and its midnight."""
    if text.isdecimal():  # which may be too long for a float
        return text.lstrip("0") or "0"
    return number_name(text) or level_name(text, verbatim).removesuffix(" 00:00:00")


def number_name(text: str) -> str:
    """Return the shortest spelling of a number, and nothing for other text."""
    try:
        number = float(text.replace(",", ".").replace("−", "-")) + 0.0
    except ValueError:
        return ""
    return "" if _NO_PLAIN_NUMBER.search(text) else repr(number).removesuffix(".0")


def _without_gap_words(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        return cells
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), _GAPS_AMONG_NUMBERS), None, cells)


def _kind_of(cells: pa.Array) -> Kind:
    distinct, counts = cells.drop_null().value_counts().flatten()
    if not matches(distinct, r"\d").any():
        return Kind.LEVELS
    if dates.mostly(cells, dates.DATE):
        return Kind.DATES
    if dates.mostly(cells, dates.CLOCK_TIME):
        return Kind.CLOCK
    if numbers.physical_unit(cells):
        return Kind.NUMBERS
    is_number = numbers.are_numbers(distinct)
    words = counts.to_numpy()[~is_number]
    word_share = words.sum() / counts.to_numpy().sum()
    # By distinct values too, for measurements of which most are "unknown".
    is_mostly_words = word_share > 0.5 and is_number.mean() <= 0.5
    is_scale = words.sum() > 1 and len(distinct) <= MAX_MIXED_LEVELS
    # Many different words among whole numbers are codes, as in 1042 and A17.
    has_decimals = matches(distinct.filter(is_number), r"[.,]\d").any()
    is_code = len(words) > MAX_MIXED_LEVELS and word_share > 0.05 and not has_decimals
    is_category = not is_number.any() or is_mostly_words or is_scale or is_code
    return Kind.LEVELS if is_category else Kind.NUMBERS


def _are_wordy(texts: Sequence[str]) -> bool:
    sample = trimmed(texts[:: len(texts) // SAMPLE_CELLS + 1])
    return pc.mean(pc.count_substring_regex(sample, _WORD)).as_py() >= MIN_WORDS


def _merges_long_codes(cells: pa.Array, values: np.ndarray) -> bool:
    """Tell whether different whole numbers, such as those of cards, have become one float."""
    if not (np.abs(values) >= LARGEST_EXACT).any() or not matches(cells, r"^\d+$", gap=True).all():
        return False
    return len(np.unique(values)) < len(cells.unique())


def _finite(cells: pa.Array, values: np.ndarray) -> np.ndarray:
    refuse(cells, np.isinf(values), "the value is infinite.")
    return values
