"""Resample one set of training rows, and fit models to it."""

import hashlib
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from sklearn import config_context

from mixboost.classifiers.soft_labels import SoftLabelClassifier
from mixboost.data.task import Task
from mixboost.errors import ContractError
from mixboost.experiment import outputs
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
        self.original = TrainingSet.of(prepared(task.X[rows]), self.target.y)
        self.original_fits: dict[Plugin, OriginalFit] = {}
        self.settings: dict[Plugin, dict[str, str]] = {}  # of each method's latest run

    @property
    def rows_asked(self) -> int:
        return self._occasion(seed=0).rows_to_add

    @cached_property
    def categories(self) -> Categories:
        return Categories(self.task, self.rows, self.prepared.encoder, self.original.X)

    def resample(self, method: Plugin, classifier: Plugin | None = None) -> TrainingSet:
        """Run a sampler; `classifier` is for one that asks for it."""
        guide = None if classifier is None else self.make_classifier(classifier)
        seed = seed_everything("sampler", *self.names)
        given, occasion = self.original.X, self._occasion(seed, guide)
        if method.asks_for_categories:
            given = self.categories.coded
            occasion = replace(occasion, categories=self.categories.positions)
        with config_context(assume_finite=method.builtin), noting_what_was_set(occasion):
            sampler, returned = method.resample(given, occasion)
        self.settings[method] = settings_columns(method, sampler, occasion)
        X, y = outputs.training_set(returned, given.shape[1], self.target)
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
        inner = None if classifier is None else self.make_classifier(classifier)
        occasion = self._occasion(seed_everything("sampler", *self.names), inner)
        with noting_what_was_set(occasion):
            model = method.build(occasion)
            model.fit(self.original.X.copy(), self.original.y.copy())
        self.settings[method] = settings_columns(method, model, occasion)
        return model

    def make_classifier(self, classifier: Plugin) -> SoftLabelClassifier:
        if classifier.is_sampler:
            raise ContractError(f"{classifier.name} is a sampler. Give it as a method.")
        seed = seed_from("classifier", *self.names, classifier.name)
        estimator = classifier.build(self._occasion(seed))
        rounds = self.protocol.round_labels
        if not classifier.builtin:
            return SoftLabelClassifier(estimator, round_labels=rounds)
        if classifier not in self.original_fits:
            self.original_fits[classifier] = OriginalFit(
                self.original.X, self.original.y, estimator.get_params()
            )
        original = self.original_fits[classifier]
        return ReusingClassifier(estimator, round_labels=rounds, original=original)

    def _occasion(self, seed: int, classifier: object = None) -> Occasion:
        groups = None if self.task.groups is None else self.task.groups[self.rows]
        rows_by_class = self.target.rows_to_add(self.balance)
        return Occasion(seed, self.target, rows_by_class, classifier, groups)


def seed_everything(*names: object) -> int:
    """Seed the global generators too, so that code which draws from them is repeatable."""
    seed = seed_from(*names)
    np.random.seed(seed)
    random.seed(seed)
    return seed


@contextmanager
def global_generators_kept() -> Iterator[None]:
    """For training in a caller's process, whose own draws must go on as they would have."""
    of_numpy, of_python = np.random.get_state(), random.getstate()
    try:
        yield
    finally:
        np.random.set_state(of_numpy)
        random.setstate(of_python)
