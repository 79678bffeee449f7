"""Summaries, tests and verdicts, on scores made up so that the answer is known."""

import numpy as np
import pandas as pd
import pytest

from mixboost.analysis.drift import drift
from mixboost.analysis.significance import by_source, signed_rank
from mixboost.analysis.standings import standings
from mixboost.analysis.summary import Estimate, best, resampled_best
from mixboost.errors import MixboostError
from mixboost.paper.published import published_cells, verdict


def scores_of(means, datasets=("a", "b"), seeds=4):
    """Each (method, classifier) scores its mean, give or take 0.01 from seed to seed."""
    rows = [
        (dataset, "4", seed, method, classifier, "ok", "", mean + 0.01 * (-1) ** seed)
        for (method, classifier), mean in means.items()
        for dataset in datasets
        for seed in range(seeds)
    ]
    names = ["dataset", "minority_rows", "seed", "method", "classifier", "status", "reason"]
    scores = pd.DataFrame(rows, columns=[*names, "g_mean"])
    return scores.assign(fold=0, roc_auc=scores["g_mean"], brier=scores["g_mean"])


MEANS = {("new", "nb"): 0.6, ("new", "svm"): 0.6, ("old", "nb"): 0.3, ("old", "svm"): 0.7}


def test_a_cell_is_the_best_mean_and_names_its_winner():
    cell = best(scores_of(MEANS), ["new", "old"], 4).loc["a"]
    assert (cell["method"], cell["classifier"], cell["complete"]) == ("old", "svm", True)
    assert (cell["mean"], cell["sd"]) == pytest.approx((0.7, 0.01 * np.sqrt(4 / 3)))
    assert best(scores_of(MEANS), ["old"], 4, "brier").at["a", "classifier"] == "nb"


def test_a_failed_seed_makes_its_cell_incomplete_and_its_interval_void():
    scores = scores_of(MEANS)
    scores.loc[0, ["status", "g_mean"]] = "failed", np.nan
    assert best(scores, ["new"], 4)["complete"].to_dict() == {"a": False, "b": True}
    draws = resampled_best(scores, ["new"], 4)
    assert draws["a"].isna().all()
    assert Estimate.of(draws["b"].to_numpy()) == pytest.approx((0.6, 0.59, 0.61))


def test_pairing_by_classifier_takes_away_the_benefit_of_picking():
    paired, picked = (
        standings(scores_of(MEANS), ["new"], "g_mean", pick) for pick in (False, True)
    )
    assert paired.leaderboard()["method"].tolist() == ["new", "old"]
    assert picked.leaderboard()["method"].tolist() == ["old", "new"]
    duel = paired.head_to_head("new", {"a": "a", "b": "b"}).iloc[0]
    assert (duel["difference"], duel["wins"], duel["losses"]) == pytest.approx((0.1, 2, 0))
    assert np.isnan(duel["p_better"])


def test_a_dataset_the_newcomer_failed_on_is_left_out_for_everyone():
    scores = scores_of(MEANS)
    scores.loc[0, ["status", "g_mean"]] = "failed", np.nan
    found = standings(scores, ["new"], "g_mean", False)
    assert (found.left_out, found.means.index.tolist()) == (["a"], ["b"])
    with pytest.raises(MixboostError, match="On a it is failed"):
        standings(scores[scores["dataset"] == "a"], ["new"], "g_mean", False)


def test_the_published_table_gives_the_published_posterior():
    swim, mixboost = (published_cells().loc[(2, name, 4), "mean"] for name in ("swim", "mixboost"))
    found = signed_rank(swim, mixboost)
    assert (found.left, found.rope, found.right) == pytest.approx((0.001, 0, 0.999), abs=0.002)
    assert found.meaning("SWIM", "MixBoost").startswith("MixBoost is better")
    assert "Too few" in signed_rank(swim[:3], mixboost[:3]).meaning("SWIM", "MixBoost")
    assert signed_rank(swim, swim).rope == 1
    with pytest.raises(ValueError, match="every dataset"):
        signed_rank(swim, mixboost[1:])


def test_tasks_of_one_source_are_averaged():
    means = pd.Series({"x": 0.2, "y": 0.4, "z": 0.9})
    assert by_source(means, {"x": "s", "y": "s", "z": "t"}).tolist() == pytest.approx([0.3, 0.9])


def test_verdicts():
    assert [verdict(ours, 0.5) for ours in (0.44, 0.46, 0.54, 0.56)] == [
        "below",
        "agrees",
        "agrees",
        "above",
    ]


def test_drift_forgives_one_flipped_cell_but_not_a_shift_or_a_gap():
    reference = scores_of(MEANS, seeds=50)
    flipped, shifted, failed = (reference.copy() for _ in range(3))
    flipped.loc[0, "g_mean"] = 0
    shifted.loc[shifted["method"] == "old", "roc_auc"] += 0.002
    failed.loc[0, "g_mean"] = np.nan
    assert drift(flipped, reference).problems == []
    assert "old with nb drifted in 100 of 100 cells." in drift(shifted, reference).problems
    assert "a, k = 4, seed 0, new with nb" in drift(failed, reference).problems[0]
