"""What the harness hands a plug-in, under the parameter names that ask for it."""

from collections.abc import Collection, Mapping

import numpy as np
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE
from imblearn.over_sampling.base import BaseOverSampler

SEED_NAMES = ("random_state", "seed")
ROW_COUNT_NAMES = ("n_samples", "n_new", "rows_to_add")
CLASSIFIER_NAMES = ("classifier", "estimator")
MOST_NEIGHBOURS = 5
# `SMOTE()` has these values though nobody chose them, and could not run at k = 4 with them.
LIBRARY_DEFAULTS = {
    "sampling_strategy": "auto",
    "k_neighbors": 5,
    "n_neighbors": 5,
    "proportion": 1.0,
}


class TooFewRows(Exception):
    """The protocol has no neighbour count to offer."""


def offers_to_any(seed: int, y: np.ndarray) -> dict[str, object]:
    return {
        **dict.fromkeys(SEED_NAMES, seed),
        **dict.fromkeys(ROW_COUNT_NAMES, len(y)),
        "rng": np.random.default_rng(seed),
    }


def offers_to_library(
    kind: type, names: Collection[str], chosen: Mapping[str, object], seed: int, y: np.ndarray
) -> dict[str, object]:
    """Return the protocol's settings in the terms of imbalanced-learn or smote_variants."""
    minority, rows = int(y.sum()), len(y)
    offered: dict[str, object] = {}
    if issubclass(kind, BaseOverSampler):
        offered["sampling_strategy"] = {1: minority + rows}
        neighbours = "n_neighbors" if issubclass(kind, ADASYN) else "k_neighbors"
        if neighbours in names and neighbours not in chosen:
            offered[neighbours] = minority_neighbours(minority)
    elif issubclass(kind, SMOTETomek | SMOTEENN) and "smote" not in chosen:
        # Their neighbour count can be set only through a SMOTE, which then ignores their settings.
        offered["smote"] = SMOTE(
            sampling_strategy=chosen.get("sampling_strategy", {1: minority + rows}),
            k_neighbors=minority_neighbours(minority),
            random_state=chosen.get("random_state", seed),
        )
    elif is_smote_variant(kind):
        # It adds int(proportion * (majority - minority)) rows.
        offered["proportion"] = (rows + 0.5) / max(rows - 2 * minority, 1)
    return offered


def is_unset(kind: type, name: str, value: object) -> bool:
    """Tell whether nobody chose this setting of an instance."""
    if value is None:
        return True
    from_library = issubclass(kind, BaseOverSampler | SMOTETomek | SMOTEENN)
    if (from_library or is_smote_variant(kind)) and name in LIBRARY_DEFAULTS:
        return repr(value) == repr(LIBRARY_DEFAULTS[name])
    return False


def is_smote_variant(kind: type) -> bool:
    return kind.__module__.startswith("smote_variants.")


def minority_neighbours(minority: int) -> int:
    if minority < 2:
        raise TooFewRows("it interpolates between minority rows, and there is only one")
    return min(MOST_NEIGHBOURS, minority - 1)
