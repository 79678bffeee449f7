"""What is made of a user's labels and features, and what they are told."""

import numpy as np
import pandas as pd
import pytest

from mixboost.data.catalogue import load_tasks
from mixboost.data.options import TableOptions
from mixboost.errors import MixboostError

ROWS = 30
X = np.random.default_rng(0).normal(size=ROWS)
SHUFFLED = np.random.default_rng(1).permutation(ROWS)


def load(labels=(0, 0, 1), features=None, **options):
    columns = {"x": X, **(features or {}), "label": list(labels) * (ROWS // len(labels))}
    (task,) = load_tasks([pd.DataFrame(columns)], TableOptions(**options))
    return task, " ".join(task.notes)


@pytest.mark.parametrize(
    "labels",
    [("no", "no", "yes"), (True, True, False), (2, 2, -7), (0.5, 0.5, 1.5), ("1", "1.0", "0")],
)
def test_the_rarer_of_two_classes_is_the_minority(labels):
    task, notes = load(labels)
    assert task.y.tolist() == [0, 0, 1] * 10
    assert f"is 'label': the minority is '{labels[2]}' (10 of 30 rows)" in notes


@pytest.mark.parametrize(
    ("labels", "chosen"),
    [(("a", "b", "c"), "b"), ((0.0, 1.0, 2.0), "1"), ((0, 1, 2), "1.0"), ((False, True), "true")],
)
def test_a_chosen_label_is_set_against_the_rest(labels, chosen):
    task, _ = load(labels, minority_label=chosen)
    assert np.flatnonzero(task.y).tolist() == list(range(1, ROWS, len(labels)))


def test_rows_without_a_label_are_skipped_or_the_majority_as_asked():
    labels = ("yes", "no", "no", None, None)
    with pytest.raises(MixboostError, match="--unlabelled skip"):
        load(labels)
    task, notes = load(labels, unlabelled="skip")
    assert task.y.tolist() == [1, 0, 0] * 6 and "Skipped 12 rows with no label" in notes
    assert load(labels, unlabelled="majority")[0].y.tolist() == [1, 0, 0, 0, 0] * 6


def test_another_column_can_be_the_target():
    task, _ = load(features={"sick": ["y"] + ["n"] * 29}, target="Sick")
    assert task.y.tolist() == [1] + [0] * 29 and task.X[:3, 1].tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": "ab"}, "equally common.*--minority-label"),
        ({"labels": X}, "measurements.*--target"),
        ({"labels": (0, 0, np.inf)}, "row 3.*infinite"),
        ({"target": "lable"}, "Did you mean 'label'"),
        ({"minority_label": "2"}, "The labels are '0', '1'"),
    ],
)
def test_an_ambiguous_target_is_asked_about(options, message):
    with pytest.raises(MixboostError, match=message):
        load(**options)


@pytest.mark.parametrize(
    ("cells", "values", "categorical"),
    [
        (["b", None, "a"], [1, np.nan, 0], True),
        (["a b", "A\xa0b.", "None"], [0, 0, 1], True),
        ([True, False, True], [1, 0, 1], True),
        (["<30", "30-60", ">60"], [1, 0, 2], True),
        (["2", "4", "more"], [0, 1, 2], True),
        (["1.5", "?", "None"], [1.5, np.nan, np.nan], False),
        (["−2", "n/a", " 1e3 "], [-2, np.nan, 1000], False),
    ],
)
def test_cells_become_numbers_or_codes(cells, values, categorical):
    task, notes = load(features={"c": cells * 10}, keep=("c",))
    np.testing.assert_array_equal(task.X[:3, 1], values)
    assert bool(task.categorical) == ("'c' (categories)" in notes) == categorical


def test_a_scale_with_a_few_words_is_categories():
    cells = ["1", "2"] * 97 + ["3 to 4", "more than 4"] * 3
    frame = pd.DataFrame({"visits": cells, "label": np.arange(200) % 7 == 0})
    assert load_tasks([frame])[0].levels == {0: ("1", "2", "3 to 4", "more than 4")}


def test_free_text_is_a_feature_and_names_are_an_identifier():
    notes = [f"the {SHUFFLED[row]} parcels were left outside" for row in range(ROWS)]
    task, said = load(features={"note": notes, "who": [f"Ann Lee{row}" for row in SHUFFLED]})
    assert task.texts == (1,) and "'note' (free text)" in said and "Left out 'who'" in said


def test_a_frames_own_types_are_respected():
    features = {
        "grade": pd.Categorical([30, 10, 20] * 10, categories=[30, 20, 10, 5]),
        "count": pd.array([4, None, 6] * 10, dtype="Int64"),
    }
    task, _ = load(features=features, keep=("grade", "count"))
    np.testing.assert_array_equal(task.X[:3, 1:], [[2, 4], [0, np.nan], [1, 6]])
    assert task.categorical == (1,)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("person", [f"p{row}" for row in SHUFFLED]),
        ("n", np.arange(ROWS) + 1),
        ("n", SHUFFLED),
        ("customerID", SHUFFLED * 17),
        ("patient_id", SHUFFLED * 17),
        ("nothing", [np.nan] * ROWS),
    ],
)
def test_identifiers_and_empty_columns_are_left_out(name, values):
    task, notes = load(features={name: values, "colour": ["red", "blue"] * 15})
    assert (task.X.shape[1], task.categorical) == (2, (1,))
    assert f"Left out {name!r}" in notes


def test_gaps_are_counted():
    assert "Missing values: 1 of 30" in load(features={"x": [np.nan, *X[1:]]})[1]


@pytest.mark.parametrize("labels", [("no", "NO", "Yes"), ("", "", "yes"), (None, None, 1)])
def test_letter_case_does_not_count_and_empty_labels_beside_one_value_are_the_majority(labels):
    assert load(labels)[0].y.tolist() == [0, 0, 1] * 10


@pytest.mark.parametrize("labels", [("no", "no", None), ("no", "no", "no", "yes", None)])
def test_other_empty_labels_are_refused(labels):
    with pytest.raises(MixboostError, match="the label is missing"):
        load(labels)


def test_a_label_padded_with_nul_is_that_label(tmp_path):
    (tmp_path / "padded.csv").write_text("x,label\n0.5,no\n0.1,no\n0.7,yes\0\n")
    assert load_tasks([tmp_path / "padded.csv"])[0].y.tolist() == [0, 0, 1]
