"""Nearest neighbours on soft labels."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from mixboost.classifiers.rbf import blocks
from mixboost.inputs.encoding import Matrix

MOST_ROWS = 10_000  # beyond this, a tree's search can be far sooner than measuring every pair
MOST_NEIGHBOURS = 10  # each costs a pass over the distances


class NeighbourMean:
    """Nearest neighbours whose probability is the weighted mean of their labels."""

    def __init__(
        self, model: KNeighborsClassifier, X: Matrix, t: np.ndarray, weights: np.ndarray | None
    ) -> None:
        weights = np.ones(len(t)) if weights is None else weights
        self.X, self.labels = X, np.column_stack([t, np.ones(len(t))]) * weights[:, None]
        settings = model.get_params() | {"n_neighbors": min(model.n_neighbors, len(t))}
        self.means = KNeighborsRegressor(**settings).fit(X, self.labels)

    def predict_proba(self, X: Matrix) -> np.ndarray:
        """Return probabilities in the shape of the labels: one a row, or one for each class."""
        means, sure = np.empty((X.shape[0], self.labels.shape[1])), np.zeros(X.shape[0], dtype=bool)
        count = self.means.n_neighbors
        if (
            (self.means.effective_metric_, self.means.weights) == ("euclidean", "uniform")
            and self.means.metric_params is None
            and isinstance(X, np.ndarray)
            and isinstance(self.X, np.ndarray)
            and count <= MOST_NEIGHBOURS
            and count < len(self.X) <= MOST_ROWS
        ):
            neighbours, sure = nearest(X, self.X, count)
            means = self.labels[neighbours].mean(axis=1)
        if not sure.all():  # which of two equally near rows counts is up to scikit-learn
            means[~sure] = self.means.predict(X[~sure])
        shares = means[:, :-1] / means[:, -1:]
        return shares[:, 0] if shares.shape[1] == 1 else shares


def nearest(queries: np.ndarray, X: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's nearest rows of X, and whether the next is surely farther than those."""
    centre = X.mean(axis=0)
    queries, X = queries - centre, X - centre
    scale = max(np.abs(queries).max(), np.abs(X).max()) or 1.0  # so that float32 cannot overflow
    queries, X = queries / scale, X / scale
    # Their product is the squared distance, less the query's squared length.
    left = np.column_stack([queries, np.ones(len(queries))]).astype(np.float32)
    right = np.vstack([-2 * X.T, (X * X).sum(axis=1)]).astype(np.float32, order="C")

    found = np.empty((len(queries), count + 1), dtype=np.intp)
    values = np.empty(found.shape)
    for block in blocks(len(queries), len(X)):
        products = left[block] @ right
        rows = np.arange(len(products))
        for rank in range(count + 1):  # a few passes of argmin beat one of argpartition
            found[block, rank] = columns = products.argmin(axis=1)
            values[block, rank] = products[rows, columns]
            products[rows, columns] = np.inf

    # The most that rounding can move two products, for rows no farther away than those found.
    lengths, single = (queries * queries).sum(axis=1), np.finfo(np.float32)
    reach = 2 * np.sqrt(lengths) + np.sqrt(np.abs(lengths + values[:, -1]))
    error = (len(right) + 2) * (single.eps * reach**2 + single.tiny)
    return found[:, :-1], values[:, -1] - values[:, -2] > error
