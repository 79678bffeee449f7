"""One classification problem, as arrays."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mixboost.data.target import SeveralClasses, Target, TwoClasses
from mixboost.inputs.columns import MAX_LEVELS

USERS = "user"  # the seed name of every table from outside the catalogue
CONTENT_BITS = 24
# Any rounding has boundaries. Scaling by an irrational number moves them off the decimals and
# binary fractions that tables hold; by one below 1, so that nothing overflows.
CONTENT_SCALE = 1 / np.pi
# Near zero, floats run out of bits, and the last one is no longer a small part of the value.
CONTENT_ZERO = 1e-300


@dataclass(frozen=True, eq=False)
class Task:
    """A table with two or more classes, ready to be split.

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
        With two classes, 1 for the minority and 0 for the majority. With more, a code from 0.
    levels : dict
        For the position of each categorical column, the names of its levels.
    texts : tuple of int
        The positions of those that are free text.
    notes : tuple of str
        Sentences for the user about what was chosen or noticed while reading.
    groups : ndarray of shape (n_rows,), optional
        Rows with one number, counted from 0, stay on one side of every split.
    times : ndarray of shape (n_rows,), optional
    columns : tuple, optional
        Each column of a user's table but the target: its name, and its position in X if any.
    classes : tuple of str
        The name of each code, if there are more than two.
    """

    id: str
    title: str
    source: str
    seed_name: str
    X: NDArray[np.float64]
    y: NDArray[np.int8]
    levels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    groups: NDArray[np.int64] | None = None
    times: NDArray[np.float64] | None = None
    columns: tuple[tuple[str, int | None], ...] = ()
    texts: tuple[int, ...] = ()
    classes: tuple[str, ...] = ()

    @cached_property
    def target(self) -> Target:
        return SeveralClasses.of(self.y, self.classes) if self.classes else TwoClasses(self.y)

    @property
    def categorical(self) -> tuple[int, ...]:
        return tuple(self.levels)

    @property
    def row_groups(self) -> NDArray[np.int64]:
        """As `groups`, but with each row a group of its own where there are none."""
        return np.arange(len(self.y)) if self.groups is None else self.groups

    @cached_property
    def digest(self) -> str:
        """A hash that changes with any bit of the data."""
        hasher = hashlib.sha256(self._hash_with(self.X).encode())
        # The names of many levels decide their encoding.
        embedded = [
            names
            for at, names in self.levels.items()
            if len(names) > MAX_LEVELS or at in self.texts
        ]
        hasher.update(ascii(embedded).encode())
        hasher.update(ascii(self.classes).encode())  # stored recalls are by name
        for name, values in (("groups", self.groups), ("times", self.times)):
            if values is not None:
                hasher.update(name.encode() + values.astype("<f8").tobytes())
        return hasher.hexdigest()[:16]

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
