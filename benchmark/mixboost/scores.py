"""A score row: its columns, its statuses, and the one table of metrics."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

MinorityRows = int | Literal["all"]
CALIBRATION_BINS = 10
RECALLS = "class_recalls"  # a column that only tasks of several classes fill
RECALL_DECIMALS = 6


@dataclass
class Predictions:
    """What a model said of the test rows. `truth` and `flagged` are true for the minority."""

    truth: np.ndarray
    flagged: np.ndarray
    ranking: np.ndarray
    probability: np.ndarray
    has_probabilities: bool = True  # if not, they are only derived from the ranking

    @cached_property
    def counts(self) -> Counts:
        tn, fp, fn, tp = np.bincount(2 * self.truth + self.flagged, minlength=4).tolist()
        return Counts(tp, fp, fn, tn)

    @cached_property
    def alarms(self) -> Alarms:
        return alarms_by_threshold(self.truth, self.ranking)


@dataclass
class ClassPredictions:
    """What a model said of test rows of several classes. Scores have a column per class."""

    names: tuple[str, ...]
    truth: np.ndarray
    predicted: np.ndarray
    ranking: np.ndarray
    probability: np.ndarray
    has_probabilities: bool = True

    @cached_property
    def against_rest(self) -> list[Predictions]:
        """The same answers, for each class as the minority."""
        return [
            Predictions(self.truth == code, self.predicted == code, ranking, probability)
            for code, (ranking, probability) in enumerate(
                zip(self.ranking.T, self.probability.T, strict=True)
            )
        ]

    @cached_property
    def recalls(self) -> list[float]:
        return [recall(each) for each in self.against_rest]


class Counts(NamedTuple):
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int


class Alarms(NamedTuple):
    """Falling thresholds, and the true and false alarms of `ranking >= threshold`."""

    thresholds: np.ndarray
    true: np.ndarray
    false: np.ndarray


def alarms_by_threshold(truth: np.ndarray, ranking: np.ndarray) -> Alarms:
    values, level = np.unique(-ranking, return_inverse=True)
    true, false = (
        np.append(0.0, np.bincount(level, weights=rows).cumsum()) for rows in (truth, 1 - truth)
    )
    return Alarms(np.append(np.inf, -values), true, false)


# scikit-learn's functions give the same numbers, but cost more than a small fit does.
def recall(p: Predictions) -> float:
    tp, _, fn, _ = p.counts
    return tp / (tp + fn)


def g_mean(p: Predictions) -> float:
    _, fp, _, tn = p.counts
    return np.sqrt(recall(p) * tn / (tn + fp))


def precision(p: Predictions) -> float:
    tp, fp, _, _ = p.counts
    return tp / (tp + fp) if tp else 0.0


def f1(p: Predictions) -> float:
    tp, fp, fn, _ = p.counts
    return 2 * tp / (2 * tp + fp + fn)


def balanced_accuracy(p: Predictions) -> float:
    _, fp, _, tn = p.counts
    return (recall(p) + tn / (tn + fp)) / 2


def mcc(p: Predictions) -> float:
    tp, fp, fn, tn = p.counts
    spread = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return (tp * tn - fp * fn) / spread if spread else 0.0


def roc_auc(p: Predictions) -> float:
    _, true, false = p.alarms
    return np.diff(false) @ (true[1:] + true[:-1]) / (2 * true[-1] * false[-1])


def average_precision(p: Predictions) -> float:
    _, true, false = p.alarms
    return np.diff(true) @ (true[1:] / (true + false)[1:]) / true[-1]


def brier(p: Predictions) -> float:
    return float(np.mean((p.probability - p.truth) ** 2))


def log_loss(p: Predictions) -> float:
    return mean_negative_log(np.where(p.truth, p.probability, 1 - p.probability))


def mean_negative_log(probability: np.ndarray) -> float:
    return -np.log(np.maximum(probability, np.finfo(float).eps)).mean()


def calibration_error(p: Predictions) -> float:
    """The mean gap between probability and frequency, in bins of equal width."""
    bins = np.clip((p.probability * CALIBRATION_BINS).astype(int), 0, CALIBRATION_BINS - 1)
    return np.abs(np.bincount(bins, weights=p.probability - p.truth)).sum() / len(bins)


def macro(formula: Callable[[Predictions], float]) -> Callable[[ClassPredictions], float]:
    """Return the mean of a two-class metric over each class against the rest."""
    return lambda p: fmean(map(formula, p.against_rest))


def multiclass_g_mean(p: ClassPredictions) -> float:
    return math.prod(p.recalls) ** (1 / len(p.recalls))


def multiclass_mcc(p: ClassPredictions) -> float:
    rows = len(p.truth)
    true = np.bincount(p.truth, minlength=len(p.names)).astype(float)
    predicted = np.bincount(p.predicted, minlength=len(p.names)).astype(float)
    covariance = rows * np.sum(p.truth == p.predicted) - true @ predicted
    spread = math.sqrt((rows**2 - true @ true) * (rows**2 - predicted @ predicted))
    return covariance / spread if spread else 0.0


def multiclass_brier(p: ClassPredictions) -> float:
    return sum(map(brier, p.against_rest))


def multiclass_log_loss(p: ClassPredictions) -> float:
    return mean_negative_log(p.probability[np.arange(len(p.truth)), p.truth])


class Metric(NamedTuple):
    label: str
    sign: int  # 1 where higher is better, -1 where lower is
    formula: Callable[[Predictions], float] | None  # None if it is about a sampler's new rows
    multiclass_formula: Callable[[ClassPredictions], float] | None
    needs_probabilities: bool = False
    span: tuple[float, float] = (0, 1)


METRICS = {
    "g_mean": Metric("g-mean", 1, g_mean, multiclass_g_mean),
    "roc_auc": Metric("ROC-AUC", 1, roc_auc, macro(roc_auc)),
    "average_precision": Metric(
        "average precision", 1, average_precision, macro(average_precision)
    ),
    "precision": Metric("precision", 1, precision, macro(precision)),
    "recall": Metric("recall", 1, recall, macro(recall)),
    "f1": Metric("F1", 1, f1, macro(f1)),
    "mcc": Metric("MCC", 1, mcc, multiclass_mcc, span=(-1, 1)),
    "balanced_accuracy": Metric("balanced accuracy", 1, balanced_accuracy, macro(recall)),
    "brier": Metric(
        "Brier score", -1, brier, multiclass_brier, needs_probabilities=True, span=(0, 2)
    ),
    "log_loss": Metric(
        "log loss", -1, log_loss, multiclass_log_loss, needs_probabilities=True, span=(0, math.inf)
    ),
    "calibration_error": Metric(
        "calibration error",
        -1,
        calibration_error,
        macro(calibration_error),
        needs_probabilities=True,
    ),
    "copies": Metric("copies", -1, None, None),
    "coverage": Metric("coverage", 1, None, None),
}


def measure(predictions: Predictions) -> dict[str, float]:
    """Return every metric that these predictions allow, and the four counts."""
    scores = {
        name: float(metric.formula(predictions))
        for name, metric in METRICS.items()
        if metric.formula and (predictions.has_probabilities or not metric.needs_probabilities)
    }
    return scores | predictions.counts._asdict()


def measure_classes(predictions: ClassPredictions) -> dict[str, float | str]:
    """Return every metric that these predictions allow, and each class's recall as JSON."""
    scores = {
        name: float(metric.multiclass_formula(predictions))
        for name, metric in METRICS.items()
        if metric.multiclass_formula
        and (predictions.has_probabilities or not metric.needs_probabilities)
    }
    rounded = [round(each, RECALL_DECIMALS) for each in predictions.recalls]
    recalls = dict(zip(predictions.names, rounded, strict=True))
    return {**scores, RECALLS: json.dumps(recalls, ensure_ascii=False)}


OK, ADDED_NOTHING = SCORED = ("ok", "added-nothing")
FAILED, TIMED_OUT = BROKEN = ("failed", "timed-out")
SKIPPED = "skipped"
WHOLE = "own"  # in the classifier column, for a method that is a classifier itself

SERIES = ["dataset", "minority_rows", "method", "classifier"]
CELL = ["dataset", "minority_rows", "seed", "method", "classifier", "fold"]
COUNTS = list(Counts._fields)
ROW_COUNTS = ["rows_added", "rows_asked"]
TIMES = ["seconds", "sampler_seconds"]
OUTCOME = ["status", "reason", *ROW_COUNTS, *METRICS, *COUNTS, *TIMES, RECALLS]
SETTINGS = ["settings", "cut_counts"]  # kept in the store for the report, and not in scores.csv
