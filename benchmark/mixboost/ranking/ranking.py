"""Score a table's rows, or a new file's, and put them in order."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mixboost.data.task import Task
from mixboost.data.user_table import UserTable
from mixboost.errors import MixboostError
from mixboost.plugins.spec import Spec
from mixboost.progress import progress_bar
from mixboost.ranking.committee import (
    ALL_POSITIVES,
    Committees,
    Rows,
    Seating,
    seating_of,
)
from mixboost.ranking.identifiers import identifiers
from mixboost.ranking.method import Method
from mixboost.ranking.new_table import NewTable
from mixboost.ranking.reasons import Reasons
from mixboost.ranking.trust import Trust, compared_rows, trust_in

ENOUGH_LABELLED = 1_000
ROWS_PER_FIT = 5_000  # that could be scored in its time, for the progress bar


@dataclass(frozen=True)
class Ranking:
    frame: pd.DataFrame
    method: str
    trust: Trust | None
    unscored: np.ndarray  # rows that every model saw the group of


def ranking_of(
    table: UserTable, new: NewTable | None, specs: tuple[Spec, Spec | None], top: int, seed: int
) -> Ranking:
    task, rng = new.task if new else table.task, np.random.default_rng(seed)
    require_enough(table, task)
    seating = seating_of(task, rng)
    ordinary, unscored = scorable(seating, seating.rows, np.flatnonzero(task.y == 0))
    rows, listed = seating.rows, ordinary
    if new:
        rows = new.seated(seating)
        listed, unscored = scorable(seating, rows, np.arange(len(rows.X)))
    method, reasons = Method(*specs), Reasons(table.features, task.y)

    to_score = len(ordinary) + (len(listed) if new else 0)
    to_score += min(top, len(listed)) * reasons.trials_per_row
    to_score += seating.left_out_count * len(compared_rows(len(ordinary), rng)[0])
    # With one thread each, sums keep their order on any number of cores.
    with threadpool_limits(1), progress(len(seating.members), to_score) as advance:
        committees = Committees(task, seating, method, seed, advance)
        usual = committees.scores(seating.rows.take(ordinary))
        trust = trust_in(task, committees, ordinary[np.argsort(-usual, kind="stable")], rng)
        scores = committees.scores(rows.take(listed)) if new else usual
        order = np.argsort(-scores, kind="stable")
        listed, scores = listed[order], scores[order]
        written = new.features if new else table.features
        lines = reasons.given(committees, rows, listed[:top], written) if len(listed) else []

    is_yardstick = yardstick(table.is_unlabelled[ordinary])
    is_among = np.zeros(len(scores), bool) if new else is_yardstick[order]
    rates = false_alarm_rates(scores, usual[is_yardstick], is_among)
    frame = pd.DataFrame(
        {
            "rank": np.arange(1, len(listed) + 1),
            "row": listed + 1,
            **identifiers(table, new.sheet if new else table.sheet, listed),
            "score": scores,
            "false_alarm_rate": rates,
            "reasons": pd.Series(lines, dtype="str").reindex(range(len(listed))),
        }
    )
    return Ranking(frame, method.label, trust, unscored)


def yardstick(is_unlabelled: np.ndarray) -> np.ndarray:
    """The labelled rows, which hide no positive; or all, as a few that were checked are biased."""
    are_many = (~is_unlabelled).sum() >= min(is_unlabelled.sum(), ENOUGH_LABELLED)
    return ~is_unlabelled if are_many else np.ones_like(is_unlabelled)


def false_alarm_rates(scores: np.ndarray, usual: np.ndarray, is_among: np.ndarray) -> np.ndarray:
    """Each row counts among the ordinary ones, so that no score is said to be impossible."""
    itself = ~is_among
    return (len(usual) - np.sort(usual).searchsorted(scores) + itself) / (len(usual) + itself)


def require_enough(table: UserTable, task: Task) -> None:
    groups = task.row_groups
    if len(np.setdiff1d(groups, groups[task.y == 1])) >= 2:
        return
    if min(len(np.unique(groups[task.y == label])) for label in (0, 1)) < 2:
        raise MixboostError(
            f"{table.sheet.name} has too few rows, or groups of rows, to score each by a model "
            "that has not seen its group. Add rows, or give another --group, or --group none."
        )


def scorable(seating: Seating, rows: Rows, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those that can be scored, and the rest: the group that has all the positives cannot."""
    can = (rows.committee[wanted] == ALL_POSITIVES) | (seating.left_out_count > 0)
    return wanted[can], wanted[~can]


@contextmanager
def progress(fits: int, rows: int) -> Iterator[Callable[[int, int], None]]:
    fitted, scored, lock = 0, 0, Lock()
    with progress_bar(rows, "rows scored", fits * ROWS_PER_FIT + rows) as update:

        def advance(more_fits: int, more_rows: int) -> None:
            nonlocal fitted, scored
            with lock:
                fitted, scored = fitted + more_fits, min(scored + more_rows, rows)
                update(scored, fitted * ROWS_PER_FIT + scored)

        yield advance
