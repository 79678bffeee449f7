"""Tell a plug-in that can be given several classes from one that would misread their codes."""

from functools import partial
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

# scikit-learn's tags cannot tell for other code: any classifier inherits the claim.
LIBRARIES = {
    *("mixboost", "sklearn", "imblearn", "skrub", "numpy", "scipy"),
    *("xgboost", "lightgbm", "catboost"),
}
TWO_CLASS_SETTINGS = ("minority_label", "pos_label", "scale_pos_weight")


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
    tags = get_tags(model).classifier_tags if isinstance(model, BaseEstimator) else None
    if tags and not tags.multi_class:
        return False
    settings = model.get_params()
    if any(is_for_two_classes(name, value) for name, value in settings.items()):
        return False
    parts = [value for value in settings.values() if is_code(value)]
    return all(map(is_multiclass, parts))


def is_code(value: object) -> bool:
    return callable(value) or hasattr(value, "fit") or hasattr(value, "fit_resample")


def is_for_two_classes(name: str, value: object) -> bool:
    """Tell whether a setting takes 1 for the minority, as `class_weight={1: 10}` does."""
    if isinstance(value, dict):
        return bool(value) and value.keys() <= {0, 1}
    if name.endswith("sampling_strategy"):
        return isinstance(value, int | float)
    return name.endswith(TWO_CLASS_SETTINGS) and value is not None
