"""A cell's scores. scikit-learn's give the same numbers, but cost more than a small fit does."""

import numpy as np


def score(
    truth: np.ndarray, predicted: np.ndarray, ranking: np.ndarray, probability: np.ndarray
) -> dict[str, float]:
    """Score boolean predictions, an unsaturated ranking and minority probabilities."""
    positives, negatives = truth.sum(), len(truth) - truth.sum()
    hits, flagged = truth[predicted].sum(), predicted.sum()
    recall, specificity = hits / positives, 1 - (flagged - hits) / negatives
    _, true_alarms, false_alarms = alarms_by_threshold(truth, ranking)
    precisions = true_alarms[1:] / (true_alarms + false_alarms)[1:]
    scores = {
        "g_mean": np.sqrt(recall * specificity),
        "roc_auc": np.trapezoid(true_alarms, false_alarms) / (positives * negatives),
        "average_precision": np.diff(true_alarms) @ precisions / positives,
        "precision": hits / flagged if flagged else 0.0,
        "recall": recall,
        "f1": 2 * hits / (flagged + positives),
        "brier": np.mean((probability - truth) ** 2),
    }
    return {name: float(value) for name, value in scores.items()}


def alarms_by_threshold(
    truth: np.ndarray, ranking: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return falling thresholds, and the true and false alarms of `ranking >= threshold`."""
    values, level = np.unique(-ranking, return_inverse=True)
    true_alarms, false_alarms = (
        np.append(0.0, np.bincount(level, weights=rows).cumsum()) for rows in (truth, 1 - truth)
    )
    return np.append(np.inf, -values), true_alarms, false_alarms


def best_threshold(truth: np.ndarray, ranking: np.ndarray) -> float:
    """Return the threshold with the highest g-mean on these very rows."""
    thresholds, true_alarms, false_alarms = alarms_by_threshold(truth, ranking)
    return thresholds[np.argmax(true_alarms * (false_alarms[-1] - false_alarms))]
