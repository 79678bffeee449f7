"""Plug-ins on several classes: none gets labels that it would misread."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn import FunctionSampler
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline, make_pipeline
from imblearn.under_sampling import RandomUnderSampler, TomekLinks
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler

from mixboost.data.target import SeveralClasses
from mixboost.data.task import USERS, Task
from mixboost.errors import ContractError, Skip
from mixboost.experiment.against_rest import merged
from mixboost.experiment.cells import Evaluation
from mixboost.experiment.contract import Plugin
from mixboost.experiment.protocol import DEFAULT_PROTOCOL
from mixboost.over_sampling import SWIM, MixBoost

EXAMPLES = Path(__file__).parents[2] / "examples"
MySampler = runpy.run_path(EXAMPLES / "my.py")["MySampler"]
SMOTEBoost = runpy.run_path(EXAMPLES / "smoteboost.py")["SMOTEBoost"]
TRAINING_COUNTS = [4, 40, 100, 4]
# The 148 rows to add, shared by shortfalls of 96, 60 and 96.
ADDED = [56, 36, 0, 56]


@pytest.fixture
def split():
    y = np.repeat(np.arange(4), [30, 80, 200, 20]).astype(np.int8)
    X = np.random.default_rng(0).normal(size=(len(y), 4)) + 4 * np.eye(4)[y]
    task = Task("t", "t", "t", USERS, X, y, classes=tuple("abcd"))
    return Evaluation(task, 4, 0, 0, DEFAULT_PROTOCOL)


def plugin(target, **params):
    return Plugin("it", target, params)


class OwnSMOTE(SMOTE):
    pass


class SaysSo(MySampler):
    multiclass = True


class NearestMean(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        assert set(y) == {0, 1}
        assert y.mean() <= 0.5
        self.means_ = [X[y == label].mean(axis=0) for label in (0, 1)]
        return self

    def decision_function(self, X):
        to_majority, to_minority = (np.linalg.norm(X - mean, axis=1) for mean in self.means_)
        return to_majority - to_minority

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


@pytest.mark.parametrize(
    ("target", "params", "gets_all"),
    [
        (SMOTE, {}, True),
        (make_pipeline(StandardScaler(), SMOTE(), TomekLinks(), GaussianNB()), {}, True),
        (MixBoost, {}, True),
        (LogisticRegression, {"class_weight": "balanced"}, True),
        (LogisticRegression, {"class_weight": {0: 1, 1: 2, 2: 3}}, True),
        (GaussianNB, {"priors": [0.25] * 4}, True),
        (GaussianNB, {"priors": [0.5] * 2}, False),
        (GridSearchCV(GaussianNB(), {}, scoring="roc_auc_ovr", cv=2), {}, True),
        (GridSearchCV(GaussianNB(), {}, scoring="roc_auc", cv=2), {}, False),
        (SaysSo, {}, True),
        (MySampler, {}, False),
        (OwnSMOTE, {}, False),
        (NearestMean, {}, False),
        (lambda X, y: (X, y), {}, False),
        (FunctionSampler(func=lambda X, y: (X, y)), {}, False),
        (make_pipeline(StandardScaler(), NearestMean()), {}, False),
        (FixedThresholdClassifier(GaussianNB()), {}, False),
        (LogisticRegression, {"class_weight": {1: 10}}, False),
        (GridSearchCV(LogisticRegression(), {"class_weight": [None, {1: 10}]}), {}, False),
        (GridSearchCV(LogisticRegression(), [{"class_weight": [None, "balanced"]}]), {}, True),
        (GridSearchCV(Pipeline([("m", GaussianNB())]), {"m": [NearestMean()]}), {}, False),
        (DummyClassifier, {"strategy": "constant", "constant": 1}, False),
        (SMOTE, {"sampling_strategy": 0.5}, False),
        (SWIM, {"minority_label": 1}, False),
    ],
)
def test_only_code_that_is_known_to_handle_several_classes_gets_them(
    split, target, params, gets_all
):
    assert plugin(target, **params).misreads(split.target, columns=4) != gets_all


@pytest.mark.parametrize("sampler", [MySampler, SMOTE, OwnSMOTE, SWIM])
def test_every_kind_of_sampler_adds_the_same_rows_to_each_class(split, sampler):
    X, y, *_ = split.resample(plugin(sampler))
    np.testing.assert_array_equal(X[:148], split.original.X)
    np.testing.assert_array_equal(np.bincount(y[:148]), TRAINING_COUNTS)
    np.testing.assert_array_equal(np.bincount(y[148:]), ADDED)
    for code in (0, 1, 3):
        assert X[148:][y[148:] == code].mean(axis=0).argmax() == code


def test_a_sampler_that_says_so_gets_every_class_and_its_rows(split):
    def copies(X, y, rows_by_class):
        rows = [np.resize(np.flatnonzero(y == code), n) for code, n in rows_by_class.items()]
        rows = np.concatenate([np.arange(len(y)), *rows])
        return X[rows], y[rows]

    copies.multiclass = True
    np.testing.assert_array_equal(np.bincount(split.resample(plugin(copies)).y[148:]), ADDED)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (lambda y: y + 1, "not those of 4 classes"),
        (lambda y: y / 3, "not those of 4 classes"),
        (lambda y: np.ones((len(y), 4)), "not those of 4 classes"),
        (lambda y: np.maximum(y, 1), "no row of the class 'a'"),
        (lambda y: np.ones((len(y), 2)) / 2, "labels of shape"),
    ],
)
def test_its_labels_are_checked(split, labels, message):
    def wrong(X, y):
        return X, labels(y)

    wrong.multiclass = True
    with pytest.raises(ContractError, match=message):
        split.resample(plugin(wrong))


def test_a_soft_label_leaves_its_remainder_to_the_class_of_the_other_parent(split):
    def halfway(X, y):
        parents = [X[y == 1][0], X[y == 0][20]]
        return np.vstack([X, np.average(parents, 0, [0.1, 0.9])]), np.append(y, 0.1)

    labels = split.resample(plugin(halfway)).y[148:]
    # The 21st row of the rest is of class 2 for class 1, and else of class 1.
    np.testing.assert_allclose(labels, [[0, 0.1, 0.9, 0], [0.1, 0.9, 0, 0], [0, 0.9, 0, 0.1]])


def test_changes_to_the_rest_apply_once_and_undersampling_is_skipped(split):
    def without_every_fourth_of_the_rest(X, y):
        removed = np.flatnonzero(y == 0)[::4]
        return np.delete(X, removed, axis=0), np.delete(y, removed)

    def counts(sampler):
        return np.bincount(split.resample(plugin(sampler)).y).tolist()

    assert counts(without_every_fourth_of_the_rest) == [4, 40, 75, 4]
    assert counts(lambda X, y: (np.vstack([X, X]), np.append(y, y))) == [8, 80, 200, 8]
    with pytest.raises(Skip, match="multiclass = True"):
        counts(lambda X, y: RandomUnderSampler().fit_resample(X, y))


def test_tomek_links_are_taken_from_the_common_classes_alone():
    y = np.repeat(np.arange(3), [200, 20, 16]).astype(np.int8)
    X = np.random.default_rng(0).normal(size=(len(y), 2))
    task = Task("t", "t", "t", USERS, X, y, classes=tuple("abc"))
    cleaned = Evaluation(task, "all", 0, 0, DEFAULT_PROTOCOL).resample(plugin(TomekLinks))
    assert list(np.bincount(cleaned.y)[1:]) == [10, 8]
    assert len(cleaned.y) < 118


@given(st.integers(0, 999), st.sampled_from(["shuffled", "rounded", "moved"]))
def test_returned_originals_count_once_though_they_repeat_across_classes(seed, change):
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(3), [12, 4, 3])
    X = rng.integers(3, size=(19, 2)).astype(float)
    shift = {"shuffled": 0, "rounded": -1e-12, "moved": 0.25}[change]
    results = {}
    for code in (1, 2):
        order = np.arange(20) if change == "moved" else rng.permutation(20)
        rows = np.vstack([X + shift, [9, code]])
        results[code] = rows[order], np.append(y == code, 1.0)[order]
    rows, labels = merged(X, SeveralClasses.of(y, tuple("abc")), results)
    np.testing.assert_allclose(rows, np.vstack([X + shift, [9, 1], [9, 2]]), atol=1e-9)
    np.testing.assert_array_equal(labels, np.eye(3)[[*y, 1, 2]])


def test_two_class_classifiers_get_a_model_for_each_class(split):
    assert split.score(split.original, plugin(NearestMean)).scores["g_mean"] > 0.9
    assert split.score_whole(plugin(NearestMean), None).scores["roc_auc"] > 0.95
    assert split.score_whole(plugin(SMOTEBoost, rounds=3), None).scores["g_mean"] > 0.7
    weighted = plugin(LogisticRegression, class_weight={1: 10})
    soft = split.resample(plugin(MixBoost, selection="random", classifier=None))
    assert split.score(soft, weighted).scores["log_loss"] < 1


def test_a_guided_two_class_sampler_gets_a_two_class_guide(split):
    def guided(X, y, classifier):
        assert classifier.fit(X, y).decision_function(X).shape == (len(X),)
        return np.vstack([X, X[y == 1]]), np.append(y, y[y == 1])

    y = split.resample(plugin(guided), plugin(NearestMean)).y
    np.testing.assert_array_equal(np.bincount(y), [8, 80, 100, 8])
