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
            and model.probability is not True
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
        if has_hybrids and len(index) <= LARGEST_PRECOMPUTED:
            matrix = self._kernel_matrix(X, index)
            svc.set_params(kernel="precomputed").fit(matrix, labels, sample_weight=weights)
        else:
            svc.fit(X[index], labels, sample_weight=weights)
        # The two copies of a hybrid are one support vector.
        support, copy_of = np.unique(index[svc.support_], return_inverse=True)
        self.support_vectors = X[support]
        self.coefficients = np.bincount(copy_of, weights=svc.dual_coef_[0])
        self.intercept = svc.intercept_[0]

    def _kernel_matrix(self, X: np.ndarray, index: np.ndarray) -> np.ndarray:
        """Return the kernel among `X[index]`, for a sorted index, computing each value once."""
        matrix = np.empty((len(index), len(index)))
        left, right = self._factors(X, X)
        for block in blocks(len(X), len(index)):
            values = np.exp(left[block] @ right).take(index, axis=1, mode="clip")
            copies = slice(*np.searchsorted(index, [block.start, block.stop]))
            values.take(index[copies] - block.start, axis=0, out=matrix[copies], mode="clip")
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
    return [slice(start, start + step) for start in range(0, rows, step)]
