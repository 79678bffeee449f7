"""Run a plug-in that was written for two classes on several: each class against the rest."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import pairwise_distances_argmin

from mixboost.classifiers.answers import decision_and_probability, has_probabilities
from mixboost.classifiers.base import SoftClassifier, by_class
from mixboost.data.target import Target, TwoClasses
from mixboost.errors import Skip
from mixboost.experiment import outputs
from mixboost.inputs.classes import one_hot
from mixboost.inputs.containers import Container
from mixboost.inputs.encoding import Matrix

Resampled = tuple[np.ndarray, np.ndarray]
# Rows are standardised, and a sampler that scales them and back changes their last bits.
DECIMALS = 6
MAX_ROWS_SEARCHED = 1000  # of each class, for a new row's nearest
MIN_KEPT_SHARE = 0.25  # of the rest
UNDERSAMPLES = (
    "it removes most of the rest when it is run for one class against them, and such runs cannot "
    "be put together. If it handles several classes, give it the attribute multiclass = True"
)


def merged(X: np.ndarray, target: Target, results: Mapping[int, Resampled]) -> Resampled:
    """Return one training set, with a column of labels per class, from a result for each class.

    It has every result's new rows of its class. So that changes to the rest do not add up, each
    original row follows one result: its own class's, or else that of the nearest class with one.
    """
    classes = len(target.names)
    old_rows = X.copy()
    old_labels = one_hot(target.y, classes)
    is_kept = np.ones(len(X), bool)
    new_rows, new_labels = [], []

    @cache
    def deciding_class() -> np.ndarray:
        deciding = target.y.copy()
        has_no_result = ~np.isin(target.y, list(results))
        deciding[has_no_result] = target.y[nearest_rows(X[has_no_result], X, target, results)]
        return deciding

    for code, (rows, share) in results.items():
        is_own = target.y == code
        if np.sum(share < 1) < MIN_KEPT_SHARE * np.sum(~is_own):
            raise Skip(UNDERSAMPLES)
        origin = origins(X, is_own, rows, share >= 0.5)
        is_new = origin < 0

        # What a label leaves to the rest goes to the row's own class, or else to the nearest.
        parent = origin.copy()
        is_unknown = (is_new | is_own[origin]) & (share < 1)
        rest = [other for other in target.codes if other != code]
        parent[is_unknown] = nearest_rows(rows[is_unknown], X, target, rest)
        labels = (1 - share[:, None]) * one_hot(target.y[parent], classes)
        labels[:, code] += share

        is_added = is_new & (share > 0)
        is_as_given = np.array_equal(rows[~is_added], X) and np.array_equal(
            share[~is_added], is_own
        )
        if not is_as_given:
            follows = deciding_class() == code
            is_kept[follows] = np.isin(np.flatnonzero(follows), origin)
            is_taken = ~is_new & follows[origin]
            old_rows[origin[is_taken]] = rows[is_taken]
            old_labels[origin[is_taken]] = labels[is_taken]
            is_added |= is_new & follows[parent]
        new_rows.append(rows[is_added])
        new_labels.append(labels[is_added])
    return np.vstack([old_rows[is_kept], *new_rows]), np.vstack([old_labels[is_kept], *new_labels])


def origins(X: np.ndarray, y: np.ndarray, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the position in X of each returned row, or -1 for a new row or a further copy."""
    found = np.full(len(rows), -1)
    has_same_order = np.array_equal(labels[: len(X)], y)
    if has_same_order and np.array_equal(rows[: len(X)], X):
        found[: len(X)] = np.arange(len(X))
        return found
    unmatched: dict[bytes, deque[int]] = defaultdict(deque)
    for position, key in enumerate(row_keys(X, y)):
        unmatched[key].append(position)
    for position, key in enumerate(row_keys(rows, labels)):
        if unmatched.get(key):
            found[position] = unmatched[key].popleft()
    if has_same_order:  # then a row that took another's place is that row, moved
        moved = np.setdiff1d(np.flatnonzero(found[: len(X)] < 0), found)
        found[moved] = moved
    return found


def row_keys(X: np.ndarray, y: np.ndarray) -> list[bytes]:
    rounded = np.column_stack([X, y]).round(DECIMALS) + 0.0  # -0.0 has other bytes than 0.0
    return [row.tobytes() for row in rounded]


def nearest_rows(
    rows: np.ndarray, X: np.ndarray, target: Target, codes: Iterable[int]
) -> np.ndarray:
    """Return the position in X of each row's nearest training row of the given classes."""
    if len(rows) == 0:
        return np.empty(0, int)
    strata = [np.flatnonzero(target.y == code) for code in codes]
    searched = np.concatenate([each[:: 1 + len(each) // MAX_ROWS_SEARCHED] for each in strata])
    return searched[pairwise_distances_argmin(rows, X[searched])]


class AgainstTheRest(SoftClassifier):
    """A two-class model for each class. Of those that claim a row, the most confident wins.

    Parameters
    ----------
    build : callable
        Returns an unfitted model for the given two-class target.
    """

    def __init__(self, build: Callable[[Target], Any]) -> None:
        self.build = build

    def fit(self, X: Container, y: Container, sample_weight: ArrayLike | None = None) -> Self:
        rows, targets, weights = self._read_training_set(X, y, sample_weight)
        weighting = {} if weights is None else {"sample_weight": weights}
        self.members_ = []
        # A model takes 1 for the minority, so for a class of over half the rows 1 is the rest.
        self.is_flipped_ = by_class(targets).mean(axis=0) > 0.5
        for share, is_flipped in zip(by_class(targets).T, self.is_flipped_, strict=True):
            labels = 1 - share if is_flipped else share
            nearest = (labels >= 0.5).astype(np.int64)
            member = self.build(TwoClasses(nearest))
            is_hard = np.array_equal(labels, nearest)
            member.fit(rows.copy(), nearest.copy() if is_hard else labels, **weighting)
            self.members_.append(member)
        return self

    @property
    def has_probabilities(self) -> bool:
        return has_probabilities(self.members_[0])

    def _evaluate(self, X: Matrix) -> tuple[np.ndarray, np.ndarray]:
        answers = [decision_and_probability(member, X.copy()) for member in self.members_]
        decisions, probabilities = zip(*answers, strict=True)
        decision = columns(decisions, len(X), "decision values")
        probability = columns(probabilities, len(X), "probabilities")
        decision = np.where(self.is_flipped_, -decision, decision)
        probability = np.where(self.is_flipped_, 1 - probability, probability)
        probability[probability.sum(axis=1) == 0] = 1  # no model claims the row at all
        probability /= probability.sum(axis=1, keepdims=True)
        if len(self.classes_) == 2:
            return decision[:, 1], probability[:, 1]
        return decision, probability

    def predict(self, X: Container) -> np.ndarray:
        rows = self._read_rows(X)
        two_classes = TwoClasses(np.zeros(len(rows), int))
        said = [outputs.predicted_codes(m.predict(rows.copy()), two_classes) for m in self.members_]
        claims = (np.column_stack(said) == 1) != self.is_flipped_
        claims[~claims.any(axis=1)] = True
        decision, probability = self._evaluate(rows)
        if len(self.classes_) == 2:
            decision = by_class(probability)
        return self.classes_[np.where(claims, decision, -np.inf).argmax(axis=1)]


def columns(answers: tuple[object, ...], rows: int, name: str) -> np.ndarray:
    return np.column_stack([outputs.scores(answer, (rows,), name) for answer in answers])
