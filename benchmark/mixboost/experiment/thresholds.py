"""Which test rows count as predicted minority, under each of the protocol's rules."""

import numpy as np

from mixboost.data.target import Answers, Target
from mixboost.errors import Skip
from mixboost.experiment.protocol import Threshold
from mixboost.scores import alarms_by_threshold


def predicted(
    answers: Answers, target: Target, rule: Threshold, label_mean: float | None
) -> np.ndarray:
    """Apply the rule. A whole classifier has no `label_mean`, and keeps its own threshold."""
    if rule != "half" and target.is_multiclass:
        raise Skip(f"the threshold '{rule}' is for two classes")
    if rule == "best-on-test":
        return answers.decision >= best_threshold(target.y == 1, answers.decision)
    if rule == "label-mean" and label_mean is not None:
        return answers.probability > label_mean
    return answers.predicted


def best_threshold(truth: np.ndarray, ranking: np.ndarray) -> float:
    """Return the threshold with the highest g-mean on these very rows."""
    thresholds, true_alarms, false_alarms = alarms_by_threshold(truth, ranking)
    return thresholds[np.argmax(true_alarms * (false_alarms[-1] - false_alarms))]
