"""Leaderboards and duels, on scores made up so that the answer is known."""

import numpy as np
import pandas as pd
import pytest
from baycomp import CorrelatedTTest

from mixboost.analysis.hollow import hollow
from mixboost.analysis.side_effects import side_effects
from mixboost.analysis.standings import POSTERIOR, standings
from mixboost.errors import MixboostError

SIX = "fedcba"
APART = {name: name for name in "abcdefghijkl"}


def ranked(scores, newcomers=("new",), metric="g_mean", sources=APART, **options):
    return standings(scores, newcomers, metric, sources, **options)


def duel(found, rival="old"):
    return found.head_to_head("new", [rival]).iloc[0]


@pytest.mark.parametrize("datasets", ["ba", SIX])
@pytest.mark.parametrize(
    ("metric", "expected"),
    [("g_mean", {"old": 0.7, "new": 0.6}), ("brier", {"old": 0.3, "new": 0.6})],
)
def test_each_method_enters_with_its_better_classifier(scores_of, datasets, metric, expected):
    means = {("new", "own"): 0.6, ("old", "nb"): 0.3, ("old", "svm"): 0.7}
    board = ranked(scores_of(means, datasets), metric=metric).leaderboard
    assert board.index.tolist() == list(expected)
    assert board["mean"].to_dict() == pytest.approx(expected)
    assert board["mean_rank"].tolist() == [1, 2]
    assert (board["low"] < board["mean"]).all()
    assert (board["high"] > board["mean"]).all()


def test_the_classifier_is_the_best_over_the_sources_and_is_named(scores_of):
    """The svm is the better on two tasks of one table, and so over the tasks but not the tables."""
    lucky = [0.4, 0.4, 0.4, 0.4, 0.4, 0.9, 0.9]
    scores = scores_of({("new", "nb"): 0.5, ("new", "svm"): lucky, ("old", "own"): 0.5}, "abcdefg")
    found = ranked(scores, sources=APART | {"g": "f"})
    assert found.leaderboard["classifier"].to_dict() == {"new": "nb", "old": "own"}
    assert found.means["new"].tolist() == pytest.approx([0.5] * 7)
    assert ranked(scores).means["new"].tolist() == pytest.approx(lucky)
    assert ranked(scores, best_classifier=True).means["new"].tolist() == pytest.approx(
        [0.5] * 5 + [0.9, 0.9]
    )


def test_a_method_loses_nothing_by_having_two_level_classifiers(scores_of):
    means = {("new", "nb"): [0.9, 0.4] * 3, ("new", "svm"): [0.4, 0.89] * 3, ("old", "own"): 0.5}
    assert ranked(scores_of(means, SIX)).leaderboard.at["new", "mean"] == pytest.approx(0.65)


def test_on_one_table_no_seed_chooses_for_itself(scores_of):
    scores = scores_of({("new", "nb"): 0.5, ("new", "svm"): 0.4, ("old", "own"): 0.5}, "a", noise=0)
    scores.loc[scores.eval("classifier == 'svm' and seed == 0"), "g_mean"] = 1
    assert ranked(scores).scores[0].ravel().tolist() == pytest.approx([0.5, 0.4, 0.4, 0.4])
    assert ranked(scores, seeds=1).means.at["a", "new"] == 0.5


def test_a_sampler_wrapped_with_its_best_classifier_ties_with_it(scores_of):
    good = np.linspace(0.5, 0.8, 6)
    scores = scores_of({("new", "own"): good, ("old", "nb"): 0.2, ("old", "mlp"): good}, SIX)
    found = duel(ranked(scores))
    assert found[["difference", "ties", "p_rope"]].tolist() == [0, 6, 1]
    assert found[["low", "high"]].isna().all()


@pytest.mark.parametrize(("metric", "direction"), [("g_mean", 1), ("brier", -1)])
def test_a_duel_is_told_from_the_newcomers_side(scores_of, metric, direction):
    leads = {"new": 0, "weak": 0.2 * direction, "twin": 0.002, "strong": -0.1 * direction}
    scores = scores_of({(name, "nb"): 0.5 - lead for name, lead in leads.items()}, SIX)
    duels = ranked(scores, metric=metric).head_to_head("new", list(leads))
    assert duels["method"].tolist() == ["new"] * 3
    assert duels["rival"].tolist() == ["strong", "twin", "weak"]
    assert duels[["wins", "ties", "losses"]].values.tolist() == [[0, 0, 6], [0, 6, 0], [6, 0, 0]]
    assert duels[POSTERIOR].round(1).values.tolist() == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
    assert duels["difference"].tolist() == pytest.approx(
        duels["rival"].map(leads).tolist(), abs=1e-6
    )


def test_a_source_counts_once_in_means_ranks_wins_and_posteriors(scores_of):
    """Seven tasks of one table favour the newcomer, and five other tables the rival."""
    scores = scores_of({("new", "nb"): [0.6] * 7 + [0.4] * 5, ("old", "nb"): 0.5}, "abcdefghijkl")
    found = ranked(scores, sources=APART | dict.fromkeys("abcdefg", "a"))
    assert found.leaderboard.index.tolist() == ["old", "new"]
    assert found.leaderboard["mean_rank"].tolist() == pytest.approx([7 / 6, 11 / 6])
    assert duel(found)["difference"] == pytest.approx(-0.4 / 6)
    assert duel(found)[["wins", "ties", "losses"]].tolist() == [1, 0, 5]
    assert duel(found)["p_worse"] > 0.8


def test_a_posterior_needs_six_sources(scores_of):
    scores = scores_of(
        {("new", "nb"): [0.8, 0.511, 0.509, 0.491, 0.489], ("old", "nb"): 0.5}, "abcde"
    )
    assert duel(ranked(scores))[["wins", "ties", "losses"]].tolist() == [2, 2, 1]
    assert duel(ranked(scores))[POSTERIOR].isna().all()


def test_the_folds_of_one_table_get_the_correlated_t_test(scores_of):
    scores = scores_of({("new", "nb"): 0.55, ("old", "nb"): 0.5}, "a", seeds=3)
    scores = pd.concat([scores.assign(fold=fold) for fold in range(5)], ignore_index=True)
    scores["g_mean"] += np.random.default_rng(0).normal(0, 0.05, len(scores))
    new, old = (scores.loc[scores["method"] == m, "g_mean"].to_numpy() for m in ("new", "old"))
    found = duel(ranked(scores))
    assert found[POSTERIOR].tolist() == pytest.approx(
        CorrelatedTTest.probs(new, old, 0.01, 3), abs=1e-4
    )
    posterior = CorrelatedTTest(old, new, runs=3)
    assert 2.14 < (found["high"] - found["difference"]) / np.sqrt(posterior.var) < 2.5


def test_each_classifier_has_a_posterior_of_its_own(scores_of):
    means = {("new", "nb"): 0.6, ("new", "svm"): 0.6, ("old", "nb"): 0.3, ("old", "svm"): 0.7}
    paired = ranked(scores_of(means | {("whole", "own"): 0.5}, SIX)).paired("new")
    expected = {("old", "nb"): 1, ("old", "svm"): 0, ("whole", "own"): 1}
    assert paired["p_better"].to_dict() == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("seeds", [2, 3, 10])
@pytest.mark.parametrize("datasets", ["a", SIX])
def test_intervals_cover_what_they_say(scores_of, datasets, seeds):
    scores = scores_of({(f"m{n}", "nb"): 0.5 for n in range(400)}, datasets, seeds, noise=0)
    scores["g_mean"] += np.random.default_rng(0).normal(0, 0.1, len(scores))
    board = ranked(scores, []).leaderboard
    assert 0.93 < ((board["low"] < 0.5) & (board["high"] > 0.5)).mean() < 0.995


def test_one_seed_has_no_interval(scores):
    assert ranked(scores.query("seed == 0")).leaderboard[["low", "high"]].isna().all(axis=None)


def test_ties_and_datasets_keep_the_order_given(scores_of):
    found = ranked(scores_of({(name, "nb"): 0.5 for name in "zam"}, SIX), ["z"])
    assert found.leaderboard.index.tolist() == found.means.columns.tolist() == list("zam")
    assert found.means.index.tolist() == list(SIX)


def test_a_model_without_probabilities_does_not_enter_for_a_metric_that_needs_them(scores):
    scores.loc[scores["classifier"] == "svm", "brier"] = np.nan
    assert ranked(scores, metric="brier").leaderboard["mean"].tolist() == pytest.approx([0.3, 0.6])
    assert np.isnan(ranked(scores).overall(scores["brier"])["old"])
    with pytest.raises(MixboostError, match="needs probabilities"):
        ranked(scores.query("classifier == 'svm'"), metric="brier")


def test_idle_constant_and_identical_rivals_are_not_counted(scores_of):
    levels = {"new": 0.6, "same": 0.6, "old": 0.4, "twin": 0.4, "idle": 0.3, "flat": 0.1}
    scores = scores_of({(name, "nb"): level for name, level in levels.items()})
    scores.loc[scores["method"] == "idle", "status"] = "added-nothing"
    scores.loc[scores["method"] == "flat", ["roc_auc", "g_mean", "mcc"]] = (0.5, 0, 0)
    found = hollow(ranked(scores), list(levels))
    assert (found.idle, found.constant) == (["idle"], ["flat"])
    assert found.twins == {"same": "new", "twin": "old"}
    assert found.uncounted == {"same", "twin", "idle", "flat"}


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ((0.7, 0.4, 0.5), {"roc_auc": -0.1}),
        ((0.7, 0.6, 0.7), {"calibration_error": 0.2}),
        ((0.7, 0.6, 0.4), {}),
        ((0.4, 0.4, 0.7), {}),
    ],
)
def test_a_gain_is_told_with_what_it_costs(scores_of, new, expected):
    scores = scores_of({("new", "nb"): 0.5, ("none", "nb"): 0.5})
    scores.loc[scores["method"] == "new", ["g_mean", "roc_auc", "calibration_error"]] += (
        np.array(new) - 0.5
    )
    assert side_effects(ranked(scores), "new", "none") == pytest.approx(expected, abs=1e-6)


def test_a_cost_is_measured_with_the_newcomers_classifier_or_not_at_all(scores_of):
    means = {("new", "nb"): 0.6, ("new", "svm"): 0.1, ("none", "nb"): 0.5, ("none", "svm"): 0.55}
    scores = scores_of(means | {("whole", "own"): 0.9})
    found = ranked(scores)
    assert side_effects(found, "new", "none") == pytest.approx({"calibration_error": 0.1})
    assert side_effects(found, "whole", "none") == {}


def test_without_a_classifier_that_has_every_dataset_no_method_can_enter(scores, lose):
    lost = lose(scores, "(dataset == 'a') == (classifier == 'nb')", "skipped")
    with pytest.raises(MixboostError, match="Each classifier lacks some dataset"):
        ranked(lost)


@pytest.mark.parametrize(
    ("method", "status", "left_out"),
    [("new", "failed", "a"), ("new", "skipped", "a"), ("old", "failed", "old")],
)
def test_a_newcomers_gap_costs_the_dataset_and_a_rivals_the_rival(
    scores_of, lose, method, status, left_out
):
    scores = scores_of({(name, "nb"): 0.5 for name in ("new", "newer", "old")})
    scores = lose(scores, f"method == '{method}' and dataset == 'a' and seed == 0", status)
    found = ranked(scores, ["new", "newer"])
    assert found.left_out == [left_out]
    assert {*found.means.index, *found.means} == {"a", "b", "new", "newer", "old"} - {left_out}


def test_a_rival_with_no_rows_for_a_dataset_is_left_out(scores):
    partial = scores.query("method == 'old' and dataset == 'a'").assign(method="partial")
    found = ranked(pd.concat([scores, partial]))
    assert found.left_out == ["partial"]


@pytest.mark.parametrize(
    ("where", "left_out", "means"),
    [(" and classifier == 'svm'", [], {"b": 0.3, "a": 0.3}), ("", ["a"], {"b": 0.7})],
)
def test_what_everyone_skipped_counts_against_no_one(scores, lose, where, left_out, means):
    found = ranked(lose(scores, f"dataset == 'a'{where}", "skipped"))
    assert found.left_out == left_out
    assert found.means["old"].to_dict() == pytest.approx(means)


def test_nothing_to_compare_is_an_error_that_says_why(scores, lose):
    lost = lose(scores.query("dataset == 'a'"), "method == 'old' and seed == 1", "timed-out")
    lost = lost.query("classifier == 'nb'")
    with pytest.raises(MixboostError, match=r"\bold\b.* a .*timed-out.*no luck"):
        ranked(lose(lost, "method == 'new'"), ["old"])
    with pytest.raises(MixboostError, match="rival"):
        ranked(lost)
