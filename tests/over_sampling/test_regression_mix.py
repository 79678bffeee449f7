import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.pipeline import make_pipeline
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

from mixboost.over_sampling import RegressionMix


def prices(seed=0, rows=200):
    """Return five columns, of which only the first sets the positive, skewed target."""
    X = np.random.default_rng(seed).normal(size=(rows, 5))
    return X, np.exp(X[:, 0])


def above_all_but(y, count):
    return np.sort(y)[-count - 1]


def resampled(X, y, **parameters):
    return RegressionMix(random_state=0, **parameters).fit_resample(X, y)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(2, 80), st.floats(0, 3), st.data())
def test_it_keeps_the_rows_and_adds_repeatable_ones_within_their_range(seed, rows, ratio, data):
    X, y = prices(seed, rows)
    threshold = above_all_but(y, data.draw(st.integers(1, rows - 1)))
    sampler = RegressionMix(rare_above=threshold, ratio=ratio, random_state=seed)
    X_aug, y_aug = sampler.fit_resample(X, y)
    table = np.column_stack([X, y])
    augmented = np.column_stack([X_aug, y_aug])
    assert len(augmented) == rows + round(ratio * rows)
    np.testing.assert_array_equal(augmented[:rows], table)
    np.testing.assert_array_equal(augmented.min(axis=0), table.min(axis=0))
    np.testing.assert_array_equal(augmented.max(axis=0), table.max(axis=0))
    np.testing.assert_array_equal(sampler.fit_resample(X, y)[0], X_aug)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.sampled_from([-1e6, -1.0, 1e-6, 3.0]), st.floats(-5, 5))
def test_the_targets_unit_and_sign_do_not_matter(seed, scale, shift):
    X, y = prices(seed)
    X_aug, y_aug = resampled(X, y)
    X_other, y_other = resampled(X, scale * (y + shift))
    np.testing.assert_allclose(X_other, X_aug, atol=1e-9)
    np.testing.assert_allclose(y_other / scale - shift, y_aug, atol=1e-9)


def test_rows_and_targets_are_mixed_alike():
    y = prices()[1]
    X_aug, y_aug = resampled(np.column_stack([2 * y + 1, -y]), y)
    assert len(np.unique(y_aug)) > 300
    np.testing.assert_allclose(X_aug, np.column_stack([2 * y_aug + 1, -y_aug]))


def test_by_default_the_box_plots_outliers_are_rare():
    y = np.array([-5, -4, 2, 3, 4, 5, 6, 12, 13])
    sampler = RegressionMix().fit(y[:, None], y)
    assert (sampler.rare_below_, sampler.rare_above_) == (-4, 12)
    assert sampler.rare_indices_.tolist() == [0, 8]


@pytest.mark.parametrize(
    ("thresholds", "low", "high"),
    [
        ({}, 75, 25),
        ({"rare_below": -5, "rare_above": 5}, 75, 25),
        ({"rare_above": 5}, 0, 100),
        ({"rare_below": -5}, 100, 0),
    ],
)
def test_the_rare_tails_share_the_new_rows(thresholds, low, high):
    y = np.append(np.linspace(-1, 1, 96), [-20, -21, -22, 20])
    new = resampled(y[:, None], y, **thresholds)[1][100:]
    assert ((new < -5).sum(), (new > 5).sum()) == (low, high)


def test_a_target_that_is_mostly_zero_has_its_other_values_rare():
    X, y = prices()
    y[20:] = 0
    sampler = RegressionMix(random_state=0)
    assert (sampler.fit_resample(X, y)[1][200:] > 0).all()
    assert sampler.rare_indices_.tolist() == list(range(20))


@pytest.mark.parametrize(
    ("y", "thresholds"),
    [(np.arange(200), {}), (np.ones(200), {}), (np.arange(200), {"rare_above": 199})],
)
def test_with_nothing_rare_it_warns_and_adds_nothing(y, thresholds):
    X = pd.DataFrame(prices()[0]).rename(columns=str).assign(kind=pd.Categorical(["a", "b"] * 100))
    with pytest.warns(UserWarning, match="adds no rows"):
        X_aug, y_aug = resampled(X, y, regressor=Ridge(), **thresholds)
    pd.testing.assert_frame_equal(X_aug, X)
    np.testing.assert_array_equal(y_aug, y)


def test_what_few_rare_rows_share_by_chance_is_not_copied():
    X, y = prices(rows=2000)
    threshold = above_all_but(y, 4)
    X[y > threshold, 1] = 2
    level = np.where((y > threshold) | (X[:, 2] > 0), "shared", "other")
    frame = pd.DataFrame({"cause": X[:, 0], "chance": X[:, 1], "level": pd.Categorical(level)})
    new = resampled(frame, y, rare_above=threshold)[0][2000:]
    assert new["cause"].mean() > 2
    assert new["chance"].mean() < 0.6
    assert (new["level"] == "shared").mean() < 0.75


def test_a_lone_rare_row_is_moved_toward_the_trend():
    y = np.append(np.linspace(-3, 3, 1000), 10)
    x = np.append(y[:-1], 20)
    new = resampled(x[:, None], y)[0][1001:]
    assert 12 < new.mean() < 16


def test_new_rows_stay_close_to_many_rare_rows():
    X, y = prices(rows=4000)
    threshold = above_all_but(y, 400)
    new = resampled(X, y, rare_above=threshold)[1][4000:]
    assert (new > threshold).mean() > 0.95


def test_a_regressor_learns_the_rare_values_better():
    X, y = prices(rows=1000)
    is_rare = y > 4
    train = np.append(np.flatnonzero(~is_rare)[:300], np.flatnonzero(is_rare)[:4])
    test = np.flatnonzero(is_rare)[4:]

    def error(*steps):
        model = make_pipeline(*steps, KNeighborsRegressor()).fit(X[train], y[train])
        return np.abs(model.predict(X[test]) - y[test]).mean()

    assert error(RegressionMix(rare_above=4, random_state=0)) < 0.7 * error()


def test_new_targets_are_averaged_with_the_regressors():
    X, y = prices()
    X_mixed, y_mixed = resampled(X, y)
    X_aug, y_aug = resampled(X, y, regressor=DummyRegressor(strategy="constant", constant=2))
    np.testing.assert_array_equal(X_aug, X_mixed)
    np.testing.assert_allclose(y_aug, np.append(y, (y_mixed[200:] + 2) / 2))


def test_the_regressor_is_seeded_and_has_not_seen_the_rows_that_it_predicts():
    X, y = prices()
    tree = DecisionTreeRegressor(splitter="random")
    y_aug = resampled(X, y, regressor=tree)[1]
    assert (~np.isclose(y_aug, resampled(X, y)[1])).sum() > 100
    np.testing.assert_array_equal(resampled(X, y, regressor=tree)[1], y_aug)
    assert not hasattr(tree, "tree_")


class Constant(RegressorMixin, BaseEstimator):
    def __init__(self, value):
        self.value = value

    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.full(len(X), self.value)


def test_a_regressor_cannot_make_a_price_negative():
    X, y = prices()
    assert resampled(X, y, regressor=Constant(-100))[1].min() == y.min()


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_keeps_its_kinds_of_column(library):
    X, y = prices()
    frame = pd.DataFrame(
        {
            "size": X[:, 0],
            "gappy": np.where(X[:, 1] > 1, np.nan, X[:, 1]),
            "grade": pd.Categorical(np.where(y > 2, "fine", "plain")),
            "note": [f"lot {number} of the sale" for number in range(200)],
            "sold": pd.date_range("2020-01-01", periods=200),
            "new": X[:, 2] > 0,
        }
    )
    given_frame = frame if library is pd else pl.from_pandas(frame)
    by_name = make_pipeline(make_column_transformer((OneHotEncoder(), ["grade"])), Ridge())
    X_aug, _ = resampled(given_frame, y, regressor=by_name)
    assert isinstance(X_aug, library.DataFrame)
    assert list(X_aug.dtypes) == list(given_frame.dtypes)
    new = (X_aug if library is pd else X_aug.to_pandas())[200:]
    for name in ("grade", "note", "sold"):
        assert new[name].isin(frame[name]).all()
    assert (new["grade"] == "fine").mean() > 0.8
    assert 0 < new["gappy"].isna().mean() < 1


def test_a_sparse_matrix_gives_the_rows_that_its_array_does():
    X, y = prices()
    X_aug, _ = resampled(sparse.csc_matrix(X), y)
    assert isinstance(X_aug, sparse.csc_matrix)
    np.testing.assert_allclose(X_aug.toarray(), resampled(X, y)[0])


@pytest.mark.parametrize(
    "container",
    [
        np.array,
        list,
        lambda y: np.array([Decimal(value) for value in y]),
        lambda y: pd.Series(y, name="price", dtype="Int64", index=range(200, 0, -1)),
        lambda y: pd.DataFrame({"price": y}),
        lambda y: pl.Series("price", y),
        lambda y: pl.DataFrame({"price": y}),
    ],
)
def test_whole_targets_come_back_as_floats_in_their_container(container):
    X, y = prices()
    y = (10 * y).round()
    given_y = container(y.astype(int).tolist())
    y_aug = resampled(X, given_y)[1]
    assert type(y_aug) is type(given_y)
    assert getattr(y_aug, "name", None) == getattr(given_y, "name", None)
    assert list(getattr(y_aug, "columns", [])) == list(getattr(given_y, "columns", []))
    np.testing.assert_array_equal(np.ravel(y_aug), resampled(X, y)[1])


def test_float32_stays_so():
    X, y = prices()
    X_aug, y_aug = resampled(X.astype(np.float32), y.astype(np.float32))
    assert X_aug.dtype == y_aug.dtype == np.float32


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 2, np.nan, 9], "NaN: row 2"),
        (pd.Series([1, None, 3, 9], dtype="Int64"), "NaN: row 1"),
        ([1, 2, 3, np.inf], "infinity, in row 3"),
        (["1", "2", "3", "9"], "string values"),
        ([True, False, False, False], "boolean values"),
        (pd.Series([1, 2, 3, 9], dtype="category"), "categorical values"),
        (pd.date_range("2020", periods=4), "datetime64 values"),
        (np.ones((4, 2)), r"shape is \(4, 2\)"),
        ([1, 2, 3], "4 and 3"),
        (None, "y is None"),
    ],
)
def test_a_bad_target_is_named(y, message):
    with pytest.raises(ValueError, match=message):
        resampled(np.eye(4), y)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"rare_above": 0}, "every row rare"),
        ({"rare_above": 1, "rare_below": 2}, "greater than rare_above"),
        ({"rare_above": "90%"}, "rare_above must be"),
        ({"rare_below": np.nan}, "rare_below must be"),
        ({"ratio": -1}, "ratio must be"),
        ({"regressor": "ridge"}, "regressor must be a model"),
        ({"regressor": LogisticRegression()}, "is a classifier"),
        ({"regressor": Constant(np.nan)}, "predicted NaN"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        resampled(*prices(), **parameters)


def test_a_pipeline_can_be_searched_cloned_and_pickled():
    X, y = prices()
    pipeline = make_pipeline(RegressionMix(random_state=0), Ridge())
    grid = {"regressionmix__ratio": [0, 1]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X, y)
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    restored = pickle.loads(pickle.dumps(pipeline.fit(X, y)))
    np.testing.assert_array_equal(restored.predict(X), clone(pipeline).fit(X, y).predict(X))
