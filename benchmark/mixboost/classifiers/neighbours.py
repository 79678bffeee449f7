"""Nearest neighbours on soft labels."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor


class NeighbourMean:
    """Nearest neighbours whose probability is the weighted mean of their labels."""

    def __init__(
        self, model: KNeighborsClassifier, X: np.ndarray, t: np.ndarray, weights: np.ndarray | None
    ) -> None:
        weights = np.ones(len(t)) if weights is None else weights
        settings = model.get_params() | {"n_neighbors": min(model.n_neighbors, len(X))}
        self.means = KNeighborsRegressor(**settings).fit(X, np.column_stack([weights * t, weights]))

    def predict(self, X: np.ndarray) -> np.ndarray:
        minority_weight, total_weight = self.means.predict(X).T
        return minority_weight / total_weight
