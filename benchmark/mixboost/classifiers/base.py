"""What the classifiers that learn from soft labels have in common."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mixboost.inputs.containers import Container
from mixboost.inputs.encoding import Encoder, Matrix, accepting_tables, encoded
from mixboost.inputs.labels import read_labels


class SoftClassifier(ClassifierMixin, BaseEstimator):
    """Reads hard or soft labels, and derives every prediction from `_evaluate`.

    Targets, decision values and probabilities have a column per class. With two classes they
    are one number a row, that of `classes_[1]`.
    """

    encoder_: Encoder

    def _evaluate(self, X: Matrix) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError

    def _read_rows(self, X: Container, *, reset: bool = False) -> Matrix:
        if not reset:
            check_is_fitted(self, "classes_")
        return encoded(self, X, reset=reset).astype(np.float64, copy=False)

    def _read_training_set(
        self, X: Container, y: Container, sample_weight: ArrayLike | None
    ) -> tuple[Matrix, np.ndarray, np.ndarray | None]:
        """Return the rows, their targets and their weights."""
        rows = self._read_rows(X, reset=True)
        self.classes_, shares = read_labels(y, rows.shape[0], soft=True)
        targets = shares[:, 1].copy() if len(self.classes_) == 2 else shares
        if sample_weight is None:
            return rows, targets, None
        weights = np.asarray(sample_weight, dtype=np.float64)
        if weights.shape != targets.shape[:1] or (weights < 0).any() or not weights.any():
            raise ValueError("sample_weight needs one non-negative weight per row, not all zero.")
        kept = np.flatnonzero(weights)
        return taken(rows, kept), targets[kept], weights[kept]

    def decision_and_probability(self, X: Container) -> tuple[np.ndarray, np.ndarray]:
        """Return `decision_function(X)` and the probabilities for the price of one."""
        return self._evaluate(self._read_rows(X))

    def decision_function(self, X: Container) -> np.ndarray:
        """Return scores that do not saturate; with two classes, above zero means `classes_[1]`."""
        return self.decision_and_probability(X)[0]

    def predict_proba(self, X: Container) -> np.ndarray:
        """Return the probabilities, of shape (n_rows, n_classes)."""
        return by_class(self.decision_and_probability(X)[1])

    def predict(self, X: Container) -> np.ndarray:
        """Return the most probable label; of equal ones, the first."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        return accepting_tables(super().__sklearn_tags__())


def by_class(targets: np.ndarray) -> np.ndarray:
    return np.column_stack([1 - targets, targets]) if targets.ndim == 1 else targets


def taken(rows: Container, index: np.ndarray) -> Container:
    return rows.iloc[index] if hasattr(rows, "iloc") else rows[index]
