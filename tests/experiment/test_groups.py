"""No split parts a group, and a split in time never trains on the future."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClassifierMixin

import mixboost
from mixboost.data.task import Task
from mixboost.errors import MixboostError
from mixboost.experiment.cells import Evaluation
from mixboost.experiment.contract import Plugin
from mixboost.experiment.protocol import DEFAULT_PROTOCOL
from mixboost.experiment.splitters import SPLITTERS
from mixboost.methods.moved_threshold import MovedThreshold

pytestmark = pytest.mark.usefixtures("kept_worker")

rows = st.tuples(st.integers(0, 11), st.sampled_from([0, 0, 1]), st.integers(0, 20))


@settings(max_examples=150)
@given(
    st.lists(rows, min_size=8, max_size=60), st.sampled_from(sorted(SPLITTERS)), st.integers(0, 99)
)
def test_both_sides_have_both_classes_and_share_no_group(table, name, seed):
    groups, y, times = map(np.array, zip(*table, strict=True))
    groups, splitter = pd.factorize(groups)[0], SPLITTERS[name]
    task = Task(*"tttt", np.zeros((len(y), 1)), y, groups=groups, times=times.astype(float))
    assume(not splitter.why_not(task, "all"))
    promised, tested = splitter.training_counts(task)[1], []
    for fold in range(splitter.folds(task)):
        training, test = splitter.rows(task, "all", seed, fold)
        assert set(y[training]) == set(y[test]) == {0, 1}
        assert not set(groups[training]) & set(groups[test])
        assert y[splitter.rows(task, promised, seed, fold)[0]].sum() == promised > 0
        assert name != "time" or times[training].max() < times[test].min()
        tested += test.tolist()
    assert name != "cv" or sorted(tested) == list(range(len(y)))


def drifting():
    """The sign of the minority's shift turns round halfway."""
    rng = np.random.default_rng(0)
    day, y = rng.permutation(400), np.arange(400) % 8 == 0
    middle = np.sort(day[y])[25]
    x = rng.normal(size=400) + np.where(day < middle, 3, -3) * y
    return pd.DataFrame({"x": x, "on": pd.Timestamp("2025") + pd.to_timedelta(day, "D"), "y": y})


def test_a_split_in_time_shows_what_a_random_one_hides(tmp_path):
    def roc_auc(**options):
        scores = mixboost.run(drifting(), "none", "knn", "all", seeds=2, out=tmp_path, **options)
        return scores["roc_auc"].mean()

    assert roc_auc(split="time", time="on") < 0.6 < 0.8 < roc_auc()


@pytest.mark.parametrize(
    ("datasets", "options", "message"),
    [
        (drifting(), {"split": "time"}, "--time COLUMN"),
        (
            drifting().assign(on=lambda t: t["y"] + t["x"] / 99),
            {"split": "time", "time": "on"},
            "no majority row after",
        ),
        (
            drifting().assign(shop=lambda t: t["y"] * 1),
            {"group": "shop", "target": "y"},
            "--group names another",
        ),
        ("pima", {"drop": "x"}, "--drop is for a table of yours"),
    ],
)
def test_what_cannot_be_split_is_refused(tmp_path, datasets, options, message):
    with pytest.raises(MixboostError, match=message):
        mixboost.run(datasets, "none", "nb", out=tmp_path, **options)


def test_the_threshold_control_keeps_groups_whole_in_its_own_folds():
    class Recogniser(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.seen_, self.classes_ = set(X[:, 0]), np.arange(2)
            return self

        def predict(self, X):
            return self.decision_function(X) > 0

        def decision_function(self, X):
            assert not self.seen_ & set(X[:, 0])
            return X[:, 0]

    groups = np.arange(400) // 5
    task = Task(*"tttt", 1.0 * groups[:, None], 1 * (groups >= 68), groups=groups)
    evaluation = Evaluation(task, "all", 0, 0, DEFAULT_PROTOCOL)
    scores = evaluation.score_whole(
        Plugin("it", MovedThreshold, {}), Plugin("it", Recogniser, {})
    ).scores
    assert scores["g_mean"] > 0.8


@pytest.mark.parametrize("name", ["half", "cv"])
def test_groups_are_dealt_anew_for_each_seed(name):
    row = np.arange(120)
    task = Task(*"tttt", np.zeros((120, 1)), (row % 5 == 0).astype(int), groups=row // 2)
    tested = [tuple(SPLITTERS[name].rows(task, "all", seed, 0)[1]) for seed in (0, 0, 1)]
    assert tested[0] == tested[1] != tested[2]
