"""Check what a method returns, and name the fix where it is unusable."""

import hashlib
from collections.abc import Iterable
from typing import Protocol

import numpy as np
from scipy import sparse

from mixboost.data.target import Target
from mixboost.errors import ContractError
from mixboost.wording import listing


class Model(Protocol):
    def predict(self, X: np.ndarray) -> object: ...


def training_set(returned: object, features: int, target: Target) -> tuple[np.ndarray, np.ndarray]:
    """Return a sampler's result as fresh arrays of rows and labels."""
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise ContractError(
            f"It returned {type(returned).__name__}. Return the pair (X, y): the original rows "
            "and the new ones, with their labels."
        )
    X, y = (numbers(part, name) for part, name in zip(returned, "Xy", strict=True))
    if X.ndim != 2 or X.shape[1] != features:
        raise ContractError(
            f"It returned X of shape {X.shape}. Return one row per sample with all {features} "
            "columns; stack new rows with numpy.vstack."
        )
    return X, target.checked_labels(y, len(X))


def scores(returned: object, shape: tuple[int, ...], name: str) -> np.ndarray:
    """Return a classifier's output for the test rows as an array of the given shape."""
    values = numbers(returned, name)
    if values.shape not in (shape, (*shape, 1)):
        each = "row" if len(shape) == 1 else "row and class"
        raise ContractError(
            f"Its {name} have shape {values.shape} for {shape[0]} rows. "
            f"Return one value per {each}."
        )
    return values.reshape(shape)


def predicted_codes(returned: object, target: Target) -> np.ndarray:
    labels = scores(returned, target.y.shape, "predictions")
    if not np.isin(labels, target.codes).all():
        codes = listing(list(map(str, target.codes)), "or")
        raise ContractError(f"Its predictions are not all {codes}. Return the labels that fit saw.")
    return labels.astype(int)


def digest_of(arrays: Iterable[np.ndarray]) -> int:
    """Hash arrays in single precision, as their last bits differ between processors."""
    hasher = hashlib.sha256()
    for values in arrays:
        hasher.update(np.ascontiguousarray(values, np.float32).data)
    return int.from_bytes(hasher.digest()[:8], signed=True)


def numbers(returned: object, name: str) -> np.ndarray:
    try:
        values = np.array(
            sparse.csr_array(returned).toarray() if sparse.issparse(returned) else returned,
            np.float64,
            order="C",
        )
    except (TypeError, ValueError) as error:
        raise ContractError(f"It returned {name} that is no array of numbers: {error}") from None
    if not np.isfinite(values).all():
        raise ContractError(
            f"It returned NaN or infinite values in {name}. Look for a division by zero, such as "
            "by the spread of a constant column or of very few minority rows."
        )
    return values
