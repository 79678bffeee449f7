"""Which test rows count as predicted minority, under each of the protocol's rules."""

import numpy as np

from mixboost.experiment.protocol import Threshold
from mixboost.scores import Predictions, alarms_by_threshold


def flagged(predictions: Predictions, rule: Threshold, label_mean: float | None) -> np.ndarray:
    """Apply the rule. A whole classifier has no `label_mean`, and keeps its own threshold."""
    if rule == "best-on-test":
        return predictions.ranking >= best_threshold(predictions.truth, predictions.ranking)
    if rule == "label-mean" and label_mean is not None:
        return predictions.probability > label_mean
    return predictions.flagged


def best_threshold(truth: np.ndarray, ranking: np.ndarray) -> float:
    """Return the threshold with the highest g-mean on these very rows."""
    thresholds, true_alarms, false_alarms = alarms_by_threshold(truth, ranking)
    return thresholds[np.argmax(true_alarms * (false_alarms[-1] - false_alarms))]
