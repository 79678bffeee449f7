"""What the two-class classifiers that learn from soft labels have in common."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class SoftBinaryClassifier(ClassifierMixin, BaseEstimator):
    """Reads hard or soft labels, and derives every prediction from `_evaluate`."""

    def _evaluate(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError

    def _read_training_set(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """Return the rows, each one's probability of `classes_[1]`, and their weights."""
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        if labels.dtype.kind == "f" and 0 <= labels.min() < labels.max() <= 1:
            self.classes_, targets = np.array([0, 1]), labels.astype(np.float64)
        else:
            check_classification_targets(labels)
            self.classes_, codes = np.unique(labels, return_inverse=True)
            if len(self.classes_) != 2:
                raise ValueError(
                    "Only binary classification is supported. "
                    f"y has {len(self.classes_)} class(es)."
                )
            targets = codes.astype(np.float64)
        if sample_weight is None:
            return rows, targets, None
        weights = np.asarray(sample_weight, dtype=np.float64)
        if weights.shape != targets.shape or (weights < 0).any() or not weights.any():
            raise ValueError("sample_weight needs one non-negative weight per row, not all zero.")
        kept = weights > 0
        return rows[kept], targets[kept], weights[kept]

    def decision_and_probability(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return `decision_function(X)` and `predict_proba(X)[:, 1]` for the price of one."""
        check_is_fitted(self, "classes_")
        return self._evaluate(validate_data(self, X, dtype=np.float64, reset=False))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return a score per row that does not saturate; above zero means `classes_[1]`."""
        return self.decision_and_probability(X)[0]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the probabilities of the two classes, of shape (n_rows, 2)."""
        probability = self.decision_and_probability(X)[1]
        return np.column_stack([1 - probability, probability])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return `classes_[1]` where its probability exceeds 0.5, else `classes_[0]`."""
        probability = self.decision_and_probability(X)[1]
        return self.classes_[(probability > 0.5).astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
