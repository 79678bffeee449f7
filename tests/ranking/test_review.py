"""The second day: worksheets go out, come back, and teach the list."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from tests.ranking.test_rank import HIDDEN, KNOWN, claims, fresh

import mixboost
from mixboost.data.catalogue import open_table
from mixboost.data.options import TableOptions
from mixboost.data.user_table import user_table
from mixboost.errors import MixboostError
from mixboost.ranking.candidates import candidates_of
from mixboost.ranking.ranker import Ranker
from mixboost.ranking.ranking import is_plain_sample
from mixboost.ranking.reviews import State, open_worksheets, reviews_of
from mixboost.ranking.worksheet import save_worksheet, worksheet_rows

ROWS = [11, 31, 41]
OUTCOMES = ["yes", "no", "unsure"]


def fill(path, is_positive):
    workbook = load_workbook(path)
    for _, row, outcome, *_ in workbook.active.iter_rows(min_row=2):
        outcome.value = "yes" if is_positive(row.value) else "no"
    workbook.save(path)


def candidates(table, new=None):
    read = user_table(*open_table(table), TableOptions(target="fraud"), for_ranking=True)
    return candidates_of(read, None if new is None else open_table(new)[1])


def reviewed(table, *worksheets, new=None):
    """Return the numbers of the rows that were found, and of those that were cleared."""
    reviews = reviews_of(candidates(table, new), open_worksheets(worksheets, []), Path("none"))
    return [
        (np.flatnonzero(reviews.states == state) + 1).tolist()
        for state in (State.FOUND, State.CLEARED)
    ]


def worksheet(table, new=None, rows=ROWS):
    top = pd.DataFrame({"rank": range(1, len(rows) + 1), "row": rows, "reasons": "why"})
    return worksheet_rows(candidates(table, new), top)


def filled(table, new=None):
    header, *rows = worksheet(table, new)
    return pd.DataFrame(rows, columns=header).assign(outcome=OUTCOMES)


def test_three_rounds_from_the_command_line(cli, here):
    claims(200, shift=3).to_csv("claims.csv", index=False)
    command = ["rank", "claims.csv", "--top", 10, "--out", "out"]
    mixboost.rank("claims.csv", top=10, out="out")
    fill("out/review-1.xlsx", lambda row: row <= KNOWN + HIDDEN)
    mixboost.rank("claims.csv", top=10, out="out", reviewed="out")
    fill("out/review-2.xlsx", lambda row: row <= KNOWN + HIDDEN)
    paths = [here / "out/review-2.xlsx", here / "out/review-1.xlsx"]
    before = [path.read_bytes() for path in paths]
    said = cli(*command, "--reviewed", *paths).stdout

    second, first, third = (pd.read_excel(path) for path in (*paths, "out/review-3.xlsx"))
    hits = [(sheet["outcome"] == "yes").sum() for sheet in (first, second)]
    line = f"found {sum(hits)} positives in 20 rows: by round, {hits[0]} of 10 and {hits[1]} of 10."
    assert line in said.splitlines()[0] and line in (here / "out/report.html").read_text()
    assert pd.read_csv("out/rounds.csv")["found"].tolist() == hits
    ranking = pd.read_csv("out/ranking.csv")
    assert set(ranking["row"]) == set(range(KNOWN + 1, 201)) - {*first["row"], *second["row"]}
    assert third["row"].tolist() == ranking["row"][:10].tolist() and third["outcome"].isna().all()
    assert [path.read_bytes() for path in paths] == before

    frames = [sheet[["row", "outcome"]] for sheet in (first, second)]
    again = mixboost.rank("claims.csv", reviewed=frames, top=10, out="elsewhere")
    assert np.allclose(again["score"], ranking["score"])


def test_the_list_learns_to_leave_look_alikes(rank):
    X = np.random.default_rng(0).normal(size=(500, 4))
    X[:120, 0] += 5
    X[50:120, 1] += 2.5  # look-alikes, which the known positives lean towards
    X[:3, 1] += 1.5
    table = pd.DataFrame(X).add_prefix("x").assign(fraud=["yes"] * 3 + [None] * 497)
    first = rank(table)["row"]
    outcomes = pd.DataFrame({"row": first[:30], "outcome": first[:30] <= 50})
    second = rank(table, reviewed=outcomes)["row"]
    assert (second[:20] <= 50).sum() >= (first[30:50] <= 50).sum() + 5


def test_most_members_learn_from_a_cleared_row_and_none_of_those_scores_it():
    task = candidates(claims()).table.task
    is_cleared = np.arange(600) >= 580
    learned = []

    class Recorder:
        is_default = False
        map = staticmethod(lambda function, items: list(map(function, items)))

        def fit(self, training, names):
            learned.append(np.isin(task.X[is_cleared, 0], training.X[:, 0]))
            return lambda X: 1.0 * np.isin(X[:, 0], training.X[:, 0])

    ranker = Ranker(task, is_cleared, {}, Recorder(), 0, lambda *_: None)
    assert (np.mean(learned, axis=0) == 0.75).all() and not ranker.ordinary_scores.any()


def test_positives_that_the_list_found_are_no_evidence_for_it(rank, tmp_path):
    table = claims(300, shift=0)
    first = rank(table)
    left_out = (tmp_path / "left-out.csv").read_text()
    top = first[["row"]][:20].assign(outcome=["yes", "no"] * 10)
    assert rank(table, reviewed=top).attrs["beats_chance"] is False
    assert (tmp_path / "left-out.csv").read_text() == left_out

    table.loc[top["row"] - 1, "fraud"] = top["outcome"].to_numpy()
    typed = rank(table)
    assert typed.attrs["beats_chance"] is None and "--reviewed" in " ".join(typed.attrs["verdict"])
    assert not typed["row"].isin(top["row"]).any() and not (tmp_path / "left-out.csv").exists()


def test_a_yes_typed_over_a_label_is_noticed_by_its_worksheet(rank):
    table = claims(100, shift=0).fillna("no")
    table.loc[rank(table)["row"][:7] - 1, "fraud"] = "yes"
    said = rank(table).attrs
    assert said["beats_chance"] is None and "review-1.xlsx listed" in " ".join(said["verdict"])


def test_only_many_cleared_rows_that_score_like_the_rest_are_a_plain_sample():
    place = np.arange(4000)
    assert is_plain_sample(place % 3 == 0, place % 3 > 0)
    assert not is_plain_sample(place < 1500, place >= 1500)
    assert not is_plain_sample(place == 2000, place != 2000)


def test_cleared_rows_do_not_bias_the_false_alarm_rate(rank):
    table = claims(1200, hidden=0, shift=2)
    cleared = rank(table)[["row"]][:60].assign(outcome="no")
    rates = rank(table, fresh(3000), reviewed=cleared)["false_alarm_rate"]
    assert 0.035 <= (rates <= 0.05).mean() <= 0.065


def test_no_model_scores_the_group_of_a_reviewed_row_that_it_saw(rank):
    class Recogniser:
        def fit(self, X, y):
            self.seen = {row.tobytes() for row in X}

        def decision_function(self, X):
            return np.array([row.tobytes() in self.seen for row in X]) * 1.0

        predict = decision_function

    table = claims(300)
    copies = pd.concat([table, table.assign(fraud=None, claim=table["claim"] + "b")])
    outcomes = pd.DataFrame({"row": range(50, 90), "outcome": ["yes", "no"] * 20})
    assert not rank(copies, reviewed=outcomes, method=Recogniser)["score"].any()


def test_a_new_files_rows_are_reviewed_and_known_ones_are_marked(rank):
    table = claims(300, shift=2).assign(customer_id=[f"K{row % 100}" for row in range(300)])
    new = pd.concat([fresh(30).assign(customer_id=[f"K{n}" for n in range(5, 35)]), table[2:3]])
    first = rank(table, new, target="fraud")
    reasons = first.set_index("row")["reasons"]
    assert reasons[1].startswith("same customer_id as a positive (row 6 of the table)")
    assert reasons[31] == "already a positive: same claim as row 3 of the table"
    sheet = pd.read_excel(first.attrs["worksheet"]).assign(outcome="no")
    assert len(sheet) == 20 and 31 not in sheet["row"].tolist()
    second = rank(table, new, target="fraud", reviewed=sheet)
    assert set(second["row"]) == set(range(1, 32)) - set(sheet["row"])


def test_a_second_copy_of_a_cleared_row_is_not_handed_out_again(rank):
    table = claims(100, shift=2)
    twice = pd.concat([table, table[10:11]])
    ranking = rank(twice, reviewed=pd.DataFrame({"row": [11], "outcome": "no"}), top=100)
    assert ranking.set_index("row")["reasons"][101] == "already cleared: same claim as row 11"
    assert 101 not in pd.read_excel(ranking.attrs["worksheet"])["row"].tolist()


def test_a_worksheet_is_never_replaced(tmp_path):
    rows = worksheet(claims(60))
    first = save_worksheet(rows, tmp_path, [])
    fill(first, bool)
    content = first.read_bytes()
    (tmp_path / "review-2.xlsx").write_text("something else")
    assert save_worksheet(rows, tmp_path, []) == first
    assert save_worksheet(rows[:-1], tmp_path, []).name == "review-3.xlsx"
    assert save_worksheet(rows[:-2], tmp_path, ["review-7 Ann.csv"]).name == "review-8.xlsx"
    assert first.read_bytes() == content


def test_a_worksheet_has_the_users_columns_as_text_and_a_choice(tmp_path):
    table = claims(60).assign(claim=[f"=1+{row}\x07" for row in range(60)], Outcome="#N/A!")
    table = table.assign(id=[f"{row:04}" for row in range(60)])
    sheet = load_workbook(save_worksheet(worksheet(table), tmp_path, [])).active
    first = {heading.value: cell for heading, cell in zip(sheet[1], sheet[2], strict=True)}
    assert list(first)[:6] == ["rank", "row", "outcome", "reasons", "claim", "id"]
    assert "fraud" not in first and first["Outcome (yours)"].value == "#N/A!"
    assert (first["claim"].value, first["claim"].data_type) == ("=1+10", "s")
    assert first["id"].value == "0010" and first["x0"].value == pytest.approx(table["x0"][10])
    (choice,) = sheet.data_validations.dataValidation
    assert "yes,no" in choice.formula1 and str(choice.sqref) == "C2:C4"


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text(max_size=8), min_size=3, max_size=3),
    st.permutations(range(3)),
    st.sampled_from([None, (",", "."), (";", ","), ("\t", ",")]),
    st.booleans(),
)
def test_a_worksheet_comes_back_however_it_was_sorted_and_saved(
    tmp_path_factory, texts, order, marks, has_identifier
):
    table = claims(60).assign(note=[f"n{text}" for text in texts] * 20, code=["01", "2", "x"] * 20)
    table["day"] = pd.date_range("2025-01-01", periods=60, freq="5D")[np.arange(60) * 7 % 60]
    table = table if has_identifier else table.drop(columns="claim")
    sheet = filled(table).iloc[list(order)]
    path = tmp_path_factory.mktemp("saved") / ("review.csv" if marks else "review.xlsx")
    if marks:
        sheet["day"] = pd.to_datetime(sheet["day"]).dt.strftime("%d/%m/%Y")
        sheet.to_csv(path, sep=marks[0], decimal=marks[1], float_format="%.7g", index=False)
    else:
        sheet.to_excel(path, index=False)
    assert reviewed(table, path) == [[11], [31]]


@pytest.mark.parametrize(
    "outcomes", [["YES", "No.", None], [True, False, None], [1.0, 0, "?"], ["fraud", "n", " "]]
)
def test_an_outcome_is_spelt_as_a_label_may_be(outcomes):
    table = claims(60).replace("yes", "Fraud")
    assert reviewed(table, pd.DataFrame({"Row": ROWS, "Outcome": outcomes})) == [[11], [31]]


def test_rows_are_found_by_their_identifier_in_a_table_that_has_changed():
    table = claims(60)
    later = table[::-1].assign(x0=table["x0"] + 1)
    assert reviewed(later, filled(table)) == [[50], [30]]


@pytest.mark.parametrize("counter", [{}, {"Unnamed: 0": range(59)}])
def test_a_table_that_has_changed_under_its_row_numbers_is_noticed(counter):
    table = claims(60).drop(columns="claim")
    sheet = filled(table[:59].assign(**counter))
    with pytest.raises(MixboostError, match=r"row 31 of .* does not have .* has changed under"):
        reviewed(table.drop(20).assign(**counter), sheet)


def test_an_identifier_that_both_files_use_goes_to_the_row_with_those_values():
    table = claims(60)
    new = fresh(50).assign(claim=table["claim"][:50].to_numpy())
    assert reviewed(table, filled(table), filled(table, new), new=new) == [[11, 71], [31, 91]]


def test_identifiers_that_were_given_anew_are_noticed():
    table = claims(60).drop(columns="claim").assign(id=range(1, 61))
    with pytest.raises(MixboostError, match="not those of '31', but those of row 30"):
        reviewed(table.drop(20).assign(id=range(1, 60)), filled(table))


def test_every_sheet_of_a_workbook_is_read(tmp_path):
    table = claims(60)
    with pd.ExcelWriter(tmp_path / "both.xlsx") as writer:
        table.describe().to_excel(writer, sheet_name="Summary")
        filled(table)[:1].to_excel(writer, sheet_name="Ann", index=False)
        filled(table)[1:].to_excel(writer, sheet_name="Bo", index=False)
    assert reviewed(table, tmp_path / "both.xlsx") == [[11], [31]]


def test_where_the_positives_are_labelled_no_an_outcome_needs_other_words():
    table = claims(60).replace("yes", "no")
    with pytest.raises(MixboostError, match="Write positive for a row like your positives"):
        reviewed(table, filled(table))
    assert reviewed(table, filled(table).assign(outcome=["positive", "negative", ""])) == [
        [11],
        [31],
    ]


def test_outcomes_that_were_not_given_are_pointed_out(rank):
    fill(rank(claims(100, shift=2)).attrs["worksheet"], lambda row: row <= KNOWN + HIDDEN)
    assert "has not learned from the outcomes in" in rank(claims(100, shift=2)).attrs["verdict"][0]


def test_bare_row_numbers_are_never_a_new_files():
    with pytest.raises(MixboostError, match="has no row 70"):
        reviewed(claims(60), pd.DataFrame({"row": [70], "outcome": "no"}), new=fresh(90))


def test_an_identifier_with_thousands_comes_back():
    table = claims(60).assign(claim=[f"{1_200_000 + row:,}" for row in range(60)])
    assert reviewed(table, filled(table)) == [[11], [31]]


def test_without_an_identifier_the_cells_tell_a_new_files_rows_from_the_tables():
    table = claims(60).drop(columns="claim")
    new = fresh(50).drop(columns="claim")
    assert reviewed(table, filled(table), filled(table, new), new=new) == [[11, 71], [31, 91]]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"row": [9, 9], "outcome": ["yes", "no"]}, "conflict: .*row 1 says yes, and .*row 2 says"),
        ({"row": [2], "outcome": ["no"]}, "conflict: the label in row 2 of frame 'data' says yes"),
        ({"row": [9], "outcome": ["maybe"]}, "row 1, column 'outcome': 'maybe' is no outcome"),
        ({"row": [61], "outcome": ["no"]}, "has no row 61"),
        ({"row": [0], "outcome": ["no"]}, "is no row's number"),
        ({"row": [9], "result": ["no"]}, "has no column 'outcome'"),
        ({"line": [9], "outcome": ["no"]}, "has no column 'row'"),
        ({"claim": ["Z9"], "outcome": ["no"]}, "'Z9' is not in frame 'data'"),
        ({"claim": ["C-0-9"], "x0": 7, "x1": 7, "outcome": ["no"]}, "most of its values differ"),
    ],
)
def test_what_is_wrong_with_a_worksheet_is_named(columns, message):
    with pytest.raises(MixboostError, match=message):
        reviewed(claims(60), pd.DataFrame(columns))


def test_a_folder_gives_its_worksheets_and_nothing_else(tmp_path):
    table = claims(60)
    table.to_csv(tmp_path / "claims.csv")
    (tmp_path / "~$review-1.xlsx").write_text("a lock")
    with pytest.raises(MixboostError, match="has no worksheet"):
        reviewed(table, tmp_path)
    filled(table).to_csv(tmp_path / "from Ann.csv")
    filled(table).to_excel(tmp_path / "review-1.xlsx")
    (tmp_path / "review-1.pdf").write_text("printed")
    assert reviewed(table, tmp_path) == [[11], [31]]
    table[["claim"]].assign(outcome="no").to_csv(tmp_path / "answers.csv")
    with pytest.raises(MixboostError, match="has a column 'outcome' but none 'row'"):
        reviewed(table, tmp_path)


def test_a_table_without_empty_labels_has_no_cleared_rows():
    table = claims(60).fillna("no")
    assert reviewed(table, filled(table)) == [[11], [31]]
