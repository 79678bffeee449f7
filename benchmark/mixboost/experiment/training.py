"""Resample one set of training rows, and fit models to it."""

import hashlib
import random
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn import config_context

from mixboost.classifiers.soft_labels import SoftLabelClassifier
from mixboost.data.target import Target, TwoClasses
from mixboost.data.task import Task
from mixboost.errors import ContractError
from mixboost.experiment import against_rest, outputs
from mixboost.experiment.categories import Categories
from mixboost.experiment.contract import Plugin
from mixboost.experiment.offers import Occasion
from mixboost.experiment.original_fit import OriginalFit, ReusingClassifier
from mixboost.experiment.protocol import DEFAULT_PROTOCOL, Protocol
from mixboost.experiment.settings import noting_what_was_set, settings_columns
from mixboost.experiment.splits import Preparation
from mixboost.experiment.splitters import seed_from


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


class Trainer:
    """Has some of a task's rows, and `names` from which every seed derives.

    Built-in code is spared scikit-learn's scans for NaN: what it is given is already checked.
    """

    def __init__(
        self,
        task: Task,
        rows: np.ndarray,
        names: tuple[object, ...],
        *,
        balance: bool,
        protocol: Protocol = DEFAULT_PROTOCOL,
    ) -> None:
        self.task, self.rows, self.names = task, rows, names
        self.balance, self.protocol = balance, protocol
        self.prepared = prepared = Preparation(task, rows, protocol)
        self.target = task.target.take(rows)
        self.groups = None if task.groups is None else task.groups[rows]
        self.original = TrainingSet.of(prepared(task.X[rows]), self.target.y)
        self.columns = self.original.X.shape[1]
        self.original_fits: dict[Plugin, OriginalFit] = {}
        self.settings: dict[Plugin, dict[str, str]] = {}  # of each method's latest run

    @property
    def rows_asked(self) -> int:
        return sum(self.target.rows_to_add(self.balance).values())

    @cached_property
    def categories(self) -> Categories:
        return Categories(self.task, self.rows, self.prepared.encoder, self.original.X)

    def resample(self, method: Plugin, classifier: Plugin | None = None) -> TrainingSet:
        """Run a sampler; `classifier` is for one that asks for it."""
        rows_by_class = self.target.rows_to_add(self.balance)
        if not method.misreads(self.target, self.columns):
            return self._resample(method, classifier, self.target, rows_by_class, self.names)
        results = {}
        # The smallest class last, as the settings that are recorded are those of the last run.
        for code in sorted(rows_by_class, key=lambda code: -self.target.counts[code]):
            target = TwoClasses((self.target.y == code).astype(np.int64))
            names = (*self.names, code)
            result = self._resample(method, classifier, target, {1: rows_by_class[code]}, names)
            results[code] = result.X, result.y
        X, labels = against_rest.merged(self.original.X, self.target, results)
        return TrainingSet.of(X, self.target.checked_labels(labels, len(X)))

    def _resample(
        self,
        method: Plugin,
        classifier: Plugin | None,
        target: Target,
        rows_by_class: dict[int, int],
        names: tuple[object, ...],
    ) -> TrainingSet:
        guide = None if classifier is None else self.make_classifier(classifier, target)
        seed = seed_everything("sampler", *names)
        occasion = Occasion(seed, target, rows_by_class, guide, self.groups)
        given = self.original.X
        if method.asks_for_categories:
            given = self.categories.coded
            occasion = replace(occasion, categories=self.categories.positions)
        with config_context(assume_finite=method.builtin), noting_what_was_set(occasion):
            sampler, returned = method.resample(given, occasion)
        self.settings[method] = settings_columns(method, sampler, occasion)
        X, y = outputs.training_set(returned, given.shape[1], target)
        X = self.categories.encoded(X) if method.asks_for_categories else X
        continues = method.builtin and guide and getattr(sampler, "warm_start", False)
        return TrainingSet.of(X, y, sampler.classifier_ if continues else None)

    def fit(self, training: TrainingSet, classifier: Plugin) -> SoftLabelClassifier:
        """Train the classifier on a sampler's result."""
        seed_everything("classifier", *self.names, classifier.name)
        model = training.guide or self.make_classifier(classifier)
        with config_context(assume_finite=classifier.builtin):
            model.fit(training.X.copy(), training.y.copy())
        return model

    def fit_whole(self, method: Plugin, classifier: Plugin | None) -> outputs.Model:
        """Train a method that is a classifier itself."""
        seed = seed_everything("sampler", *self.names)
        occasion = self._occasion(seed, self.target)

        def build(target: Target) -> Any:
            inner = None if classifier is None else self.make_classifier(classifier, target)
            rows_by_class = target.rows_to_add(self.balance)
            return method.build(
                replace(occasion, target=target, rows_by_class=rows_by_class, classifier=inner)
            )

        misreads = method.misreads(self.target, self.columns)
        with noting_what_was_set(occasion):
            model = against_rest.AgainstTheRest(build) if misreads else build(self.target)
            model.fit(self.original.X.copy(), self.original.y.copy())
        built = model.members_[self.target.rarest] if misreads else model
        self.settings[method] = settings_columns(method, built, occasion)
        return model

    def make_classifier(
        self, classifier: Plugin, target: Target | None = None
    ) -> SoftLabelClassifier:
        """Return an unfitted classifier for the target; by default, for the training rows'."""
        target = target or self.target
        if classifier.is_sampler:
            raise ContractError(f"{classifier.name} is a sampler. Give it as a method.")
        rounds = self.protocol.round_labels
        if classifier.misreads(target, self.columns):
            # A function, as copying a bound method would copy this trainer and its task.
            each = against_rest.AgainstTheRest(lambda two: self.make_classifier(classifier, two))
            return SoftLabelClassifier(each)
        seed = seed_from("classifier", *self.names, classifier.name)
        estimator = classifier.build(self._occasion(seed, target))
        if not classifier.builtin:
            return SoftLabelClassifier(estimator, round_labels=rounds)
        if classifier not in self.original_fits:
            self.original_fits[classifier] = OriginalFit(
                self.original.X, self.original.y, estimator.get_params()
            )
        original = self.original_fits[classifier]
        return ReusingClassifier(estimator, round_labels=rounds, original=original)

    def _occasion(self, seed: int, target: Target) -> Occasion:
        return Occasion(seed, target, target.rows_to_add(self.balance), groups=self.groups)


def seed_everything(*names: object) -> int:
    """Seed the global generators too, so that code which draws from them is repeatable."""
    seed = seed_from(*names)
    np.random.seed(seed)
    random.seed(seed)
    return seed
