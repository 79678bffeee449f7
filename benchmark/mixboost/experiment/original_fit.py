"""Fit a classifier on the unchanged training set once, though MixBoost's first round asks again."""

import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from mixboost.classifiers.soft_labels import SoftLabelClassifier


@dataclass
class OriginalFit:
    X: np.ndarray
    y: np.ndarray
    settings: dict[str, object]
    model: SoftLabelClassifier | None = None


class ReusingClassifier(SoftLabelClassifier):
    """Given the original rows, it takes a copy of the model that was fitted on them."""

    def __init__(
        self, estimator: BaseEstimator, *, round_labels: bool, original: OriginalFit
    ) -> None:
        super().__init__(estimator, round_labels=round_labels)
        self.original = original

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        original = self.original
        if not (
            sample_weight is None
            and np.array_equal(y, original.y)
            and np.array_equal(X, original.X)
            and self.estimator.get_params() == original.settings
        ):
            return super().fit(X, y, sample_weight)
        if original.model is None:
            original.model = SoftLabelClassifier(self.estimator).fit(original.X.copy(), original.y)
        self.classes_, self.encoder_ = original.model.classes_, original.model.encoder_
        self.n_features_in_ = original.model.n_features_in_
        self.estimator_ = copy.deepcopy(original.model.estimator_)
        return self
