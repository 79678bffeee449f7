"""Score a table's open rows, or a new file's, and put them in order."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mixboost.data.task import Task
from mixboost.errors import MixboostError
from mixboost.inputs.columns import Feature
from mixboost.progress import progress_bar
from mixboost.ranking.candidates import Candidates
from mixboost.ranking.committee import ALL_POSITIVES, Assignment, Rows
from mixboost.ranking.encoding import embed_texts
from mixboost.ranking.identifiers import identifiers
from mixboost.ranking.marks import marks_of
from mixboost.ranking.method import Method
from mixboost.ranking.ranker import Ranker
from mixboost.ranking.reasons import Reasons
from mixboost.ranking.reviews import Reviews, State
from mixboost.ranking.trust import Trust, left_out_test

MANY_CLEARED = 1_000
MAX_SAMPLE_AUC = 0.55  # of cleared against open rows, if the cleared were not chosen by a list
# For the progress bar: rows that could be scored in the time of a fit, and the usual work of all
# fits, reasons and tests.
ROWS_PER_FIT = 5_000
OTHER_WORK = 60 * ROWS_PER_FIT


@dataclass(frozen=True)
class Ranking:
    frame: pd.DataFrame
    top: pd.DataFrame  # its first rows, without those that are settled in the other file
    method: str
    trust: Trust | None
    has_typed_outcomes: bool  # so that the first positives cannot be told from those found
    column_shares: dict[Feature, float]  # of the top rows' scores, largest first
    marks: pd.DataFrame
    unscored: np.ndarray  # rows that every model saw the group of


def ranking_of(
    candidates: Candidates, reviews: Reviews, method: Method, top: int, seed: int
) -> Ranking:
    # The task's rows are the table's, which keep their numbers, and then the reviewed new ones.
    is_learned = reviews.is_reviewed.copy()
    is_learned[: candidates.table_rows] = True
    task = _task_of(candidates, is_learned, reviews.is_positive)
    _require_enough(task, candidates.table.sheet.name)
    is_cleared = reviews.states[is_learned] == State.CLEARED
    is_listed = reviews.states == State.OPEN
    is_listed[: candidates.first_listed] = False
    marks = marks_of(candidates, reviews)

    # With one thread each, sums keep their order on any number of cores.
    with threadpool_limits(1), _progress(len(is_listed)) as advance:
        embeddings = embed_texts(task, candidates.table_rows)
        fit = partial(Ranker, embeddings=embeddings, method=method, seed=seed, advance=advance)
        ranker = fit(task, is_cleared)
        rows = _assigned(candidates, is_learned, ranker.assignment)
        can_score = ranker.assignment.can_score(rows)
        listed, scores = _in_order(candidates, ranker, rows, is_listed & can_score)
        is_shown = ~np.isin(listed, marks.index[marks["is_settled"]])
        shown = listed[is_shown][:top]
        reasons = Reasons(candidates, ranker, rows.take(shown), shown - candidates.first_listed)

        is_cleared_in_table = (is_cleared & ~reviews.is_reviewed[is_learned])[ranker.ordinary]
        is_sample = is_plain_sample(is_cleared_in_table, ~is_cleared[ranker.ordinary])
        is_selected = is_cleared_in_table.any() and not is_sample
        has_typed_outcomes = bool(is_selected or reviews.typed_from)
        trust = None if has_typed_outcomes else _first_day_test(candidates, reviews, ranker, fit)

    # A few cleared rows are the hardest ones, so alone they would overstate the rate.
    reference = ranker.ordinary_scores[is_cleared_in_table] if is_sample else ranker.ordinary_scores
    in_reference = not (candidates.has_new or is_sample)
    places = listed - candidates.first_listed
    lines = pd.Series(reasons.lines, index=shown, dtype="str")
    frame = pd.DataFrame(
        {
            "rank": np.arange(1, len(listed) + 1),
            "row": places + 1,
            **identifiers(candidates.table, candidates.sheet, places),
            "score": scores,
            "false_alarm_rate": false_alarm_rates(scores, reference, in_reference),
            "reasons": _joined(marks["mark"], lines).reindex(listed).array,
        }
    )
    return Ranking(
        frame=frame,
        top=frame[is_shown].head(top),
        method=method.label,
        trust=trust,
        has_typed_outcomes=has_typed_outcomes,
        column_shares=reasons.column_shares,
        marks=marks,
        unscored=np.flatnonzero(is_listed & ~can_score) - candidates.first_listed,
    )


def _in_order(
    candidates: Candidates, ranker: Ranker, rows: Rows, is_listed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the listed candidates and their scores, best first."""
    if not candidates.has_new:
        is_kept = is_listed[ranker.ordinary]
        return ranker.ordinary[is_kept], ranker.ordinary_scores[is_kept]
    listed = np.flatnonzero(is_listed)
    scores = ranker.scores(rows.take(listed))
    order = np.argsort(-scores, kind="stable")
    return listed[order], scores[order]


def _first_day_test(
    candidates: Candidates, reviews: Reviews, latest: Ranker, fit: Callable[..., Ranker]
) -> Trust | None:
    """Test the list without any outcome, since it chose the positives that were found."""
    if not reviews.rounds:
        return left_out_test(latest)
    is_in_table = np.arange(len(reviews.states)) < candidates.table_rows
    task = _task_of(candidates, is_in_table, reviews.states == State.KNOWN)
    if task.y.sum() < 2:
        return None
    is_cleared = (reviews.states == State.CLEARED) & ~reviews.is_reviewed
    # Reviewed rows were at the top of earlier lists.
    order = pd.unique(np.append(np.flatnonzero(reviews.is_reviewed), latest.ordinary))
    return left_out_test(fit(task, is_cleared[is_in_table], order=order))


def _task_of(candidates: Candidates, is_taken: np.ndarray, is_positive: np.ndarray) -> Task:
    """Return the task of the table's rows and any after them, with the levels of both files."""
    task = candidates.table.task
    rows = np.flatnonzero(is_taken)
    groups = pd.factorize(candidates.groups[rows])[0]
    return replace(
        task,
        X=task.X if len(rows) == len(task.y) else candidates.X[rows],
        y=is_positive[rows].astype(np.int8),
        levels={at: each.levels for at, each in enumerate(candidates.features) if each.levels},
        groups=groups if groups.max() + 1 < len(rows) else None,
        times=None,
    )


def _require_enough(task: Task, name: str) -> None:
    groups = task.row_groups
    if len(np.setdiff1d(groups, groups[task.y == 1])) >= 2:
        return
    if min(len(np.unique(groups[task.y == label])) for label in (0, 1)) < 2:
        raise MixboostError(
            f"{name} has too few rows, or groups of rows, to score each by a model "
            "that has not seen its group. Add rows, or give another --group, or --group none."
        )


def _assigned(candidates: Candidates, is_learned: np.ndarray, assignment: Assignment) -> Rows:
    """Return every candidate with the models that may score it, which are those of its group."""
    if not candidates.has_new:
        return assignment.rows
    _, repeats, part_count = assignment.rows.may_score.shape
    # A row of no known group gets its parts by its values, so that its place does not matter.
    hashes = pd.util.hash_pandas_object(pd.DataFrame(candidates.X), index=False).to_numpy()
    shifts = 16 * np.arange(repeats, dtype=np.uint64)  # other bits for each repeat
    parts = (hashes[:, None] >> shifts) % part_count
    may_score = parts[:, :, None] != np.arange(part_count)
    committee = np.full(len(hashes), ALL_POSITIVES)

    task_row_of_group = np.full(candidates.groups.max() + 1, -1)
    task_row_of_group[candidates.groups[is_learned]] = np.arange(is_learned.sum())
    task_rows = task_row_of_group[candidates.groups]
    is_known = task_rows >= 0
    may_score[is_known] = assignment.rows.may_score[task_rows[is_known]]
    committee[is_known] = assignment.rows.committee[task_rows[is_known]]
    return Rows(candidates.X, committee, may_score)


def is_plain_sample(is_cleared: np.ndarray, is_open: np.ndarray) -> bool:
    """Tell whether the cleared rows are many, and no higher than the open. Rows are best first."""
    cleared_count = int(is_cleared.sum())
    open_count = int(is_open.sum())
    if not cleared_count or cleared_count < min(open_count, MANY_CLEARED):
        return False
    if not open_count:
        return True
    auc = is_cleared.cumsum()[is_open].mean() / cleared_count
    standard_error = np.sqrt((1 / cleared_count + 1 / open_count) / 12)
    return bool(auc < max(MAX_SAMPLE_AUC, 0.5 + 2 * standard_error))


def false_alarm_rates(scores: np.ndarray, reference: np.ndarray, in_reference: bool) -> np.ndarray:
    """Each row counts among the reference rows, so that no score is said to be impossible."""
    itself = int(not in_reference)
    as_high = len(reference) - np.sort(reference).searchsorted(scores)
    return (as_high + itself) / (len(reference) + itself)


def _joined(marks: pd.Series, reasons: pd.Series) -> pd.Series:
    return (marks + "; " + reasons).combine_first(marks).combine_first(reasons).astype("str")


@contextmanager
def _progress(rows: int) -> Iterator[Callable[[int, int], None]]:
    scored = 0
    work = 0
    lock = Lock()
    with progress_bar(rows, "rows scored", OTHER_WORK + rows) as update:

        def advance(fits: int, more_rows: int) -> None:
            nonlocal scored, work
            with lock:
                scored = min(scored + more_rows, rows)
                work += fits * ROWS_PER_FIT + more_rows
                update(scored, min(work, 0.99 * (OTHER_WORK + rows)))

        yield advance
