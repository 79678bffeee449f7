"""Find the rows that a worksheet is about, and make sure that they are still those rows."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from mixboost.data.reading.sheet import Sheet
from mixboost.errors import MixboostError
from mixboost.inputs.cells import CellError, Column, Kind, shown
from mixboost.inputs.columns import ColumnReader, Feature, spelling_key
from mixboost.ranking.candidates import Candidates, counterpart
from mixboost.ranking.identifiers import row_identifiers
from mixboost.ranking.worksheet import texts_of, users_columns

# A spreadsheet saves a CSV file as it shows it: with six digits or more, and times to the minute.
RELATIVE_TOLERANCE = 1e-5
SECONDS_TOLERANCE = 60
MAX_SEARCHES = 30  # for the true row of one whose values have changed
MIN_AGREEMENT = 0.5  # of the cells of rows that were matched by their identifier


class Matcher:
    def __init__(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self.table = candidates.table
        self.sheets = [self.table.sheet, *([candidates.sheet] if candidates.has_new else [])]
        self.starts = [0, candidates.table_rows]
        self.columns = users_columns(self.table)
        self.key = cache(cell_key)
        self.names: dict[Feature, list[str]] = {}

    @cached_property
    def identifiers(self) -> dict[str, Feature]:
        headings = {feature: heading for heading, feature in self.columns.items()}
        return {headings[feature]: feature for feature in row_identifiers(self.table)}

    def rows(self, worksheet: Sheet) -> np.ndarray:
        """Return the candidate that each row of the worksheet is."""
        rows = self._by_identifier(worksheet)
        if (is_left := rows < 0).any():
            rows[is_left] = self._by_row_number(worksheet.take(np.flatnonzero(is_left)))
        return rows

    def _by_identifier(self, worksheet: Sheet) -> np.ndarray:
        """Return -1 for a row whose identifier is missing, or fits several rows."""
        rows = np.full(len(worksheet.row_numbers), -1)
        heading = next(filter(worksheet.named, self.identifiers), None)
        if heading is None:
            return rows
        column = worksheet.column(heading, "to match rows by")
        texts = texts_of(column)
        named = self._rows_named(self.identifiers[heading], texts)
        places = np.arange(len(texts)).repeat(list(map(len, named)))
        options = np.array([row for found in named for row in found], int)
        shares = self._shares_alike(worksheet.take(places), options)
        fits = np.ones(len(texts))
        for at in np.flatnonzero(texts).tolist():
            if not named[at]:
                files = " or ".join(sheet.name for sheet in self.sheets)
                problem = (
                    f"{texts[at]!r} is not in {files}. If it came from an earlier "
                    "--new file, append that file to the table. Otherwise correct or delete it."
                )
                raise worksheet.error(at, column, problem)
            its_shares = shares[places.searchsorted(at) :][: len(named[at])]
            fits[at] = its_shares.max()
            best = np.array(named[at])[its_shares == its_shares.max()]
            # A row that both files have is the table's, and copies are as good as one another.
            is_in_one = len(best) == 1 or best[1] >= self.candidates.table_rows
            are_copies = len(np.unique(self.candidates.X[best], axis=0)) == 1
            rows[at] = best[0] if is_in_one or are_copies else -1
        self._require_same_rows(worksheet, column, fits)
        return rows

    def _require_same_rows(self, worksheet: Sheet, column: Column, fits: np.ndarray) -> None:
        """Values may be corrected between rounds, but identifiers may not be given anew."""
        for at in np.flatnonzero(fits < 1)[:MAX_SEARCHES].tolist():
            if (row := self._only_row_like(worksheet.take(np.array([at])))) is not None:
                is_new = row >= self.candidates.table_rows
                place = f"row {row - self.starts[is_new] + 1} of {self.sheets[is_new].name}"
                problem = (
                    f"its values are not those of {texts_of(column)[at]!r}, but those of {place}. "
                    "Correct that cell or, if the table was renumbered, give it as it was."
                )
                raise worksheet.error(at, column, problem)
        if fits.mean() < MIN_AGREEMENT:
            raise MixboostError(
                f"{worksheet.name}: most of its values differ from those that the table has under "
                f"the same {column.name!r}. It may be of another table. If only the values were "
                f"updated, give a copy of it with just {column.name!r} and 'outcome'."
            )

    def _only_row_like(self, one_row: Sheet) -> int | None:
        """Return the candidate with the same features, if there is exactly one."""
        rows = np.arange(len(self.candidates.X))
        positions = {feature: at for at, feature in enumerate(self.table.features)}
        for heading, known in self.columns.items():
            if known in positions and one_row.named(heading):
                with suppress(CellError):
                    value = known.reader.transform(one_row.column(heading, "to compare")).values
                    values = self.candidates.X[rows, positions[known]]
                    rtol = RELATIVE_TOLERANCE if known.kind is Kind.NUMBERS else 0
                    rows = rows[np.isclose(values, value, rtol, equal_nan=True)]
        is_only = len(rows) == 1 and self._shares_alike(one_row, rows)[0] == 1
        return int(rows[0]) if is_only else None

    def _shares_alike(self, worksheet: Sheet, rows: np.ndarray) -> np.ndarray:
        agreement = self._agreement(worksheet, rows) if len(rows) else {}
        compared = [agrees for name, agrees in agreement.items() if name not in self.identifiers]
        return np.mean(compared, axis=0) if len(compared) > 1 else np.ones(len(rows))

    def _rows_named(self, identifier: Feature, texts: list[str]) -> list[list[int]]:
        """Return the candidates with each of the texts as their identifier."""
        if identifier not in self.names:
            self.names[identifier] = []
            for sheet in self.sheets:
                column = counterpart(identifier.column, self.table.sheet, sheet)
                self.names[identifier] += (
                    texts_of(column) if column else [""] * len(sheet.row_numbers)
                )
        names = self.names[identifier]
        # Other spellings take long to look for in a large table, and may be those of other rows.
        if not set(texts) <= {"", *names}:
            names = list(map(self.key, names))
            texts = list(map(self.key, texts))
        rows: dict[str, list[int]] = {text: [] for text in texts}
        for row, name in enumerate(names):
            if name and name in rows:
                rows[name].append(row)
        return [rows[text] for text in texts]

    def _by_row_number(self, worksheet: Sheet) -> np.ndarray:
        """Take the numbers as the table's, or as the new file's if the other cells say so."""
        column = worksheet.column("row", "by which to find its rows in the table")
        numbers = worksheet.read(column, worksheet.habits())
        is_valid = (
            (numbers.kind is Kind.NUMBERS) & (numbers.values >= 1) & (numbers.values % 1 == 0)
        )
        if not is_valid.all():
            at = int(is_valid.argmin())
            raise worksheet.error(at, column, f"{shown(column.cells, at)} is no row's number.")
        problems = []
        has_cells = any(map(worksheet.named, self.columns))
        for sheet, start in zip(
            self.sheets if has_cells else self.sheets[:1], self.starts, strict=False
        ):
            if (last := numbers.values.max()) > len(sheet.row_numbers):
                problem = f"{sheet.name} has no row {last:.0f}."
                problems.append((int(numbers.values.argmax()), column, problem))
                continue
            rows = start + numbers.values.astype(int) - 1
            agreement = self._agreement(worksheet, rows)
            heading = next((name for name, agrees in agreement.items() if not agrees.all()), None)
            if heading is None:
                return rows
            at = int(agreement[heading].argmin())
            differing = worksheet.column(heading, "to compare")
            problem = (
                f"row {rows[at] - start + 1} of {sheet.name} does not have "
                f"{shown(differing.cells, at)} there."
            )
            problems.append((at, differing, problem))
        at, column, problem = problems[-1]
        raise worksheet.error(
            at,
            column,
            f"{problem} The table has changed under its row numbers, or that cell was edited. Give "
            "the table as it was. Only with an identifier that names each row once may it change.",
        )

    def _agreement(self, worksheet: Sheet, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Return, for each of the user's columns, whether each cell is as in its candidate."""
        agreement = {}
        for heading, known in self.columns.items():
            if not worksheet.named(heading):
                continue
            saved = worksheet.column(heading, "to compare")
            readings = _readings(saved, known, worksheet)
            agrees = agreement[heading] = np.ones(len(rows), bool)
            for sheet, start in zip(self.sheets, self.starts, strict=False):
                its = np.flatnonzero((rows >= start) & (rows < start + len(sheet.row_numbers)))
                if len(its) and (column := counterpart(known.column, self.table.sheet, sheet)):
                    original = replace(column, cells=column.cells.take(rows[its] - start))
                    agrees[its] = _are_equal(original, known, saved, readings, its)
        return agreement


def cell_key(text: str) -> str:
    """Return one name for a cell however a spreadsheet saves it: '=1 as =1, and 007 as 7."""
    return spelling_key(text.removeprefix("'"))


def _readings(saved: Column, known: Feature, worksheet: Sheet) -> list[np.ndarray]:
    """Read a column as the table's was, and as a spreadsheet of any language may have put it."""
    if known.levels:
        return []
    readings = []
    with suppress(CellError):
        readings.append(known.reader.transform(saved).values)
    for dates, decimal in (("day-first", "comma"), ("month-first", "point")):
        with suppress(CellError):
            feature = ColumnReader().fit_transform(saved, worksheet.habits(dates, decimal))
            readings += [] if feature.levels else [feature.values]
    return readings


def _are_equal(
    original: Column, known: Feature, saved: Column, readings: list[np.ndarray], rows: np.ndarray
) -> np.ndarray:
    def keys(column: Column) -> np.ndarray:
        return np.array(
            [cell_key(text) for text in texts_of(replace(column, cells=column.with_nulls()))]
        )

    is_equal = keys(original) == keys(saved)[rows]
    with suppress(CellError):
        values = known.reader.transform(original).values
        tolerance = RELATIVE_TOLERANCE * np.abs(values) * (values % 1 != 0)
        tolerance = tolerance if known.kind is Kind.NUMBERS else SECONDS_TOLERANCE
        for reading in readings:
            is_equal |= np.abs(reading[rows] - values) <= tolerance
    return is_equal
