"""Read labels or numeric targets, and give them back in the form that they came in."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from mixboost.inputs.classes import are_measurements, one_hot
from mixboost.inputs.containers import Container, as_pandas_frame, is_polars

NUMBER_TYPES = ("integer", "floating", "mixed-integer-float", "decimal")  # by pandas's names
SOFT_NOT_HARD = "y holds soft labels, and hard ones are needed: give MixBoost soft_labels=False."


class Labels(NamedTuple):
    classes: np.ndarray
    shares: np.ndarray  # each row's probability of each class

    @property
    def codes(self) -> np.ndarray:
        return self.shares.argmax(axis=1)

    @property
    def counts(self) -> np.ndarray:
        return self.shares.sum(axis=0)

    @property
    def rarest(self) -> int:
        """The code of the smallest class; of equal ones, the last."""
        return len(self.classes) - 1 - int(self.counts[::-1].argmin())


def read_labels(y: Container, rows: int, *, soft: bool = False) -> Labels:
    """Accept a label per row, or a column per class; if `soft`, also probabilities."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    values = np.asarray(y)
    if values.ndim == 2 and values.shape[1] > 1:
        labels = from_columns(y, soft)
    else:
        labels = from_values(values if values.ndim == 1 else column_or_1d(values, warn=True), soft)
    if len(labels.shares) != rows:
        raise ValueError(f"X and y have inconsistent numbers of samples: {rows} and {len(values)}.")
    if len(labels.classes) < 2:
        raise ValueError("y holds only one class: at least one row of each of two is needed.")
    return labels


def refuse_regression_target(y: Container) -> None:
    """Raise for measurements, prices or counts, of which each value would become a class."""
    values = np.asarray(y)
    is_declared = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    is_column = values.ndim and values.size == len(values)
    if is_declared or not is_column or values.dtype.kind not in "iuf":
        return
    distinct, rows = np.unique(values[np.isfinite(values)], return_counts=True)
    if are_measurements(distinct, rows):
        raise ValueError(
            f"Unknown label type: continuous. y has {len(distinct):,} different numbers, as a "
            "regression target does, and a sampler needs classes. If they are classes, give them "
            "as text or as a pandas category. For regression, there is RegressionMix."
        )


def from_values(values: np.ndarray, soft: bool) -> Labels:
    if (missing := pd.isna(values)).any():
        raise ValueError(f"y contains NaN: row {missing.argmax()} has no label.")
    if values.dtype == object and infer_dtype(values) in ("integer", "floating", "boolean"):
        values = np.array(values.tolist())
    if values.dtype.kind == "f":
        if 0 <= values.min() < values.max() <= 1:
            if soft:
                share = values.astype(np.float64)
                return Labels(np.array([0, 1]), np.column_stack([1 - share, share]))
            if not np.isin(values, (0, 1)).all():
                raise ValueError(f"Unknown label type: continuous. {SOFT_NOT_HARD}")
        check_classification_targets(values)
    elif values.dtype == object and infer_dtype(values) == "mixed-integer":
        raise ValueError("y mixes numbers and text. Make all its labels one or the other.")
    classes, codes = np.unique(values, return_inverse=True)
    return Labels(classes, one_hot(codes, len(classes)))


def from_columns(y: Container, soft: bool) -> Labels:
    shares = check_array(y, dtype=np.float64, input_name="y")
    if (shares < 0).any() or not np.allclose(shares.sum(axis=1), 1, atol=1e-4):
        raise ValueError(
            "Multilabel and multioutput targets are not supported. With a column per class, each "
            "row of y must sum to 1."
        )
    if not soft and not np.isin(shares, (0, 1)).all():
        raise ValueError(SOFT_NOT_HARD)
    frame = as_pandas_frame(y)
    classes = np.arange(shares.shape[1]) if frame is None else np.asarray(frame.columns)
    kept = [code for code in np.argsort(classes) if shares[:, code].any()]
    return Labels(classes[kept], shares[:, kept])


def hard_like(y: Container, labels: Labels, codes: np.ndarray) -> Container:
    """Return the given classes as y holds them, by taking a row of y that has each."""
    rows = labels.shares.argmax(axis=0)[codes]
    if isinstance(y, pd.Series | pd.DataFrame):
        return y.iloc[rows].reset_index(drop=True)
    if is_polars(y):
        return y[rows]
    values = np.asarray(y)[rows]
    values = values.ravel() if values.size == len(rows) else values
    return values.tolist() if isinstance(y, list) else values


def soft_like(y: Container, classes: np.ndarray, shares: np.ndarray) -> Container:
    """Return one float a row if the classes are 0 and 1, and else a frame with a column each."""
    if classes.dtype == bool or classes.tolist() != [0, 1] or np.size(y) > len(y):
        return pd.DataFrame(shares, columns=classes)
    return targets_like(y, shares[:, 1].copy())


def read_targets(y: Container, rows: int) -> np.ndarray:
    """Return y as one finite float a row; float32 only if it came so."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    values = np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"y must be one number a row, but its shape is {values.shape}.")
    if len(values) != rows:
        raise ValueError(f"X and y have inconsistent numbers of samples: {rows} and {len(values)}.")
    if (missing := pd.isna(values)).any():
        raise ValueError(f"y contains NaN: row {missing.argmax()} has no target.")
    is_categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    kind = "categorical" if is_categorical else infer_dtype(values)
    if kind not in NUMBER_TYPES:
        raise ValueError(
            f"Unknown label type: y holds {kind} values, and RegressionMix needs numbers. Convert "
            "them with pandas.to_numeric, or for classes use MixBoost or TeacherMix."
        )
    targets = values.astype(np.float32 if values.dtype == np.float32 else np.float64)
    if (infinite := np.isinf(targets)).any():
        raise ValueError(f"y contains infinity, in row {infinite.argmax()}.")
    return targets


def targets_like(y: Container, targets: np.ndarray) -> Container:
    """Return the targets in y's kind of container, under its name."""
    if isinstance(y, pd.DataFrame):
        return pd.DataFrame(targets, columns=y.columns)
    if isinstance(y, pd.Series):
        return pd.Series(targets, name=y.name)
    if is_polars(y):
        return type(y)(y.name, targets) if hasattr(y, "name") else type(y)({y.columns[0]: targets})
    return targets.tolist() if isinstance(y, list) else targets
