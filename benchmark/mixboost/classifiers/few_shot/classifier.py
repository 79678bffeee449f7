"""A classifier for a handful of minority rows."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mixboost.classifiers.few_shot.views import VIEWS, Views
from mixboost.classifiers.few_shot.weights import HIDDEN, OUTPUT

# Larger classes are sampled down to these, which keeps time and memory linear in the rows.
MAJORITY_ROWS = 1500
MINORITY_ROWS = 200
BATCH_CELLS = 1_000_000  # of the widest array that predicting makes


def combine(context: np.ndarray, hidden: np.ndarray, output: np.ndarray) -> np.ndarray:
    """Turn a task's context into a weight for each view, then an intercept.

    This is a network with one hidden layer. The last row of each matrix is its bias.
    """
    return np.tanh(context @ hidden[:-1] + hidden[-1]) @ output[:-1] + output[-1]


class FewShotClassifier(ClassifierMixin, BaseEstimator):
    """Two-class classifier for one to a few dozen minority rows, with nothing to tune.

    A row's score is a weighted sum of simple views of it, such as its distance from the majority
    and its likeness to the minority rows. The weights and the threshold follow from how each view
    scores minority rows that were left out, by a rule learned once on synthetic tables.

    The rarer label is the minority (``classes_[1]`` on a tie). Both classes count equally, however
    rare one is, so `predict` aims at the g-mean and not at accuracy. Columns need no scaling.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
        Seeds which rows are used of a large class. It has no effect, beyond rounding, with up
        to 400 majority rows and 8 minority rows.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    minority_class_ : the rarer label
    view_weights_ : dict of str to float
        Each view's weight in the log-odds of the minority.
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

    def __init__(self, *, random_state: int | np.random.RandomState | None = 0) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on X of shape (n_rows, n_features) and y, which holds two distinct labels."""
        rows, labels = validate_data(self, X, y, dtype=[np.float64, np.float32])
        check_classification_targets(labels)
        classes, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        if len(classes) == 1:
            raise ValueError("y holds only one class: at least one row of each of two is needed.")
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported, and y holds {len(classes)} classes. "
                "Compare the rare class with the rest, as in y == label."
            )
        rare = int(counts[1] <= counts[0])
        self.classes_, self.minority_class_ = classes, classes[rare]

        rng = check_random_state(self.random_state)
        majority = rows[rng.permutation(np.flatnonzero(codes != rare))[:MAJORITY_ROWS]]
        minority = rows[rng.permutation(np.flatnonzero(codes == rare))[:MINORITY_ROWS]]
        self._varying = (np.vstack([majority, minority]) != majority[0]).any(axis=0)
        weights = np.zeros(len(VIEWS) + 1)  # even odds, if all training rows are the same
        if self._varying.any():
            self._views = Views(self._columns(majority), self._columns(minority))
            weights = combine(self._views.context, HIDDEN, OUTPUT)
        self.view_weights_ = dict(zip(VIEWS, weights[:-1].tolist(), strict=True))
        self.intercept_ = float(weights[-1])
        return self

    def _columns(self, rows: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(rows[:, self._varying], dtype=np.float64)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the log-odds of ``classes_[1]`` under equal priors, of shape (n_rows,)."""
        check_is_fitted(self, "intercept_")
        rows = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        log_odds = np.full(len(rows), self.intercept_)
        if self._varying.any():
            weights = np.array(list(self.view_weights_.values()))
            step = 1 + BATCH_CELLS // max(MAJORITY_ROWS, rows.shape[1])
            for start in range(0, len(rows), step):
                batch = slice(start, start + step)
                log_odds[batch] += self._views(self._columns(rows[batch])) @ weights
        return log_odds if self.minority_class_ == self.classes_[1] else -log_odds

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each class's probability if both were equally common, of shape (n_rows, 2)."""
        log_odds = self.decision_function(X)
        return expit(np.column_stack([-log_odds, log_odds]))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the label with the higher probability, of shape (n_rows,)."""
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
