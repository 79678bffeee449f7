import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mixboost.classifiers import MLP, SoftLabelClassifier, rbf
from mixboost.classifiers.mlp import glorot_weights
from mixboost.methods.boosting import histogram_boosting


@pytest.fixture
def soft():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, 5))
    return X, np.clip(X[:, 0] + rng.normal(size=len(X)) / 3, 0, 1)


def twice(X, t):
    weights = np.concatenate([1 - t, t])
    return (
        np.vstack([X, X])[weights > 0],
        np.repeat([0, 1], len(X))[weights > 0],
        weights[weights > 0],
    )


@pytest.mark.parametrize(
    ("hidden", "activation", "outputs", "batch_size"),
    [([100], "relu", 1, 500), ([8, 6], "tanh", 2, 301)],
)
def test_the_compiled_loop_trains_like_plain_keras(soft, hidden, activation, outputs, batch_size):
    import keras

    from mixboost.classifiers.mlp_training import Shuffle, State, train

    (X, t), rng = soft, np.random.default_rng(0)
    start, shuffle = glorot_weights([5, *hidden, outputs], rng), Shuffle.draw(len(X), 6, rng)
    settings = {"activation": activation, "learning_rate": 0.01, "batch_size": batch_size}
    ours = train(State.start(start), X, t, np.ones(len(X)), shuffle, dropout=0.0, **settings)

    layers = [keras.layers.Dense(units, activation) for units in hidden]
    last = keras.layers.Dense(outputs, "sigmoid" if outputs == 1 else "softmax")
    model = keras.Sequential([keras.Input([5]), *layers, last])
    model.set_weights(start)
    loss = "binary_crossentropy" if outputs == 1 else "categorical_crossentropy"
    model.compile(keras.optimizers.Adam(0.01), loss)
    labels = np.column_stack([1 - t, t])[:, -outputs:]
    for stride, offset in zip(shuffle.strides, shuffle.offsets, strict=True):
        order = shuffle.order[(stride * np.arange(len(X)) + offset) % len(X)]
        for batch in np.split(order, range(batch_size, len(X), batch_size)):
            model.train_on_batch(X[batch], labels[batch])

    assert np.abs(ours.weights[0] - start[0]).max() > 0.05
    for found, expected in zip(ours.weights, model.get_weights(), strict=True):
        np.testing.assert_allclose(found, expected, atol=2e-4)


@given(st.integers(1, 2000))
def test_every_epoch_visits_every_row_once(rows):
    from mixboost.classifiers.mlp_training import Shuffle

    shuffle = Shuffle.draw(rows, 4, np.random.default_rng(rows))
    for stride, offset in zip(shuffle.strides, shuffle.offsets, strict=True):
        assert len(set(shuffle.order[(stride * np.arange(rows) + offset) % rows])) == rows


def test_dropout_masks_are_fair_and_unrelated():
    import tensorflow as tf

    from mixboost.classifiers.mlp_training import random_bits

    masks = [
        random_bits(tf.TensorShape([250, 100]), tf.constant(s)).numpy() < 0.3 * 2**32
        for s in (7, 8)
    ]
    assert masks[0].mean() == pytest.approx(0.3, abs=0.01)
    assert (masks[0] & masks[1]).mean() == pytest.approx(0.09, abs=0.01)
    assert (masks[0][:, 1:] & masks[0][:, :-1]).mean() == pytest.approx(0.09, abs=0.01)


def test_dropout_changes_training_but_keeps_probabilities_calibrated(soft):
    X, t = soft
    plain, dropped = (
        MLP(dropout=rate, learning_rate=0.003, random_state=0).fit(X, t).predict_proba(X)[:, 1]
        for rate in (0, 0.5)
    )
    assert 0.005 < np.abs(plain - dropped).mean() < 0.1


def test_tables_of_similar_shape_share_one_compilation(soft):
    from mixboost.classifiers.mlp_training import compiled_loop

    X, t = soft
    MLP().fit(X, t)
    compiled = compiled_loop.cache_info().misses
    MLP().fit(X[:33, :4], t[:33])
    assert compiled_loop.cache_info().misses == compiled


def test_a_fitted_mlp_survives_pickling(soft):
    model = MLP(random_state=0).fit(*soft)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).decision_function(soft[0]),
        model.decision_function(soft[0]),
    )


def test_tensorflow_is_not_imported_until_an_mlp_is_trained():
    code = (
        "import sys, mixboost.over_sampling, mixboost.workers.steps, mixboost.paper.reproduction;"
        "mixboost.classifiers.MLP(); sys.exit('tensorflow' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("largest_precomputed", [0, 10_000])
def test_the_svm_is_libsvms_on_doubled_rows(soft, monkeypatch, largest_precomputed):
    monkeypatch.setattr(rbf, "LARGEST_PRECOMPUTED", largest_precomputed)
    X, t = soft[0] + 1e4, soft[1]
    expected = SVC(gamma=1 / (5 * X.var()), tol=1e-6).fit(*twice(X, t)).decision_function(X)
    found = SoftLabelClassifier(SVC(tol=1e-6)).fit(X, t).decision_function(X)
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("model", [GaussianNB(), DecisionTreeClassifier(max_depth=3)])
def test_a_soft_label_counts_as_two_weighted_rows(soft, model):
    found = SoftLabelClassifier(model).fit(*soft).predict_proba(soft[0])
    np.testing.assert_allclose(found, model.fit(*twice(*soft)).predict_proba(soft[0]), atol=1e-9)


def test_neighbours_average_their_labels_even_with_fewer_than_five_rows():
    model = SoftLabelClassifier(KNeighborsClassifier()).fit([[0], [1], [2]], [0, 0.5, 0.7])
    assert model.predict_proba([[9]])[0, 1] == pytest.approx(0.4)


def test_naive_bayes_ranks_rows_whose_probabilities_saturate():
    model = SoftLabelClassifier(GaussianNB()).fit([[0], [1], [9], [10]], [0, 0, 1, 1])
    far = [[100], [200]]
    assert (model.predict_proba(far)[:, 1] == 1).all()
    assert np.diff(model.decision_function(far)) > 0


def test_a_model_without_weights_refuses_soft_labels_unless_they_are_rounded(soft):
    with pytest.raises(ValueError, match="takes no sample_weight"):
        SoftLabelClassifier(LinearDiscriminantAnalysis()).fit(*soft)
    rounded = SoftLabelClassifier(LinearDiscriminantAnalysis(), round_labels=True).fit(*soft)
    assert rounded.score(soft[0], soft[1] >= 0.5) > 0.8


def test_binning_beforehand_leaves_the_booster_unchanged(soft):
    X, y = soft[0], soft[1] > 0.5
    np.testing.assert_allclose(
        histogram_boosting(0, max_iter=10).fit(X, y).decision_function(X + 0.01),
        HistGradientBoostingClassifier(max_iter=10).fit(X, y).decision_function(X + 0.01),
    )


def test_an_mlp_that_overflows_says_so(soft):
    with pytest.raises(ValueError, match="Scale its columns"):
        MLP(epochs=3).fit(soft[0] * 1e25, soft[1])
