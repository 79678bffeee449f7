import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from mixboost.classifiers import SoftLabelClassifier
from mixboost.methods.boosting import histogram_boosting
from mixboost.methods.controls import RUSBoost, easy_ensemble, majority_noise
from mixboost.methods.moved_threshold import MovedThreshold
from mixboost.runs.reference import reference_scores

RANKERS = [
    LogisticRegression(),
    SVC(),
    GaussianNB(),
    KNeighborsClassifier(25),
    RandomForestClassifier(30, random_state=0),
    histogram_boosting(0, max_iter=30),
]


def table(majority, minority, seed):
    y = np.repeat([0, 1], [majority, minority])
    return np.random.default_rng(seed).normal(size=(len(y), 4)) + 1.5 * y[:, None], y


def flags(classifier, X, y, tested, **settings):
    control = MovedThreshold(SoftLabelClassifier(classifier), random_state=0, **settings)
    return control.fit(X, y).predict(tested)


@pytest.mark.parametrize("classifier", RANKERS, ids=lambda each: type(each).__name__)
@pytest.mark.parametrize(
    ("majority", "k", "least"), [(300, 2, 0.6), (300, 4, 0.7), (3000, 1000, 0.9)]
)
def test_the_threshold_works_with_every_classifier_that_ranks(classifier, majority, k, least):
    X, y = table(500, 500, 9)
    g_means = []
    for seed in range(3 if k < 10 else 1):
        flagged = flags(classifier, *table(majority, k, seed), X)
        g_means.append(np.sqrt(flagged[y == 1].mean() * (1 - flagged[y == 0].mean())))
    assert np.mean(g_means) > least


@pytest.mark.parametrize(("majority", "minority"), [(50, 1), (1, 1), (2, 2), (1, 30), (3, 5)])
@pytest.mark.parametrize("metric", ["g_mean", "f1"])
def test_the_threshold_takes_any_two_classes(majority, minority, metric):
    X, y = table(majority, minority, 0)
    far = np.full((2, 4), [[-20], [20]])
    assert flags(LogisticRegression(), X, y, far, metric=metric).tolist() == [0, 1]


def test_the_threshold_aims_at_the_metric_it_is_given():
    X, y = table(20_000, 200, 1)
    scores = [
        f1_score(y, flags(LogisticRegression(), *table(3000, 30, 0), X, metric=metric))
        for metric in ("g_mean", "f1")
    ]
    assert scores[1] > scores[0] + 0.2


@pytest.mark.parametrize("classifier", ["logistic", "svm"])
def test_the_shipped_threshold_is_worth_beating(classifier):
    scores = reference_scores(["k4"]).query("method == 'threshold' and classifier == @classifier")
    assert scores["g_mean"].mean() >= 0.69


def test_boosting_learns_from_eight_rows():
    X, y = table(200, 200, 1)
    assert roc_auc_score(y, histogram_boosting(0).fit(*table(4, 4, 0)).decision_function(X)) > 0.7


@given(st.integers(0, 999), st.integers(1, 9), st.integers(0, 50))
def test_noise_adds_the_rows_asked_for_and_reads_no_minority_row(seed, minority, count):
    X, y = table(30, minority, seed)
    moved = np.where(y[:, None], X + 100, X)
    (first, labels), (second, _) = (
        majority_noise(rows, y, {1: count}, np.random.default_rng(seed)) for rows in (X, moved)
    )
    np.testing.assert_array_equal(first[: len(y)], X)
    np.testing.assert_array_equal(first[len(y) :], second[len(y) :])
    assert labels.tolist() == [*y, *[1] * count]


def test_easy_ensemble_does_not_turn_on_the_last_bit_of_exp(monkeypatch):
    X, y = table(200, 4, 0)
    X[y == 1] -= 1.5  # so that no stump separates the classes, and boosting goes on
    usual = easy_ensemble(0).fit(X, y).predict_proba(X)
    exp, rng = np.exp, np.random.default_rng(0)

    def another_processors(values, *arguments, **options):
        result = exp(values, *arguments, **options)
        return np.where(rng.random(np.shape(result)) < 0.3, np.nextafter(result, 0), result)

    with monkeypatch.context() as patched:
        patched.setattr(np, "exp", another_processors)
        model = easy_ensemble(0).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), usual, atol=1e-9)


def test_rusboost_is_one_stump_where_every_first_stump_flags_most_rows():
    y = np.repeat([0, 1], [100, 4])
    X = np.maximum(np.random.default_rng(0).random((104, 500)) < 0.75, y[:, None])
    model = RUSBoost().fit(X, y)
    assert model.predict(X)[y == 1].all()
    assert 0.5 < model.predict(X).mean() < 0.8
