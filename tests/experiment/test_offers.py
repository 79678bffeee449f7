"""What the user set prevails over what the harness offers."""

import json
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as chain
from imblearn.under_sampling import RandomUnderSampler, TomekLinks
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mixboost.data.catalogue import load_tasks
from mixboost.data.target import TwoClasses
from mixboost.data.task import Task
from mixboost.errors import Skip
from mixboost.experiment.cells import Evaluation
from mixboost.experiment.contract import Plugin
from mixboost.experiment.offers import Occasion
from mixboost.experiment.protocol import DEFAULT_PROTOCOL, Protocol
from mixboost.experiment.splitters import SPLITTERS
from mixboost.methods.controls import ClassWeights
from mixboost.methods.field import FEWEST_ROWS, USUAL_FEWEST_ROWS
from mixboost.methods.registry import METHODS, PAPER_METHODS
from mixboost.over_sampling import SWIM
from mixboost.plugins.importer import Importer
from mixboost.plugins.naming import resolve
from mixboost.workers.steps import failure

GUIDE = Plugin("logistic", LogisticRegression, {}, builtin=True)
N = 254  # pima's training rows at k = 4


@pytest.fixture(scope="module")
def evaluation():
    return Evaluation(load_tasks(["pima"])[0], 4, 0, 0, DEFAULT_PROTOCOL)


def copies(X, y, n_samples=50):
    rows = np.resize(np.flatnonzero(y), n_samples)
    return np.vstack([X, X[rows]]), np.append(y, y[rows])


class Copies(BaseEstimator):
    def __init__(self, n_samples=50):
        self.n_samples = n_samples

    def fit_resample(self, X, y):
        return copies(X, y, self.n_samples + getattr(self, "more_", 0))


class AtCall:
    def fit_resample(self, X, y, n_samples=50):
        return copies(X, y, n_samples)


@dataclass(frozen=True, slots=True)
class Frozen:
    n_samples: int | None = None

    def fit_resample(self, X, y):
        return copies(X, y, self.n_samples)


class Holder:
    def __init__(self, inner):
        self.inner = inner

    def fit_resample(self, X, y):
        return self.inner.fit_resample(X, y)


def with_more():
    sampler = Copies()
    sampler.more_ = 7
    return sampler


@pytest.mark.parametrize(
    ("target", "params", "added"),
    [
        (Copies, {}, N),
        (Copies(n_samples=None), {}, N),
        (Copies(n_samples=50), {}, 50),
        (Frozen(), {}, N),
        (with_more(), {}, 57),
        (Copies, {"n_samples": 50}, 50),
        (partial(Copies, n_samples=50), {}, 50),
        (copies, {}, N),
        (partial(copies, n_samples=50), {}, 50),
        (AtCall, {}, N),
        (AtCall, {"n_samples": 9}, 9),
        (SMOTE(), {}, N),
        (SMOTE, {"sampling_strategy": "auto"}, 246),
        (partial(SMOTE, sampling_strategy=0.1), {}, 21),
        (SMOTETomek, {"sampling_strategy": 0.5}, pytest.approx(121, abs=4)),
        (SMOTETomek(sampling_strategy=0.1), {}, pytest.approx(21, abs=4)),
        (SMOTEENN(sampling_strategy=0.5), {}, pytest.approx(121, abs=40)),
        (SMOTETomek(), {}, pytest.approx(N, abs=4)),
        (SMOTETomek, {"sampling_strategy": "auto"}, pytest.approx(246, abs=4)),
        (SMOTETomek(smote=SMOTE()), {}, pytest.approx(N, abs=4)),
        (chain(SMOTE(), TomekLinks()), {}, pytest.approx(N, abs=4)),
        (chain(SMOTE(sampling_strategy=0.1), TomekLinks()), {}, pytest.approx(21, abs=4)),
        (
            chain(SMOTE(), TomekLinks()),
            {"smote__sampling_strategy": "auto"},
            pytest.approx(246, abs=4),
        ),
        (lambda: chain(SMOTETomek()), {}, pytest.approx(N, abs=4)),
        (Holder(SMOTE()), {}, N),
        (chain(RandomUnderSampler(sampling_strategy=0.1), SMOTE()), {}, 40 + 48 - N),
    ],
)
def test_the_number_of_rows_is_the_users_or_else_the_protocols(evaluation, target, params, added):
    assert len(evaluation.resample(Plugin("it", target, params)).y) - N == added


def test_a_sampler_wrapped_with_a_classifier_scores_as_the_two_do_apart(evaluation):
    apart = evaluation.score(
        evaluation.resample(Plugin("it", SMOTE, {})), Plugin("it", LogisticRegression, {})
    ).scores
    wrapped = Plugin("it", chain(SMOTE(), LogisticRegression()), {})
    assert evaluation.score_whole(wrapped, None).scores == apart
    assert evaluation.score(evaluation.original, wrapped).scores == pytest.approx(apart, rel=0.02)


@pytest.mark.parametrize(
    "target", [SMOTE, SMOTE(), Copies, SWIM, SWIM(), Holder(SMOTE()), Holder(SWIM())]
)
@pytest.mark.parametrize(("split", "k"), [("half", "all"), ("cv", "all"), ("cv", 4)])
def test_outside_the_papers_protocol_samplers_balance_the_classes(target, split, k):
    evaluation = Evaluation(load_tasks(["pima"])[0], k, 0, 0, Protocol(SPLITTERS[split]))
    assert evaluation.resample(Plugin("it", target, {})).y.mean() == 0.5


@pytest.mark.parametrize("name", [*PAPER_METHODS, "teacher-mix"])
@pytest.mark.parametrize("minority", [40, 38, 60])
def test_classes_that_are_about_even_already_are_no_error(name, minority):
    y = np.repeat(np.int8([0, 1]), [40, minority])
    task = Task("t", "t", "t", "t", np.random.default_rng(0).normal(size=(len(y), 3)), y)
    method = Importer().load(resolve([name], METHODS)[0])
    guide = GUIDE if method.classifier_parameter else None
    assert (
        len(Evaluation(task, "all", 0, 0, DEFAULT_PROTOCOL).resample(method, guide).y)
        <= len(y) // 2 + 1
    )


def test_a_combined_sampler_keeps_the_users_seed(evaluation):
    digests = {
        evaluation.resample(Plugin("it", SMOTETomek, params)).digest
        for params in ({}, {"random_state": 1}, {"random_state": 2})
    }
    assert len(digests) == 3


def test_a_classifier_keeps_its_own_threshold(evaluation):
    low, usual = (
        Plugin("it", FixedThresholdClassifier(LogisticRegression(), threshold=at), {})
        for at in (0.02, 0.5)
    )
    as_classifier = evaluation.score(evaluation.original, low).scores
    assert as_classifier == evaluation.score_whole(low, None).scores
    assert (
        as_classifier["recall"]
        > evaluation.score(evaluation.original, usual).scores["recall"] + 0.1
    )


def test_class_weights_keep_the_classifiers_threshold_too(evaluation):
    class Alarmist(LogisticRegression):
        def predict(self, X):
            return np.ones(len(X))

    control = Plugin("class-weight", ClassWeights, {}, builtin=True)
    assert evaluation.score_whole(control, Plugin("it", Alarmist, {})).scores["recall"] == 1


def test_an_attribute_survives_in_a_pipeline_and_inside_a_method(evaluation):
    class Constant(LogisticRegression):
        answer = 0

        def predict(self, X):
            return np.full(len(X), self.answer)

    model = Constant()
    model.answer = 1
    classifier = Plugin("it", make_pipeline(StandardScaler(), model), {})
    assert evaluation.score(evaluation.original, classifier).scores["recall"] == 1
    assert evaluation.score_whole(Plugin("it", ClassWeights, {}), classifier).scores["recall"] == 1


def test_a_model_that_would_go_on_from_an_earlier_fit_starts_afresh(evaluation):
    new = RandomForestClassifier(5, warm_start=True, random_state=0)
    peeked = clone(new).fit(evaluation.X_test, evaluation.test_target.y)
    first, second = (
        evaluation.score_whole(Plugin("it", each, {}), None).scores for each in (new, peeked)
    )
    assert first == second


def test_an_instance_from_smote_variants_gets_the_protocols_seed_and_rows(evaluation):
    class Theirs:
        """Like theirs, it seeds itself when it is built, and its set_params sets attributes."""

        __module__ = "smote_variants.oversampling"

        def __init__(self, proportion=1.0, random_state=None):
            self.proportion, self.seed = proportion, random_state
            self.random_state = np.random.RandomState(random_state)

        def get_params(self):
            return {"proportion": self.proportion, "random_state": self.seed}

        def set_params(self, **params):
            vars(self).update(params)
            return self

        def fit_resample(self, X, y):
            X, y = copies(X, y, int(self.proportion * (len(y) - 2 * y.sum())))
            return X + self.random_state.normal(), y

    first, second = (evaluation.resample(Plugin("it", each, {})) for each in (Theirs(), Theirs))
    assert (len(first.y), first.digest) == (2 * N, second.digest)


def test_the_field_keeps_its_own_counts_and_gets_the_seed():
    library = pytest.importorskip("smote_variants")
    occasion = Occasion.of(0, TwoClasses(np.repeat([0, 1], [50, 4])))
    assert Plugin("it", library.CE_SMOTE, {}).build(occasion).k == 5
    assert Plugin("it", library.Borderline_SMOTE1, {}).build(occasion).n_neighbors == 5
    assert Plugin("it", library.MDO, {"K2": 4}).build(occasion).K2 == 4
    assert Plugin("it", library.SMOTE(), {}).build(occasion).get_params()["random_state"] == 0


@pytest.mark.parametrize("name", ["SMOTE", "ISMOTE", "SMOTE_ENN", "Safe_Level_SMOTE"])
def test_an_oversampler_of_the_field_adds_minority_rows_at_k_4(evaluation, name):
    library = pytest.importorskip("smote_variants")
    assert evaluation.resample(Plugin("it", getattr(library, name), {})).y.sum() > 100


@pytest.mark.parametrize(("name", "fewest"), [*FEWEST_ROWS.items(), ("SMOTE", USUAL_FEWEST_ROWS)])
def test_an_oversampler_of_the_field_is_skipped_where_it_would_return_its_input(name, fewest):
    kind = getattr(pytest.importorskip("smote_variants"), name)
    short = Evaluation(load_tasks(["wisconsin"])[0], fewest - 1, 0, 0, DEFAULT_PROTOCOL)
    X, y = short.original[:2]
    np.testing.assert_array_equal(kind(random_state=0).fit_resample(X, y)[0], X)
    with pytest.raises(Skip, match=f"fewer than {fewest} minority rows"):
        short.resample(Plugin("it", kind, {}))
    assert Plugin("it", kind, {}).build(Occasion.of(0, TwoClasses(np.append(y, 1))))


def by_category(X, y, random_state, categorical_features=None):
    if categorical_features is not None:
        return X[:, categorical_features[0]], y
    return X[1:], y[1:]


def test_a_none_of_the_users_is_kept_and_an_error_lists_what_the_harness_set(evaluation):
    declined = Plugin("it", by_category, {"categorical_features": None})
    assert len(evaluation.resample(declined).y) == N - 1
    with pytest.raises(IndexError) as raised:
        evaluation.resample(Plugin("it", by_category, {}))
    assert failure(raised.value).reason.endswith(
        "\nThe harness set random_state, categorical_features=[]."
    )


@pytest.mark.parametrize(
    ("target", "params", "settings", "cut"),
    [
        (SMOTE, {}, {"k_neighbors": "3"}, {"k_neighbors": 3}),
        (SMOTE, {"k_neighbors": 2}, {"k_neighbors": "2"}, {}),
        (copies, {}, {}, {}),
        (copies, {"n_samples": 7}, {"n_samples": "7"}, {}),
    ],
)
def test_settings_are_recorded_as_they_were_run(evaluation, target, params, settings, cut):
    method = Plugin("it", target, params)
    evaluation.resample(method)
    recorded = {name: json.loads(text) for name, text in evaluation.settings[method].items()}
    assert recorded == {"settings": settings, "cut_counts": cut}
