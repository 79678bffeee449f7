"""Tell a plug-in that can be given several classes from one that would misread their codes."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from mixboost.experiment.generators import global_generators_kept

# scikit-learn's tags cannot tell for other code: any classifier inherits the claim.
LIBRARIES = {
    *("mixboost", "sklearn", "imblearn", "skrub", "numpy", "scipy"),
    *("xgboost", "lightgbm", "catboost"),
}
TWO_CLASS_SETTINGS = ("minority_label", "pos_label", "constant", "scale_pos_weight")


def is_multiclass(model: Any) -> bool:
    """Tell whether it says so, or is made only of parts from libraries that handle any classes."""
    model = model.func if isinstance(model, partial) else model
    if isinstance(declared := getattr(model, "multiclass", None), bool):
        return declared
    module = getattr(model, "__module__", None) or type(model).__module__
    if module.partition(".")[0] not in LIBRARIES:
        return False
    if isinstance(model, type) or not hasattr(model, "get_params"):
        return True
    settings = list(nested_settings("", model.get_params()))
    if any(is_for_two_classes(name, value) for name, value in settings):
        return False
    parts = [value for _, value in settings if is_code(value)]
    return all(map(is_multiclass, parts))


def nested_settings(name: str, value: object) -> Iterator[tuple[str, object]]:
    """Yield a setting and every one inside it, such as the candidates of a search's grid."""
    yield name, value
    if isinstance(value, dict):
        for key, part in value.items():
            yield from nested_settings(str(key), part)
    # Whole numbers in a list are one setting, such as the classes to clean.
    elif isinstance(value, list | tuple) and not all(isinstance(part, int) for part in value):
        for part in value:
            yield from nested_settings(name, part)


def fits(classifier: Any, X: np.ndarray, y: np.ndarray) -> bool:
    """Tell whether a library's classifier can be fitted on these rows."""
    # A search would take a score that fails for NaN, and go on with its first candidate.
    strict = [name for name in classifier.get_params() if name.endswith("error_score")]
    try:
        with global_generators_kept(), warnings.catch_warnings(action="ignore"):
            classifier.set_params(**dict.fromkeys(strict, "raise"))
            classifier.fit(X, y)
    except Exception:  # each library has errors of its own
        return False
    return True


def is_code(value: object) -> bool:
    return callable(value) or hasattr(value, "fit") or hasattr(value, "fit_resample")


def is_for_two_classes(name: str, value: object) -> bool:
    """Tell whether a setting takes 1 for the minority, as `class_weight={1: 10}` does."""
    if isinstance(value, dict):
        return bool(value) and value.keys() <= {0, 1}
    if name.endswith("sampling_strategy"):
        return isinstance(value, int | float)
    own_name = name.rpartition("__")[2]
    return own_name in TWO_CLASS_SETTINGS and value is not None
