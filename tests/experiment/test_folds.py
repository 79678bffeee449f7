"""`--split cv` against scikit-learn's own cross-validation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.preprocessing import StandardScaler

import mixboost
from mixboost.data.catalogue import load_tasks
from mixboost.data.task import Task
from mixboost.experiment.splitters import FoldSplitter
from mixboost.scores import METRICS

pytestmark = pytest.mark.usefixtures("kept_worker")


def calibration_error(y, p):
    frequency, probability = calibration_curve(y, p, n_bins=10)
    sizes = np.histogram(p, 10, (0, 1))[0]
    return np.average(np.abs(frequency - probability), weights=sizes[sizes > 0])


OF_PREDICTIONS = {name: metric for name, metric in METRICS.items() if metric.formula}
SCORERS = {name: name for name in OF_PREDICTIONS} | {
    "g_mean": make_scorer(geometric_mean_score),
    "mcc": "matthews_corrcoef",
    "brier": "neg_brier_score",
    "log_loss": "neg_log_loss",
    "calibration_error": make_scorer(calibration_error, response_method="predict_proba"),
}


@pytest.mark.parametrize(
    ("method", "steps"), [("none", []), ("smote[random_state=7]", [SMOTE(random_state=7)])]
)
def test_every_metric_is_scikit_learns(here, method, steps):
    scores = mixboost.run("pima", method, "logistic", split="cv", seeds=2, jobs=1)
    (task,) = load_tasks(["pima"])
    model = make_pipeline(StandardScaler(), *steps, LogisticRegression(max_iter=1000))
    for seed, ours in scores.groupby("seed"):
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        theirs = cross_validate(model, task.X, task.y, cv=folds, scoring=SCORERS)
        for name in OF_PREDICTIONS:
            np.testing.assert_allclose(ours[name], np.abs(theirs[f"test_{name}"]), atol=1e-7)


@given(st.integers(5, 40), st.integers(2, 12), st.integers(0, 99), st.integers(1, 4))
def test_each_row_is_tested_once_and_never_trained_on_then(majority, minority, seed, k):
    y = np.random.default_rng(seed).permutation(np.repeat(np.int8([0, 1]), [majority, minority]))
    task, splitter = Task("t", "t", "t", "t", np.zeros((len(y), 1)), y), FoldSplitter()
    folds = range(splitter.folds(task))
    splits = [splitter.rows(task, "all", seed, fold) for fold in folds]
    assert len(folds) == min(minority, 5)
    assert sorted(np.hstack([test for _, test in splits])) == list(range(len(y)))
    assert splitter.training_counts(task)[1] == min(y[training].sum() for training, _ in splits)
    for fold, (training, test) in zip(folds, splits, strict=True):
        assert sorted([*training, *test]) == list(range(len(y)))
        assert y[test].any()
        if not splitter.why_not(task, k):
            cut, same_test = splitter.rows(task, k, seed, fold)
            assert (y[cut].sum(), list(same_test)) == (k, list(test))
            assert set(training[y[training] == 0]) < set(cut) <= set(training)


def test_jobs_and_a_resume_change_no_score(here):
    def run(seeds, jobs, out):
        methods = ["smote", "threshold", "mixboost-ew"]
        scores = mixboost.run("pima", methods, "tree", split="cv", seeds=seeds, jobs=jobs, out=out)
        return scores.drop(columns=["seconds", "sampler_seconds"])

    run(1, 2, "resumed")
    pd.testing.assert_frame_equal(run(2, 2, "resumed"), run(2, 1, "fresh"))


def test_a_model_without_probabilities_has_no_metric_that_needs_them(here):
    methods = ["smote", "threshold", "class-weight", "majority-only"]
    scores = mixboost.run("pima", methods, ["svm", "nb"], seeds=1, jobs=1)
    for name, metric in OF_PREDICTIONS.items():
        empty = set(scores.loc[scores[name].isna(), "classifier"])
        assert empty == ({"svm", "own"} if metric.needs_probabilities else set())
        assert scores.loc[scores["classifier"].isin(empty), name].isna().all()


def test_a_fold_can_be_replayed(cli, here):
    scores = mixboost.run("pima", "smote", "nb", split="cv", seeds=1, jobs=1)
    said = dict(
        map(str.split, cli("replay", "smote", "--split", "cv", "--fold", 3).stdout.splitlines())
    )
    assert float(said["roc_auc"]) == pytest.approx(scores["roc_auc"][3])
