"""From a frame, an array or a sparse matrix to finite numbers."""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import validate_data

from mixboost.inputs.cells import CellError, Kind, column_of, is_numbers, refuse, typed
from mixboost.inputs.columns import BOOLEANS, ColumnReader, Habits
from mixboost.inputs.containers import Container, as_pandas_frame
from mixboost.inputs.levels import LevelEncoder

type Matrix = np.ndarray | sparse.csr_array
type Levels = Mapping[int, Sequence[str]]  # the names, for each column that holds codes
MAX_DENSE_CELLS = 250_000_000
AT_FIT = "Correct it, or convert the column: by pandas.to_numeric, to_datetime or Categorical."
AT_PREDICT = "Give the column as it was in training."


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
    if rows.shape[0] * rows.shape[1] > MAX_DENSE_CELLS:
        raise ValueError(
            f"This needs the sparse X as a dense one, and {rows.shape[0]:,} x {rows.shape[1]:,} is "
            f"past the limit of {MAX_DENSE_CELLS:,} cells. Reduce its columns first, such as "
            "with TruncatedSVD."
        )
    return rows.toarray()


class Block(NamedTuple):
    """The encoded columns that stand for one column whose type is not a number's."""

    position: int
    encoder: LevelEncoder | None  # None where it is one number
    outputs: slice


class Encoder:
    """Gives the numeric columns, then a block for each other column, then a flag for each gap.

    A gap is filled with its column's median. Only columns with gaps in training have a flag.

    Parameters
    ----------
    levels, texts : for an array that was read from a table: the names behind each column of codes,
        and which of those columns are free text. A frame's are found by reading it.
    """

    def __init__(self, levels: Levels | None = None, texts: Collection[int] = ()) -> None:
        self.levels = levels or {}
        self.texts = texts
        self.names: pd.Index | None = None
        self.readers: list[ColumnReader] = []

    def fit_transform(self, X: Matrix | pd.DataFrame) -> Matrix:
        others = list(self.levels)
        if isinstance(X, pd.DataFrame):
            columns = (typed(each) if each.dtype == object else each for _, each in X.items())
            others = [at for at, column in enumerate(columns) if not is_numbers(column)]
            X = self._fit_readers(X)
        self.numeric = np.delete(np.arange(X.shape[1]), others)
        self.blocks: list[Block] = []
        start = len(self.numeric)
        for position in others:
            encoder = None
            if position in self.levels:
                is_text = position in self.texts
                encoder = LevelEncoder(X[:, position], self.levels[position], is_text)
            width = encoder.width if encoder else 1
            self.blocks.append(Block(position, encoder, slice(start, start + width)))
            start += width
        values = self._joined(X, self.levels)
        self.gappy = np.arange(0)
        self.fill = np.ravel(values.mean(axis=0, dtype=np.float64))
        if not np.isfinite(self.fill).all():
            values = self._with_gaps(values)
            self.gappy = np.flatnonzero(np.isnan(values).any(axis=0))
            with warnings.catch_warnings(action="ignore"):  # of a column with no value at all
                self.fill = np.nan_to_num(np.nanmedian(values, axis=0))
        # Seconds since 1970, say, which no user had the chance to scale.
        of_blocks = range(len(self.numeric), len(self.fill))
        self.scaled = [column for column in of_blocks if (np.abs(values[:, column]) > 1).any()]
        self.spread = [np.nanstd(values[:, column]) or 1.0 for column in self.scaled]
        return self._finished(values)

    def transform(self, X: Matrix | pd.DataFrame) -> Matrix:
        levels = self.levels
        if isinstance(X, pd.DataFrame) or (self.readers and self.blocks):
            X, levels = self.read(X if isinstance(X, pd.DataFrame) else pd.DataFrame(dense(X)))
        return self._finished(self._joined(X, levels))

    def _fit_readers(self, frame: pd.DataFrame) -> np.ndarray:
        self.names = frame.columns
        self.readers = [ColumnReader() for _ in frame.columns]
        columns = [column_of(str(name), series) for name, series in frame.items()]
        habits = Habits(columns)
        values = np.empty(frame.shape, float_type(frame))
        levels = {}
        for at, (reader, column) in enumerate(zip(self.readers, columns, strict=True)):
            with naming(frame.columns[at], AT_FIT):
                values[:, at] = reader.fit_transform(column, habits).values
            if reader.levels and (reader.levels != BOOLEANS or column.declared):
                levels[at] = reader.levels
        self.levels = levels
        self.texts = [at for at in levels if self.readers[at].kind is Kind.TEXT]
        return values

    def read(self, frame: pd.DataFrame) -> tuple[np.ndarray, Levels]:
        """Return a frame's numbers and codes, and the names behind the codes."""
        if self.names is None:
            return numeric_array(frame), self.levels
        values = np.empty(frame.shape, np.float64 if self.blocks else float_type(frame))
        levels = {}
        for at, (name, series) in enumerate(frame.items()):
            # scikit-learn compares the names only if they are all text.
            if name != self.names[at] and name in self.names:
                raise ValueError(
                    f"Column {name!r} stands where {self.names[at]!r} did in training."
                )
            with naming(self.names[at], AT_PREDICT):
                feature = self.readers[at].transform(column_of(str(name), series))
                if feature.levels and at not in self.levels:
                    refuse(feature.column.cells, feature.values > 1, "{} is not true or false.")
            values[:, at] = feature.values
            levels[at] = feature.levels
        return values, levels

    def _joined(self, X: Matrix, levels: Levels) -> Matrix:
        if not self.blocks:
            return X
        parts = [
            encoder.transform(X[:, at], levels[at]) if encoder else X[:, [at]]
            for at, encoder, _ in self.blocks
        ]
        return np.hstack([X.take(self.numeric, axis=1), *parts], dtype=np.float64)

    def _with_gaps(self, values: Matrix) -> np.ndarray:
        values = dense(values)
        for column in np.flatnonzero(np.isinf(values).any(axis=0)):
            position = self.numeric[column]
            raise ValueError(
                f"Column {position} holds an infinite value. Make it finite, or a gap."
            )
        return values

    def _finished(self, values: Matrix) -> Matrix:
        stored = values if isinstance(values, np.ndarray) else values.data
        if not (len(self.gappy) or self.scaled) and np.isfinite(stored).all():
            return values
        values = self._with_gaps(values)
        gaps = np.isnan(values)
        values = np.where(gaps, self.fill.astype(values.dtype), values)
        values[:, self.scaled] = (values[:, self.scaled] - self.fill[self.scaled]) / self.spread
        return np.hstack([values, gaps[:, self.gappy]])


@contextmanager
def naming(column: object, way_out: str) -> Iterator[None]:
    try:
        yield
    except CellError as error:
        raise ValueError(f"Column {column!r}, row {error.row}: {error} {way_out}") from None


def float_type(frame: pd.DataFrame) -> type:
    return np.float32 if (frame.dtypes == np.float32).all() else np.float64


def numeric_array(X: Container) -> Matrix:
    try:
        rows = check_array(
            X, accept_sparse="csr", dtype=[np.float64, np.float32], ensure_all_finite=False
        )
    except ValueError as error:
        if "could not convert" not in str(error):
            raise
        for name, column in pd.DataFrame(X).items():
            if pd.to_numeric(column, errors="coerce").count() < column.count():
                raise ValueError(
                    f"Column {name!r} must hold numbers: {error}. For text or categories, pass a "
                    "data frame to fit."
                ) from None
        raise
    return sparse.csr_array(rows) if sparse.issparse(rows) else rows
