"""One split's training and test rows, encoded and scaled."""

from typing import NamedTuple

import numpy as np
from sklearn import preprocessing

from mixboost.data.task import Task
from mixboost.experiment.protocol import DEFAULT_PROTOCOL, Protocol
from mixboost.inputs.encoding import Encoder
from mixboost.scores import MinorityRows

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


class Preparation:
    """The estimators' encoding and the protocol's scaling, learned from some of a task's rows."""

    def __init__(self, task: Task, rows: np.ndarray, protocol: Protocol = DEFAULT_PROTOCOL) -> None:
        self.encoder = Encoder(task.levels, task.texts)
        encoded = self.encoder.fit_transform(task.X[rows])
        if protocol.scaling_rows == "all":
            encoded = self.encoder.transform(task.X)
        self.scaler = SCALERS[protocol.scaling]().fit(encoded)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.scaler.transform(self.encoder.transform(X))


def make_split(
    task: Task, k: MinorityRows, seed: int, fold: int = 0, protocol: Protocol = DEFAULT_PROTOCOL
) -> Split:
    cut, test = protocol.splitter.rows(task, k, seed, fold)
    prepared, y = Preparation(task, cut, protocol), task.y.astype(np.int64)
    return Split(prepared(task.X[cut]), y[cut], prepared(task.X[test]), y[test])
