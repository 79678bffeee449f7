"""Score methods and classifiers on one split, fitting equal training sets once."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sklearn import config_context

from mixboost.classifiers.answers import has_probabilities, scores_of
from mixboost.data.target import Answers
from mixboost.data.task import Task
from mixboost.errors import Skip
from mixboost.experiment import outputs, thresholds
from mixboost.experiment.contract import Plugin
from mixboost.experiment.new_rows import RealRows, is_added
from mixboost.experiment.protocol import Protocol
from mixboost.experiment.training import Trainer, TrainingSet
from mixboost.scores import MinorityRows


class Scored(NamedTuple):
    scores: Mapping[str, float | str]
    answers: list[np.ndarray]  # all that the model said of the test rows


class Evaluation(Trainer):
    """The cells of one split. No test row reaches a method or classifier before it is fitted."""

    def __init__(
        self, task: Task, k: MinorityRows, seed: int, fold: int, protocol: Protocol
    ) -> None:
        cut, self.test_rows = protocol.splitter.rows(task, k, seed, fold)
        if problem := protocol.splitter.shortage(task, k, cut, self.test_rows):
            raise Skip(problem)
        names = task.seed_name, f"{seed}/{fold}" if fold else seed, k
        super().__init__(task, cut, names, balance=protocol.splitter.balances(k), protocol=protocol)
        self.test_target = task.target.take(self.test_rows)
        self.scored: dict[tuple[str, bool, Plugin], Scored] = {}
        self.described: dict[str, dict[str, float]] = {}

    @cached_property
    def X_test(self) -> np.ndarray:
        return self.prepared(self.task.X[self.test_rows])

    @cached_property
    def real_rows(self) -> RealRows:
        return RealRows(self.original.X, self.X_test, self.test_target)

    def score(self, training: TrainingSet, classifier: Plugin) -> Scored:
        """Train the classifier on a sampler's result and score it."""
        key = (training.digest, training.guide is not None, classifier)
        if key not in self.scored:
            model = self.fit(training, classifier)
            with config_context(assume_finite=classifier.builtin):
                # The built-in classifiers predict the most probable class, which saves asking.
                said = self._ask(model, always_predict=not classifier.builtin)
            self.scored[key] = self._measure(said, label_mean=training.y.mean())
        return self.scored[key]

    def score_whole(self, method: Plugin, classifier: Plugin | None) -> Scored:
        """Train and score a method that is a classifier itself."""
        said = self._ask(self.fit_whole(method, classifier), always_predict=True)
        return self._measure(said, label_mean=None)

    def describe(self, training: TrainingSet) -> dict[str, float]:
        """Return the `copies` and `coverage` of the minority rows that a sampler added."""
        if training.digest not in self.described:
            added = is_added(self.original.X, training.X)
            shares = self.target.shares(training.y)
            new = {code: training.X[added & (shares[:, code] > 0.5)] for code in self.target.rare}
            with config_context(assume_finite=True, skip_parameter_validation=True):
                coverage = [self.real_rows.coverage(rows, code) for code, rows in new.items()]
                self.described[training.digest] = {
                    "copies": self.real_rows.copies(np.vstack(list(new.values()))),
                    "coverage": float(np.mean(coverage)),
                }
        return self.described[training.digest]

    def _ask(self, model: outputs.Model, *, always_predict: bool) -> Answers:
        target = self.test_target
        decision, probability = scores_of(model, self.X_test.copy(), len(target.names))
        decision = outputs.scores(decision, target.score_shape, "decision values")
        probability = outputs.scores(probability, target.score_shape, "probabilities")
        is_probability = has_probabilities(model)
        # An SVM's vote among several classes may differ from its highest decision value.
        if always_predict or (target.is_multiclass and not is_probability):
            predicted = outputs.predicted_codes(model.predict(self.X_test.copy()), target)
        else:
            predicted = target.most_probable(probability)
        return Answers(predicted, decision, probability, is_probability)

    def _measure(self, answers: Answers, label_mean: float | None) -> Scored:
        target = self.test_target
        predicted = thresholds.predicted(answers, target, self.protocol.threshold, label_mean)
        scores = target.measure(answers._replace(predicted=predicted))
        return Scored(scores, [answers.predicted, answers.decision, answers.probability])
