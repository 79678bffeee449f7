"""Each rule and each claim, on scores made up so that the verdict is known."""

import numpy as np
import pandas as pd
import pytest

from mixboost.analysis import significance
from mixboost.analysis.significance import Posterior
from mixboost.data.catalogue import Loaded
from mixboost.data.task import Task
from mixboost.paper import claims, posteriors
from mixboost.paper.claims import FAILS, HOLDS, UNDECIDED, ahead, believed, gained, spread
from mixboost.paper.study import ABLATION_TASKS, Study

DATASETS = [*ABLATION_TASKS, *(f"other-{i}" for i in range(15))]
EW, R = "mixboost-ew", "mixboost-r"
# The mean of each (method, k), were the paper right.
AS_CLAIMED = {
    ("none", 4): 0.3,
    ("smote", 4): 0.4,
    ("swim", 4): 0.5,
    (R, 4): 0.6,
    **{(EW, k): mean for k, mean in {2: 0.45, 3: 0.55, 4: 0.7, 7: 0.74, 10: 0.8}.items()},
    **{(f"{EW}[ratio={r}]", 4): mean for r, mean in {0.5: 0.6, 2: 0.75, 3: 0.78, 5: 0.8}.items()},
    ("mixboost-1-iter", 4): 0.65,
    ("mixboost-uniform", 4): 0.64,
    ("mixboost-onehot", 4): 0.63,
}


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(significance, "DRAWS", 200)


def scores_of(means, noise=0.01, datasets=DATASETS, seeds=5):
    """A mean and the noise are each one number, or one per dataset."""
    rows = [
        (dataset, str(k), seed, method, mean + step * (seed - (seeds - 1) / 2))
        for (method, k), each in means.items()
        for dataset, mean, step in np.broadcast(datasets, each, noise)
        for seed in range(seeds)
    ]
    scores = pd.DataFrame(rows, columns=["dataset", "minority_rows", "seed", "method", "g_mean"])
    return scores.assign(classifier="nb", status="ok", roc_auc=scores["g_mean"])


def draws(observed, low, high):
    """The observed row, then resampled rows with this interval."""
    return pd.DataFrame([observed, *[low, high] * 20])


def posterior(right, datasets=20):
    return Posterior(0, 1 - right, right, datasets, None)


def judge(scores, right=1.0, seeds=5):
    tasks = Loaded()
    tasks += [Task(name, name, name, name, None, None) for name in DATASETS]
    tests = {4: posteriors.Test(posterior(right), sources=posterior(0.5))}
    return claims.table(scores, Study(tasks, range(seeds)), tests)


def on_first(count, there, elsewhere):
    return np.where(np.arange(len(DATASETS)) < count, there, elsewhere)


@pytest.mark.parametrize(
    ("wins", "datasets", "verdict"),
    [
        ((4, 2, 5), 5, HOLDS),
        ((3, 2, 4), 5, UNDECIDED),
        ((3, 2, 3), 5, FAILS),
        ((4, 4, 4), 4, UNDECIDED),
        ((0, 0, 0), 4, UNDECIDED),
    ],
)
def test_a_count_must_reach_the_share_and_a_tie_is_no_win(wins, datasets, verdict):
    margins = draws(*(0.001 * (np.arange(datasets) < count) for count in wins))
    assert ahead(margins, 4 / 5) == (f"{wins[0]} of {datasets} [{wins[1]}, {wins[2]}]", verdict)


@pytest.mark.parametrize(
    ("gain", "verdict"),
    [
        ((0.05, 0.001, 0.1), HOLDS),
        ((0.005, 0.001, 0.009), HOLDS),
        ((0.05, 0, 0.1), UNDECIDED),
        ((-0.05, -0.1, 0.01), UNDECIDED),
        ((0.005, -0.001, 0.009), FAILS),
        ((-0.05, -0.1, -0.02), FAILS),
    ],
)
def test_a_mean_gain_holds_clear_of_zero_and_fails_short_of_the_rope(gain, verdict):
    on_two_datasets = draws(*([2 * each, 0] for each in gain))
    assert gained(on_two_datasets, "gain")[1] == verdict


def test_one_dataset_without_scores_leaves_a_claim_undecided():
    for gains in (draws(*[[1] * 9 + [np.nan]] * 3), pd.DataFrame()):
        assert ahead(gains, 0.5) == gained(gains, "gain") == claims.INCOMPLETE
    assert claims.INCOMPLETE[1] == UNDECIDED


def test_a_posterior_must_be_convincing_and_over_six_datasets():
    for right, verdict in {0.96: HOLDS, 0.95: UNDECIDED, 0.06: UNDECIDED, 0.04: FAILS}.items():
        measured, found = believed(posterior(right, 6), "EW")
        assert (found, f"{right:.3f}" in measured) == (verdict, True)
        assert believed(posterior(right, 5), "EW")[1] == UNDECIDED


@pytest.mark.parametrize(
    ("ratios", "verdict"),
    [
        ([0.81] * 6, HOLDS),
        ([1.24] * 6, HOLDS),
        ([0.79] * 6, FAILS),
        ([1.26] * 6, FAILS),
        ([1, 1.5] * 3, UNDECIDED),
        ([0.6, 1] * 3, UNDECIDED),
    ],
)
def test_spreads_are_alike_if_the_whole_interval_of_their_ratio_is(ratios, verdict):
    ours = scores_of({(EW, 4): 0.7}, 0.1 * np.array(ratios), DATASETS[:6], seeds=3)
    scores = pd.concat([ours, scores_of({("swim", 4): 0.5}, 0.1, DATASETS[:6], seeds=3)])
    measured, found = spread(scores)
    assert found == verdict
    assert measured.startswith(f"{0.1 * np.mean(ratios):.3f} against 0.100")
    assert spread(scores[1:])[1] == UNDECIDED  # five complete datasets


def test_every_claim_holds_if_the_paper_is_right_and_measures_its_own_gain():
    table = judge(scores_of(AS_CLAIMED))
    assert table.data["verdict"].tolist() == [HOLDS] * 13
    assert table.data.notna().all(axis=None)
    measured = table.data.set_index("where")["measured"]
    gains = {
        "Table V": 0.05,
        "Table VI": 0.06,
        "Table VII": 0.07,
        "Figure 6": 0.09,
        "Figure 7": 0.04,
    }
    for where, gain in gains.items():
        assert f"{gain:+.3f} [" in measured[where]
    shown = [(a.text, a.detail, c.text, b.text) for a, b, c in table.rows]
    assert shown == list(table.data.itertuples(index=False, name=None))
    assert (table.name, "5 seeds" in table.title) == ("claims", True)
    assert table.markdown().count(f"**{HOLDS}**") == 13


def test_every_claim_fails_if_the_paper_is_wrong():
    scores = scores_of({cell: 1 - mean for cell, mean in AS_CLAIMED.items()})
    scores.loc[scores["method"] == "swim", "g_mean"] = 0.5  # with no spread to speak of
    scores.loc[(scores["method"] == "swim") & (scores["seed"] == 0), "g_mean"] = 0.501
    assert judge(scores, right=0).data["verdict"].tolist() == [FAILS] * 13


def test_each_count_is_of_its_own_methods_metric_and_datasets():
    changes = {
        ("none", 4): on_first(1, 0.9, 0.3),
        ("smote", 4): np.roll(on_first(1, 0.9, 0.4), 10),
        ("swim", 4): np.roll(on_first(1, 0.9, 0.5), 11),
        (R, 4): np.roll(on_first(1, 0.1, 0.6), 12),
        (EW, 3): np.roll(on_first(4, 0.55, 0.1), 1),
        ("mixboost-uniform", 4): on_first(5, 0.64, 1),
    }
    scores = scores_of(AS_CLAIMED | changes)
    scores.loc[scores["method"] == "swim", "roc_auc"] = 0.1
    scores.loc[(scores["method"] == "swim") & scores["dataset"].isin(DATASETS[:2]), "roc_auc"] = 1
    data = judge(scores).data
    counts = data[data["measured"].str.match(r"\d+ of")]
    assert counts["measured"].str.split().str[0].tolist() == ["17", "16", "17", "18", "4"]
    assert counts["verdict"].tolist() == [HOLDS, FAILS, HOLDS, FAILS, HOLDS]
    assert data.set_index("where").at["Table VI", "verdict"] == HOLDS


def test_one_dataset_short_of_the_papers_count_fails():
    short = {(EW, 4): on_first(4, 0.1, 0.7), (R, 4): on_first(4, 0.1, 0.6)}
    scores = scores_of(AS_CLAIMED | short | {(EW, 3): on_first(2, 0.1, 0.55)})
    scores.loc[scores["method"] == EW, "roc_auc"] = 1
    data = judge(scores).data
    counts = data[data["measured"].str.match(r"\d+ of")]
    assert counts["measured"].str.split().str[0].tolist() == ["16", "16", "16", "20", "3"]
    assert counts["verdict"].tolist() == [FAILS, FAILS, FAILS, HOLDS, FAILS]


def test_intervals_and_posteriors_answer_to_the_seeds_noise():
    means = AS_CLAIMED | {(R, 4): 0.7}
    noisy = {cell: means.pop(cell) for cell in [(R, 4), (EW, 10)]}
    data = judge(pd.concat([scores_of(means), scores_of(noisy, noise=-0.2)])).data
    assert data.set_index("where").at["Figure 7", "verdict"] == UNDECIDED
    (selection,) = data.loc[data["claim"].str.contains("selection"), "measured"]
    assert selection.count("0.000") == 2  # the observed means are equal


def test_a_dataset_without_rows_is_not_quietly_dropped():
    scores = scores_of(AS_CLAIMED).query("method != @R and dataset != 'pima'")
    data = judge(scores).data
    assert data.loc[data["verdict"] != UNDECIDED, "where"].tolist() == [
        "Tables III, IV",
        "Figure 5",
    ]


def test_with_fewer_than_five_seeds_nothing_is_judged():
    table = judge(scores_of(AS_CLAIMED, seeds=4), seeds=4)
    assert set(table.data["verdict"]) == {UNDECIDED}
    assert any("5 seeds" in note for note in table.notes)
