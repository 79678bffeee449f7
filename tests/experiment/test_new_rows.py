import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixboost.data.catalogue import load_tasks
from mixboost.data.target import TwoClasses
from mixboost.experiment.cells import Evaluation
from mixboost.experiment.contract import Plugin
from mixboost.experiment.new_rows import RealRows, is_added
from mixboost.experiment.protocol import DEFAULT_PROTOCOL


def scatter(X, y, n_samples, rng, spread, shift=0):
    new = rng.normal(rng.choice(X[y == 1], n_samples) + shift, spread)
    return np.vstack([new, X]), np.append(np.ones(n_samples), y)


@pytest.mark.parametrize("k", [4, "all"])
@pytest.mark.parametrize("task", ["pima", "wisconsin", "wine-white-3v7", "vehicle-0"])
def test_a_memoriser_has_copies_and_far_noise_has_no_coverage(task, k):
    evaluation = Evaluation(load_tasks([task])[0], k, 0, 0, DEFAULT_PROTOCOL)

    def described(**params):
        return evaluation.describe(evaluation.resample(Plugin("it", scatter, params)))

    assert described(spread=1e-4)["copies"] > 0.9
    assert described(spread=0.7)["copies"] < 0.1
    near = described(spread=0.3)["coverage"]
    assert described(spread=1, shift=10)["coverage"] == 0
    assert described(spread=5)["coverage"] <= near


def test_both_shares_on_a_line():
    training = np.array([[0.0], [0.0], [3.0], [6.0], [100.0]])
    test, is_minority = np.array([[10.0], [12.0], [20.0], [21.0]]), np.array([1, 1, 1, 0])
    real = RealRows(training, test, TwoClasses(is_minority.astype(int)))
    # The repeated row counts once, and the outlier's copies must be as near as any other's.
    new = np.array([[0.7], [0.8], [100.9], [101.1], [9.0]])
    assert real.copies(new) == 2 / 5
    # 9 is within 2 of 10 alone. 18.5 would cover 20 but for the majority row beside it.
    assert real.coverage(np.array([[9.0], [18.5]]), 1) == 1 / 3
    assert np.isnan(real.copies(new[:0]))
    assert real.coverage(new[:0], 1) == 0


@given(st.integers(0, 999), st.integers(0, 9), st.booleans())
def test_added_rows_are_found_in_any_order_though_they_repeat_old_ones(seed, count, shuffle):
    rng = np.random.default_rng(seed)
    original = rng.integers(3, size=(12, 2)).astype(float)
    new = rng.integers(4, size=(count, 2)).astype(float)
    resampled = np.vstack([original, new])
    resampled = rng.permutation(resampled) if shuffle else resampled
    assert sorted(resampled[is_added(original, resampled)].tolist()) == sorted(new.tolist())
