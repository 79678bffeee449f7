"""The coordinates in which FewShotClassifier compares rows."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri


def soften(z: np.ndarray) -> np.ndarray:
    """Leave z-scores near zero as they are and compress far ones, keeping their order."""
    return 2 * np.arcsinh(z / 2)


class Scales:
    """Two unit-free versions of each column, centred on the first ``n_majority`` rows.

    Normal scores by rank ignore skew and outliers. Softened z-scores keep the linear
    relations between columns that ranks would bend. No column may be constant.
    """

    def __init__(self, X: np.ndarray, n_majority: int) -> None:
        self.unit = np.abs(X).max(axis=0)  # so that squares neither overflow nor vanish
        self.median = np.median(X / self.unit, axis=0)
        self.deviation = (X / self.unit).std(axis=0)
        self.tables = []
        for column in (X / self.unit).T:
            values, counts = np.unique(column, return_counts=True)
            self.tables.append((values, ndtri((counts.cumsum() - counts / 2) / len(X))))
        both = self._uncentred(X)
        self.centre = both[:, :n_majority].mean(axis=1, keepdims=True)
        # Over both classes, since a telling column may be constant in the majority.
        self.spread = both.std(axis=1, keepdims=True)

    def _uncentred(self, X: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            X = np.clip(X / self.unit, -1e100, 1e100)
        ranks = [np.interp(x, *table) for x, table in zip(X.T, self.tables, strict=True)]
        return np.stack([np.transpose(ranks), soften((X - self.median) / self.deviation)])

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Return the normal scores and the softened z-scores, stacked."""
        return (self._uncentred(X) - self.centre) / self.spread


class Points(NamedTuple):
    """Whitened rows, with their squared Mahalanobis distances from the majority."""

    position: np.ndarray
    norm: np.ndarray

    def take(self, rows: slice) -> "Points":
        return Points(self.position[rows], self.norm[rows])

    def squared_distances(self, others: "Points") -> np.ndarray:
        # |a|² + |b|² - 2a·b as one matrix product, which saves two passes over the result.
        left = np.column_stack([self.position, self.norm, np.ones_like(self.norm)])
        right = np.column_stack([-2 * others.position, np.ones_like(others.norm), others.norm])
        squares = left @ right.T
        return np.maximum(squares, 0, out=squares)


class Whitener:
    """Whitening by the centred majority's covariance, shrunk towards the identity."""

    def __init__(self, majority: np.ndarray, shrinkage: float) -> None:
        self.shrinkage = shrinkage
        # A thin SVD never forms a columns-by-columns matrix, so wide tables stay cheap.
        _, singular, self.axes = np.linalg.svd(majority, full_matrices=False)
        self.variances = singular**2 / len(majority)
        self.damping = 1 - np.sqrt(shrinkage / ((1 - shrinkage) * self.variances + shrinkage))

    def __call__(self, X: np.ndarray, n_seen: int = 0) -> Points:
        """Whiten X, whose first ``n_seen`` rows are the majority that was fitted.

        Those rows look more ordinary than new ones would, far more so in a wide table, so
        each is placed as if the covariance had been estimated without it (Sherman-Morrison).
        """
        position = (X - (X @ self.axes.T * self.damping) @ self.axes) / np.sqrt(self.shrinkage)
        norm = np.einsum("ij,ij->i", position, position)
        if n_seen:
            # A row also pulled the centre towards itself, by 1 / n_seen of its distance.
            leverage = np.minimum(((1 - self.shrinkage) * norm[:n_seen] + 1) / n_seen, 0.999)
            position[:n_seen] /= 1 - leverage[:, None]
            norm[:n_seen] /= 1 - leverage
        return Points(position, norm)
