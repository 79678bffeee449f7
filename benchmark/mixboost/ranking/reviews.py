"""Each row's state, from the table's labels and the worksheets' outcomes."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixboost.data.catalogue import DatasetName
from mixboost.data.reading.formats import read_sheet
from mixboost.data.reading.labels import EMPTY, YES_AND_NO, class_names
from mixboost.data.reading.sheet import Sheet, frame_sheet
from mixboost.errors import MixboostError
from mixboost.inputs.columns import spelling_key
from mixboost.inputs.containers import as_pandas_frame
from mixboost.ranking.candidates import Candidates
from mixboost.ranking.matching import Matcher
from mixboost.ranking.worksheet import WORKSHEET_NAME
from mixboost.wording import counted

SUFFIXES = (".xlsx", ".xlsm", ".csv", ".tsv")  # that are looked for in a folder
UNSURE = "unsure"


class State(IntEnum):
    OPEN = 0
    KNOWN = 1  # a positive of the table's own
    FOUND = 2  # a positive by review
    CLEARED = 3


class Worksheet(NamedTuple):
    sheet: Sheet
    path: Path | None


class Round(NamedTuple):
    name: str
    is_hit: np.ndarray  # for each row that it settled, in the order of their ranks


@dataclass(frozen=True)
class Reviews:
    states: np.ndarray  # of each candidate
    is_reviewed: np.ndarray  # whether a worksheet has its outcome
    rounds: list[Round]
    notes: list[str]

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
            worksheets.append(Worksheet(read_sheet(path), path))
        else:
            raise MixboostError(f"--reviewed: there is no file or folder {str(path)!r}.")
    return worksheets


def _in_folder(folder: Path, others: set[Path]) -> list[Worksheet]:
    worksheets = []
    for path in sorted(folder.iterdir()):
        is_ours = WORKSHEET_NAME.match(path.name)
        is_table = path.suffix.lower() in SUFFIXES and path.resolve() not in others
        # Excel and LibreOffice keep a lock file beside one that is open.
        if path.is_file() and not path.name.startswith(("~$", ".")) and (is_ours or is_table):
            sheet = read_sheet(path)
            if is_ours or (sheet.named("row") and sheet.named("outcome")):
                worksheets.append(Worksheet(sheet, path))
    if not worksheets:
        raise MixboostError(
            f"--reviewed: {str(folder)!r} has no worksheet, which is a table with the columns "
            "'row' and 'outcome'."
        )
    return worksheets


def reviews_of(candidates: Candidates, worksheets: Sequence[Worksheet]) -> Reviews:
    table = candidates.table
    labelled = np.full(len(candidates.groups), State.OPEN, np.int8)
    if table.is_unlabelled.any():
        labelled[: candidates.table_rows][~table.is_unlabelled] = State.CLEARED
    labelled[np.flatnonzero(table.task.y)] = State.KNOWN

    states = labelled.copy()
    sources: dict[int, str] = {}  # where each reviewed row's outcome stands
    hits: dict[str, list[bool]] = {}
    notes = []
    matcher = Matcher(candidates)
    for name, sheet in _in_order(worksheets):
        sheet, is_yes = _answered(sheet, candidates)
        if not len(is_yes):
            notes.append(f"{sheet.name} has no outcomes yet.")
            continue
        notes.append(f"Read {counted(len(is_yes), 'outcome')} from {sheet.name}.")
        for at, row in enumerate(matcher.rows(sheet).tolist()):
            place = f"{sheet.name}, {sheet.row_word} {sheet.row_numbers[at]}"
            was_yes = states[row] in (State.KNOWN, State.FOUND)
            if states[row] != State.OPEN and was_yes != is_yes[at]:
                earlier = sources.get(row, f"row {row + 1} of {table.sheet.name}")
                raise MixboostError(
                    f"Two outcomes conflict: {earlier} says {'yes' if was_yes else 'no'}, and "
                    f"{place} says {'yes' if is_yes[at] else 'no'} of the same row. Correct one."
                )
            if row not in sources:
                sources[row] = place
                states[row] = State.FOUND if is_yes[at] else State.CLEARED
                hits.setdefault(name, []).append(is_yes[at])
    is_reviewed = np.zeros(len(states), bool)
    is_reviewed[list(sources)] = True
    rounds = [Round(name, np.array(is_hit)) for name, is_hit in hits.items()]
    return Reviews(states, is_reviewed, rounds, notes)


def _in_order(worksheets: Sequence[Worksheet]) -> list[tuple[str, Sheet]]:
    """Return each one's round, earliest first. Copies of review-2, say, are of one round."""

    def round_of(worksheet: Worksheet) -> str:
        if worksheet.path is None:
            return worksheet.sheet.name
        ours = WORKSHEET_NAME.match(worksheet.path.name)
        return ours[0].lower() if ours else worksheet.path.stem

    named = [(round_of(worksheet), worksheet.sheet) for worksheet in worksheets]
    return sorted(named, key=lambda each: re.sub(r"\d+", lambda run: run[0].zfill(20), each[0]))


def _answered(sheet: Sheet, candidates: Candidates) -> tuple[Sheet, np.ndarray]:
    """Return the rows with a yes or a no, in the order of their ranks, and which have a yes."""
    column = sheet.column("outcome", "for yes or no")
    if not sheet.row_numbers:
        return sheet, np.zeros(0, bool)
    meanings = dict(_meanings(candidates))
    outcomes = [spelling_key(name) for name in class_names(sheet, column)]
    for at, outcome in enumerate(outcomes):
        if outcome not in (*meanings, EMPTY, UNSURE):
            problem = f"{outcome[:40]!r} is no outcome. Write yes, no or unsure, or leave it empty."
            raise sheet.error(at, column, problem)
    rows = np.flatnonzero([outcome in meanings for outcome in outcomes])
    if len(sheet.named("rank")) == 1:
        ranks = pd.to_numeric(sheet.named("rank")[0].as_written(), errors="coerce").to_numpy()
        rows = rows[np.argsort(ranks[rows], kind="stable")]
    return sheet.take(rows), np.array([meanings[outcomes[row]] for row in rows], bool)


def _meanings(candidates: Candidates) -> Iterator[tuple[str, bool]]:
    """Yield whether each spelling says yes. The later ones prevail."""
    for yes, no in YES_AND_NO:
        yield from ((yes, True), (no, False))
    table = candidates.table
    for label in table.classes:
        yield spelling_key(label), label == table.minority
    # The worksheet's own choices keep their meaning, whatever the table calls its positives.
    yield from (("yes", True), ("no", False))
