"""Samplers that fit an imbalanced-learn pipeline: the paper's two, and this project's own."""

from mixboost.over_sampling.mixboost import MixBoost
from mixboost.over_sampling.regression_mix import RegressionMix
from mixboost.over_sampling.swim import SWIM
from mixboost.over_sampling.teacher_mix import TeacherMix

__all__ = ["SWIM", "MixBoost", "RegressionMix", "TeacherMix"]
