"""Each fast path gives what the plain way does."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC

from mixboost.classifiers import SoftLabelClassifier, neighbours, rbf
from mixboost.classifiers.mlp import glorot_weights
from mixboost.classifiers.soft_labels import repeated


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("features", "batch_size"), [(3, 500), (49, 130), (3, 7)])
def test_chunks_and_padding_leave_the_gradient_unchanged(rng, features, batch_size):
    from mixboost.classifiers.mlp_training import BETA_1, Shuffle, State, train

    start = glorot_weights([features, 10, 1], rng)
    kernel, _, last, _ = start
    settings = {"activation": "relu", "dropout": 0.0, "learning_rate": 0.1}
    edges = {2, 7, 64, 65, 130, 192, 193, 256, 257, 320, 321, 448, 449, 500}
    for rows in sorted(edge for edge in edges if edge <= batch_size):
        X, t, weights = rng.normal(size=(rows, features)), rng.random(rows), rng.random(rows)
        shuffle = Shuffle.draw(rows, 1, rng)
        state = train(State.start(start), X, t, weights, shuffle, batch_size=batch_size, **settings)

        units = np.maximum(X @ kernel, 0)
        slope = (1 / (1 + np.exp(-units @ last)) - t[:, None]) * weights[:, None] / rows
        inner = slope * last.T * (units > 0)
        gradients = [X.T @ inner, inner.sum(axis=0), units.T @ slope, slope.sum(axis=0)]
        for moment, gradient in zip(state.first_moments, gradients, strict=True):
            np.testing.assert_allclose(moment / (1 - BETA_1), gradient, atol=1e-6)


@pytest.mark.parametrize("soft_share", [0.01, 0.5, 1])
def test_the_precomputed_kernel_takes_soft_rows_in_any_position(rng, soft_share):
    X = rng.normal(size=(700, 4))  # several blocks, the last of them short
    t = np.where(rng.random(len(X)) < soft_share, rng.random(len(X)), X[:, 0] > 0)
    weights = rng.uniform(0.5, 2, len(X))
    index, labels, shares = repeated(t, weights)
    plain = SVC(gamma=0.3, tol=1e-7).fit(X[index], labels, sample_weight=shares)
    fast = SoftLabelClassifier(SVC(gamma=0.3, tol=1e-7)).fit(X, t, sample_weight=weights)
    np.testing.assert_allclose(fast.decision_function(X), plain.decision_function(X), atol=1e-4)


def test_an_svc_needs_no_probability_attribute():
    model = SVC(gamma=1.0)
    vars(model).pop("probability", None)
    assert rbf.FastRBF.supports(model)


@pytest.mark.skipif("probability" not in SVC().get_params(), reason="Platt scaling has left SVC")
def test_an_svc_with_platt_scaling_is_left_to_scikit_learn():
    assert not rbf.FastRBF.supports(SVC(gamma=1.0, probability=True))


TABLES = {
    "plain": lambda X: X,
    "ties": np.round,
    "near ties": lambda X: np.round(X) + 1e-7 * X,
    "duplicates": lambda X: X[np.arange(len(X)) % 70],
    "constant": np.zeros_like,
    "far from the origin": lambda X: X + 1e4,  # much farther, and its brute force is inexact
    "huge": lambda X: X * 1e30,
    "tiny": lambda X: X * 1e-30,
    "outliers": lambda X: np.where(X > 3, 1e5, X),
}


@pytest.mark.parametrize("features", [3, 20])  # scikit-learn uses a tree, then brute force
@pytest.mark.parametrize("table", TABLES)
def test_neighbours_are_scikit_learns(rng, table, features):
    X, queries = np.split(TABLES[table](rng.normal(size=(1200, features))), 2)
    t = rng.random(len(X))
    found = neighbours.NeighbourMean(KNeighborsClassifier(), X, t, None).predict_proba(queries)
    np.testing.assert_allclose(found, KNeighborsRegressor().fit(X, t).predict(queries), atol=1e-12)


@pytest.mark.parametrize(
    "settings",
    [
        {"n_neighbors": 1},
        {"n_neighbors": 30},
        {"p": 1},
        {"metric": "cosine"},
        {"weights": "distance"},
    ],
)
def test_neighbours_follow_their_settings(rng, settings):
    X, queries, t = rng.normal(size=(200, 4)), rng.normal(size=(50, 4)), rng.random(200)
    found = neighbours.NeighbourMean(KNeighborsClassifier(**settings), X, t, None).predict_proba(
        queries
    )
    np.testing.assert_allclose(found, KNeighborsRegressor(**settings).fit(X, t).predict(queries))


def test_products_settle_most_queries_without_holding_every_distance(rng):
    X = rng.normal(size=(5000, 5))
    tracemalloc.start()
    _, sure = neighbours.nearest(X + 0.1, X, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sure.mean() > 0.99
    assert peak < 10e6


WITHOUT_TENSORFLOW = """
import sys
sys.modules["tensorflow"] = None
from sklearn.naive_bayes import GaussianNB
from mixboost.classifiers import MLP
from mixboost.over_sampling import SWIM, MixBoost

X, y = [[0], [1], [2], [3], [8], [9]], [0, 0, 0, 0, 1, 1]
for sampler in SWIM(), MixBoost(classifier=GaussianNB()), MixBoost(selection="random"):
    sampler.fit_resample(X, y)
try:
    MLP().fit(X, y)
except ImportError as error:
    print(error)
"""


def test_without_tensorflow_the_mlp_says_what_still_works():
    run = subprocess.run([sys.executable, "-c", WITHOUT_TENSORFLOW], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "needs TensorFlow" in run.stdout
    assert "MixBoost(classifier=" in run.stdout
