"""A sampler's rows: encoded to work on, then put back in the container that they came in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike
from scipy import sparse

from mixboost.classifiers.soft_labels import reads_frames
from mixboost.inputs.containers import Container, is_polars
from mixboost.inputs.encoding import Encoder, Matrix


class NewRows(NamedTuple):
    encoded: Matrix
    donors: np.ndarray  # the original row from which each takes each column that is no number

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(stacked([p.encoded for p in parts]), np.vstack([p.donors for p in parts]))


def stacked(parts: Sequence[Matrix]) -> Matrix:
    return sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)


@dataclass(frozen=True)
class Originals:
    given: Container
    encoded: Matrix
    encoder: Encoder

    def children(
        self,
        values: Matrix,
        parents: tuple[np.ndarray, np.ndarray],
        second_share: np.ndarray,
        rng: np.random.Generator,
        column_weights: np.ndarray | None = None,
    ) -> NewRows:
        """Make rows of `values` valid: each level, and each gap, is that of one of two parents.

        The second parent's chance is the row's `second_share`, times the largest of the
        `column_weights` of the encoded columns that are taken together.
        """

        def pick(columns: int | slice) -> np.ndarray:
            weight = 1.0 if column_weights is None else column_weights[columns].max(initial=0)
            is_second = rng.random(len(second_share)) < weight * second_share
            return np.where(is_second, parents[1], parents[0])

        encoder, flags = self.encoder, len(self.encoder.fill)
        donors = np.empty((values.shape[0], len(encoder.blocks)), np.intp)
        for number, block in enumerate(encoder.blocks):
            donors[:, number] = pick(block.outputs)
            values[:, block.outputs] = self.encoded[donors[:, number], block.outputs]
        for flag, column in enumerate(encoder.gappy, start=flags):
            if column < len(encoder.numeric):
                values[:, flag] = self.encoded[pick(flag), flag]
                values[values[:, flag] == 1, column] = encoder.fill[column]
            else:
                number = next(n for n, b in enumerate(encoder.blocks) if column < b.outputs.stop)
                values[:, flag] = self.encoded[donors[:, number], flag]
        return NewRows(values, donors)

    def no_children(self) -> NewRows:
        return NewRows(self.encoded[:0], np.empty((0, len(self.encoder.blocks)), int))

    def shown_to(self, model: object, new: NewRows) -> Container:
        """Return all the rows for a guide or teacher: encoded, unless it reads frames itself."""
        if hasattr(self.given, "columns") and reads_frames(model):
            return self.extended(new, np.float64)
        return stacked([self.encoded, new.encoded])

    def extended(self, new: NewRows, dtype: DTypeLike) -> Container:
        """Return the original rows and then the new ones, in the original's kind of container."""
        X, encoder = self.given, self.encoder
        values = stacked([self.encoded, new.encoded]).astype(dtype, copy=False)
        numbers = (
            values[:, : len(encoder.numeric)] if encoder.blocks or len(encoder.gappy) else values
        )
        for flag, column in enumerate(encoder.gappy, start=len(encoder.fill)):
            if column < len(encoder.numeric):
                numbers[values[:, flag] == 1, column] = np.nan
        if sparse.issparse(X):
            kind = sparse.csr_matrix if sparse.isspmatrix(X) else sparse.csr_array
            return kind(numbers).asformat(X.format)
        if not (isinstance(X, pd.DataFrame) or is_polars(X)):
            return numbers.tolist() if isinstance(X, list) else numbers
        taken = {
            block.position: np.append(np.arange(len(X)), new.donors[:, number])
            for number, block in enumerate(encoder.blocks)
        }
        computed = dict(zip(encoder.numeric, numbers.T, strict=True))
        return (polars_frame if is_polars(X) else pandas_frame)(X, computed, taken)


def pandas_frame(
    X: pd.DataFrame, computed: dict[int, np.ndarray], taken: dict[int, np.ndarray]
) -> pd.DataFrame:
    columns = []
    for position, (_, column) in enumerate(X.items()):
        if position in taken:
            columns.append(column.iloc[taken[position]].reset_index(drop=True))
            continue
        dtype = column.dtype if column.dtype.kind == "f" else np.float64
        if isinstance(column.dtype, pd.SparseDtype):
            dtype = pd.SparseDtype(np.float64, column.dtype.fill_value)
        columns.append(pd.Series(computed[position]).astype(dtype))
    return pd.concat(columns, axis=1).set_axis(X.columns, axis=1)


def polars_frame(
    X: Container, computed: dict[int, np.ndarray], taken: dict[int, np.ndarray]
) -> Container:
    columns = []
    for position, column in enumerate(X.get_columns()):
        if position in taken:
            columns.append(column.gather(taken[position]))
            continue
        values = type(column)(column.name, computed[position], nan_to_null=True)
        columns.append(values.cast(column.dtype) if column.dtype.is_float() else values)
    return type(X)(columns)
