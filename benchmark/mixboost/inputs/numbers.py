"""Numbers as people write them: 1,234.50 or 1.234,50, with a unit, a per cent sign or brackets.

skrub's ToFloat must be told the marks, and its float32 would not give the clean file's scores.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixboost.inputs.cells import CellError, floats, matches, refuse, shown
from mixboost.inputs.conventions import Conventions
from mixboost.inputs.notation import COMMA, POINT

if TYPE_CHECKING:
    from mixboost.inputs.columns import Habits

SAMPLE_CELLS = 100
CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN|kr\.?|zł)"
SPACE = "[ \xa0\u202f]"
APART = "[ \xa0\u202f'’]"  # groups thousands beside either decimal mark


def _digits(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:{thousands}\d{{3}})+|(?:{APART}\d{{3}})+)"
    in_lakhs = rf"[1-9]\d?(?:,\d\d)+{thousands}\d{{3}}"
    whole = rf"\d+|{grouped}|{in_lakhs}" if thousands == "," else rf"\d+|{grouped}"
    return rf"(?:(?:{whole})(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][-+]?\d+)?"


DIGITS = {POINT: _digits(r"\.", ","), COMMA: _digits(",", r"\.")}
_UNIT = rf"(?:{SPACE}*{CURRENCY})?{SPACE}*"
WRITTEN = (
    rf"^(?P<before>{_UNIT}[-+−(]?{_UNIT})(?P<digits>{DIGITS[POINT]}|{DIGITS[COMMA]})"
    rf"(?P<after>{_UNIT}%?[-)]?%?{_UNIT})$"
)
_WRITTEN = re.compile(WRITTEN)
_INFINITY = r"(?i)^[-+]?inf(inity)?$"
# 12B, with no space or decimals, is a code.
_WITH_UNIT = re.compile(r"[-+−]?[\d.,]*\d(?:[.,]\d+ ?| |(?=°))((?:°|[^\W\d])[^\s\d]{0,7})")
_HAS_DECIMALS = re.compile(r"\.(?!\d{3}$)")
_COULD_BE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"


class NumberFormat:
    """A column's decimal mark and unit."""

    def __init__(self) -> None:
        self.decimal: str | None = POINT
        self.suffix = ""  # a physical unit, such as kg
        self.unit = ""  # a currency, or the per cent sign
        self.is_fraction = False

    def fit_plain(self, cells: pa.Array, habits: Habits) -> np.ndarray | None:
        """Fit and read at speed, if the cells are as a program writes them. Else return None."""
        numbers = plain_numbers(cells)
        if numbers is not None:
            has_point = pa.types.is_floating(cells.type) or _has(cells, ".")
            self.decimal = POINT if has_point else habits.usual_decimal
            self.is_fraction = _are_fractions(numbers)
        return numbers

    def fit_transform(self, cells: pa.Array, habits: Habits) -> np.ndarray:
        self.suffix = physical_unit(cells)
        digits, signs = _parts(without_suffix(cells, self.suffix))
        marks = decimal_marks(digits)
        self.unit = next(filter(None, map(_unit_in, signs.unique().to_pylist())), "")
        self.decimal = marks.choose(self._likely_marks(marks, habits))
        numbers = self._read(cells, marks, signs)
        self.is_fraction = not self.unit and _are_fractions(numbers)
        return numbers

    def transform(self, cells: pa.Array) -> np.ndarray:
        numbers = plain_numbers(cells)
        is_typed = pa.types.is_floating(cells.type)
        if numbers is None or (self.decimal != POINT and not is_typed):
            digits, signs = _parts(without_suffix(cells, self.suffix))
            numbers = self._read(cells, decimal_marks(digits), signs)
        if self.unit == "%" and _are_fractions(numbers) and (is_typed or not _has(cells, "%")):
            refuse(cells, np.abs(numbers) > 0, "{} could be a fraction, in a column of per cents.")
        return numbers

    def _likely_marks(self, marks: Conventions, habits: Habits) -> Iterator[str | None]:
        """Yield the decimal marks to take where the column's cells allow both, the best first."""
        yield habits.decimal
        if not marks.is_doubtful.any():
            yield habits.usual_decimal
        elif not (_has(marks.cells, ".") and _has(marks.cells, ",")):
            yield _guessed_mark(marks.cells, habits, has_currency=self.unit not in ("", "%"))

    def _read(self, cells: pa.Array, marks: Conventions, signs: pa.Array) -> np.ndarray:
        is_unread = pc.and_(cells.is_valid(), marks.cells.is_null()).to_numpy(zero_copy_only=False)
        if is_unread.any():
            refuse(cells, matches(cells, _INFINITY), "the value is infinite.")
            refuse(cells, is_unread, "{} is no number, in a column of numbers.")
        digits = pc.replace_substring_regex(marks.cells, APART, "")
        with_comma = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
        with_point = pc.replace_substring(digits, ",", "")
        numbers = floats(pc.if_else(marks.of_cells(self.decimal) == COMMA, with_comma, with_point))
        self._check_signs(cells, signs)
        if self.unit == "%" and _has(signs, "%"):
            is_share = ~matches(signs, "%") & (numbers > 0) & (numbers <= 1)
            refuse(cells, is_share, "{} and the per cents beside it may have different units.")
        return np.where(matches(signs, "[-−(]"), -numbers, numbers)

    def _check_signs(self, cells: pa.Array, signs: pa.Array) -> None:
        expected = self.unit or self.suffix
        for sign in signs.unique().drop_null().to_pylist():
            row = pc.index(signs, sign).as_py()
            unit = _unit_in(sign)
            if sign.count("(") != sign.count(")") or len(re.findall("[-+−(]", sign)) > 1:
                raise CellError(row, f"the sign of {shown(cells, row)} is unclear.")
            if (unit and expected and unit != expected) or (unit == "%" and self.is_fraction):
                column_unit = expected or "fractions"
                raise CellError(row, f"{shown(cells, row)} is in {unit}, not in {column_unit}.")
            expected = expected or unit


def _guessed_mark(digits: pa.Array, habits: Habits, has_currency: bool) -> str | None:
    """Return the decimal mark of a column whose every point, or comma, is before three digits."""
    seen, other = (POINT, COMMA) if _has(digits, ".") else (COMMA, POINT)
    elsewhere = habits.marks
    is_beside_whole = not matches(digits, "[.,]", gap=True).all()
    if elsewhere == {other}:
        # In a workbook or a frame, 1.234 may be a number among cells of text.
        return other if seen == COMMA or has_currency or habits.separator else None
    if has_currency:
        return None if seen in elsewhere else other
    if habits.separator == ";" and is_beside_whole:
        return None
    if elsewhere:
        return seen if elsewhere == {seen} else None
    if seen == COMMA:  # semicolons are what a locale of decimal commas writes
        return {";": COMMA, ",": POINT}.get(habits.separator)
    # Whatever writes 503 without decimals would not write 2.560 with a last zero.
    is_grouped = is_beside_whole and matches(digits, r"\.\d\d0").any()
    return None if is_grouped else habits.usual_decimal


def decimal_marks(digits: pa.Array) -> Conventions:
    allowed = {mark: matches(digits, f"^(?:{each})$", gap=True) for mark, each in DIGITS.items()}
    seen = POINT if _has(digits, ".") else COMMA
    return Conventions(
        digits,
        allowed,
        is_doubtful=allowed[POINT] & allowed[COMMA] & matches(digits, "[.,]"),
        name="decimal mark",
        doubt=f"the {seen} in {{}} could mark decimals or thousands.",
        option="Say which is the decimal mark: --decimal point or --decimal comma.",
    )


def proven_mark(cells: pa.Array) -> str | None:
    """Return the decimal mark that the cells show beyond doubt, if most of them are numbers."""
    if not (_has(cells, ".") or _has(cells, ",")):
        return None
    digits, _ = _parts(cells.drop_null())
    possible = decimal_marks(digits).possible
    return possible[0] if len(possible) == 1 and digits.null_count <= len(digits) / 2 else None


def looks_like_number(cell: str) -> bool:
    return _WRITTEN.match(cell) is not None


def are_numbers(cells: pa.Array) -> np.ndarray:
    return matches(cells, WRITTEN) | matches(cells, _INFINITY)


def plain_numbers(cells: pa.Array) -> np.ndarray | None:
    """Return correctly rounded floats, if every cell is a number as a program would write it."""
    if pa.types.is_floating(cells.type):
        return floats(cells)
    try:
        floats(cells[:SAMPLE_CELLS])  # A cast that fails is slow: find out on a few cells.
        numbers = floats(cells)
    except pa.ArrowInvalid:
        return None
    if any(map(_HAS_DECIMALS.search, filter(None, cells[:10].to_pylist()))):
        return numbers
    with_point = cells.filter(pc.match_substring(cells, "."))
    return None if len(with_point) and matches(with_point, _COULD_BE_THOUSANDS).all() else numbers


def physical_unit(cells: pa.Array) -> str:
    """Return a unit such as kg, if every cell ends in it."""
    sample = cells.drop_null()[:SAMPLE_CELLS].to_pylist()
    found = next(filter(None, map(_WITH_UNIT.fullmatch, sample)), None)
    if not found or _unit_in(found[1]) or pc.ends_with(cells, found[1]).false_count:
        return ""
    return found[1] if are_numbers(without_suffix(cells, found[1]).drop_null()).all() else ""


def without_suffix(cells: pa.Array, suffix: str) -> pa.Array:
    return pc.replace_substring_regex(cells, rf"{SPACE}*\Q{suffix}\E$", "") if suffix else cells


def _parts(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Return each number's digits, and the signs and units around them; null for any other cell."""
    if _has(cells, ",-") or _has(cells, ".-"):  # 20,- is a round price, and no debit
        cells = pc.replace_substring_regex(cells, r"(\d[.,])-", r"\100")
    parts = pc.extract_regex(cells, WRITTEN)
    before, digits, after = (pc.struct_field(parts, at) for at in range(3))
    return digits, pc.binary_join_element_wise(before, after, pa.scalar("", before.type))


def _unit_in(text: str | None) -> str:
    unit = re.search(f"{CURRENCY}|%", text or "")
    return {"USD": "$", "EUR": "€", "GBP": "£"}.get(unit[0], unit[0]) if unit else ""


def _has(cells: pa.Array, text: str) -> bool:
    return any(pc.match_substring(part, text).true_count for part in (cells[:SAMPLE_CELLS], cells))


def _are_fractions(numbers: np.ndarray) -> bool:
    return bool(0 < np.fmax.reduce(np.abs(numbers), initial=0) <= 1)
