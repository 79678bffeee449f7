"""What the harness hands a plug-in, under the parameter names that ask for it."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE
from imblearn.over_sampling.base import BaseOverSampler
from imblearn.under_sampling.base import BaseCleaningSampler

from mixboost.data.target import Target
from mixboost.errors import Skip
from mixboost.methods.field import FEWEST_ROWS, LARGEST_PROPORTION, USUAL_FEWEST_ROWS
from mixboost.over_sampling.base import OverSampler

SEED_NAMES = ("random_state", "seed")
ROW_COUNT_NAMES = ("n_samples", "n_new", "rows_to_add")
BY_CLASS = "rows_by_class"
CLASSIFIER_NAMES = ("classifier", "estimator")
CATEGORIES = "categorical_features"
MOST_NEIGHBOURS = 5
# `SMOTE()` has these values though nobody chose them, and could not run at k = 4 with them.
LIBRARY_DEFAULTS = {
    "sampling_strategy": "auto",
    "k_neighbors": 5,
    "n_neighbors": 5,
    "ratio": 1.0,
}
# The harness gives these another value on each split.
PER_SPLIT_NAMES = (
    *SEED_NAMES,
    *ROW_COUNT_NAMES,
    BY_CLASS,
    "sampling_strategy",
    "proportion",
    "ratio",
)


@dataclass(frozen=True)
class Occasion:
    """One use of a plug-in."""

    seed: int
    target: Target  # of the split's training rows
    rows_by_class: Mapping[int, int]  # how many are to be added to each
    classifier: object = None
    groups: np.ndarray | None = None  # of the training rows
    # From the categorical columns that the user chose, if any, to the positions of all.
    categories: Callable[[object], list[int]] | None = None
    # Written as the plug-in is built: what the harness set, and the counts that it had to lower.
    filled: dict[str, object] = field(default_factory=dict)
    cut_counts: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, seed: int, target: Target, *, balance: bool = False) -> Self:
        """With `balance`, samplers even the classes instead of adding the paper's n rows."""
        return cls(seed, target, target.rows_to_add(balance))

    @property
    def minority(self) -> int:
        """The number of rows in the smallest class that is to get more."""
        return int(self.target.counts[list(self.rows_by_class)].min())

    @property
    def rows_to_add(self) -> int:
        return sum(self.rows_by_class.values())


def offers_to_any(occasion: Occasion) -> dict[str, object]:
    return {
        **dict.fromkeys(SEED_NAMES, occasion.seed),
        **dict.fromkeys(ROW_COUNT_NAMES, occasion.rows_to_add),
        BY_CLASS: dict(occasion.rows_by_class),
        "row_groups": occasion.groups,
        "rng": np.random.default_rng(occasion.seed),
    }


def offers_to_library(
    kind: type, names: Collection[str], chosen: Mapping[str, object], occasion: Occasion
) -> dict[str, object]:
    """Return the protocol's settings in the terms of imbalanced-learn, smote_variants or ours."""
    minority = occasion.minority
    rows = len(occasion.target.y)
    added = occasion.rows_to_add
    strategy = sampling_strategy(occasion)
    offered: dict[str, object] = {}
    if issubclass(kind, BaseOverSampler):
        offered["sampling_strategy"] = strategy
        neighbours = "n_neighbors" if issubclass(kind, ADASYN) else "k_neighbors"
        if neighbours in names and neighbours not in chosen:
            offered[neighbours] = minority_neighbours(neighbours, occasion)
    elif issubclass(kind, SMOTETomek | SMOTEENN) and "smote" not in chosen:
        # Their neighbour count can be set only through a SMOTE, which then ignores their settings.
        offered["smote"] = SMOTE(
            sampling_strategy=chosen.get("sampling_strategy", strategy),
            k_neighbors=minority_neighbours("k_neighbors", occasion),
            random_state=chosen.get("random_state", occasion.seed),
        )
    elif issubclass(kind, BaseCleaningSampler) and occasion.target.is_multiclass:
        # By default it would spare the smallest class alone, and wipe out the other rare ones.
        offered["sampling_strategy"] = occasion.target.common
    elif issubclass(kind, OverSampler):
        offered["ratio"] = added / rows
        if not occasion.target.is_multiclass:  # a user's minority may be the larger class
            offered["minority_label"] = 1
    elif is_smote_variant(kind):
        # It adds int(proportion * (majority - minority)) rows, and itself cuts every count of
        # minority neighbours to the rows that there are.
        proportion = (added + 0.5) / max(rows - 2 * minority, 1)
        offered["proportion"] = min(proportion, LARGEST_PROPORTION.get(kind.__name__, proportion))
        fewest = FEWEST_ROWS.get(kind.__name__, USUAL_FEWEST_ROWS)
        if minority < fewest and not chosen:  # the user's settings may need fewer
            raise Skip(f"it cannot run on fewer than {fewest} minority rows")
    return offered


def sampling_strategy(occasion: Occasion) -> Callable[[np.ndarray], dict[int, int]]:
    """Return imbalanced-learn's `sampling_strategy` for the rows that are to be added."""
    counts = occasion.target.counts.tolist()
    majority = occasion.target.majority
    leads = {
        code: counts[code] + added - counts[majority]
        for code, added in occasion.rows_by_class.items()
    }
    return partial(rows_wanted, majority, leads)


def rows_wanted(majority: int, leads: Mapping[int, int], y: np.ndarray) -> dict[int, int]:
    """Return the size of each class that puts it so far ahead of the majority.

    That is counted in y, as a sampler in a pipeline gets other rows than the split's.
    """
    majority_rows = int(np.sum(y == majority))
    return {code: max(majority_rows + lead, int(np.sum(y == code))) for code, lead in leads.items()}


def variant_defaults(kind: type) -> dict[str, float]:
    parameters = inspect.signature(kind).parameters.values()
    return {each.name: each.default for each in parameters if isinstance(each.default, int | float)}


def is_unset(kind: type, name: str, value: object) -> bool:
    """Tell whether nobody chose this setting of an instance."""
    if value is None:
        return True
    defaults = variant_defaults(kind) if is_smote_variant(kind) else LIBRARY_DEFAULTS
    return is_library_sampler(kind) and name in defaults and repr(value) == repr(defaults[name])


def is_library_sampler(kind: type) -> bool:
    known = BaseOverSampler | BaseCleaningSampler | SMOTETomek | SMOTEENN | OverSampler
    return issubclass(kind, known) or (is_smote_variant(kind) and hasattr(kind, "fit_resample"))


def is_smote_variant(kind: type) -> bool:
    return kind.__module__.startswith("smote_variants.")


def minority_neighbours(name: str, occasion: Occasion) -> int:
    if occasion.minority < 2:
        smallest = min(occasion.rows_by_class, key=lambda code: occasion.target.counts[code])
        row = occasion.target.rows_of(smallest)
        raise Skip(f"it interpolates between rows, and there is only one {row}")
    count = min(MOST_NEIGHBOURS, occasion.minority - 1)
    if count < MOST_NEIGHBOURS:
        occasion.cut_counts[name] = count
    return count
