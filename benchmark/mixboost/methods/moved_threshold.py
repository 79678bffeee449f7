"""The `threshold` control: no resampling, and a cut chosen on out-of-fold scores."""

from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri
from sklearn.base import BaseEstimator, clone

from mixboost.methods.controls import Control
from mixboost.scores import METRICS, Predictions

FOLDS = 4
ENOUGH_TO_SEARCH = 20  # minority rows; with fewer, the best cut on their scores is mostly noise
MOST_CUTS = 200
# As if two more minority rows had been seen, which alone would flag a quarter of the majority.
PRIOR_ROWS, PRIOR_DISTANCE = 2, 2 * ndtri(0.75)
BALANCED = ("g_mean", "balanced_accuracy")
AIMS = (*BALANCED, "f1", "mcc")


class MovedThreshold(Control):
    """Only the order of the classifier's scores matters, so it needs no probabilities."""

    def __init__(
        self,
        classifier: BaseEstimator | None = None,
        metric: str = "g_mean",
        random_state: int | None = None,
        row_groups: np.ndarray | None = None,
    ) -> None:
        if metric not in AIMS:
            raise ValueError(f"metric must be one of {', '.join(AIMS)}, not {metric!r}.")
        self.classifier = classifier
        self.metric = metric
        self.random_state = random_state
        self.row_groups = row_groups

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.model_ = clone(self.classifier).fit(X, y)
        rng = np.random.default_rng(self.random_state)
        folds = deal(y, rng) if self.row_groups is None else deal_groups(y, self.row_groups, rng)
        classes = y.max() + 1
        scores = np.full((len(y), classes) if classes > 2 else len(y), np.nan)
        for fold in np.unique(folds[folds >= 0]):
            out = folds == fold
            scores[out] = clone(self.classifier).fit(X[~out], y[~out]).decision_function(X[out])
        self.cuts_ = ClassCuts(scores, y, self.metric) if classes > 2 else None
        if self.cuts_ is None:
            self.threshold_ = self._threshold(scores, y, folds)
        return self

    def _threshold(self, scores: np.ndarray, y: np.ndarray, folds: np.ndarray) -> float:
        if (folds[y == 0] < 0).any():  # a single majority row: nothing to place a cut among
            return 0.0
        if y.sum() >= ENOUGH_TO_SEARCH or (self.metric not in BALANCED and y.sum() > 1):
            return best_cut(scores, y == 1, self.metric)
        return halfway_cut(scores, y == 1, folds)

    def predict(self, X: np.ndarray) -> np.ndarray:
        scores = self.decision_function(X)
        if self.cuts_:
            return self.cuts_.margins(scores).argmax(axis=1)
        return (scores > self.threshold_).astype(int)


class ClassCuts:
    """A cut for each of several classes. A row goes to the class whose cut it clears by most.

    So that margins compare, each class's scores are put on a scale on which those of the other
    classes' rows are normal.
    """

    def __init__(self, scores: np.ndarray, y: np.ndarray, metric: str) -> None:
        was_held_out = ~np.isnan(scores[:, 0])
        scores = scores[was_held_out]
        y = y[was_held_out]
        self.of_rest = [column[y != code] for code, column in enumerate(scores.T)]
        self.cuts = []
        for code, column in enumerate(self.normal_scores(scores).T):
            is_own = y == code
            if metric in BALANCED or is_own.all() or not is_own.any():
                self.cuts.append(mean_distance(column[is_own]) / 2)
            else:
                self.cuts.append(best_cut(column, is_own, metric))

    def normal_scores(self, scores: np.ndarray) -> np.ndarray:
        return np.column_stack(list(map(normal_score, scores.T, self.of_rest, strict=True)))

    def margins(self, scores: np.ndarray) -> np.ndarray:
        return self.normal_scores(scores) - self.cuts


def deal(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Deal each class into the folds. The only row of a class gets -1, and is never held out.

    scikit-learn's stratified folds would spread so few minority rows over as few folds.
    """
    folds = np.full(len(y), -1)
    for label in np.unique(y):
        if (count := np.sum(y == label)) > 1:
            folds[y == label] = rng.permutation(count) % FOLDS
    return folds


def deal_groups(y: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Keep groups whole, unless they are so few that a model would lack a class."""
    codes = np.unique(groups, return_inverse=True)[1]
    # A group is dealt as one of its classes: the minority, or of several the smallest.
    from_largest = np.argsort(-np.bincount(y), kind="stable") if y.max() > 1 else [0, 1]
    group_labels = np.zeros(codes.max() + 1, int)
    for label in from_largest:
        group_labels[codes[y == label]] = label
    folds = deal(group_labels, rng)[codes]
    is_usable = folds.min() >= 0 and all(np.ptp(folds[y == label]) for label in from_largest)
    return folds if is_usable else deal(y, rng)


def best_cut(scores: np.ndarray, minority: np.ndarray, metric: str) -> float:
    """Try a cut under each minority score, halfway to the next score below."""
    levels = np.unique(scores)
    under = np.append(levels[0] - 1, (levels[:-1] + levels[1:]) / 2)
    cuts = under[np.isin(levels, scores[minority])]
    cuts = cuts[:: 1 + len(cuts) // MOST_CUTS]
    formula = METRICS[metric].formula
    assert formula
    return max(cuts, key=lambda cut: formula(Predictions(minority, scores > cut, scores, scores)))


def halfway_cut(scores: np.ndarray, minority: np.ndarray, folds: np.ndarray) -> float:
    """Cut halfway between the classes, on a scale on which the majority's scores are normal."""
    distances = [
        normal_score(scores[row], scores[~minority & (folds == folds[row])])
        for row in np.flatnonzero(minority & (folds >= 0))
    ]
    distance = mean_distance(np.array(distances))
    # A model that missed one of two minority rows has another scale than the final one.
    like_final = ~np.isin(folds, folds[minority])
    return float(
        np.quantile(scores[like_final if like_final.any() else ~minority], ndtr(distance / 2))
    )


def mean_distance(distances: np.ndarray) -> float:
    """Return the mean of a class's normal scores, drawn towards the prior."""
    return (sum(distances) + PRIOR_ROWS * PRIOR_DISTANCE) / (len(distances) + PRIOR_ROWS)


def normal_score(scores: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Return the normal quantile of each score's rank among the others. Ties count half."""
    ordered = np.sort(among)
    below = (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / 2
    return ndtri((below + 0.5) / (len(among) + 1))
