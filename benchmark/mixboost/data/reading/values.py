"""From a column's cells to numbers or category codes."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mixboost.data.reading.sheet import Column, Sheet

MISSING = frozenset(
    spelling
    for marker in ("", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "<null>")
    for spelling in (marker, marker.lower(), marker.upper())
)
# Also takes in what is meant as a number but is not safe to read as one: 1,234.5 or $12 or 7%.
NUMBER_LIKE = (
    r"^[-+−($€£ ]*(\d+([.,'’ \xa0"
    "\u202f"
    r"]\d{3})*([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?"
    r"[ \xa0]?[%$€£)]?$"
)
# Levels such as 1, 2, 3, "4+" are a category when they are few and the text is no accident.
MAX_MIXED_LEVELS = 12
MIN_MIXED_TEXT_SHARE = 0.05

_MISSING_CELLS = pa.array(sorted(MISSING))
_PLAIN_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"


def looks_like_number(cell: str) -> bool:
    return re.match(NUMBER_LIKE, cell) is not None


def number_share(cells: pa.Array) -> float:
    """The share of the cells that look like numbers, not counting missing ones."""
    return pc.mean(pc.match_substring_regex(with_nulls(cells), NUMBER_LIKE)).as_py() or 0.0


def with_nulls(cells: pa.Array) -> pa.Array:
    """The text cells, with null for every spelling of a missing value."""
    missing = pc.is_in(cells, _MISSING_CELLS)
    return pc.if_else(missing, None, cells) if missing.true_count else cells


def level_name(text: str) -> str:
    """One name for texts that look the same, such as with a no-break space or a plain one."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\0", " ").split())


def level_codes(cells: pa.Array) -> tuple[NDArray[np.float64], list[str]]:
    """Each cell's rank among the sorted level names (NaN where missing), and those names."""
    cells = with_nulls(cells)
    spellings = cells.unique().drop_null()
    names = pa.array(map(level_name, spellings.to_pylist()), pa.string())
    levels = names.unique().sort()
    codes = pc.index_in(names, levels).take(pc.index_in(cells, spellings))
    return _floats(codes), levels.to_pylist()


def parse_numbers(cells: pa.Array, decimal_comma: bool) -> pa.Array:
    """Correctly rounded floats, with null for each cell that is not a plain number."""
    if decimal_comma:
        # Beside decimal commas a point may group thousands, so it must not parse.
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".")
    try:
        cells[:100].cast(pa.float64())  # A cast that fails is slow: find out on a few cells.
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        cells = pc.replace_substring(cells, "−", "-")
        plain = pc.match_substring_regex(cells, _PLAIN_NUMBER)
        return pc.if_else(plain, cells, None).cast(pa.float64())


def feature_values(sheet: Sheet, column: Column) -> tuple[NDArray[np.float64], list[str]]:
    """A column as floats, and the levels that these stand for if it is categorical."""
    numbers = column.cells
    if column.nominal:
        return level_codes(column.cells)
    if column.is_text:
        cells = with_nulls(column.cells)
        numbers = parse_numbers(cells, sheet.decimal_comma)
        if numbers.null_count > cells.null_count:
            # "None" is a fair name for a level, but among numbers it can only be a gap.
            text = pc.and_(numbers.is_null(), pc.not_equal(cells, "None")).fill_null(False)
            if text.true_count:
                if _is_category(cells, text):
                    return level_codes(cells)
                raise _not_a_number(sheet, column, pc.index(text, True).as_py())
    values = _floats(numbers)
    if (infinite := np.isinf(values)).any():
        problem = "the value is infinite. Give a finite number, or leave the cell empty."
        raise sheet.error(int(infinite.argmax()), column, problem)
    return values, []


def _mostly_numbers(cells: pa.Array) -> bool:
    # By distinct values too, for measurements of which most are "unknown".
    return number_share(cells) >= 0.5 or number_share(cells.unique()) > 0.5


def _is_category(cells: pa.Array, text: pa.Array) -> bool:
    if not _mostly_numbers(cells):
        return True
    return (
        pc.count_distinct(cells).as_py() <= MAX_MIXED_LEVELS
        and text.true_count > max(1, MIN_MIXED_TEXT_SHARE * len(cells))
        and number_share(cells.filter(text)) == 0
    )


def _not_a_number(sheet: Sheet, column: Column, row: int) -> Exception:
    example = "1234,5" if sheet.decimal_comma else "1234.5"
    return sheet.error(
        row,
        column,
        f"{column.cells[row].as_py()[:40]!r} is not a plain number, in a column of numbers. "
        f"Write it like {example}, leave the cell empty, or remove the column.",
    )


def _floats(numbers: pa.Array) -> NDArray[np.float64]:
    return numbers.cast(pa.float64()).to_numpy(zero_copy_only=False)
