"""Tell pandas from polars, without importing polars."""

from typing import Any

import pandas as pd

from mixboost.inputs.cells import EXACT_TYPES

# An array, nested lists, a sparse matrix, or a frame or series of pandas or polars.
type Container = Any


def is_polars(data: Container) -> bool:
    return any(kind.__module__.startswith("polars.") for kind in type(data).__mro__)


def as_pandas_frame(data: Container) -> pd.DataFrame | None:
    """Return a frame of either library as one of pandas, and None for anything else."""
    if isinstance(data, pd.DataFrame):
        return data
    if is_polars(data) and hasattr(data, "collect"):
        raise TypeError("This is a LazyFrame: call its collect() first.")
    if is_polars(data) and hasattr(data, "columns"):
        return data.to_pandas(types_mapper=EXACT_TYPES.get)
    return None
