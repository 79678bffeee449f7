"""scikit-learn's RBF support vector machine, with its kernel computed by matrix products."""

from typing import Any

import numpy as np
from sklearn.svm import SVC

BLOCK_ENTRIES = 2**17  # a block of kernel values that stays in the processor's cache
LARGEST_PRECOMPUTED = 6500  # rows; their kernel matrix takes 340 MB


class FastRBF:
    """The model that `svc.fit(X[index], labels, weights)` would give, only sooner.

    libsvm evaluates its kernel one pair at a time. That is the best way where few rows become
    support vectors, and several times slower than a matrix product where most do.
    """

    @staticmethod
    def supports(model: Any) -> bool:
        return (
            type(model) is SVC
            and model.kernel == "rbf"
            and not isinstance(model.gamma, str)
            and not hasattr(model, "predict_proba")  # which only Platt scaling gives it
        )

    def __init__(
        self,
        svc: SVC,
        X: np.ndarray,
        index: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray | None,
    ) -> None:
        # Distances taken from dot products lose precision far from the origin.
        self.gamma, self.centre = svc.gamma, X.mean(axis=0)
        X = X - self.centre
        has_hybrids = len(index) > len(X)
        if weights is not None and has_hybrids and len(index) <= LARGEST_PRECOMPUTED:
            # Single rows, then first copies, then second ones: so the copies are slices.
            is_second = np.diff(index, prepend=-1) == 0
            order = np.lexsort([is_second, np.bincount(index)[index]])
            index, labels, weights = index[order], labels[order], weights[order]
            twice = int(is_second.sum())
            matrix = self._kernel_matrix(X[index[: len(index) - twice]], twice)
            svc.set_params(kernel="precomputed").fit(matrix, labels, sample_weight=weights)
        else:
            svc.fit(X[index], labels, sample_weight=weights)
        # The two copies of a hybrid are one support vector.
        support, copy_of = np.unique(index[svc.support_], return_inverse=True)
        self.support_vectors = X[support]
        self.coefficients = np.bincount(copy_of, weights=svc.dual_coef_[0])
        self.intercept = svc.intercept_[0]

    def _kernel_matrix(self, X: np.ndarray, twice: int) -> np.ndarray:
        """Return the kernel among the rows of X and then its last `twice` rows again."""
        rows = len(X)
        matrix = np.empty((rows + twice, rows + twice))
        left, right = self._factors(X, X)
        for block in blocks(rows, rows):
            onwards = slice(block.start, rows)
            values = left[block] @ right[:, onwards]
            np.exp(values, out=values)
            matrix[block, onwards], matrix[onwards, block] = values, values.T
            matrix[block, rows:] = matrix[block, rows - twice : rows]
        matrix[rows:] = matrix[rows - twice : rows]
        return matrix

    def _factors(self, A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return two matrices whose product is -gamma times the squared distances."""
        left = np.column_stack([A, (A * A).sum(axis=1), np.ones(len(A))])
        right = np.column_stack([-2 * B, np.ones(len(B)), (B * B).sum(axis=1)])
        return left, np.ascontiguousarray(-self.gamma * right.T)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        left, right = self._factors(X - self.centre, self.support_vectors)
        sums = [
            np.exp(left[block] @ right) @ self.coefficients
            for block in blocks(len(X), len(self.coefficients))
        ]
        return np.concatenate(sums) + self.intercept


def blocks(rows: int, columns: int) -> list[slice]:
    step = max(64, BLOCK_ENTRIES // columns)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]
