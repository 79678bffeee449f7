"""Which rows of a user's table stay on one side of a split: those of one entity, and copies."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mixboost.inputs.cells import Kind
from mixboost.inputs.columns import Feature
from mixboost.wording import counted

MAX_COARSE_VALUES = 20
MIN_TIMESTAMP = 19_700_101  # as YYYYMMDD; seconds since 1970 are larger


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: np.ndarray  # each row's number
    entities: tuple[Feature, ...] = ()
    compared: tuple[Feature, ...] = ()  # rows that are equal in these stay together
    copies: int = 0
    why_copies_part: str = ""

    def with_entity(self, column: Feature) -> Self | None:
        """Return None if it would chain most rows into one group."""
        both = joined(self.groups, groups_of(column.values))
        if both is None:
            return None
        return replace(self, groups=both, entities=(*self.entities, column))

    def with_copies(self, features: Sequence[Feature]) -> Self:
        if not features:
            return self
        compared, equal = _equal_but_for_stamps(features)
        found = replace(self, copies=len(equal) - int(equal.max()) - 1)
        if _are_coincidences(equal, features):
            return replace(found, why_copies_part="With so few possible values that is chance")
        both = joined(self.groups, equal) if found.copies else self.groups
        if both is None:
            return replace(found, why_copies_part="They occur across most groups, so are no copies")
        return replace(found, groups=both, compared=tuple(compared))

    def independent_rows(self, y: np.ndarray) -> np.ndarray:
        """Return one row of each class from each group, drawn at random, in the table's order."""
        if self.groups.max() + 1 == len(y):
            return np.arange(len(y))
        shuffled = np.random.default_rng(0).permutation(len(y))
        group_and_class = (int(y.max()) + 1) * self.groups + y
        return np.sort(shuffled[np.unique(group_and_class[shuffled], return_index=True)[1]])

    def notes(self) -> Iterator[str]:
        if self.entities:
            names = " or ".join(repr(column.name) for column in self.entities)
            count = counted(int(self.groups.max()) + 1, "group")
            yield f"Rows with the same {names} stay together: {count}."
        if self.copies:
            outcome = "Equal rows stay together."
            if self.why_copies_part:
                outcome = f"{self.why_copies_part}: they may be parted."
            rows = len(self.groups)
            yield f"Rows that equal an earlier one: {self.copies:,} of {rows:,}. {outcome}"


def groups_of(values: np.ndarray) -> np.ndarray:
    """Number the rows by their values. A row with a gap is a group of its own."""
    return pd.factorize(np.where(np.isnan(values), -1 - np.arange(len(values)), _codes(values)))[0]


def equal_rows(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Number the rows, from 0 in order of appearance, so that equal ones have one number."""
    groups = np.zeros(len(columns[0]), np.int64)
    for values in columns:
        groups = pd.factorize(groups * len(groups) + _codes(values))[0]
        if groups[-1] == len(groups) - 1:
            break
    return groups


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray | None:
    """Return the groups that keep both together; None if they chain most rows into one."""
    ends = first, second + len(first)
    links = sparse.coo_array((np.ones(len(first)), ends), shape=(2 * len(first),) * 2)
    both = pd.factorize(connected_components(links, directed=False)[1][first])[0]
    largest = max(len(first) / 2, int(np.bincount(first).max()), int(np.bincount(second).max()))
    return both if np.bincount(both).max() <= largest else None


def _codes(values: np.ndarray) -> np.ndarray:
    return pd.factorize(values + 0.0, use_na_sentinel=False)[0]


def _equal_but_for_stamps(features: Sequence[Feature]) -> tuple[Sequence[Feature], np.ndarray]:
    """Return the features in which copies agree, and the rows' numbers by them."""
    # Columns of many values part the rows soonest.
    features = sorted(features, key=lambda feature: -feature.distinct)
    rest = [feature for feature in features if not _could_be_a_stamp(feature)]
    if 1 < len(rest) < len(features):
        equal = equal_rows([feature.values for feature in rest])
        has_repeats = equal.max() + 1 < len(equal)
        if has_repeats and not _are_coincidences(equal, rest) and _are_copies(equal, rest):
            return rest, equal
    return features, equal_rows([feature.values for feature in features])


def _could_be_a_stamp(feature: Feature) -> bool:
    """Tell whether it could be when, or in which turn, a row was loaded, or a note on it."""
    is_counter = feature.is_whole and feature.distinct == len(feature.values)
    is_time = feature.kind is Kind.DATES or feature.present.min(initial=np.inf) >= MIN_TIMESTAMP
    return is_counter or is_time or feature.kind is Kind.TEXT


def _are_coincidences(equal: np.ndarray, features: Sequence[Feature]) -> bool:
    """Tell whether the columns have so few values that rows are bound to be equal."""
    if any(feature.distinct > MAX_COARSE_VALUES for feature in features):
        return False
    possible = math.prod(int(_codes(feature.values).max()) + 1 for feature in features)
    return 2 * (int(equal.max()) + 1) >= possible or not _are_copies(equal, features)


def _are_copies(equal: np.ndarray, features: Sequence[Feature]) -> bool:
    """Tell whether far more rows are equal than would be if the columns had been shuffled."""
    counts = (np.bincount(_codes(feature.values)) for feature in features)
    return _chance_of_a_match(np.bincount(equal)) > 2 * math.prod(map(_chance_of_a_match, counts))


def _chance_of_a_match(counts: np.ndarray) -> float:
    return counts @ (counts - 1) / (counts.sum() * (counts.sum() - 1))
