"""Models that score each row without having seen it, or its group.

Each member learns from the positives and one part of the other rows, and scores other parts. A
small part holds few of the positives that nobody has found yet, which ranks them better than
models that learn from most of the rows. Cleared rows hide none, so most members learn from them.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from mixboost.data.task import Task
from mixboost.data.user_table import check_encoded_size
from mixboost.ranking.additive import AdditiveModel, additive_weight
from mixboost.ranking.encoding import ColumnEncoder, Embeddings
from mixboost.ranking.method import Method, Scorer
from mixboost.ranking.trees import fit_trees, shortlisted

MAX_MEMBER_ROWS = 15_000
MIN_MEMBER_ROWS = 1_000
MAX_CLEARED_ROWS = 2_000
# A model's time grows with its positives. Beyond so many it takes fewer other rows, and beyond
# so many more, larger shares of them are left out at a time.
POSITIVES_FOR_MAX_ROWS = 6
POSITIVES_FOR_MAX_LEFT_OUT = 15
MIN_PART_ROWS = 50
MAX_PARTS = 4
REPEATS = 2
MAX_LEFT_OUT = 10  # committees that each lack some of the positives
MIN_LEFT_OUT = 3
ALL_POSITIVES = -1  # the committee that lacks none
BATCH_ROWS = 5_000
MAX_PAIRS = 3_000_000  # of a row and a positive, beyond which few-shot scores only a shortlist
MIN_FOR_SHORTLIST = 15  # positives, with fewer of which trees are no good guide
SHORTLIST_SAMPLE = 500
OPEN_ROWS_FOR_TREES = 300
CLEARED_FOR_HALF_WEIGHT = 20
METHOD, TREES, ADDITIVE = range(3)  # the views


class Rows(NamedTuple):
    """Rows to score, and the models that may score each."""

    X: np.ndarray
    committee: np.ndarray
    may_score: np.ndarray  # of shape (n_rows, n_repeats, n_parts), for that committee's members

    def take(self, rows: np.ndarray) -> Rows:
        return Rows(self.X[rows], self.committee[rows], self.may_score[rows])


class Member(NamedTuple):
    committee: int
    repeat: int
    part: int


@dataclass(frozen=True)
class Assignment:
    """Which models learn from each of a task's rows, and which may score it."""

    rows: Rows
    parts: np.ndarray  # of shape (n_rows, n_repeats)
    is_cleared: np.ndarray
    left_out_count: int

    def members(self, committee: int) -> list[Member]:
        _, repeats, parts = self.rows.may_score.shape
        return [Member(committee, r, p) for r, p in product(range(repeats), range(parts))]

    def can_score(self, rows: Rows) -> np.ndarray:
        """Return a mask. If one group has every positive, no committee lacks that group."""
        return (rows.committee == ALL_POSITIVES) | (self.left_out_count > 0)


def assign(task: Task, is_cleared: np.ndarray, rng: np.random.Generator) -> Assignment:
    """Deal the groups into parts. A positive's group goes to the committee that lacks it."""
    groups = task.row_groups
    ordinary = int((task.y == 0).sum())
    has_ordinary = np.bincount(groups, task.y == 0) > 0
    has_positive = np.bincount(groups, task.y == 1) > 0
    has_cleared = np.bincount(groups, is_cleared) > 0

    # On a large table, more members take long and add little.
    is_large = ordinary > MAX_MEMBER_ROWS
    part_count = 2 if is_large else int(np.clip(ordinary // MIN_PART_ROWS, 2, MAX_PARTS))
    part_count = min(part_count, int(has_ordinary.sum()))
    parts = rng.integers(part_count, size=(len(has_ordinary), 1 if is_large else REPEATS))
    for of_repeat in parts.T:
        of_repeat[has_ordinary] = rng.permutation(has_ordinary.sum()) % part_count
    is_own_part = np.arange(part_count) == parts[:, :, None]
    is_next_part = np.roll(is_own_part, 1, axis=2)
    # Only the next part's member is kept from a cleared row, so that the row has a fair score.
    may_score = np.where(has_cleared[:, None, None], is_next_part, ~is_own_part)

    affordable = MAX_LEFT_OUT * POSITIVES_FOR_MAX_LEFT_OUT // int(task.y.sum())
    left_out = min(max(affordable, MIN_LEFT_OUT), MAX_LEFT_OUT, int(has_positive.sum()))
    committee = np.full(len(has_positive), ALL_POSITIVES)
    committee[has_positive] = rng.permutation(has_positive.sum()) % left_out
    rows = Rows(task.X, committee[groups], may_score[groups])
    return Assignment(rows, parts[groups], is_cleared, left_out if left_out > 1 else 0)


class Committees:
    """Scores rows in up to three views: by the method, by extra trees and by an additive model.

    A committee is fitted when it is first asked. `advance` is told of fits and of rows scored.

    Attributes
    ----------
    weights : ndarray of shape (3,)
        Of the views. One that weighs nothing is not computed.
    """

    def __init__(
        self,
        task: Task,
        assignment: Assignment,
        embeddings: Embeddings,
        method: Method,
        seed: int,
        advance: Callable[[int, int], None],
    ) -> None:
        self.task = task
        self.assignment = assignment
        self.embeddings = embeddings
        self.method = method
        self.seed = seed
        self.advance = advance
        self.encoders: dict[int, ColumnEncoder] = {}
        self.additive: dict[int, AdditiveModel] = {}
        self.models: dict[Member, list[Scorer]] = {}
        self.weights = np.array([1.0, 0.0, 0.0])
        if method.is_default:
            cleared = assignment.is_cleared.sum()
            trees = cleared / (cleared + CLEARED_FOR_HALF_WEIGHT)
            additive = additive_weight(task)
            self.weights = np.array([1 - additive, trees, additive])

    def views(self, rows: Rows) -> np.ndarray:
        """Return each row's score in each view, of shape (n_rows, 3)."""
        self.fit(np.unique(rows.committee).tolist())
        batches = list(_batches(rows))
        found = self.method.map(lambda batch: self._views(rows.take(batch)), batches)
        views = np.empty((len(rows.X), len(self.weights)))
        for batch, of_batch in zip(batches, found, strict=True):
            views[batch] = of_batch
        return views

    def _positives(self, committee: int) -> np.ndarray:
        return np.flatnonzero((self.task.y == 1) & (self.assignment.rows.committee != committee))

    def fit(self, committees: Iterable[int]) -> None:
        """Fit those that are not yet fitted."""
        members = []
        for committee in sorted(set(committees) - set(self.encoders)):
            positives = self._positives(committee)
            self.encoders[committee] = ColumnEncoder(self.task, positives, self.embeddings)
            if self.weights[ADDITIVE]:
                texts = self.encoders[committee].embeddings
                self.additive[committee] = AdditiveModel(self.task, positives, texts)
            members += self.assignment.members(committee)
        self.models |= zip(members, self.method.map(self._fit_member, members), strict=True)

    def _fit_member(self, member: Member) -> list[Scorer]:
        assignment = self.assignment
        rng = np.random.default_rng([self.seed, member.repeat, member.part])
        is_in_part = assignment.parts[:, member.repeat] == member.part
        is_open = (self.task.y == 0) & ~assignment.is_cleared
        may_learn = ~assignment.rows.may_score[:, member.repeat, member.part]
        positive_count = int(self.task.y.sum())
        affordable = MAX_MEMBER_ROWS * POSITIVES_FOR_MAX_ROWS // positive_count
        size = min(max(affordable, MIN_MEMBER_ROWS), MAX_MEMBER_ROWS)
        of_part = rng.permutation(np.flatnonzero(is_open & is_in_part))
        open_rows = of_part[:size]
        cleared = rng.permutation(np.flatnonzero(assignment.is_cleared & may_learn))
        cleared = cleared[: max(MAX_CLEARED_ROWS, size // 2 - len(open_rows))]
        labelled = np.append(self._positives(member.committee), cleared)

        encoder = self.encoders[member.committee]
        training = encoder.part_of(self.task, np.union1d(labelled, open_rows))
        check_encoded_size(self.task.title, training)
        model = self.method.fit(training, names=(self.seed, *member))
        unseen = of_part[size : size + SHORTLIST_SAMPLE]
        is_slow = self.method.is_default and len(self.task.y) * positive_count > MAX_PAIRS
        if is_slow and positive_count >= MIN_FOR_SHORTLIST and len(unseen) == SHORTLIST_SAMPLE:
            model = shortlisted(model, training, encoder.transform(self.task.X[unseen]), rng)
        models = [model]
        if self.weights[TREES]:
            rows = np.union1d(labelled, open_rows[:OPEN_ROWS_FOR_TREES])
            models.append(fit_trees(encoder.part_of(self.task, rows), rng))
        self.advance(1, 0)
        return models

    def _views(self, rows: Rows) -> np.ndarray:
        committee = int(rows.committee[0])
        X = self.encoders[committee].transform(rows.X)
        views = np.zeros((len(X), len(self.weights)))
        for member in self.assignment.members(committee):
            is_unseen = rows.may_score[:, member.repeat, member.part]
            for view, model in enumerate(self.models[member] if is_unseen.any() else []):
                views[is_unseen, view] += model(X[is_unseen])
        views /= rows.may_score.sum(axis=(1, 2))[:, None]
        if self.weights[ADDITIVE]:
            views[:, ADDITIVE] = self.additive[committee].decision_function(rows.X)
        self.advance(0, len(X))
        return views


def _batches(rows: Rows) -> Iterator[np.ndarray]:
    for committee in np.unique(rows.committee):
        its_rows = np.flatnonzero(rows.committee == committee)
        yield from np.split(its_rows, range(BATCH_ROWS, len(its_rows), BATCH_ROWS))
