"""The reference is used for a rival only if it is that rival's, and proves true."""

import re

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import mixboost
from mixboost.comparison import rivals
from mixboost.runs.reference import reference_scores

SEEDS = 5  # more than the probes take
NEGATED = (
    "classifiers/few_shot/classifier.py",
    "return lowest[:, 1] if",
    "return -lowest[:, 1] if",
)


def shipped(method, classifier):
    scores = reference_scores().query(
        "dataset == 'pima' and minority_rows == '4' and method == @method "
        "and classifier == @classifier and seed < @SEEDS"
    )
    return pytest.approx(scores["g_mean"].mean(), abs=1e-6)


def compare(method, classifier, named, **options):
    board = mixboost.compare(method, "pima", classifier, seeds=SEEDS, rivals=named, **options)
    return board.set_index("method")


def computed_here(here):
    scores = pd.read_csv(here / "results/run/scores.csv")
    return set(scores.loc[scores["seconds"].notna(), "method"])


def test_only_the_method_that_disagrees_is_recomputed(here, monkeypatch, capfd):
    wrong = reference_scores()
    wrong.loc[(wrong["method"] == "swim") & (wrong["seed"] == 2), "roc_auc"] += 0.01
    monkeypatch.setattr(rivals, "reference_scores", lambda: wrong)
    compare("jitter", "nb", ["swim", "smote"], jobs=1)
    assert computed_here(here) == {"jitter", "swim"}
    assert "not used for: swim." in capfd.readouterr().err


def test_a_classifier_of_the_users_called_nb_gets_nothing_from_the_reference(here):
    def nb():
        return LogisticRegression(max_iter=1000)

    assert compare("jitter", nb, "smote", jobs=1).at["smote", "mean"] == shipped(
        "smote", "logistic"
    )


def test_a_sampler_of_the_users_called_swim_does_not_displace_swim(here):
    def swim(X, y):
        return X, y

    board = compare(swim, "nb", ["swim", "none"], jobs=1)
    assert board.at["swim", "mean"] == shipped("swim", "nb")
    assert board.at["swim (yours)", "mean"] == shipped("none", "nb")
    assert board.loc[["swim", "swim (yours)"], "kind"].tolist() == ["paper", "new"]
    assert compare("jitter", "nb", swim, jobs=1).at["swim", "mean"] == shipped("none", "nb")


def test_a_metric_that_the_reference_lacks_is_computed(here, monkeypatch):
    without = reference_scores().drop(columns="log_loss", errors="ignore")
    monkeypatch.setattr(rivals, "reference_scores", lambda: without)
    board = compare("jitter", "nb", "smote", metric="log-loss", jobs=1)
    assert computed_here(here) == {"jitter", "smote"}
    assert board["mean"].is_monotonic_increasing


def test_compare_and_check_notice_a_negated_few_shot_but_not_a_harmless_edit(
    cli, edited_mixboost, here
):
    edited_mixboost("over_sampling/swim.py", "half_widths", "widths")
    environment = edited_mixboost(*NEGATED)
    grid = ["--dataset", "pima", "--seeds", SEEDS, "--jobs", 1, "--classifier", "nb"]
    cli("compare", "jitter", "--rival", "few-shot", "--rival", "swim", *grid, env=environment)
    assert computed_here(here) == {"jitter", "few-shot"}
    board = pd.read_csv(here / "results/run/leaderboard.csv", index_col="method")
    assert board.at["few-shot", "mean"] < 0.4

    done = cli("check", "--dataset", "pima", "--seeds", 1, "--jobs", 1, code=1, env=environment)
    assert re.findall(r"(\S+) drifted by", done.stdout) == ["few-shot", "teacher-mix"]
