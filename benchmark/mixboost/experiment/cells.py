"""Score methods and classifiers on one split, fitting equal training sets once."""

import copy
import hashlib
import random
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context

from mixboost.classifiers.soft_labels import SoftLabelClassifier, decision_and_probability
from mixboost.experiment import metrics, outputs
from mixboost.experiment.contract import ContractError, Plugin, offers
from mixboost.experiment.protocol import MinorityRows, Protocol
from mixboost.experiment.splits import make_split, seed_from

if TYPE_CHECKING:
    from mixboost.data.task import Task


class TrainingSet(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    digest: str
    guide: SoftLabelClassifier | None = None  # a model the sampler wants trained further

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, guide: SoftLabelClassifier | None = None) -> Self:
        digest = hashlib.sha256(np.ascontiguousarray(X).data)
        digest.update(y.astype(np.float64).data)
        return cls(X, y, digest.hexdigest(), guide)


class Evaluation:
    """The cells of one (task, k, seed). Test rows reach nothing but a fitted model's predict."""

    def __init__(self, task: "Task", k: MinorityRows, seed: int, protocol: Protocol) -> None:
        self.protocol = protocol
        self.names = (task.seed_name, seed, k)
        self.split = make_split(task, k, seed, protocol)
        self.original = TrainingSet.of(self.split.X_train, self.split.y_train)
        self.scores: dict[tuple[str, int], dict[str, float]] = {}
        self.baselines: dict[int, Baseline] = {}

    def resample(self, method: Plugin, classifier: Plugin | None = None) -> TrainingSet:
        """Run a sampler; `classifier` is for one that asks for it."""
        X, y = self.original[:2]
        guide = None if classifier is None else self.make_classifier(classifier)
        seed = seed_everything("sampler", *self.names)
        with trusting(method):
            sampler, returned = method.resample(X, y, offers(seed, y, guide, method))
        continues = method.builtin and guide and getattr(sampler, "warm_start", False)
        continued = sampler.classifier_ if continues else None
        return TrainingSet.of(*outputs.training_set(returned, X.shape[1]), continued)

    def score(self, training: TrainingSet, classifier: Plugin) -> dict[str, Any]:
        """Train the classifier on a sampler's result and score it."""
        key = (training.digest + ("continued" if training.guide else ""), id(classifier))
        if key not in self.scores:
            seed_everything("classifier", *self.names, classifier.name)
            model = training.guide or self.make_classifier(classifier)
            with trusting(classifier):
                model.fit(training.X.copy(), training.y.copy())
                ranking, probability = model.decision_and_probability(self.split.X_test.copy())
            self.scores[key] = self._score(ranking, probability, label_mean=training.y.mean())
        return self.scores[key] | {
            "unchanged": training.digest == self.original.digest,
            "rows_added": len(training.y) - len(self.original.y),
            "training_set": training.digest,
        }

    def score_model(self, method: Plugin, classifier: Plugin | None) -> dict[str, Any]:
        """Train and score a method that is a classifier itself, and so has its own threshold."""
        X, y = self.original[:2]
        inner = None if classifier is None else self.make_classifier(classifier)
        seed = seed_everything("sampler", *self.names)
        model = method.build(offers(seed, y, inner, method))
        model.fit(X.copy(), y.copy())
        rows = len(self.split.y_test)
        predicted = outputs.predicted_minority(model.predict(self.split.X_test.copy()), rows)
        ranking, probability = decision_and_probability(model, self.split.X_test.copy())
        return self._score(ranking, probability, predicted=predicted) | {"rows_added": 0}

    def make_classifier(self, classifier: Plugin) -> SoftLabelClassifier:
        if classifier.is_sampler:
            raise ContractError(f"{classifier.name} is a sampler. Give it as a method.")
        seed = seed_from("classifier", *self.names, classifier.name)
        estimator = classifier.build(offers(seed, self.original.y, None, classifier))
        if not classifier.builtin:
            return SoftLabelClassifier(estimator, round_labels=self.protocol.round_labels)
        baseline = self.baselines.setdefault(
            id(classifier), Baseline(self.original, estimator.get_params())
        )
        return SharingBaseline(estimator, round_labels=self.protocol.round_labels, shared=baseline)

    def _score(
        self,
        ranking: np.ndarray,
        probability: np.ndarray,
        *,
        predicted: np.ndarray | None = None,
        label_mean: float = 0.5,
    ) -> dict[str, float]:
        truth = self.split.y_test
        ranking = outputs.per_row(ranking, len(truth), "decision values")
        probability = outputs.per_row(probability, len(truth), "probabilities")
        if self.protocol.threshold == "best-on-test":
            predicted = ranking >= metrics.best_threshold(truth, ranking)
        elif predicted is None:
            predicted = probability > (0.5 if self.protocol.threshold == "half" else label_mean)
        return metrics.score(truth, predicted, ranking, probability)


@dataclass
class Baseline:
    """One classifier fitted on the unchanged training set."""

    training: TrainingSet
    settings: dict[str, Any]
    fitted: dict[str, Any] | None = None

    def __sklearn_clone__(self) -> Self:
        return self


class SharingBaseline(SoftLabelClassifier):
    """Copies the baseline instead of fitting it again, as MixBoost's first round would."""

    def __init__(self, estimator: Any, *, round_labels: bool, shared: Baseline) -> None:
        super().__init__(estimator, round_labels=round_labels)
        self.shared = shared

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        shared = self.shared
        if not (
            sample_weight is None
            and np.array_equal(y, shared.training.y)
            and np.array_equal(X, shared.training.X)
            and self.estimator.get_params() == shared.settings
        ):
            return super().fit(X, y, sample_weight)
        if shared.fitted is None:
            super().fit(shared.training.X.copy(), shared.training.y)
            shared.fitted = {name: v for name, v in vars(self).items() if name.endswith("_")}
        self.__dict__.update(copy.deepcopy(shared.fitted))
        return self


def seed_everything(*names: object) -> int:
    """Seed the global generators too, so that code which draws from them is repeatable."""
    seed = seed_from(*names)
    np.random.seed(seed)
    random.seed(seed)
    return seed


def trusting(plugin: Plugin) -> Any:
    """Spare built-in code scikit-learn's scans for NaN: what it is given is already checked."""
    return config_context(assume_finite=plugin.builtin)
