"""MixBoost and SWIM, as samplers that fit an imbalanced-learn pipeline."""

from mixboost.over_sampling.mixboost import MixBoost
from mixboost.over_sampling.swim import SWIM

__all__ = ["SWIM", "MixBoost"]
