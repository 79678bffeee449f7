import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.pipeline import make_pipeline
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

from mixboost.classifiers import MLP
from mixboost.over_sampling import SWIM, MixBoost
from mixboost.over_sampling.mixboost import PAIRINGS, boost


def blobs(seed=0, majority=40, minority=4, features=3):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat([0, 1], [majority, minority]))
    return (rng.normal(size=(len(y), features)) + 2 * y[:, None]), y


problems = st.builds(
    blobs, st.integers(0, 99), st.integers(12, 50), st.integers(1, 6), st.integers(1, 5)
)


def mahalanobis(rows, majority):
    centred = rows - majority.mean(axis=0)
    return np.sqrt(
        (centred @ np.linalg.pinv(np.atleast_2d(np.cov(majority.T)), 1e-10) * centred).sum(1)
    )


@given(problems, st.floats(0, 3))
def test_every_swim_row_keeps_its_seeds_mahalanobis_distance(problem, alpha):
    X, y = problem
    new = SWIM(alpha=alpha, random_state=0).fit_resample(X, y)[0][len(X) :]
    gaps = mahalanobis(new, X[y == 0])[:, None] - mahalanobis(X[y == 1], X[y == 0])
    assert len(new) == len(X)
    assert np.abs(gaps).min(axis=1).max() < 1e-8


def test_swim_keeps_the_distance_with_far_more_features_than_rows():
    X, y = blobs(majority=10, features=60)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    new = SWIM(ratio=200, random_state=0).fit_resample(X, y)[0][len(X) :]
    gaps = mahalanobis(new, X[y == 0])[:, None] - mahalanobis(X[y == 1], X[y == 0])
    assert np.abs(gaps).min(axis=1).max() < 1e-6
    assert len(np.unique(new, axis=0)) == 200 * len(X)


def test_swim_spreads_further_with_alpha():
    X, y = blobs()

    def distance_from_seeds(alpha):
        new = SWIM(alpha=alpha, random_state=0).fit_resample(X, y)[0][len(X) :]
        return np.linalg.norm(new[:, None] - X[y == 1], axis=2).min(axis=1).mean()

    assert distance_from_seeds(0) < 1e-9 < distance_from_seeds(0.25) < distance_from_seeds(2)


def test_swim_keeps_the_seeds_value_where_the_majority_is_constant():
    X, y = blobs()
    X[:, 0] = np.where(y == 1, np.arange(len(y)), 0.1)
    new = SWIM(random_state=0).fit_resample(X, y)[0][len(X) :]
    assert set(new[:, 0].round(9)) == set(X[y == 1, 0])


def test_swim_does_not_depend_on_units():
    (X, y), units = blobs(), np.array([1e-7, 1, 1e7])
    plain, scaled = (SWIM(random_state=0).fit_resample(rows, y)[0] for rows in (X, X * units))
    np.testing.assert_allclose(scaled / units, plain, atol=1e-6)


@given(problems, st.sampled_from(["random", "entropy"]), st.integers(1, 7))
def test_a_hybrid_lies_between_its_parents_where_its_label_says(problem, selection, iterations):
    X, y = problem
    sampler = MixBoost(
        num_iters=iterations, selection=selection, classifier=GaussianNB(), random_state=0
    )
    X_aug, t = sampler.fit_resample(X, y)
    assert len(t) == 2 * len(y)
    np.testing.assert_array_equal(X_aug[: len(X)], X)
    np.testing.assert_array_equal(t[: len(y)], y)
    for hybrid, share in zip(X_aug[len(X) :], t[len(y) :], strict=True):
        mixtures = (1 - share) * X[y == 0][:, None] + share * X[y == 1]
        assert np.abs(mixtures - hybrid).max(axis=2).min() < 1e-9


def test_boost_pairs_an_uncertain_row_with_a_certain_one():
    entropy, is_minority = np.array([np.log(2), 0, np.log(2), 0]), np.array([0, 0, 1, 1]) == 1
    pairs = boost(entropy, is_minority, PAIRINGS["alternate"], 5, np.random.default_rng(0))
    assert list(zip(*pairs, strict=True)) == [(0, 3)] * 3 + [(1, 2)] * 2


def test_boost_is_uniform_where_the_model_is_always_certain():
    is_minority = np.arange(6) > 3
    pairs = boost(np.zeros(6), is_minority, PAIRINGS["both-high"], 99, np.random.default_rng(0))
    assert set(np.concatenate(pairs)) == set(range(6))


@pytest.mark.parametrize(
    ("selection", "sizes"), [("entropy", [44, 53, 62, 71, 80]), ("random", [])]
)
def test_the_guide_is_retrained_on_everything_so_far(selection, sizes):
    seen = []

    class Counting(GaussianNB):
        def fit(self, X, y, sample_weight=None):
            seen.append(len(X))
            return super().fit(X, y, sample_weight)

    MixBoost(selection=selection, classifier=Counting(), soft_labels=False).fit_resample(*blobs())
    assert seen == sizes


def test_warm_start_goes_on_training_one_model():
    sampler = MixBoost(classifier=MLP(), warm_start=True, random_state=0)
    sampler.fit_resample(*blobs())
    assert sampler.classifier_.estimator_.state_.steps == 5 * 300


def test_the_papers_figure_4_works_as_printed():
    X_train, Y_train = blobs()
    interp_dist = lambda: np.random.beta(0.5, 0.5)  # noqa: E731
    mb = MixBoost(interp_dist=interp_dist, num_iters=10, random_state=42)
    X_aug, Y_aug = mb.fit_resample(X_train, Y_train)
    assert X_aug.shape == (88, 3)
    assert ((Y_aug[44:] > 0) & (Y_aug[44:] < 1)).all()


@pytest.mark.parametrize("distribution", ["beta", stats.beta(0.5, 0.5)])
def test_lambda_follows_its_distribution_and_its_seed(distribution):
    sampler = MixBoost(distribution, selection="random", ratio=50, random_state=1)
    first, again = (sampler.fit_resample(*blobs())[1][44:] for _ in range(2))
    np.testing.assert_array_equal(first, again)
    assert stats.kstest(first, stats.beta(0.5, 0.5).cdf).pvalue > 0.01


@pytest.mark.parametrize("sampler", [SWIM(), MixBoost(selection="random", soft_labels=False)])
def test_frames_text_labels_and_integer_features_come_out_right(sampler):
    X, y = blobs()
    frame = pd.DataFrame((10 * X).astype(int), columns=list("abc"))
    labels = pd.Series(np.where(y, "fraud", "fine"), name="kind", dtype="category")
    X_aug, y_aug = sampler.fit_resample(frame, labels)
    assert list(X_aug) == list("abc")
    assert (X_aug[44:] % 1 != 0).any(axis=None)
    assert (y_aug.name, y_aug.dtype) == ("kind", labels.dtype)
    assert (y_aug == "fraud").sum() > 4


def test_soft_labels_survive_an_integer_series_whose_minority_is_zero():
    X, y = blobs()
    t = MixBoost(selection="random").fit_resample(X, pd.Series(1 - y))[1]
    assert t[:44].tolist() == (1 - y).tolist()
    assert t[44:].between(0, 1, inclusive="neither").all()


def test_hard_labels_drop_into_a_pipeline_and_grid_search():
    X, y = blobs(minority=9)
    sampler = MixBoost(classifier=GaussianNB(), soft_labels=False, random_state=0)
    search = GridSearchCV(
        make_pipeline(sampler, LogisticRegression()), {"mixboost__ratio": [0.5, 1]}, cv=3
    )
    assert search.fit(X, np.where(y, "rare", "common")).best_score_ > 0.8


@pytest.mark.parametrize(
    "sampler",
    [
        SWIM(alpha=-1),
        SWIM(ratio=-1),
        MixBoost("normal"),
        MixBoost(num_iters=0),
        MixBoost(lambda: 2, selection="random"),
    ],
)
def test_a_bad_parameter_is_named(sampler):
    with pytest.raises(ValueError, match=r"(alpha|ratio|interp_dist|num_iters) must"):
        sampler.fit_resample(*blobs())
