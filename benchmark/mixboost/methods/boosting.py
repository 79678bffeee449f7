"""Histogram gradient boosting that is quick on soft labels."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import Pipeline, make_pipeline

BINS = 255


def histogram_boosting(random_state: int, **params: object) -> Pipeline:
    # Above 10,000 rows early stopping would set aside some of the few minority rows.
    settings = {"early_stopping": False, "random_state": random_state} | params
    return make_pipeline(Bins(), HistGradientBoostingClassifier(**settings))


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
        return np.column_stack(list(map(np.searchsorted, self.edges_, X.T)))
