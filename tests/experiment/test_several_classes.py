"""Tables of three or more classes, from their labels to their scores."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import mixboost
from mixboost.analysis.drift import drift
from mixboost.data.catalogue import load_tasks
from mixboost.data.options import TableOptions
from mixboost.data.task import USERS, Task
from mixboost.errors import MixboostError, Skip
from mixboost.experiment.cells import Evaluation
from mixboost.experiment.protocol import Protocol
from mixboost.experiment.splitters import SPLITTERS
from mixboost.methods import registry
from mixboost.runs.reference import reference_scores
from mixboost.scores import SCORED

SIZES = {"pear": 150, "fig": 30, "quince": 70, "apple": 20}


def fruit(sizes=SIZES, distance=1.3):
    rng = np.random.default_rng(0)
    codes = rng.permutation(np.repeat(np.arange(len(sizes)), list(sizes.values())))
    X = rng.normal(size=(len(codes), 4)) + distance * np.eye(4)[codes % 4]
    return pd.DataFrame(X, columns=list("abcd")).assign(kind=np.array(list(sizes))[codes])


def task_of(frame, **options):
    return load_tasks([frame], TableOptions.among(options))[0]


def calibration_error(y, probability, classes):
    errors = []
    for label, p in zip(classes, probability.T, strict=True):
        frequency, mean = calibration_curve(y == label, p, n_bins=10)
        sizes = np.histogram(p, 10, (0, 1))[0]
        errors.append(np.average(np.abs(frequency - mean), weights=sizes[sizes > 0]))
    return np.mean(errors)


def by_scikit_learn(model, X, y):
    said = model.predict(X)
    macro = {"average": "macro", "zero_division": 0}
    is_class = y.to_numpy()[:, None] == model.classes_
    has_probabilities = hasattr(model, "predict_proba")
    scores = model.predict_proba(X) if has_probabilities else model.decision_function(X)
    found = {
        "g_mean": geometric_mean_score(y, said),
        "roc_auc": metrics.roc_auc_score(is_class, scores),
        "average_precision": metrics.average_precision_score(is_class, scores),
        "precision": metrics.precision_score(y, said, **macro),
        "recall": metrics.recall_score(y, said, **macro),
        "f1": metrics.f1_score(y, said, **macro),
        "mcc": metrics.matthews_corrcoef(y, said),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, said),
    }
    if has_probabilities:
        found["brier"] = metrics.brier_score_loss(y, scores)
        found["log_loss"] = metrics.log_loss(y, scores)
        found["calibration_error"] = calibration_error(y, scores, model.classes_)
    return found | dict(
        zip(model.classes_, metrics.recall_score(y, said, average=None), strict=True)
    )


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("nb", GaussianNB()),
        ("knn[n_neighbors=3]", KNeighborsClassifier(3)),
        ("svm", SVC()),
        ("logistic", LogisticRegression(max_iter=1000)),
    ],
)
def test_every_metric_is_cross_validates(here, warm_worker, name, model):
    table = fruit()
    ours = mixboost.run(table, "none", name, split="cv", seeds=1)
    ours = ours.join(pd.DataFrame(map(json.loads, ours["class_recalls"])))
    theirs = cross_validate(
        make_pipeline(StandardScaler(), model),
        table.drop(columns="kind"),
        table["kind"],
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
        scoring=by_scikit_learn,
    )
    compared = [key.removeprefix("test_") for key in theirs if key.startswith("test_")]
    assert len(compared) >= 12
    for metric in compared:
        np.testing.assert_allclose(
            ours[metric], theirs[f"test_{metric}"], atol=1e-6, err_msg=metric
        )


def test_every_built_in_gives_the_scores_that_ship(here, warm_worker):
    scores = mixboost.run("multi-hayes-roth", list(registry.METHODS), seeds=1)
    skipped = scores[~scores["status"].isin(SCORED)]
    assert list(skipped["method"]) == ["majority-only"]
    assert "cannot tell one rare class from another" in skipped["reason"].item()
    shipped = scores[~scores["method"].isin(["majority-only", *registry.ABLATIONS])]
    assert drift(shipped, reference_scores(["multiclass"])).problems == []


def test_the_remedies_find_the_rare_classes_with_the_strong_classifiers(here, warm_worker):
    table = fruit({"pear": 300, "fig": 30, "quince": 200, "apple": 20}, distance=2)
    scores = mixboost.run(table, ["none", "threshold", "mixboost-r"], "strong", seeds=1)
    assert set(scores["status"]) == {"ok"}
    means = scores.groupby("method")["g_mean"].mean()
    assert means["threshold"] > means["none"] + 0.1


def task_with(sizes, seed, groups=None):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes)).astype(np.int8)
    names = tuple(f"class {code}" for code in range(len(sizes)))
    X = rng.normal(size=(len(y), 2))
    return Task("t", "t", "t", USERS, X, y, classes=names, groups=groups, times=rng.random(len(y)))


@given(
    st.lists(st.integers(12, 40), min_size=3, max_size=7, unique=True),
    st.sampled_from(list(SPLITTERS.values())),
    st.booleans(),
    st.integers(0, 99),
)
def test_a_split_cuts_the_smaller_half_and_tests_every_class(sizes, splitter, is_grouped, seed):
    is_grouped &= not splitter.needs_times
    task = task_with(sizes, seed, np.arange(sum(sizes)) // 2 if is_grouped else None)
    smaller_half = np.argsort(sizes)[: (len(sizes) + 1) // 2]
    assert splitter.why_not(task, 2) == ""
    for fold in range(splitter.folds(task)):
        whole, test = splitter.rows(task, "all", seed, fold)
        cut, same_test = splitter.rows(task, 2, seed, fold)
        np.testing.assert_array_equal(test, same_test)
        assert sorted([*whole, *test]) == list(range(sum(sizes)))
        assert set(task.y[test]) == set(task.y)
        assert not set(task.row_groups[whole]) & set(task.row_groups[test])
        expected = np.bincount(task.y[whole])
        expected[smaller_half] = 2
        np.testing.assert_array_equal(np.bincount(task.y[cut]), expected)


def test_a_small_class_lowers_the_folds_and_one_on_a_single_side_is_named():
    task = task_with([30, 20, 3], 0)
    assert SPLITTERS["cv"].folds(task) == 3
    assert "1 row of the class 'class 2', fewer than 4" in SPLITTERS["half"].why_not(task, 4)
    early = replace(task, times=np.where(task.y == 1, -1.0, task.times))
    assert "no row of the class 'class 1' after" in SPLITTERS["time"].why_not(early, "all")
    one_group = replace(task, groups=np.where(task.y == 1, 0, np.arange(53)))
    assert "have a row of the class 'class 1'" in SPLITTERS["cv"].why_not(one_group, "all")


def test_groups_that_no_deal_can_part_skip_the_split():
    """Each class is in two of three groups, so one half must lack a class."""
    task = task_with([4, 4, 4], 0)
    task = replace(task, y=np.tile([0, 1, 1, 2, 2, 0], 2), groups=np.tile([0, 0, 1, 1, 2, 2], 2))
    with pytest.raises(Skip, match=r"groups kept whole, a \w+ set has no row of the class"):
        Evaluation(task, "all", 0, 0, Protocol())


def test_several_classes_are_one_task_unless_a_minority_is_named():
    task = task_of(fruit())
    assert task.classes == ("apple", "fig", "pear", "quince")
    assert list(task.target.counts) == [20, 30, 150, 70]
    assert "The rare ones are 'fig', 'apple'" in task.notes[0]
    assert list(task_of(fruit(), minority_label="fig").target.counts) == [240, 30]
    assert task_of(fruit({10: 30, 9: 30, -1: 30})).classes == ("-1", "9", "10")
    assert len(task_of(fruit(dict.fromkeys(range(50), 4))).classes) == 50
    assert task_of(fruit().replace("fig", "figs")).digest != task.digest


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        (SIZES | {"qiunce": 1}, r"row \d+, column 'kind': the class 'qiunce' has only this row"),
        ({f"c{n}": 4 for n in range(51)}, "51 different values are past the limit of 50"),
        ({0.5: 30, 1.5: 30, 2.5: 30}, "does not score regression"),
        (dict.fromkeys(range(18, 60), 3), "42 different numbers look like measurements"),
        (dict.fromkeys(range(12), 9) | {40: 1}, "does not score regression"),
        (SIZES | {"": 9}, "the label is missing.*--unlabelled skip"),
    ],
)
def test_labels_that_are_no_classes_are_refused(sizes, message):
    with pytest.raises(MixboostError, match=message):
        task_of(fruit(sizes))


def test_unlabelled_rows_can_be_skipped_and_rank_asks_for_one_class(here):
    assert len(task_of(fruit(SIZES | {"": 9}), unlabelled="skip").y) == 270
    with pytest.raises(MixboostError, match=r"there are 4 classes.*--minority-label"):
        mixboost.rank(fruit())


def test_the_leak_rules_hold_for_every_class():
    table = fruit()
    rng = np.random.default_rng(1)
    for kind in SIZES:
        leaky = table.assign(paid=np.where(table["kind"] == kind, 0, rng.uniform(1, 9, 270)))
        with pytest.raises(MixboostError, match=f"'paid' mark the class '{kind}'"):
            task_of(leaky, target="kind")
    coded = task_of(table.assign(code=table["kind"].str[:3]), target="kind")
    assert "Left out 'code': the label in other words" in " ".join(coded.notes)
    assert coded.groups is None


@pytest.mark.parametrize("kinds", [["apple", "fig"], ["apple", "quince"]])
@pytest.mark.parametrize("elsewhere", [np.nan, 0, "lower"])
def test_a_column_that_marks_several_classes_together_is_a_leak(kinds, elsewhere):
    table = fruit(SIZES | {"fig": 50, "pear": 130})
    cost = np.random.default_rng(1).uniform(10, 90, 270)
    others = cost / 10 if elsewhere == "lower" else elsewhere
    leaky = table.assign(cost=np.where(table["kind"].isin(kinds), cost, others))
    with pytest.raises(MixboostError, match="'cost' mark the classes"):
        task_of(leaky, target="kind")


def test_run_says_why_a_method_was_skipped(here, warm_worker, capfd):
    mixboost.run(fruit(), ["none", "majority-only"], "nb", seeds=1)
    assert "Skipped majority-only on data: an anomaly detector" in capfd.readouterr().err


def test_the_visits_of_a_subject_stay_together():
    subjects = fruit({"well": 20, "ill": 8, "worse": 6}).assign(pid=np.arange(34) * 7 + 100)
    visits = subjects.loc[subjects.index.repeat(6)].reset_index(drop=True)
    visits[list("abcd")] += np.random.default_rng(0).normal(0, 0.05, (len(visits), 4))
    assert task_of(visits, target="kind").groups.max() + 1 == 34


def test_the_report_has_each_classs_recall(here, warm_worker):
    table = fruit().replace("fig", "50% & $x_1")
    board = mixboost.compare("smote", table, ["nb", "knn"], rivals="none", seeds=2, metric="recall")
    out = here / "results/run"
    recalls = pd.read_csv(out / "class-recalls.csv")
    means = recalls.groupby("method")["recall"].mean()
    np.testing.assert_allclose(means[board["method"]], board["mean"], atol=1e-5)
    assert set(recalls.loc[recalls["is_rare"], "class"]) == {"apple", "50% & $x_1"}
    assert r"50\% \& \$x\_1" in (out / "class-recalls.tex").read_text()
    assert "1 dataset of 4 classes" in (out / "experiment.md").read_text()
