"""A classifier for a handful of minority rows."""

from itertools import combinations
from statistics import fmean
from typing import Self

import numpy as np
from scipy.special import expit, log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from mixboost.classifiers.few_shot.pair import Pair
from mixboost.classifiers.few_shot.views import VIEWS
from mixboost.inputs.containers import Container
from mixboost.inputs.encoding import accepting_tables, encoded
from mixboost.inputs.labels import read_labels

MOST_CLASSES = 50


class FewShotClassifier(ClassifierMixin, BaseEstimator):
    """A classifier for classes of one to a few dozen rows, with nothing to tune.

    A row's score is a blend of simple views of it, such as its distance from the majority and its
    likeness to the minority rows. The blend and the threshold follow from how each view scores
    minority rows that were left out, by a rule that was learned once on other tables.

    All classes count equally, however rare one is, so `predict` aims at the g-mean and not at
    accuracy. Of two, the rarer is the minority (``classes_[1]`` on a tie); more are judged pair by
    pair. Columns need no scaling, and a frame may have categories, text, dates and gaps.

    Parameters
    ----------
    max_draws : int, default=40
        A majority of over 1,500 rows is cut into draws of that size, and their scores averaged.
    random_state : int, RandomState or None, default=0
        Seeds those draws. It has no effect with up to 1,500 majority and 200 minority rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    minority_class_ : the rarest label
    view_weights_ : dict of str to float
        Each view's weight in the linear part of that class's log-odds against the largest.
    intercept_ : float
        Those log-odds for a row that every view finds typical of the majority.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only if X had column names.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = np.vstack([rng.normal(0, 1, (500, 6)), rng.normal(2, 1, (4, 6))])
    >>> y = ["sound"] * 500 + ["faulty"] * 4
    >>> FewShotClassifier().fit(X, y).predict([[0] * 6, [2] * 6]).tolist()
    ['sound', 'faulty']
    """

    def __init__(
        self, *, max_draws: int = 40, random_state: int | np.random.RandomState | None = 0
    ) -> None:
        self.max_draws = max_draws
        self.random_state = random_state

    def fit(self, X: Container, y: Container) -> Self:
        """Train on X of shape (n_rows, n_features) and y, which holds two or more labels."""
        if not isinstance(self.max_draws, int | np.integer) or self.max_draws < 1:
            raise ValueError(f"max_draws must be a whole number from 1, not {self.max_draws!r}.")
        rows = encoded(self, X, reset=True)
        labels = read_labels(y, rows.shape[0])
        if len(labels.classes) > MOST_CLASSES:
            raise ValueError(
                f"y holds {len(labels.classes):,} classes, past the limit of {MOST_CLASSES}: "
                "every pair of them is fitted."
            )
        self.classes_, self.minority_class_ = labels.classes, labels.classes[labels.rarest]
        rng, codes = check_random_state(self.random_state), labels.codes
        by_size = np.argsort(-labels.counts, kind="stable").tolist()
        self._pairs = {
            (larger, smaller): Pair(
                rows,
                np.flatnonzero(codes == larger),
                np.flatnonzero(codes == smaller),
                self.max_draws,
                rng,
            )
            for larger, smaller in combinations(by_size, 2)
        }
        blends = [d.blend for d in self._pairs[by_size[0], by_size[-1]].draws if len(d.columns)]
        typical = np.zeros(len(VIEWS))
        weights = np.mean([blend.weights for blend in blends] or [typical], axis=0)
        self.view_weights_ = dict(zip(VIEWS, weights.tolist(), strict=True))
        self.intercept_ = fmean([blend(typical).item() for blend in blends] or [0])
        return self

    def decision_function(self, X: Container) -> np.ndarray:
        """Return the log-odds of ``classes_[1]`` under equal priors, of shape (n_rows,).

        With more classes, return for each the log of its chance to win its hardest pair.
        """
        check_is_fitted(self, "intercept_")
        rows = encoded(self, X, reset=False)
        lowest = np.full((rows.shape[0], len(self.classes_)), np.inf)
        for (larger, smaller), pair in self._pairs.items():
            log_odds = pair.log_odds(rows)
            lowest[:, smaller] = np.minimum(lowest[:, smaller], log_odds)
            lowest[:, larger] = np.minimum(lowest[:, larger], -log_odds)
        return lowest[:, 1] if len(self.classes_) == 2 else log_expit(lowest)

    def decision_and_probability(self, X: Container) -> tuple[np.ndarray, np.ndarray]:
        """Return `decision_function(X)` and the probabilities, of the same shape."""
        scores = self.decision_function(X)
        return scores, expit(scores) if scores.ndim == 1 else softmax(scores, axis=1)

    def predict_proba(self, X: Container) -> np.ndarray:
        """Return each class's probability if all were equally common: (n_rows, n_classes)."""
        scores, probability = self.decision_and_probability(X)
        return np.column_stack([expit(-scores), probability]) if scores.ndim == 1 else probability

    def predict(self, X: Container) -> np.ndarray:
        """Return the label with the highest probability, of shape (n_rows,)."""
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]

    def __sklearn_tags__(self) -> Tags:
        return accepting_tables(super().__sklearn_tags__())
