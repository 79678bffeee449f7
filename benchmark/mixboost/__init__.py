"""Oversampling under extreme class imbalance: the MixBoost paper and a harness around it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mixboost.comparison.api import compare, run

__all__ = ["compare", "run"]


def __getattr__(name: str) -> Any:
    # Late, so that the command's help and the estimators do not wait for the harness.
    if name in __all__:
        from mixboost.comparison import api

        return getattr(api, name)
    raise AttributeError(f"module 'mixboost' has no attribute {name!r}")
