"""What the first list rests on: free text, weak categories, and no coincidences."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr
from sklearn.metrics import average_precision_score
from tests.ranking.test_rank import HIDDEN, KNOWN, claims

from mixboost.classifiers import FewShotClassifier
from mixboost.ranking.encoding import are_alike
from mixboost.ranking.ranking import false_alarm_rates
from mixboost.ranking.trust import combined_p_value


def precision(ranking):
    return average_precision_score(ranking["row"] <= KNOWN + HIDDEN, ranking["score"])


def test_free_text_counts_and_its_reasons_are_words(rank):
    rng = np.random.default_rng(0)
    words = ["lane", "door", "night", "bumper", "parked", "road", "window", "slow", "rear"]
    table = claims(300, shift=0)
    table["note"] = [
        " ".join([*rng.choice(words, 6), "cash urgent" if row < KNOWN + HIDDEN else "receipt"])
        for row in range(300)
    ]
    ranking = rank(table, target="fraud")
    X = table.drop(columns=["claim", "fraud"])
    scores = FewShotClassifier().fit(X, table["fraud"].notna()).decision_function(X[KNOWN:])
    alone = average_precision_score(np.arange(300 - KNOWN) < HIDDEN, scores)
    assert precision(ranking) >= max(alone - 0.05, 0.9)
    assert ranking["reasons"][:10].str.match("note has .*'cash', 'urgent'").all()
    assert ranking.attrs["verdict"][0].startswith("One column makes this list: 'note'")


def test_text_that_says_nothing_is_mostly_left_out():
    rng = np.random.default_rng(1)
    embedding = rng.normal(size=(300, 30))
    kept = [are_alike(embedding, np.arange(300), rng.permutation(300)[:6]) for _ in range(100)]
    assert 0.05 < np.mean(kept) < 0.35


def test_a_list_that_several_columns_make_names_them(rank):
    table = claims(300, shift=2)
    table.loc[: KNOWN + HIDDEN - 1, "x4"] += 2
    (line,) = [line for line in rank(table).attrs["verdict"] if "rest most on" in line]
    assert "'x2'" in line and "'x4'" in line


def test_a_rare_level_that_two_positives_share_does_not_fill_the_list(rank):
    state = np.random.default_rng(0).integers(1, 45, 1000)
    state[[0, 1, *range(100, 110)]] = 0
    names = [f"{'abcdefghi'[each % 9]}{'vwxyz'[each // 9]}" for each in state]
    table = claims(1000, shift=0)[["x0", "x1", "fraud"]].assign(state=names)
    assert (state[rank(table, target="fraud")["row"][:20] - 1] == 0).sum() <= 2


def test_many_weak_categories_add_up(rank):
    rng = np.random.default_rng(0)
    is_positive = np.arange(600) < KNOWN + HIDDEN
    codes = np.where(
        rng.random((600, 20)) < 0.3 * is_positive[:, None], 0, rng.integers(4, size=(600, 20))
    )
    table = pd.DataFrame(np.array(list("abcd"))[codes]).assign(fraud=claims()["fraud"])
    assert precision(rank(table)) > 1.1 * precision(rank(table, method=FewShotClassifier))


def test_the_columns_are_chosen_without_the_positive_that_is_left_out(rank, tmp_path):
    """With three positives their rare level is kept, and with two of them it is a coincidence."""
    shop = np.random.default_rng(0).integers(1, 45, 1000)
    shop[[0, 1, 2, *range(100, 110)]] = 0
    names = [f"{'abcdefghi'[each % 9]}{'vwxyz'[each // 9]}" for each in shop]
    table = claims(1000, shift=0)[["x0", "x1", "fraud"]].assign(shop=names)
    assert (shop[rank(table, target="fraud")["row"][:20] - 1] == 0).sum() >= 8
    left_out = pd.read_csv(tmp_path / "left-out.csv").set_index("row")["rank"]
    assert left_out[[1, 2, 3]].median() > 50 and left_out.is_unique


def test_a_few_groups_of_noise_do_not_beat_chance(rank):
    for seed in range(4):
        table = claims(201, seed, shift=0).assign(site=np.arange(201) % 4)
        table.loc[200, "site"] = 4
        assert rank(table, target="fraud", group="site").attrs["beats_chance"] is False


def test_a_tie_is_a_false_alarm():
    scores = np.array([3.0, 1.0, 1.0, 0.0])
    assert false_alarm_rates(scores, scores, in_reference=True).tolist() == [0.25, 0.75, 0.75, 1]


def test_stouffers_variance_is_doubled_and_a_group_counts_once():
    p_value = combined_p_value(ndtr(np.full(4, -1.0)), groups=np.array([5, 5, 5, 7]))
    assert p_value == pytest.approx(ndtr(-1))
