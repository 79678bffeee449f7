"""Each row's state, from the table's labels and the worksheets' outcomes."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixboost.data.catalogue import DatasetName
from mixboost.data.reading.formats import read_sheets
from mixboost.data.reading.labels import EMPTY, YES_AND_NO, class_names
from mixboost.data.reading.sheet import Sheet, frame_sheet
from mixboost.data.user_table import UserTable
from mixboost.errors import MixboostError
from mixboost.inputs.columns import spelling_key
from mixboost.inputs.containers import as_pandas_frame
from mixboost.ranking.candidates import Candidates
from mixboost.ranking.matching import Matcher
from mixboost.ranking.worksheet import WORKSHEET_NAME, outcome_words
from mixboost.wording import counted

# In a folder. The last two cannot be read, but their outcomes must not be passed over.
SUFFIXES = (".xlsx", ".xlsm", ".csv", ".tsv", ".xls", ".ods")
UNSURE = "unsure"
WHY_CLEARED = "The table has empty labels, so its labelled rows count as checked."


class State(IntEnum):
    OPEN = 0
    KNOWN = 1  # a positive of the table's own
    FOUND = 2  # a positive by review
    CLEARED = 3


class Worksheet(NamedTuple):
    sheet: Sheet
    path: Path | None


class RoundKey(NamedTuple):
    name: str
    folder: Path | None


class Round(NamedTuple):
    name: str
    is_hit: np.ndarray  # for each row that it settled, in the order of their ranks


@dataclass(frozen=True)
class Reviews:
    states: np.ndarray  # of each candidate
    is_reviewed: np.ndarray  # whether a worksheet has its outcome
    rounds: list[Round]
    notes: list[str]
    typed_from: Path | None  # a worksheet that listed some of the table's own positives
    not_given: list[Path]  # worksheets in the output folder with outcomes for open rows

    @property
    def is_positive(self) -> np.ndarray:
        return (self.states == State.KNOWN) | (self.states == State.FOUND)


def open_worksheets(given: Sequence[DatasetName], tables: Sequence[object]) -> list[Worksheet]:
    """Read the files, frames and folders. The `tables` may lie in such a folder too."""
    paths = [Path(each).expanduser() for each in tables if isinstance(each, str | os.PathLike)]
    others = {path.resolve() for path in paths}
    worksheets = []
    for number, each in enumerate(given, 1):
        if (frame := as_pandas_frame(each)) is not None:
            name = "reviewed" if len(given) == 1 else f"reviewed {number}"
            worksheets.append(Worksheet(frame_sheet(f"frame {name!r}", frame), None))
        elif not isinstance(each, str | os.PathLike):
            raise MixboostError(f"A worksheet is a path or a data frame, not {type(each)}.")
        elif (path := Path(each).expanduser()).is_dir():
            worksheets += _in_folder(path, others)
        elif path.exists():
            worksheets += _in_file(path)
        else:
            raise MixboostError(f"--reviewed: there is no file or folder {str(path)!r}.")
    return worksheets


def _in_file(path: Path) -> list[Worksheet]:
    """Return each of its sheets that has outcomes; or else the first, to be refused."""
    sheets = read_sheets(path)
    with_outcomes = [sheet for sheet in sheets if sheet.named("outcome")]
    return [Worksheet(sheet, path) for sheet in with_outcomes or sheets[:1]]


def _in_folder(folder: Path, others: set[Path]) -> list[Worksheet]:
    worksheets = []
    for path in _tables_in(folder):
        if path.resolve() in others:
            continue
        found = _in_file(path)
        sheet = found[0].sheet
        if WORKSHEET_NAME.match(path.name) or (sheet.named("row") and sheet.named("outcome")):
            worksheets += found
        elif sheet.named("outcome"):
            raise MixboostError(
                f"{path} has a column 'outcome' but none 'row'. If it is a worksheet, give the "
                "files to --reviewed by name. If not, move it out of that folder."
            )
    if not worksheets:
        raise MixboostError(
            f"--reviewed: {str(folder)!r} has no worksheet, which is a table with the columns "
            "'row' and 'outcome'."
        )
    return worksheets


def _tables_in(folder: Path) -> list[Path]:
    def is_table(path: Path) -> bool:
        # Excel and LibreOffice keep a lock file beside one that is open.
        is_hidden = path.name.startswith(("~$", "."))
        return path.suffix.lower() in SUFFIXES and path.is_file() and not is_hidden

    return sorted(filter(is_table, folder.iterdir())) if folder.is_dir() else []


def reviews_of(candidates: Candidates, worksheets: Sequence[Worksheet], out: Path) -> Reviews:
    table = candidates.table
    labelled = np.full(len(candidates.groups), State.OPEN, np.int8)
    if table.is_unlabelled.any():
        labelled[: candidates.table_rows][~table.is_unlabelled] = State.CLEARED
    labelled[np.flatnonzero(table.task.y)] = State.KNOWN

    states = labelled.copy()
    sources: dict[int, str] = {}  # where each reviewed row's outcome stands
    hits: dict[RoundKey, list[bool]] = {}
    notes = []
    if cleared := int((labelled == State.CLEARED).sum()):
        notes.append(f"Cleared in {table.sheet.name}: {counted(cleared, 'row')}. {WHY_CLEARED}")
    matcher = Matcher(candidates)
    for key, sheet in _in_order(worksheets):
        listed = len(sheet.row_numbers)
        sheet, is_yes = _answered(sheet, candidates)
        if not len(is_yes):
            notes.append(f"{sheet.name} has no outcomes yet.")
            continue
        note = f"Read {counted(len(is_yes), 'outcome')} in the {listed:,} rows of {sheet.name}."
        if not any(map(sheet.named, matcher.columns)):
            note += f" Its row numbers are taken as those of {table.sheet.name}, unchecked."
        notes.append(note)
        for at, row in enumerate(matcher.rows(sheet).tolist()):
            place = f"{sheet.name}, {sheet.row_word} {sheet.row_numbers[at]}"
            was_yes = states[row] in (State.KNOWN, State.FOUND)
            if states[row] != State.OPEN and was_yes != is_yes[at]:
                earlier = sources.get(row, f"the label in row {row + 1} of {table.sheet.name}")
                raise MixboostError(
                    f"Two outcomes conflict: {earlier} says {'yes' if was_yes else 'no'}, and "
                    f"{place} says {'yes' if is_yes[at] else 'no'} of the same row. Correct one."
                    + ("" if row in sources or was_yes else f" {WHY_CLEARED}")
                )
            if row not in sources:
                sources[row] = place
                states[row] = State.FOUND if is_yes[at] else State.CLEARED
                hits.setdefault(key, []).append(is_yes[at])
    is_reviewed = np.zeros(len(states), bool)
    is_reviewed[list(sources)] = True
    rounds = [Round(key.name, np.array(is_hit)) for key, is_hit in hits.items()]

    # The output folder changes no score, but it may show that outcomes have gone astray.
    typed_from = None
    not_given = []
    for path, listed_rows, answered_rows in _earlier_worksheets(out, matcher):
        # This is the only trace of a yes that was typed over a label.
        if (states[listed_rows] == State.KNOWN).any():
            typed_from = path
        if (states[answered_rows] == State.OPEN).any():
            not_given.append(path)
    return Reviews(states, is_reviewed, rounds, notes, typed_from, not_given)


def _earlier_worksheets(
    folder: Path, matcher: Matcher
) -> Iterator[tuple[Path, np.ndarray, np.ndarray]]:
    """Yield those that are about this table, with the rows that they list and that they settle."""
    for path in _tables_in(folder):
        if WORKSHEET_NAME.match(path.name):
            with suppress(MixboostError):
                sheet = _in_file(path)[0].sheet
                rows = matcher.rows(sheet)
                answered, _ = _answered(sheet, matcher.candidates)
                yield path, rows, rows[np.isin(sheet.row_numbers, answered.row_numbers)]


def _in_order(worksheets: Sequence[Worksheet]) -> list[tuple[RoundKey, Sheet]]:
    """Return each one's round, earliest first. Copies of review-2, say, are of one round."""

    def round_of(sheet: Sheet, path: Path | None) -> RoundKey:
        if path is None:
            return RoundKey(sheet.name, None)
        ours = WORKSHEET_NAME.match(path.name)
        return RoundKey(ours[0].lower() if ours else path.stem, path.resolve().parent)

    def padded(name: str) -> str:
        return re.sub(r"\d+", lambda number: number[0].zfill(20), name)

    keyed = [(round_of(sheet, path), sheet) for sheet, path in worksheets]
    return sorted(keyed, key=lambda each: padded(each[0].name))


def _answered(sheet: Sheet, candidates: Candidates) -> tuple[Sheet, np.ndarray]:
    """Return the rows with a yes or a no, in the order of their ranks, and which have a yes."""
    column = sheet.column("outcome", "for yes or no")
    if not sheet.row_numbers:
        return sheet, np.zeros(0, bool)
    meanings = _meanings(candidates.table)
    outcomes = [spelling_key(name) for name in class_names(sheet, column)]
    for at, outcome in enumerate(outcomes):
        if outcome not in (*meanings, EMPTY, UNSURE):
            yes, no = outcome_words(candidates.table)[0]
            problem = (
                f"{outcome[:40]!r} is no outcome. Write {yes} for a row like your positives, {no} "
                "for another, or unsure."
            )
            raise sheet.error(at, column, problem)
    rows = np.flatnonzero([outcome in meanings for outcome in outcomes])
    if len(sheet.named("rank")) == 1:
        ranks = pd.to_numeric(sheet.named("rank")[0].as_written(), errors="coerce").to_numpy()
        rows = rows[np.argsort(ranks[rows], kind="stable")]
    return sheet.take(rows), np.array([meanings[outcomes[row]] for row in rows], bool)


def _meanings(table: UserTable) -> dict[str, bool]:
    """Return whether each spelling of an outcome says yes."""
    meanings = {spelling_key(label): label == table.minority for label in table.classes}
    meanings.pop(UNSURE, None)
    for yes, no in YES_AND_NO:
        if (yes, no) in outcome_words(table):
            meanings |= {yes: True, no: False}
        else:
            meanings.pop(yes, None)
            meanings.pop(no, None)
    return meanings
