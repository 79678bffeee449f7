"""One two-class problem, as arrays."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

CONTENT_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Task:
    """A table with two classes, ready to be split.

    Attributes
    ----------
    id : str
        The ``dataset`` column of the scores.
    title : str
        The name shown in tables.
    source : str
        The table it was cut from. Tasks that share one are not independent evidence.
    seed_name : str
        What splits are seeded from; fixed for users' data, so that renaming a file changes nothing.
    X : ndarray of shape (n_rows, n_features)
        NaN is a missing value. A categorical column holds the rank of its level's name.
    y : ndarray of shape (n_rows,)
        1 for the minority class, 0 for the majority.
    categorical : tuple of int
        Positions of the categorical columns.
    notes : tuple of str
        Sentences for the user about what was chosen or noticed while reading.
    """

    id: str
    title: str
    source: str
    seed_name: str
    X: NDArray[np.float64]
    y: NDArray[np.int8]
    categorical: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        """A hash that changes with any bit of the data."""
        return self._hash_with(self.X)

    @cached_property
    def content_hash(self) -> str:
        """A hash of rounded values, on which copies that differ in their last digits agree."""
        # Adding zero turns -0.0 into 0.0.
        return self._hash_with(self.X.round(CONTENT_DECIMALS) + 0.0)

    def _hash_with(self, values: NDArray[np.float64]) -> str:
        hasher = hashlib.sha256(repr((values.shape, self.categorical)).encode())
        hasher.update(np.ascontiguousarray(values, dtype="<f8").data)
        hasher.update(np.ascontiguousarray(self.y, dtype=np.int8).data)
        return hasher.hexdigest()[:16]
