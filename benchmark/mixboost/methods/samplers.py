"""The paper's methods where they need more than a class name and parameters."""

import numpy as np
from imblearn.over_sampling import ADASYN

Resampled = tuple[np.ndarray, np.ndarray]


def unchanged(X: np.ndarray, y: np.ndarray) -> Resampled:
    return X, y


class TolerantADASYN(ADASYN):
    """Adds nothing, instead of raising, where no minority row has a majority neighbour."""

    def fit_resample(self, X: np.ndarray, y: np.ndarray, **params: object) -> Resampled:
        try:
            return super().fit_resample(X, y, **params)
        except RuntimeError:
            return X, y
