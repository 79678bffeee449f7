"""Write the worksheet that a reviewer fills in. One that exists is never touched."""

import datetime
import hashlib
import io
import os
import re
import textwrap
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from mixboost.atomic import explaining_write_errors
from mixboost.data.leaks.identifiers import is_identifier
from mixboost.data.reading.labels import YES_AND_NO
from mixboost.data.reading.sheet import Sheet
from mixboost.data.user_table import UserTable
from mixboost.inputs.cells import Column, Kind, matches
from mixboost.inputs.columns import Feature, spelling_key
from mixboost.ranking.candidates import Candidates, counterpart
from mixboost.ranking.identifiers import OUR_COLUMNS, identifying, unused_name

WORKSHEET_NAME = re.compile(r"(?i)review-(?!20\d\d\b)(\d+)")  # a year is no round
MAX_COLUMNS = 1_000
MAX_CHARACTERS = 32_767  # Excel's limit for a cell
MAX_EXACT = 1e15  # Excel keeps 15 digits
MAX_WIDTH = 60
MAX_LINES = 8
LINE_HEIGHT = 15
_UNSTORABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_PLAIN_DATE = re.compile(r"(19[1-9]|20\d)\d-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][\d.,]*|0[.,]\d+)([eE][-+]?\d+)?")

Cell = str | float | datetime.date | None


def users_columns(table: UserTable) -> dict[str, Feature]:
    """Return the columns of a worksheet that are the user's, by their headings."""
    first = identifying(table)
    rest = [feature for feature in table.screen.columns if feature not in first]
    taken = {*OUR_COLUMNS, "outcome"}
    columns = {}
    for feature in [*first, *rest][:MAX_COLUMNS]:
        folded = storable(feature.name).casefold()
        unused = unused_name(folded, taken)
        taken.add(unused)
        columns[storable(feature.name) + unused.removeprefix(folded)] = feature
    return columns


def outcome_words(table: UserTable) -> list[tuple[str, str]]:
    """Return the clear ways to say yes and no. If the positives are labelled no, that is none."""
    clear = [(yes, no) for yes, no in YES_AND_NO if no != spelling_key(table.minority)]
    return clear if ("yes", "no") in clear else clear[::-1]


def storable(text: str) -> str:
    """Return the text with a space for each character that a workbook cannot hold."""
    return _UNSTORABLE.sub(" ", text)[:MAX_CHARACTERS]


def cells_of(known: Feature, table: UserTable, sheet: Sheet, rows: np.ndarray) -> list[Cell] | None:
    """Return plain numbers and dates as such, so that they sort, and the rest as it was written."""
    column = counterpart(known.column, table.sheet, sheet)
    if column is None:
        return None
    column = replace(column, cells=column.cells.take(rows))
    numbers = np.full(len(rows), np.nan)
    is_grouped_code = (
        is_identifier(known) and column.is_text and matches(column.cells, "[.,]").any()
    )
    if known.kind is Kind.NUMBERS and not is_grouped_code:
        with suppress(ValueError):  # a new file's identifier may be A17
            numbers = known.reader.transform(column).values

    def cell(text: str, number: float) -> Cell:
        if known.kind is Kind.DATES and _PLAIN_DATE.fullmatch(text):
            with suppress(ValueError):
                moment = datetime.datetime.fromisoformat(text)
                return moment if moment.time() != datetime.time() else moment.date()
        is_plain = abs(number) < MAX_EXACT and _PLAIN_NUMBER.fullmatch(text)
        return float(number) if is_plain else text or None

    return list(map(cell, texts_of(column), numbers, strict=True))


def texts_of(column: Column) -> list[str]:
    if column.is_text:
        return [storable(text or "").strip() for text in column.cells.to_pylist()]
    texts = ("" if pd.isna(cell) else str(cell) for cell in column.as_written())
    return [text.removesuffix(".0").removesuffix(" 00:00:00") for text in texts]


def worksheet_rows(candidates: Candidates, top: pd.DataFrame) -> list[Sequence[Cell]]:
    """Return the header and the rows of the worksheet for the `top` rows of a ranking."""
    columns: dict[str, Sequence[Cell]] = {
        "rank": top["rank"].tolist(),
        "row": top["row"].tolist(),
        "outcome": [None] * len(top),
        "reasons": [storable(reasons) for reasons in top["reasons"]],
    }
    rows = top["row"].to_numpy() - 1
    for heading, feature in users_columns(candidates.table).items():
        if cells := cells_of(feature, candidates.table, candidates.sheet, rows):
            columns[heading] = cells
    return [list(columns), *zip(*columns.values(), strict=True)]


def save_worksheet(
    rows: list[Sequence[Cell]],
    folder: Path,
    reviewed: Sequence[str],
    words: tuple[str, str] = ("yes", "no"),
) -> Path:
    """Write the next worksheet, unless the folder has one with these rows. Return its path.

    `reviewed` names the earlier rounds, and `words` are the choices of outcome.
    """
    digest = hashlib.sha256(ascii(rows).encode()).hexdigest()[:16]
    with explaining_write_errors(folder):
        existing = [path for path in sorted(folder.iterdir()) if WORKSHEET_NAME.match(path.name)]
        for path in existing:
            if _digest_in(path) == digest:
                return path
        names = [*reviewed, *(path.name for path in existing)]
        last = max(
            (int(m[1]) for m in map(WORKSHEET_NAME.match, names) if m), default=len(reviewed)
        )
        content = _workbook(rows, digest, words)
        paths = (folder / f"review-{number}.xlsx" for number in count(last + 1))
        return next(path for path in paths if _created(path, content))


def _created(path: Path, content: bytes) -> bool:
    try:
        file = path.open("xb")
    except FileExistsError:  # another run was quicker
        return False
    try:
        with file:
            file.write(content)
    except OSError:
        os.unlink(path)
        raise
    return True


def _digest_in(path: Path) -> str | None:
    if path.suffix != ".xlsx":
        return None
    try:
        with closing(load_workbook(path, read_only=True)) as workbook:
            return workbook.properties.keywords
    except Exception:  # The zip and XML layers each raise their own. The file is left as it is.
        return None


def _workbook(rows: list[Sequence[Cell]], digest: str, words: tuple[str, str]) -> bytes:
    workbook = Workbook()
    workbook.properties.creator = "mixboost"
    workbook.properties.keywords = digest
    sheet = workbook.active
    sheet.title = "Review"
    for row in rows:
        sheet.append(row)

    for row in sheet.rows:
        for cell in row:
            if isinstance(cell.value, str):
                # Or =1+1 would be a formula, at once or when the cell is edited.
                cell.data_type = "s"
                cell.number_format = "@"
    _lay_out(sheet)
    yes, no = words
    choice = DataValidation(
        type="list",
        formula1=f'"{yes},{no},unsure"',
        allow_blank=True,
        showInputMessage=True,
        prompt=f"{yes}: it is like the known positives. {no}: it is not.",
    )
    choice.add(f"C2:C{len(rows)}")
    sheet.add_data_validation(choice)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _lay_out(sheet: Worksheet) -> None:
    wrapped = Alignment(horizontal="left", vertical="top", wrap_text=True)
    for heading, *cells in sheet.columns:
        heading.font = Font(name=heading.font.name, size=heading.font.size, bold=True)
        longest = max(len(str(cell.value or "")) for cell in cells)
        # A heading needs room for its filter's button.
        width = min(max(longest + 2, len(heading.value) + 5), MAX_WIDTH)
        sheet.column_dimensions[heading.column_letter].width = width
    for number, row in enumerate(sheet.rows, 1):
        for cell in row:
            cell.alignment = wrapped
        # LibreOffice does not fit the height of a row to its text by itself.
        lines = max(len(textwrap.wrap(str(cell.value or "")[:1000], MAX_WIDTH - 5)) for cell in row)
        sheet.row_dimensions[number].height = LINE_HEIGHT * min(lines, MAX_LINES) + 3
    for cell in sheet["C"]:
        cell.fill = PatternFill("solid", fgColor="FFF2CC")
    sheet.auto_filter.ref = sheet.dimensions
    sheet.freeze_panes = "D2"
    sheet.page_setup.orientation = "landscape"
