"""Run a plug-in that was written for two classes on several: each class against the rest."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import pairwise_distances_argmin

from mixboost.classifiers.answers import decision_and_probability, has_probabilities
from mixboost.classifiers.base import SoftClassifier, by_class
from mixboost.data.target import Target, TwoClasses
from mixboost.errors import Skip
from mixboost.experiment import outputs
from mixboost.inputs.containers import Container
from mixboost.inputs.encoding import Matrix
from mixboost.inputs.labels import one_hot

Resampled = tuple[np.ndarray, np.ndarray]
# Rows are standardised, and a sampler that scales them and back changes their last bits.
DECIMALS = 6
MAX_ROWS_SEARCHED = 1000  # of each class, for a new row's nearest
MAX_REMOVED_SHARE = 0.75


def merged(X: np.ndarray, target: Target, results: Mapping[int, Resampled]) -> Resampled:
    """Return one training set, with a column of labels per class, from a result for each class.

    It has the new rows of every result. A result can remove the rows of its own class and of the
    common classes, but not those of another rare class.
    """
    classes = len(target.names)
    original_labels = one_hot(target.y, classes)
    labels = original_labels.copy()
    old_rows = X.copy()
    is_kept = np.ones(len(X), bool)
    new_rows, new_labels = [], []
    for code, (rows, share) in results.items():
        is_own = target.y == code
        origin = origins(X, is_own, rows, share >= 0.5)
        is_new = origin < 0
        is_removed = ~np.isin(np.arange(len(X)), origin)
        is_kept &= ~(is_removed & (is_own | ~target.is_rare))

        # What a label leaves to "the rest" goes to the row's own class, or else to the nearest.
        other = np.where(is_new, code, target.y[origin])
        is_unknown = (other == code) & (share < 1)
        other[is_unknown] = nearest_other_class(rows[is_unknown], X, target, code)
        said = (1 - share[:, None]) * one_hot(other, classes)
        said[:, code] += share

        old = origin[~is_new]
        labels[old] += said[~is_new] - original_labels[old]
        is_moved = ~np.isclose(rows[~is_new], X[old], rtol=0, atol=10.0**-DECIMALS).all(axis=1)
        old_rows[old[is_moved]] = rows[~is_new][is_moved]
        new_rows.append(rows[is_new])
        new_labels.append(said[is_new])
    labels = np.vstack([labels[is_kept].clip(0), *new_labels])
    labels /= labels.sum(axis=1, keepdims=True)
    skip_if_undersampled(target, labels)
    return np.vstack([old_rows[is_kept], *new_rows]), labels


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


def nearest_other_class(rows: np.ndarray, X: np.ndarray, target: Target, code: int) -> np.ndarray:
    """Return the class of each row's nearest training row, apart from those of one class."""
    if len(rows) == 0:
        return np.empty(0, int)
    others = [
        stratum[:: 1 + len(stratum) // MAX_ROWS_SEARCHED]
        for other, stratum in enumerate(target.strata)
        if other != code
    ]
    searched = np.concatenate(others)
    return target.y[searched[pairwise_distances_argmin(rows, X[searched])]]


def skip_if_undersampled(target: Target, labels: np.ndarray) -> None:
    """Each run of an undersampler keeps other rows, so together they would keep none."""
    left = labels.sum(axis=0)
    removed_share = 1 - left[target.common].sum() / target.counts[target.common].sum()
    if removed_share > MAX_REMOVED_SHARE or not left.all():
        raise Skip(
            "run for each class against the rest, it removes most of the common rows or a whole "
            "class. If it handles several classes, give it the attribute multiclass = True"
        )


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
