"""Oversampling under extreme class imbalance: the MixBoost paper and a harness around it."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mixboost.comparison.api import compare, run
    from mixboost.errors import Skip
    from mixboost.ranking.api import rank

__all__ = ["Skip", "compare", "rank", "run"]

_HOMES = {
    "Skip": "errors",
    "rank": "ranking.api",
    "compare": "comparison.api",
    "run": "comparison.api",
}


def __getattr__(name: str) -> object:
    # Late, so that the command's help and the estimators do not wait for the harness.
    if name in _HOMES:
        return getattr(importlib.import_module(f"mixboost.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'mixboost' has no attribute {name!r}")
