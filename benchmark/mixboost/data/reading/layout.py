"""Find a table's separator, title rows, header and closing rows of totals."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixboost.data.reading.sheet import Line, Sheet, gather_columns, no_rows
from mixboost.inputs.cells import MISSING, CellError, Column, Kind
from mixboost.inputs.columns import ColumnReader, Habits
from mixboost.inputs.numbers import looks_like_number

SAMPLE_ROWS = 100
# In order of preference: a comma is the likeliest to be mere punctuation.
SEPARATORS = "\t;|,"

MAX_SUMMARY_ROWS = 8
SUMMED_COLUMNS = 10
MIN_SUMMED_ROWS = 20  # fewer may add up to the last by chance
_SUMMARY = re.compile(
    r"(?i)(?:(?P<total>(?:grand |sub)?totals?|sum|summe|gesamt)|average|avg|mean|median|count"
    r"|(?P<name>min|max)|minimum|maximum)(?:\W+\d.*|\s*[:(].*)?"
)
_QUOTED = re.compile(r'"[^"]*"')
_DECIMAL_COMMA_CELL = re.compile(
    r"(?<![^\t;|])[-+($€£ ]*[\d.]*,\d+(?:[eE][-+]?\d+)?[)%$€£ \xa0]*(?![^\t;|])"
)


def find_separator(sample: str) -> str:
    """The separator of a file that begins with ``sample``."""
    lines = [line for line in _QUOTED.sub("_", sample).splitlines() if line.strip()]
    # The sniffer is misled by quotes and decimal commas, so it is shown the separators alone.
    outlines = [re.sub(f"[^{SEPARATORS}]", "", _DECIMAL_COMMA_CELL.sub("", line)) for line in lines]
    lines_with = Counter(mark for outline in outlines for mark in set(outline))
    candidates = [mark for mark in SEPARATORS if lines_with[mark] >= len(lines) / 2]
    if not candidates:
        return " " if sum("," in line for line in lines) < len(lines) / 2 else ","
    sniffer = csv.Sniffer()
    sniffer.preferred = candidates
    try:
        return sniffer.sniff("\n".join(outlines), "".join(candidates)).delimiter
    except csv.Error:
        # Uneven rows. Reading on will name the first of them.
        return max(candidates, key=lines_with.__getitem__)


def grid_sheet(name: str, rows: Iterable[Line], row_word: str, separator: str = "") -> Sheet:
    """The table within a grid of text, which may have a title above it and empty rows in it."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    sample = list(islice(filled, SAMPLE_ROWS))
    if not sample:
        raise no_rows(name)
    number, header = sample[0]
    if len(header) > 1 and _lacks_heading_of_row_names(header, [row for _, row in sample[1:]]):
        sample[0] = number, ["", *header]
    start, width = _find_start_and_width([cells for _, cells in sample])
    arrays, numbers = gather_columns(name, chain(sample[start:], filled), width, row_word)
    arrays = [cells for cells in arrays if pc.any(pc.not_equal(cells, "")).as_py()]

    notes = []
    if start:
        notes.append(f"Skipped the title above {row_word} {numbers[0]}.")
    if _has_header(arrays):
        names = [cells[0].as_py() or f"Unnamed: {j}" for j, cells in enumerate(arrays)]
        if any(map(looks_like_number, names)):
            notes.append(f"Took {row_word} {numbers[0]} as the header, though it holds numbers.")
        arrays, numbers = [cells[1:] for cells in arrays], numbers[1:]
    else:
        names = [str(j + 1) for j in range(len(arrays))]
        notes.append(f"Found no header, so the columns are named 1 to {len(arrays)}.")
    end = _start_of_summary(arrays, len(numbers))
    if end < len(numbers):
        notes.append(f"Skipped the totals from {row_word} {numbers[end]} on.")
        arrays, numbers = [cells[:end] for cells in arrays], numbers[:end]
    columns = list(map(Column, names, arrays, strict=True))
    return Sheet(name, columns, numbers, row_word, separator=separator, notes=notes)


def _start_of_summary(columns: list[pa.Array], rows: int) -> int:
    """Return the first of the closing rows of totals and averages, which would head any ranking."""
    start = rows
    for row in range(rows - 1, max(rows - 1 - MAX_SUMMARY_ROWS, 0), -1):
        cells = [column[row].as_py() for column in columns]
        texts = [at for at, cell in enumerate(cells) if cell and not looks_like_number(cell)]
        if len(texts) <= 1 and _holds_sums(columns, row):
            return row
        summary = _SUMMARY.fullmatch(cells[texts[0]]) if len(texts) == 1 else None
        if summary is None:
            break
        # "Average" may be a level of its column, and Max a name.
        if pc.index(columns[texts[0]], summary[0]).as_py() < row:
            break
        if summary["total"] or ("" in cells and not summary["name"]):
            start = row
    return start


def _holds_sums(columns: list[pa.Array], row: int) -> bool:
    """Tell whether half of a row's numbers are their columns' sums, whatever the row is called."""
    numeric = [cells for cells in columns if looks_like_number(cells[row].as_py())][:SUMMED_COLUMNS]
    sums = 0
    for cells in numeric if row >= MIN_SUMMED_ROWS else []:
        # Most rows are ruled out without reading the whole column.
        sample = _numbers(cells.take([*range(min(row, SAMPLE_ROWS)), row]))
        if sample[-1] > 2 * sample[:-1].max() > 0:
            sums += np.isclose(_numbers(cells[:row]).sum(), sample[-1], rtol=1e-4)
    return sums >= max(len(numeric) / 2, 1)


def _numbers(cells: pa.Array) -> np.ndarray:
    """Return the cells as numbers, with 0 for whatever is none."""
    with suppress(CellError):
        feature = ColumnReader().fit_transform(Column("", cells), Habits())
        if feature.kind is Kind.NUMBERS:
            return np.nan_to_num(feature.values)
    return np.zeros(len(cells))


def _lacks_heading_of_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R's write.table gives each row a name, and that column none."""
    names = [cells[0] for cells in rows if len(cells) == len(header) + 1]
    return (
        len(set(names)) == len(rows) > 1
        and all(map(str.strip, header))
        and not any(map(looks_like_number, header))
        and all(name.isdecimal() or not looks_like_number(name) for name in names)
    )


def _find_start_and_width(rows: list[list[str]]) -> tuple[int, int]:
    filled = [[j for j, cell in enumerate(cells) if cell.strip()] for cells in rows]
    # Reversed, so that a tie goes to the table rather than to its title.
    usual_reach = mode(positions[-1] + 1 for positions in reversed(filled))
    usual_length = mode(len(cells) for cells in reversed(rows))

    def is_title(row: int) -> bool:
        if filled[row][-1] + 1 >= usual_reach:
            return False
        # A fairly full row right above the numbers is a damaged header, to be reported.
        fairly_full = len(filled[row]) > max(1, usual_reach / 2)
        return not (fairly_full and any(looks_like_number(c.strip()) for c in rows[row + 1]))

    start = next(row for row in range(len(rows)) if not is_title(row))
    return start, min(usual_length, max(usual_reach, filled[start][-1] + 1))


def _has_header(columns: list[pa.Array]) -> bool:
    # csv.Sniffer.has_header compares the lengths of texts, and so misjudges categorical tables.
    first_row = [cells[0].as_py() for cells in columns]
    numbered = [str(j) for j in range(len(columns))]
    if len(columns[0]) == 1 or (len(columns) > 2 and first_row in (numbered, ["", *numbered[:-1]])):
        return True
    votes = 0
    for first, cells in zip(first_row, columns, strict=True):
        if first in MISSING or looks_like_number(first):
            continue
        below = cells[1 : SAMPLE_ROWS + 1]
        filled = [cell for cell in below.to_pylist() if cell not in MISSING]
        if sum(map(looks_like_number, filled)) > len(filled) / 2:
            votes += 1
        elif pc.index(cells[1:], first).as_py() >= 0:
            votes -= 1
        elif len(below.unique()) < len(below):  # Among identifiers, a new text proves nothing.
            votes += 1
    return votes > 0
