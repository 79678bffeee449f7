"""The coordinates in which FewShotClassifier compares rows."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

BLUR = 0.15


def soften(z: np.ndarray) -> np.ndarray:
    """Leave z-scores near zero as they are and compress far ones, keeping their order."""
    return 2 * np.arcsinh(z / 2)


def blurred(majority: np.ndarray, minority: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Widen the majority in columns where it is a mere speck beside its gap to the minority.

    Or else the least step out of the speck would seem as strange as a minority row.
    """
    beyond = np.maximum(majority.min(axis=0) - minority, minority - majority.max(axis=0))
    blur = BLUR * np.median(np.maximum(beyond, 0), axis=0)
    specks = np.flatnonzero(blur > np.ptp(majority, axis=0) / 8)
    majority = majority.copy()
    # Towards the minority, so that a column's sign changes nothing.
    outward = np.where(minority.mean(axis=0) < majority[0], -1, 1)[specks]
    majority[:, specks] += rng.normal(size=(len(majority), len(specks))) * blur[specks] * outward
    return majority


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
        ranks = np.empty(X.shape[::-1])
        for x, table, out in zip(np.ascontiguousarray(X.T), self.tables, ranks, strict=True):
            order = x.argsort()  # np.interp is several times faster on sorted values
            out[order] = np.interp(x[order], *table)
        return np.stack([ranks.T, soften((X - self.median) / self.deviation)])

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Return the normal scores and the softened z-scores, stacked."""
        return (self._uncentred(X) - self.centre) / self.spread


class Points(NamedTuple):
    """Whitened rows, with their squared Mahalanobis distances from the majority."""

    position: np.ndarray
    norm: np.ndarray

    def take(self, rows: slice) -> Points:
        return Points(self.position[rows], self.norm[rows])

    def factors(self, others: Points) -> tuple[np.ndarray, np.ndarray]:
        """Return two matrices whose product is |a|² + |b|² - 2a·b, with no pass over the result."""
        left = np.column_stack([self.position, self.norm, np.ones_like(self.norm)])
        right = np.column_stack([-2 * others.position, np.ones_like(others.norm), others.norm])
        return left, np.ascontiguousarray(right.T)

    def squared_distances(self, others: Points) -> np.ndarray:
        squares = np.matmul(*self.factors(others))
        return np.maximum(squares, 0, out=squares)


class Whitener:
    """Whitening by the centred majority's covariance, shrunk towards the identity."""

    def __init__(self, majority: np.ndarray, shrinkage: float) -> None:
        self.shrinkage = shrinkage
        rows, columns = majority.shape
        # Of a wide table, the rows' products have the covariance's eigenvalues, and are fewer.
        products = majority @ majority.T if rows < columns else majority.T @ majority
        variances, vectors = np.linalg.eigh(products / rows)
        self.variances, axes = np.maximum(variances, 0), vectors.T
        damping = 1 - np.sqrt(shrinkage / ((1 - shrinkage) * self.variances + shrinkage))
        if rows < columns:
            axes, damping = axes @ majority, damping / np.maximum(rows * self.variances, 1e-12)
        factors = [axes.T * damping, axes]
        # Their product saves a step for every row, unless it is far larger than they are.
        self.factors = factors if 2 * rows < columns else [factors[0] @ factors[1]]

    def __call__(self, X: np.ndarray, n_seen: int = 0) -> Points:
        """Whiten X, whose first ``n_seen`` rows are the majority that was fitted.

        Those rows look more ordinary than new ones would, far more so in a wide table, so
        each is placed as if the covariance had been estimated without it (Sherman-Morrison).
        """
        position = (X - reduce(np.matmul, self.factors, X)) / np.sqrt(self.shrinkage)
        norm = np.einsum("ij,ij->i", position, position)
        if n_seen:
            # A row also pulled the centre towards itself, by 1 / n_seen of its distance.
            leverage = np.minimum(((1 - self.shrinkage) * norm[:n_seen] + 1) / n_seen, 0.999)
            position[:n_seen] /= 1 - leverage[:, None]
            norm[:n_seen] /= 1 - leverage
        return Points(position, norm)
