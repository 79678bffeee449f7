"""`mixboost rank`, from a table to its ranking, its reasons and how far to trust it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from mixboost.errors import MixboostError
from mixboost.ranking.trust import compared_rows

KNOWN, HIDDEN = 6, 20


def claims(rows=600, seed=0, shift=5, hidden=HIDDEN):
    """The first rows are positives, and differ in x2 alone."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 5))).add_prefix("x")
    frame.loc[: KNOWN + hidden - 1, "x2"] += shift
    return frame.assign(
        claim=[f"C-{seed}-{row}" for row in range(rows)],
        region=rng.choice(["North", "South", "West"], rows),
        fraud=["yes"] * KNOWN + [None] * (rows - KNOWN),
    )


def fresh(rows, seed=1):
    return claims(KNOWN + rows, seed, shift=0)[KNOWN:].drop(columns="fraud")


def hits(ranking):
    return (ranking["row"][:15] <= KNOWN + HIDDEN).sum()


def test_the_command_finds_hidden_positives_and_names_their_cause(cli, here):
    claims().to_csv("claims.csv", index=False)
    said = cli("rank", "claims.csv", "--top", 15, "--out", "out").stdout
    ranking = pd.read_csv("out/ranking.csv")
    assert list(ranking) == ["rank", "row", "claim", "score", "false_alarm_rate", "reasons"]
    assert sorted(ranking["row"]) == list(range(KNOWN + 1, 601))
    assert ranking["claim"].tolist() == [f"C-0-{row - 1}" for row in ranking["row"]]
    assert ranking["score"].is_monotonic_decreasing and hits(ranking) >= 12
    assert np.allclose(ranking["false_alarm_rate"], ranking["rank"] / len(ranking))
    assert ranking["reasons"][:15].str.match(r"x2 = \d.* \(usually 0\.").sum() >= 14
    assert ranking["reasons"][15:].isna().all()
    in_top = (pd.read_csv("out/left-out.csv")["rank"] <= 15).sum()
    sentence = f"Left out one at a time, {in_top} of your 6 known positives would be in the top 15"
    assert said.startswith("One column makes this list: 'x2'") and "false alarm" not in said.lower()
    assert sentence in said and sentence in (here / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("positives", "start"), [(6, "6 known positives cannot tell yet"), (40, "Do not rely on this")]
)
def test_on_noise_the_first_sentence_says_so(rank, positives, start):
    said = rank(claims(shift=0).assign(fraud=np.arange(600) < positives)).attrs
    assert said["beats_chance"] is False and said["verdict"][0].startswith(start)


def test_a_left_out_positive_ranks_where_it_does_without_its_label(rank, tmp_path):
    table = claims(shift=2)
    rank(table)
    estimated = pd.read_csv(tmp_path / "left-out.csv").set_index("row")["rank"]
    for row in (estimated.idxmin(), estimated.idxmax()):
        ranking = rank(table.assign(fraud=table["fraud"].mask(table.index == row - 1)))
        actual = ranking.set_index("row")["rank"][row]
        assert abs(estimated[row] - actual) <= 5 + actual / 2


def test_a_sample_of_a_long_ranking_stands_for_all_of_it():
    places, weights = compared_rows(300_000, np.random.default_rng(0))
    assert len(places) < 5_000 and places[:500].tolist() == list(range(500))
    assert np.allclose(weights.cumsum(), places + 1, rtol=0.01)


def customers():
    """Customers' rows are nearly equal, and nothing else predicts."""
    rng = np.random.default_rng(0)
    customer = np.arange(600) % 120
    X = rng.normal(size=(120, 6))[customer] + rng.normal(size=(600, 6)) / 100
    frame = pd.DataFrame(X).add_prefix("x").assign(customer_id=customer + 1000)
    return frame.assign(fraud=(np.arange(600) < 12) * 1)


@pytest.mark.parametrize("is_new", [False, True])
def test_no_row_is_scored_by_a_model_that_saw_its_group(rank, is_new):
    tables = (customers()[:360], customers()[360:]) if is_new else (customers(),)

    def roc_auc(**options):
        ranking = rank(*tables, **options)
        return roc_auc_score(ranking["customer_id"] < 1012, ranking["score"])

    assert roc_auc() < 0.7 and roc_auc(group="none") > 0.9


def test_no_row_is_scored_by_a_model_that_saw_it(rank):
    class Recogniser:
        def fit(self, X, y):
            self.seen = {row.tobytes() for row in X}

        def predict(self, X):
            return self.decision_function(X)

        def decision_function(self, X):
            return np.array([row.tobytes() in self.seen for row in X]) * 1.0

    table = claims()
    copies = pd.concat([table, table.assign(fraud=None, claim=table["claim"] + "b")])
    assert not rank(copies, method=Recogniser)["score"].any()
    assert not rank(table, table[::-1], method=Recogniser)["score"].any()


@pytest.mark.parametrize("labelled", [False, True])
def test_one_in_a_hundred_new_ordinary_rows_has_a_false_alarm_rate_of_one_per_cent(rank, labelled):
    table = claims(2500, hidden=60 * labelled)
    if labelled:  # which tells the ordinary rows from the positives that hide among the others
        table.loc[1000:, "fraud"] = "no"
    rates = rank(table, fresh(4000))["false_alarm_rate"]
    assert 0.005 <= (rates <= 0.01).mean() <= 0.015 and rates.min() > 0


def test_a_new_file_is_read_by_its_column_names(rank, tmp_path):
    table, new = claims(), claims(100, seed=1).drop(columns="fraud")
    plain = rank(table, new)
    typed = new.iloc[::-1, ::-1].assign(region=new["region"].str.upper(), note="x")
    typed.rename(columns=str.title).to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    again = rank(table, tmp_path / "new.csv")
    assert again["claim"].tolist() == plain["claim"].tolist()
    assert np.allclose(again["score"], plain["score"])
    elsewhere = rank(table, new.assign(region="East"))
    assert elsewhere.equals(rank(table, new.assign(region="Mars"))) and hits(elsewhere) >= 12


def test_a_new_file_inherits_the_order_of_day_and_month(rank):
    days = pd.Timestamp("2025") + pd.to_timedelta(np.arange(600) * 61 % 365, "D")
    table = claims().assign(on=days.strftime("%d/%m/%Y"))
    first, second = (
        rank(table, fresh(1).assign(on=day), target="fraud") for day in ("02/11/2025", "2025-11-02")
    )
    assert first["score"][0] == second["score"][0]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (claims(), {"new": fresh(9).drop(columns="x3")}, "lacks 'x3'"),
        (claims(), {"new": fresh(9).assign(x3="high")}, "column 'x3': 'high' is no number"),
        (claims().assign(x3="$5"), {"new": fresh(9).assign(x3="¥5")}, "'¥5' is in ¥, not in"),
        (claims().assign(x3="5%"), {"new": fresh(9).assign(x3=0.05)}, "could be a fraction"),
        (claims().assign(x3="2025-01-01"), {"new": fresh(9).assign(x3="10:30")}, "is no date"),
        (customers(), {"new": customers().drop(columns="customer_id")}, "or give --group none"),
        (claims(), {"top": 0}, "--top must be from 1"),
        (claims(), {"classifier": "svm"}, "few-shot is a classifier itself"),
        (claims(), {"method": "swim[alpha=[1,2]]"}, "not a sweep"),
        (claims(), {"method": lambda X, y: 1 / 0}, "ZeroDivisionError"),
        (claims().assign(fraud=["a", "a", "b"] + [None] * 597), {}, "--minority-label"),
        ("pima", {}, "Give a table of yours"),
    ],
)
def test_what_cannot_be_ranked_is_named(rank, table, options, message):
    with pytest.raises(MixboostError, match=message):
        rank(table, **options)


def test_among_a_few_checked_rows_the_positives_may_be_the_commoner(rank):
    table = claims()
    table.loc[[100, 101], "fraud"] = "no"
    assert set(rank(table)["row"]) == set(range(KNOWN + 1, 601)) - {101, 102}


def test_with_one_group_of_positives_the_rest_is_ranked_and_nothing_is_promised(rank, capsys):
    table = customers().assign(fraud=(np.arange(600) == 0) * 1)
    assert len(rank(table)) == 595
    said = capsys.readouterr().err
    assert "Nothing shows how good" in said and "4 rows (121, 241, 361 and 481)" in said


def test_a_category_that_looks_like_a_number_is_matched_however_it_is_written(rank, capsys):
    table = claims().assign(region=["1", "02", "4+"] * 200)
    rank(table, fresh(4).assign(region=["1.0", "2", "4+", "7"]))
    assert "New categories in 'region': '7'." in capsys.readouterr().err


def test_the_order_of_the_columns_changes_nothing(rank):
    table = claims(200, shift=2)
    assert rank(table).equals(rank(table.iloc[:, ::-1], target="fraud"))


def test_identifiers_and_times_are_written_as_they_came(rank, tmp_path):
    times = pd.date_range("2025-01-01 00:30", periods=60, freq="D", tz="Asia/Tokyo")
    table = claims(60).assign(claim=[f"C{row}\r=1+1" for row in range(60)], at=times)
    rank(table, target="fraud", time="at")
    written = pd.read_csv(tmp_path / "ranking.csv").sort_values("row")
    assert written["claim"].tolist() == table["claim"][KNOWN:].tolist()
    assert written["at"].tolist() == list(map(str, times[KNOWN:]))


def test_the_callers_random_numbers_go_on_as_they_would_have(rank):
    np.random.seed(5)
    rank(claims(60))
    assert np.random.rand() == np.random.RandomState(5).rand()


def test_one_known_positive_is_enough(rank):
    assert hits(rank(claims().assign(fraud=[1] + [0] * 599))) >= 8


def test_a_new_file_of_another_scale_is_pointed_out(rank):
    said = [
        " ".join(rank(claims(), fresh(100).assign(x2=x2)).attrs["verdict"]) for x2 in (0.0, 50.0)
    ]
    assert ["check that the file has" in each for each in said] == [False, True]


def test_a_sampler_ranks_through_a_classifier(rank):
    assert hits(rank(claims(), method="smote", classifier="nb")) >= 12


def test_a_level_that_the_positives_share_is_found_among_many_and_in_a_wide_table(rank):
    rng = np.random.default_rng(2)
    shop = rng.integers(1, 30, 1000) * (np.arange(1000) >= KNOWN + HIDDEN)
    table = claims(1000, shift=0).assign(
        shop=[f"shop {'abcde'[s % 5]}{'uvwxyz'[s // 5]}" for s in shop]
    )
    table = pd.concat([pd.DataFrame(rng.normal(size=(1000, 45))).add_prefix("n"), table], axis=1)
    top = rank(table, target="fraud", top=10)[:10]
    assert top["reasons"].str.startswith("shop = shop au").sum() >= 9


def test_users_text_stays_text(cli, here):
    odd = "=HYPERLINK(1)<script>\x1b[2J"
    table = claims().rename(columns={"x2": "@x2<b>"})
    table.insert(0, "score", odd + table.pop("claim"))
    table.insert(0, "id", [f"{row:04}" for row in range(600)])
    table.to_csv("claims.csv", index=False)
    done = cli("rank", "claims.csv", "--out", "out")
    first = pd.read_csv("out/ranking.csv", dtype=str).iloc[0]
    assert first["score (yours)"].startswith(f"'{odd}") and first["reasons"].startswith("'@x2")
    assert first["id"] == f"{int(first['row']) - 1:04}"
    page = (here / "out/report.html").read_text()
    assert "<script>" not in page and "<b>" not in page and "&lt;script&gt;" in page
    assert "\x1b" not in done.stdout + done.stderr + page
