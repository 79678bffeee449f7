"""One seed's training and test rows, encoded and scaled."""

import hashlib
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sklearn import preprocessing
from sklearn.impute import SimpleImputer

from mixboost.experiment.protocol import DEFAULT_PROTOCOL, MinorityRows, Protocol

if TYPE_CHECKING:
    from mixboost.data.task import Task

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


def seed_from(*names: object) -> int:
    """Derive a seed from names, so that no draw depends on a position or a worker."""
    digest = hashlib.sha256("\0".join(map(str, names)).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


def split_rows(
    task: "Task", k: MinorityRows, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row numbers of the cut training set, the whole training half and the test half."""
    rng = np.random.default_rng(seed_from("split", task.seed_name, seed))
    majority, minority = (rng.permutation(np.flatnonzero(task.y == label)) for label in (0, 1))
    majority, minority = majority[: len(majority) // 2], minority[: len(minority) // 2]
    half = np.union1d(majority, minority)
    cut = half if k == "all" else np.union1d(majority, minority[:k])
    return cut, half, np.setdiff1d(np.arange(len(task.y)), half, assume_unique=True)


def make_split(
    task: "Task", k: MinorityRows, seed: int, protocol: Protocol = DEFAULT_PROTOCOL
) -> Split:
    cut, _, test = split_rows(task, k, seed)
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
