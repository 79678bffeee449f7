"""scikit-learn classifiers for soft labels and for very few minority rows."""

from mixboost.classifiers.few_shot.classifier import FewShotClassifier
from mixboost.classifiers.mlp import MLP
from mixboost.classifiers.soft_labels import SoftLabelClassifier

__all__ = ["MLP", "FewShotClassifier", "SoftLabelClassifier"]
