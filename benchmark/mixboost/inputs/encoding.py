"""From a frame, an array or a sparse matrix to finite numbers."""

import warnings
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import validate_data

from mixboost.inputs.columns import ColumnEncoder
from mixboost.inputs.containers import Container, as_pandas_frame

Matrix: TypeAlias = np.ndarray | sparse.csr_array
MOST_DENSE_CELLS = 250_000_000


def encoded(estimator: BaseEstimator, X: Container, *, reset: bool) -> Matrix:
    """Check X against what the estimator was fitted on, and encode it with its `encoder_`."""
    checked = X
    if is_plain(estimator, X) and (reset or X.shape[1] == estimator.n_features_in_):
        estimator.n_features_in_ = X.shape[1]
    else:
        frame = as_pandas_frame(X)
        checked = numeric_array(X) if frame is None else frame
        named = checked if frame is None else X
        validate_data(estimator, named, skip_check_array=True, reset=reset)
    if not checked.shape[0] or not checked.shape[1]:
        raise ValueError(f"X is empty: its shape is {checked.shape}.")
    if reset:
        estimator.encoder_ = Encoder()
        return estimator.encoder_.fit_transform(checked)
    return estimator.encoder_.transform(checked)


def is_plain(estimator: BaseEstimator, X: Container) -> bool:
    """Tell whether X needs none of scikit-learn's checks, which cost as much as a small fit."""
    is_matrix = type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64 and X.size > 0
    return is_matrix and not hasattr(estimator, "feature_names_in_")


def accepting_tables(tags: Tags) -> Tags:
    tags.input_tags.sparse = tags.input_tags.allow_nan = True
    return tags


def dense(rows: Matrix) -> np.ndarray:
    if isinstance(rows, np.ndarray):
        return rows
    if rows.shape[0] * rows.shape[1] > MOST_DENSE_CELLS:
        raise ValueError(
            f"This needs the sparse X as a dense one, and {rows.shape[0]:,} x {rows.shape[1]:,} is "
            f"past the limit of {MOST_DENSE_CELLS:,} cells. Reduce its columns first, such as "
            "with TruncatedSVD."
        )
    return rows.toarray()


class Block(NamedTuple):
    """The encoded columns that stand for one column which is not a number."""

    position: int
    encoder: ColumnEncoder
    outputs: slice


class Encoder:
    """Gives the numeric columns, then a block for each other column, then a flag for each gap.

    A gap is filled with its column's median. Only columns with gaps in training have a flag.
    """

    def fit_transform(self, X: Matrix | pd.DataFrame) -> Matrix:
        self.numeric, self.blocks, parts = np.arange(X.shape[1]), [], []
        self.names = X.columns if isinstance(X, pd.DataFrame) else None
        if isinstance(X, pd.DataFrame):
            X = X.infer_objects()
            is_number = np.array([is_numbers(column) for _, column in X.items()])
            self.numeric = np.flatnonzero(is_number)
            start = len(self.numeric)
            for position in np.flatnonzero(~is_number).tolist():
                encoder = ColumnEncoder()
                parts.append(vectorized(X, position, encoder.fit_transform))
                width = parts[-1].shape[1]
                self.blocks.append(Block(position, encoder, slice(start, start + width)))
                start += width
        values = self._joined(X, parts)
        self.gappy, self.fill = np.arange(0), np.ravel(values.mean(axis=0, dtype=np.float64))
        if not np.isfinite(self.fill).all():
            values = self._with_gaps(values, X)
            self.gappy = np.flatnonzero(np.isnan(values).any(axis=0))
            with warnings.catch_warnings(action="ignore"):  # of a column with no value at all
                self.fill = np.nan_to_num(np.nanmedian(values, axis=0))
        # Seconds since 1970, say, which no user had the chance to scale.
        self.scaled = [
            c for c in range(len(self.numeric), len(self.fill)) if is_large(values[:, c])
        ]
        self.spread = [np.nanstd(values[:, column]) or 1.0 for column in self.scaled]
        return self._finished(values, X)

    def transform(self, X: Matrix | pd.DataFrame) -> Matrix:
        # scikit-learn compares the names only if they are all text.
        if isinstance(X, pd.DataFrame) and self.names is not None:
            for name, fitted in zip(X.columns, self.names, strict=True):
                if name != fitted and name in self.names:
                    raise ValueError(f"Column {name!r} stands where {fitted!r} did in training.")
        if self.blocks and not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(dense(X))
        parts = [vectorized(X, b.position, b.encoder.transform) for b in self.blocks]
        return self._finished(self._joined(X, parts), X)

    def _joined(self, X: Matrix | pd.DataFrame, parts: list[np.ndarray]) -> Matrix:
        if not isinstance(X, pd.DataFrame):
            return X
        numbers = numeric_columns(X.iloc[:, self.numeric])
        return np.hstack([numbers, *parts], dtype=np.float64) if parts else numbers

    def _with_gaps(self, values: Matrix, X: Matrix | pd.DataFrame) -> np.ndarray:
        values = dense(values)
        for column in np.flatnonzero(np.isinf(values).any(axis=0)):
            blocks = [block.position for block in self.blocks if column < block.outputs.stop]
            position = self.numeric[column] if column < len(self.numeric) else blocks[0]
            name = X.columns[position] if isinstance(X, pd.DataFrame) else int(position)
            raise ValueError(f"Column {name!r} holds an infinite value. Make it finite, or a gap.")
        return values

    def _finished(self, values: Matrix, X: Matrix | pd.DataFrame) -> Matrix:
        stored = values if isinstance(values, np.ndarray) else values.data
        if not (len(self.gappy) or self.scaled) and np.isfinite(stored).all():
            return values
        values = self._with_gaps(values, X)
        gaps = np.isnan(values)
        values = np.where(gaps, self.fill.astype(values.dtype), values)
        values[:, self.scaled] = (values[:, self.scaled] - self.fill[self.scaled]) / self.spread
        return np.hstack([values, gaps[:, self.gappy]])


def is_large(column: np.ndarray) -> bool:
    return bool((np.abs(column) > 1).any())


def numeric_array(X: Container) -> Matrix:
    try:
        rows = check_array(
            X, accept_sparse="csr", dtype=[np.float64, np.float32], ensure_all_finite=False
        )
    except ValueError as error:
        if "could not convert" in str(error):
            numeric_columns(pd.DataFrame(X), hint=" For text or categories, pass a data frame.")
        raise
    return sparse.csr_array(rows) if sparse.issparse(rows) else rows


def numeric_columns(frame: pd.DataFrame, hint: str = "") -> np.ndarray:
    is_single = len(frame.columns) and all(dtype == np.float32 for dtype in frame.dtypes)
    values = np.empty(frame.shape, np.float32 if is_single else np.float64)
    for position, (name, column) in enumerate(frame.items()):
        try:
            if column.dtype.kind in "mM":
                raise TypeError(f"it holds {column.dtype}")
            values[:, position] = column.to_numpy(values.dtype, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise ValueError(f"Column {name!r} must hold numbers: {error}.{hint}") from None
    return values


def is_numbers(column: pd.Series) -> bool:
    """Tell whether a column is numbers that floats can hold, which long identifiers are not."""
    if column.dtype.kind in "iu":
        return bool(np.abs(column.dropna().to_numpy(np.float64)).max(initial=0) < 2**53)
    return column.dtype.kind == "f"


def vectorized(frame: pd.DataFrame, position: int, encode: Callable) -> np.ndarray:
    try:
        return encode(frame.iloc[:, position])
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {frame.columns[position]!r} cannot be encoded: {error}") from None
