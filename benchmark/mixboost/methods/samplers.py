"""The paper's methods where they need more than a class name and parameters."""

import numpy as np
from imblearn.over_sampling import ADASYN

Resampled = tuple[np.ndarray, np.ndarray]


def unchanged(X: np.ndarray, y: np.ndarray) -> Resampled:
    return X, y


class TolerantADASYN(ADASYN):
    """Adds nothing, instead of raising, where no minority row has a majority neighbour."""

    multiclass = False  # so that one such class does not cost the others their rows

    def fit_resample(self, X: np.ndarray, y: np.ndarray, **params: object) -> Resampled:
        try:
            return super().fit_resample(X, y, **params)
        except RuntimeError:
            return X, y
        except ValueError as error:  # the classes are so even that every share rounds to no row
            if "No samples will be generated" not in str(error):
                raise
            return X, y
