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

# In a folder. The last two cannot be read, but their outcomes must not be passed over.
SUFFIXES = (".xlsx", ".xlsm", ".csv", ".tsv", ".xls", ".ods")
UNSURE = "unsure"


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
    for path in _tables_in(folder):
        if path.resolve() in others:
            continue
        sheet = read_sheet(path)
        if WORKSHEET_NAME.match(path.name) or (sheet.named("row") and sheet.named("outcome")):
            worksheets.append(Worksheet(sheet, path))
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
    matcher = Matcher(candidates)
    for key, sheet in _in_order(worksheets):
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
                hits.setdefault(key, []).append(is_yes[at])
    is_reviewed = np.zeros(len(states), bool)
    is_reviewed[list(sources)] = True
    rounds = [Round(key.name, np.array(is_hit)) for key, is_hit in hits.items()]
    typed_from = _listing_any(states == State.KNOWN, matcher, out)
    return Reviews(states, is_reviewed, rounds, notes, typed_from)


def _listing_any(is_wanted: np.ndarray, matcher: Matcher, folder: Path) -> Path | None:
    """Return a worksheet with such a row. It is the only trace of a yes typed over a label."""
    for path in _tables_in(folder):
        with suppress(MixboostError):  # as it may be about another table
            if WORKSHEET_NAME.match(path.name) and is_wanted[matcher.rows(read_sheet(path))].any():
                return path
    return None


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
        if spelling_key(label) != UNSURE:
            yield spelling_key(label), label == table.minority
    # The worksheet's own choices keep their meaning, whatever the table calls its positives.
    yield from (("yes", True), ("no", False))
