"""The paper's methods where they need more than a class name and parameters."""

from typing import Any

import numpy as np
from imblearn.combine import SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE

from mixboost.experiment.contract import minority_neighbours

Resampled = tuple[np.ndarray, np.ndarray]


def unchanged(X: np.ndarray, y: np.ndarray) -> Resampled:
    return X, y


def smote_tomek(X: np.ndarray, y: np.ndarray, n_samples: int, random_state: int) -> Resampled:
    # SMOTETomek ignores its own strategy and seed once it is given a SMOTE.
    smote = SMOTE(
        sampling_strategy={1: y.sum() + n_samples},
        k_neighbors=minority_neighbours(y),
        random_state=random_state,
    )
    return SMOTETomek(smote=smote).fit_resample(X, y)


class TolerantADASYN(ADASYN):
    """Adds nothing, instead of raising, where no minority row has a majority neighbour."""

    def fit_resample(self, X: np.ndarray, y: np.ndarray, **params: Any) -> Resampled:
        try:
            return super().fit_resample(X, y, **params)
        except RuntimeError:
            return X, y
