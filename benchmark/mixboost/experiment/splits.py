"""One split's training and test rows, encoded and scaled."""

from typing import NamedTuple

import numpy as np
from sklearn import preprocessing
from sklearn.impute import SimpleImputer

from mixboost.data.task import Task
from mixboost.experiment.protocol import DEFAULT_PROTOCOL, Protocol
from mixboost.scores import MinorityRows

MOST_LEVELS = 50  # of one categorical column; rarer levels share a column
SCALERS = {
    "z-score": preprocessing.StandardScaler,
    "min-max": preprocessing.MinMaxScaler,
    "unit-norm": preprocessing.Normalizer,
}


class Split(NamedTuple):
    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


def make_split(
    task: Task, k: MinorityRows, seed: int, fold: int = 0, protocol: Protocol = DEFAULT_PROTOCOL
) -> Split:
    cut, test = protocol.splitter.rows(task, k, seed, fold)
    X = encode(task.X, task.categorical, cut)
    scaler = SCALERS[protocol.scaling]().fit(X if protocol.scaling_rows == "all" else X[cut])
    y = task.y.astype(np.int64)
    return Split(scaler.transform(X[cut]), y[cut], scaler.transform(X[test]), y[test])


def encode(X: np.ndarray, categorical: tuple[int, ...], training: np.ndarray) -> np.ndarray:
    """Fill gaps with the training median and one-hot encode the training rows' levels."""
    numbers = np.delete(X, categorical, axis=1)
    if np.isnan(numbers).any():
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        numbers = imputer.fit(numbers[training]).transform(numbers)
    if not categorical:
        return numbers
    encoder = preprocessing.OneHotEncoder(
        max_categories=MOST_LEVELS, handle_unknown="infrequent_if_exist", sparse_output=False
    )
    levels = X[:, categorical]
    return np.hstack([numbers, encoder.fit(levels[training]).transform(levels)])
