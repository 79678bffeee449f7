"""Put scores of different models on one scale, and average them."""

import numpy as np
from scipy.special import ndtri


class NormalScores:
    """Maps a value to the normal quantile of its rank among the `reference` values.

    With `extrapolate`, values beyond the reference keep their order.
    """

    def __init__(self, reference: np.ndarray, *, extrapolate: bool) -> None:
        self.values, counts = np.unique(reference, return_counts=True)
        self.scores = ndtri((counts.cumsum() - counts / 2) / len(reference))
        self.slope = 1 / (reference.std() or 1) if extrapolate else 0.0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        beyond = values - values.clip(self.values[0], self.values[-1])
        return np.interp(values, self.values, self.scores) + np.arcsinh(self.slope * beyond)


class Blend:
    """The weighted mean of the views' normal scores among `usual` rows. A lone view is kept."""

    def __init__(self, weights: np.ndarray, usual: np.ndarray) -> None:
        self.weights = weights / weights.sum()
        self.scales = {
            view: NormalScores(usual[:, view], extrapolate=True) for view in np.flatnonzero(weights)
        }

    def __call__(self, views: np.ndarray) -> np.ndarray:
        if len(self.scales) == 1:
            return views @ self.weights
        terms = [self.weights[view] * scale(views[:, view]) for view, scale in self.scales.items()]
        return np.sum(terms, axis=0)
