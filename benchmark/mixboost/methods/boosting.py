"""Histogram gradient boosting that is quick on soft labels, and learns from a handful of rows."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import Pipeline, make_pipeline

BINS = 255
USUAL_LEAF = 20


def histogram_boosting(random_state: int, **params: object) -> Pipeline:
    # Above 10,000 rows early stopping would set aside some of the few minority rows.
    settings = {"early_stopping": False, "random_state": random_state} | params
    kind = HistGradientBoostingClassifier if "min_samples_leaf" in params else SmallLeaves
    return make_pipeline(Bins(), kind(**settings))


class SmallLeaves(HistGradientBoostingClassifier):
    """With the usual 20 rows to a leaf, fewer than 40 rows would give a constant model."""

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.min_samples_leaf = int(np.clip(len(y) // 4, 1, USUAL_LEAF))
        return super().fit(X, y, sample_weight)


class Bins(TransformerMixin, BaseEstimator):
    """The booster's own binning, done beforehand: given weights, it takes longer than the trees."""

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        self.edges_ = []
        for column in X.T:
            values = np.unique(column)
            if len(values) <= BINS:
                self.edges_.append((values[:-1] + values[1:]) / 2)
            else:
                levels = np.arange(1, BINS) / BINS
                self.edges_.append(np.quantile(column, levels, method="averaged_inverted_cdf"))
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack(list(map(np.searchsorted, self.edges_, X.T, strict=True)))
