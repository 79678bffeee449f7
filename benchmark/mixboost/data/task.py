"""One two-class problem, as arrays."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

CONTENT_BITS = 24
# Any rounding has boundaries. Scaling by an irrational number moves them off the decimals and
# binary fractions that tables hold; by one below 1, so that nothing overflows.
CONTENT_SCALE = 1 / np.pi
# Near zero, floats run out of bits, and the last one is no longer a small part of the value.
CONTENT_ZERO = 1e-300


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
        """A hash of about seven significant digits, on which copies that differ in the last bit
        agree, unless a value lies on a rounding boundary by a chance of a few in a billion.
        """
        fractions, exponents = np.frexp(self.X * CONTENT_SCALE)
        rounded = np.ldexp(np.rint(fractions * 2**CONTENT_BITS), exponents - CONTENT_BITS)
        # One bit pattern for zero and one for NaN.
        rounded[np.abs(rounded) < CONTENT_ZERO] = 0.0
        rounded[np.isnan(rounded)] = np.nan
        return self._hash_with(rounded)

    def _hash_with(self, values: NDArray[np.float64]) -> str:
        hasher = hashlib.sha256(repr((values.shape, self.categorical)).encode())
        hasher.update(np.ascontiguousarray(values, dtype="<f8").data)
        hasher.update(np.ascontiguousarray(self.y, dtype=np.int8).data)
        return hasher.hexdigest()[:16]
