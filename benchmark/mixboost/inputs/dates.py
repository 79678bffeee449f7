"""Dates, times of day and durations, as seconds.

Which of day, month and year comes first is settled here, as pandas and skrub guess it in silence.
"""

import re
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixboost.inputs.cells import floats, matches, refuse, seconds_since_1970
from mixboost.inputs.conventions import Conventions
from mixboost.inputs.notation import DAY_FIRST, MONTH_FIRST, YEAR_FIRST

if TYPE_CHECKING:
    from mixboost.inputs.columns import Habits

SAMPLE_CELLS = 200
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_YEAR = r"(?:1[7-9]|2[01])\d\d"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
_AT = rf"(?:(?:t|,? +){_CLOCK} ?(?:z|utc|gmt|[-+]\d\d:?(?:\d\d)?)?)?$"
# With a short year, 1.2.10 is a version.
_IN_FIGURES = (
    rf"{_DAY}[-/.]{_DAY}[-/.]{_YEAR}|{_DAY}/{_DAY}/\d\d|[0-3]\d[-.][0-3]\d[-.]\d\d"
    r"|\d\d[-/.](?:0\d|1[0-2])[-/.][0-3]\d"
)
DATE = (
    rf"(?i)^(?:{_IN_FIGURES}|{_YEAR}(?:[-/.]\d\d?[-/.]\d\d?|-(?:0[1-9]|1[0-2]))"
    rf"|(?:[a-z]+, )?(?:{_DAY}(?:st|nd|rd|th|\.)?[- ]{_MONTH},?[- ](?:\d\d){{1,2}}"
    rf"|{_MONTH} (?:{_DAY}(?:st|nd|rd|th)?,? )?{_YEAR})){_AT}"
)
CLOCK_TIME = (
    r"(?i)^(?:(?P<days>-?\d+) days?(?:,? \+?|$))?"
    r"(?:(?P<first>\d+):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d(?:\.\d+)?))?"
    r"(?: ?(?P<half>[ap])m)?)?$"
)
_SHORT_YEAR = r"(?i)^(?P<day>\d\d?[-/. ]+(?:\d\d?|[a-z]+)[-/., ]+)(?P<year>\d\d)(?P<rest>$|[ t,].*)"
_FIGURES = r"^(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<third>\d{1,4})"
_AS_MONTH_FIRST = {DAY_FIRST: r"\2/\1/\3", MONTH_FIRST: r"\1/\2/\3", YEAR_FIRST: r"\2/\3/\1"}


def mostly(cells: pa.Array, pattern: str) -> bool:
    sample = cells.drop_null()[:SAMPLE_CELLS].to_pylist()
    return sum(map(bool, map(re.compile(pattern).match, sample))) > 0.8 * len(sample)


class DateFormat:
    """A column's order of day, month and year, and the century of its short years."""

    def __init__(self, order: str | None = None) -> None:
        self.order = order
        self.pivot = 50  # a short year from this one on is of the 1900s

    def fit_transform(self, cells: pa.Array, habits: Habits) -> np.ndarray:
        if pa.types.is_floating(cells.type):
            self.order = next(filter(None, self._likely_orders(habits)), None)
        else:
            orders = date_orders(cells, self.order or habits.dates, may_be_year_first=True)
            self.order = orders.choose(self._likely_orders(habits))
        seconds = self.transform(cells)
        pivot = pivot_year(seconds)
        if pivot == self.pivot:
            return seconds
        self.pivot = pivot
        has_short_years = not pa.types.is_floating(cells.type) and matches(cells, _SHORT_YEAR).any()
        return self.transform(cells) if has_short_years else seconds

    def _likely_orders(self, habits: Habits) -> Iterator[str | None]:
        yield self.order
        yield habits.dates
        yield habits.order

    def transform(self, cells: pa.Array) -> np.ndarray:
        if pa.types.is_floating(cells.type):
            return floats(cells)
        orders = date_orders(cells, self.order, may_be_year_first=self.order is None)
        order_of_cell = orders.of_cells(self.order)
        encoded = cells.dictionary_encode()
        first_rows = pc.index_in(encoded.dictionary, cells).to_numpy()
        texts = encoded.dictionary
        for order in orders.allowed:
            if (has_order := order_of_cell[first_rows] == order).any():
                rewritten = pc.replace_substring_regex(texts, _FIGURES, _AS_MONTH_FIRST[order])
                texts = pc.if_else(has_order, rewritten, texts)
        is_date = matches(encoded.dictionary, DATE)
        dates = _parsed(pc.if_else(is_date, self._with_centuries(texts), None))
        seconds = floats(pa.array(seconds_since_1970(dates)).take(encoded.indices))
        return _all_read(cells, seconds, "date")

    def _with_centuries(self, texts: pa.Array) -> pa.Array:
        """pandas goes by today's date, or puts a birth in 1960 a century later."""
        years = floats(pc.struct_field(pc.extract_regex(texts, _SHORT_YEAR), 1))
        past = pc.replace_substring_regex(texts, _SHORT_YEAR, r"\119\2\3")
        present = pc.replace_substring_regex(texts, _SHORT_YEAR, r"\120\2\3")
        return pc.if_else(years >= self.pivot, past, present)


def pivot_year(seconds: np.ndarray) -> int:
    """Return the short year at which the century changes, which is never amid a column's years."""
    dates = seconds[~np.isnan(seconds)].astype("datetime64[s]")
    years = np.unique((dates.astype("datetime64[Y]").astype(int) + 70) % 100)
    usual = 30 if ((years >= 50) & (years < 90)).any() else 50
    nearby = years[np.abs(years - usual + 0.5) < 3]
    if (nearby < usual).all() or (nearby >= usual).all():
        return usual
    # Move it into the longest run of years that no date has.
    starts = np.append(0, years[years < 50] + 1)
    ends = np.append(years, 100)[: len(starts)]
    longest = (ends - starts).argmax()
    return int(np.clip(usual, starts[longest], ends[longest]))


def date_orders(cells: pa.Array, expected: str | None, *, may_be_year_first: bool) -> Conventions:
    encoded = cells.dictionary_encode()
    parts = pc.extract_regex(encoded.dictionary, _FIGURES)
    figures = (pc.struct_field(parts, at).cast(pa.float64()) for at in range(3))
    first, second, third = (floats(figure.take(encoded.indices)) for figure in figures)
    # Negated, so that a cell of another form allows every order.
    by_day = ~((first > 31) | (second > 12))
    by_month = ~((first > 12) | (second > 31))
    by_year = ~((second > 12) | (third > 31))
    # A cell that no order reads is refused later, as no date.
    is_no_date = ~(by_day | by_month | by_year)
    allowed = {DAY_FIRST: by_day | is_no_date, MONTH_FIRST: by_month | is_no_date}
    is_doubtful = by_day & by_month & (np.abs(first - second) > 0)
    doubt = "{} could have the day or the month first."
    # 15.10.25 could always be of 2015. It is in doubt where the last figure varies more.
    varies_as_days = len(pd.unique(third)) > len(pd.unique(first)) + 3
    is_suggested = by_year.all() and (varies_as_days or not (by_day | by_month).all())
    if expected == YEAR_FIRST or (may_be_year_first and is_suggested):
        allowed[YEAR_FIRST] = by_year | is_no_date
        is_doubtful |= by_year & (by_day | by_month) & (np.abs(first - third) > 0)
        doubt = "{} could have the day, the month or the year first."
    option = f"Say which: --dates {' or --dates '.join(allowed)}."
    return Conventions(cells, allowed, is_doubtful, "date order", doubt, option)


def proven_order(cells: pa.Array) -> str | None:
    """Return the order that the cells show beyond doubt, if they are dates."""
    if not mostly(cells, DATE):
        return None
    possible = date_orders(cells, None, may_be_year_first=True).possible
    return possible[0] if len(possible) == 1 else None


def _parsed(texts: pa.Array) -> pd.Series:
    """Parse month-first: at speed ISO dates and those written like the first, and then the rest."""
    written = texts.to_pandas()
    dates = pd.Series(pd.NaT, written.index, "datetime64[us, UTC]")
    # pandas would read 2025-13-01, and every date after it, with the day before the month.
    written = written.mask(matches(texts, r"^\d{4}[-/.](1[3-9]|[2-9]\d)"))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for style, is_tried in (
            ("ISO8601", matches(texts, r"^\d{4}")),
            (None, True),
            ("mixed", True),
        ):
            rest = written[is_tried & dates.isna()].dropna()
            if len(rest):
                more = pd.to_datetime(rest, format=style, errors="coerce", utc=True)
                dates = dates.fillna(more.dt.as_unit("us"))
    return dates


class ClockFormat:
    """Whether 8:32 is hours and minutes in a column, or minutes and seconds."""

    def __init__(self) -> None:
        self.unit: int | None = None  # the seconds in its first figure

    def fit_transform(self, cells: pa.Array, habits: Habits) -> np.ndarray:
        if not pa.types.is_floating(cells.type):
            parts = _clock_parts(cells)
            hours = parts["first"][parts["third"].notna()]
            self.unit = _first_unit(parts["first"][parts["is_short"]], hours)
        return self.transform(cells)

    def transform(self, cells: pa.Array) -> np.ndarray:
        if pa.types.is_floating(cells.type):
            return floats(cells)
        parts = _clock_parts(cells)
        if self.unit is None:
            doubt = "{} could be hours and minutes, or minutes and seconds."
            refuse(cells, parts["is_short"].to_numpy(), doubt, "Write all as h:mm:ss.")
        days, first, second, third = (parts[name].fillna(0) for name in parts.columns[:4])
        first = first.mask(parts["half"].notna(), first % 12 + 12 * (parts["half"] == "p"))
        unit = np.where(parts["is_short"], self.unit or 0, 3600)
        seconds = 86_400 * days + unit * first + unit / 60 * second + third
        is_read = parts["days"].notna() | parts["first"].notna()
        return _all_read(cells, seconds.where(is_read).to_numpy(), "time")


def _clock_parts(cells: pa.Array) -> pd.DataFrame:
    parts = pc.utf8_lower(cells).to_pandas().str.extract(CLOCK_TIME)
    parts = parts.astype(dict.fromkeys(parts.columns[:4], float))
    is_short = parts["first"].notna() & parts[["days", "third", "half"]].isna().all(axis=1)
    return parts.assign(is_short=is_short)


def _first_unit(short: pd.Series, hours: pd.Series) -> int | None:
    """Return the seconds in the 8 of 8:32, given the hours of the cells like 1:54:17."""
    if hours.empty:
        return 3600
    if short.max() >= 60:  # as minutes, these would have been written with an hour
        return 3600 if hours.max() >= 24 else None
    if short.max() >= 24:  # which is no time of day
        return 60 if hours.max() < 24 else None
    return 3600 if short.max() <= 2 * hours.max() else None


def _all_read(cells: pa.Array, seconds: np.ndarray, what: str) -> np.ndarray:
    is_unread = np.isnan(seconds) & cells.is_valid().to_numpy(zero_copy_only=False)
    refuse(cells, is_unread, f"{{}} is no {what}, in a column of {what}s.")
    return seconds
