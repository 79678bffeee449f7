"""Leaderboards and duels, on scores made up so that the answer is known."""

import pandas as pd
import pytest

from mixboost.analysis import significance
from mixboost.analysis.standings import standings
from mixboost.errors import MixboostError

SIX = "fedcba"
APART = {name: name for name in SIX}
POSTERIOR = ["p_better", "p_rope", "p_worse"]


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(significance, "DRAWS", 500)


@pytest.mark.parametrize(
    ("metric", "pick", "expected"),
    [
        ("g_mean", False, {"new": 0.6, "old": 0.5}),
        ("g_mean", True, {"old": 0.7, "new": 0.6}),
        ("brier", False, {"old": 0.5, "new": 0.6}),
        ("brier", True, {"old": 0.3, "new": 0.6}),
    ],
)
def test_the_leaderboard_puts_the_best_first(scores, metric, pick, expected):
    board = standings(scores, ["new"], metric, pick).leaderboard().set_index("method")
    assert board.index.tolist() == list(expected)
    for rank, (method, mean) in enumerate(expected.items(), 1):
        row = board.loc[method, ["mean", "low", "high", "mean_rank", "datasets"]]
        assert row.tolist() == pytest.approx([mean, mean - 0.01, mean + 0.01, rank, 2])


@pytest.mark.parametrize(("metric", "direction"), [("g_mean", 1), ("brier", -1)])
def test_a_duel_is_told_from_the_newcomers_side(scores_of, metric, direction):
    leads = {"new": 0, "weak": 0.2 * direction, "twin": 0.002, "strong": -0.1 * direction}
    scores = scores_of({(name, "nb"): 0.5 - lead for name, lead in leads.items()}, SIX)
    duels = standings(scores, ["new"], metric, False).head_to_head("new", APART)
    assert duels["method"].tolist() == ["new"] * 3
    assert duels["rival"].tolist() == ["strong", "twin", "weak"]
    assert duels[["wins", "ties", "losses"]].values.tolist() == [[0, 0, 6], [0, 6, 0], [6, 0, 0]]
    assert duels[POSTERIOR].round(1).values.tolist() == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
    for column in ("difference", "low", "high"):  # the seeds' noise is shared, and cancels
        assert duels[column].tolist() == pytest.approx(duels["rival"].map(leads).tolist())


def test_wins_count_tasks_but_a_posterior_needs_six_sources(scores_of):
    ours = [0.8, 0.511, 0.509, 0.491, 0.489, 0.6]
    scores = scores_of({("new", "nb"): ours, ("old", "nb"): 0.5}, SIX)
    found = standings(scores, ["new"], "g_mean", False)
    duel = found.head_to_head("new", APART | {"a": "b"}).iloc[0]
    assert duel[["wins", "ties", "losses"]].tolist() == [3, 2, 1]
    assert duel["difference"] == pytest.approx(0.4 / 6)
    assert duel[POSTERIOR].isna().all()


def test_ties_and_datasets_keep_the_order_given(scores_of):
    scores = scores_of({(name, "nb"): 0.5 for name in "zam"}, SIX)
    found = standings(scores, ["z"], "g_mean", False)
    assert found.leaderboard()["method"].tolist() == found.means.columns.tolist() == list("zam")
    assert found.means.index.tolist() == list(SIX)


@pytest.mark.parametrize(
    ("method", "status", "left_out"),
    [("new", "failed", "a"), ("new", "skipped", "a"), ("old", "failed", "old")],
)
def test_a_newcomers_gap_costs_the_dataset_and_a_rivals_the_rival(
    scores_of, lose, method, status, left_out
):
    scores = scores_of({(name, "nb"): 0.5 for name in ("new", "newer", "old")})
    scores = lose(scores, f"method == '{method}' and dataset == 'a' and seed == 0", status)
    found = standings(scores, ["new", "newer"], "g_mean", False)
    assert found.left_out == [left_out]
    assert {*found.means.index, *found.means} == {"a", "b", "new", "newer", "old"} - {left_out}


def test_a_rival_with_no_rows_for_a_dataset_is_left_out(scores):
    partial = scores.query("method == 'old' and dataset == 'a'").assign(method="partial")
    found = standings(pd.concat([scores, partial]), ["new"], "g_mean", False)
    assert found.left_out == ["partial"]


@pytest.mark.parametrize(
    ("where", "left_out", "means"),
    [(" and classifier == 'svm'", [], {"b": 0.5, "a": 0.3}), ("", ["a"], {"b": 0.5})],
)
def test_what_everyone_skipped_counts_against_no_one(scores, lose, where, left_out, means):
    found = standings(lose(scores, f"dataset == 'a'{where}", "skipped"), ["new"], "g_mean", False)
    assert found.left_out == left_out
    assert found.means["old"].to_dict() == pytest.approx(means)


def test_nothing_to_compare_is_an_error_that_says_why(scores, lose):
    lost = lose(scores.query("dataset == 'a'"), "method == 'old' and seed == 1", "timed-out")
    lost = lost.query("classifier == 'nb'")
    with pytest.raises(MixboostError, match=r"\bold\b.* a .*timed-out.*no luck"):
        standings(lose(lost, "method == 'new'"), ["old"], "g_mean", False)
    with pytest.raises(MixboostError, match="rival"):
        standings(lost, ["new"], "g_mean", False)
