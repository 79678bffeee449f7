"""Properties of FewShotClassifier."""

import tracemalloc

import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from mixboost.classifiers.few_shot.classifier import FewShotClassifier
from mixboost.classifiers.few_shot.geometry import Whitener


def table(n=200, k=4, d=6, shift=1.5, spread=1.0, seed=0):
    """Return n standard normal rows, then k that are shifted and spread, with their labels."""
    X = np.random.default_rng(seed).normal(size=(n + k, d))
    X[n:] = X[n:] * spread + shift
    return X, np.repeat([0, 1], [n, k])


def g_mean(n=200, k=4, seeds=3, **shape):
    X_test, y_test = table(150, 150, seed=99, **shape)
    models = [FewShotClassifier().fit(*table(n, k, seed=seed, **shape)) for seed in range(seeds)]
    recalls = [recall_score(y_test, model.predict(X_test), average=None) for model in models]
    return np.sqrt(np.prod(recalls, axis=1)).mean()


def scores(X, y, X_test, **parameters):
    return FewShotClassifier(**parameters).fit(X, y).decision_function(X_test)


@pytest.mark.parametrize("k", [1, 2, 4, 10, 40])
def test_finds_a_shifted_minority(k):
    assert g_mean(k=k) > (0.8 if k == 1 else 0.9)


def test_hundreds_of_minority_rows_come_close_to_the_best_possible():
    best = 0.841  # the means are two standard deviations apart
    assert g_mean(n=600, k=300, d=4, shift=1.0, seeds=1) > best - 0.05


@pytest.mark.parametrize("spread", [0.4, 2.5])
def test_finds_a_minority_that_differs_only_in_spread(spread):
    assert g_mean(d=15, shift=0.0, spread=spread) > 0.85


def test_finds_one_telling_column_among_forty():
    assert g_mean(d=40, shift=3.5 * np.eye(40)[0]) > 0.8


def test_takes_more_columns_than_rows():
    assert g_mean(n=40, d=300, shift=0.7, seeds=2) > 0.9


def test_finds_a_column_that_is_constant_in_the_majority():
    (X, y), (X_test, y_test) = table(shift=0.0), table(50, 50, shift=0.0, seed=1)
    score = scores(np.c_[X, y], y, np.c_[X_test, y_test])
    assert ((score > 0) == y_test).mean() > 0.95


@pytest.mark.parametrize(("n", "k"), [(1, 1), (2, 1), (2, 2), (3, 2), (50, 4)])
@pytest.mark.parametrize("noise", [0.0, 0.1])
def test_separates_tiny_or_repeated_classes(n, k, noise):
    X, y = table(n, k, d=3, shift=0.0)
    X = noise * X + y[:, None]
    assert FewShotClassifier().fit(X, y).predict(X).tolist() == y.tolist()


def test_equal_training_rows_give_even_odds():
    model = FewShotClassifier().fit(np.ones((10, 3)), [0] * 8 + [1] * 2)
    assert (model.predict_proba([[1, 1, 1], [5, 0, 2]]) == 0.5).all()


def test_units_signs_and_constant_columns_change_nothing():
    (X, y), (X_test, _) = table(), table(20, 20, seed=1)
    units = np.array([1e-200, 1e-3, -1, 7, -1e6, 1e200])

    def disguise(rows, constant):
        return np.c_[(rows + 100) * units, np.full(len(rows), constant)]

    disguised = scores(disguise(X, 3.0), y, disguise(X_test, -8.0))
    np.testing.assert_allclose(disguised, scores(X, y, X_test), atol=1e-6)


def test_a_row_scores_the_same_alone_and_in_any_batch():
    (X, y), (X_test, _) = table(), table(1000, 500, seed=1)
    model = FewShotClassifier().fit(X.round(), y)  # rounded, so that there are ties
    together = model.decision_function(X_test.round())
    alone = [model.decision_function(row[None])[0] for row in X_test.round()[::100]]
    np.testing.assert_allclose(alone, together[::100], atol=1e-9)


def test_the_rarer_label_is_the_minority_whatever_its_name():
    (X, y), (X_test, _) = table(), table(20, 20, seed=1)
    model = FewShotClassifier().fit(X, np.where(y, "a", "b"))
    assert model.minority_class_ == "a"
    np.testing.assert_array_equal(model.decision_function(X_test), -scores(X, y, X_test))
    assert FewShotClassifier().fit(*table(5, 5)).minority_class_ == 1


def test_scores_probabilities_and_labels_agree():
    model, (X_test, _) = FewShotClassifier().fit(*table()), table(50, 50, seed=1)
    probability = model.predict_proba(X_test)
    log_odds = np.log(probability[:, 1] / probability[:, 0])
    np.testing.assert_allclose(model.decision_function(X_test), log_odds, atol=1e-9)
    np.testing.assert_array_equal(model.predict(X_test), probability.argmax(axis=1))


def test_rows_far_outside_the_training_range_get_finite_distinct_scores():
    far = np.array([[10.0], [1e3], [1e50]]) * np.ones(6)
    score = scores(*table(), far)
    assert np.isfinite(score).all() and len(set(score)) == 3


def test_the_seed_matters_only_for_large_classes():
    X_test, y_test = table(50, 50, seed=1)
    small, large = table(), table(n=2000)
    reseeded = scores(*small, X_test, random_state=1)
    np.testing.assert_allclose(reseeded, scores(*small, X_test), atol=1e-8)
    first, reseeded = scores(*large, X_test), scores(*large, X_test, random_state=1)
    np.testing.assert_array_equal(first, scores(*large, X_test))
    assert not np.allclose(first, reseeded)
    assert roc_auc_score(y_test, reseeded) > 0.97


def test_memory_does_not_grow_with_pairs_of_rows():
    X, y = table(n=20_000, d=3)
    tracemalloc.start()
    scores(X, y, X[:8000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # one distance from each test row to 1,500 others would take 96 MB


def test_a_fitted_row_is_as_far_out_as_if_it_had_been_left_out():
    X, _ = table(n=60, k=0, d=40)
    X -= X.mean(axis=0)
    corrected = Whitener(X, 0.1)(X, n_seen=len(X)).norm
    for row in range(5):
        others = np.delete(X, row, axis=0)
        centre = others.mean(axis=0)
        refitted = Whitener(others - centre, 0.1)(X[[row]] - centre).norm[0]
        assert corrected[row] == pytest.approx(refitted, rel=0.05)


@pytest.mark.parametrize(("k", "spread"), [(4, 1.0), (4, 0.0), (1, 1.0)])
@pytest.mark.parametrize("noise", [0, 0.01, 0.3])
def test_a_majority_of_equal_rows_does_not_make_every_other_row_strange(k, spread, noise):
    (X, y), (X_test, y_test) = table(k=k, shift=4, spread=spread), table(99, 99, shift=4, seed=1)
    X[y == 0], X_test[y_test == 0] = 0, noise * X_test[y_test == 0]
    assert FewShotClassifier().fit(X, y).score(X_test, y_test) > 0.98


@pytest.mark.parametrize("shift", [10, 1e4])
def test_one_minority_row_far_away_raises_next_to_no_false_alarm(shift):
    assert g_mean(k=1, shift=shift) > 0.99


def test_unlabelled_positives_in_the_majority_do_little_harm():
    X_test, y_test = table(300, 300, shift=1.0, seed=99)
    accuracy = np.zeros(2)
    for seed in range(4):
        X, y = table(600, 28, shift=1.0, seed=seed)
        for way, rows in enumerate([slice(604), slice(None)]):
            labels = np.where(np.arange(628) < 604, y, 0)
            accuracy[way] += (
                FewShotClassifier().fit(X[rows], labels[rows]).score(X_test, y_test) / 4
            )
    assert accuracy[1] > accuracy[0] - 0.04 > 0.75


def test_two_seeds_agree_on_the_top_of_a_large_table():
    X, y = table(50_000, 106, d=10, shift=0.8)
    y[:-6] = 0
    tops = [set(np.argsort(-scores(X, y, X, random_state=seed))[:100]) for seed in (0, 1)]
    assert len(tops[0] & tops[1]) >= 90


def test_too_many_classes_are_refused():
    with pytest.raises(ValueError, match="51 classes, past the limit"):
        FewShotClassifier().fit(np.arange(204.0)[:, None], np.arange(204) % 51)
