"""Tables in which nothing helps with new cases must not seem to hold anything."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from mixboost.data.catalogue import load_tasks, open_table
from mixboost.data.options import TableOptions
from mixboost.data.user_table import user_table
from mixboost.errors import MixboostError
from mixboost.experiment.splits import make_split

ROWS = 400
RNG = np.random.default_rng(0)
Y = RNG.permutation(ROWS) < 60
NOISE = pd.DataFrame(RNG.normal(size=(ROWS, 4))).add_prefix("x")
PERSON = RNG.permutation(ROWS) // 5
IS_ILL = (RNG.permutation(80) < 12)[PERSON]
VISITS = NOISE / 10 + RNG.normal(size=(80, 4))[PERSON]
# The minority rows come last.
PLACE = np.argsort(np.argsort(Y + RNG.random(ROWS)))

AMOUNT = np.random.default_rng(1).lognormal(7, 1, ROWS).round(2)
DAY = pd.Timestamp("2020") + pd.to_timedelta(np.random.default_rng(2).integers(999, size=ROWS), "D")


@pytest.fixture(autouse=True)
def the_same_draws_in_any_order():
    RNG.bit_generator.state = np.random.default_rng(3).bit_generator.state


def load(frame, y=Y, **options):
    (task,) = load_tasks([frame.assign(label=y)], TableOptions.among(options))
    return task


def features(task):
    return [name for name, position in task.columns if position is not None]


def roc_auc(task):
    found = []
    for seed in range(10):
        X, y, X_test, y_test = make_split(task, "all", seed)
        model = KNeighborsClassifier().fit(X, y)
        found.append(roc_auc_score(y_test, model.predict_proba(X_test)[:, 1]))
    return np.mean(found)


ENTITIES = {
    "patient": [f"P{each:03}" for each in PERSON],
    "customer_id": PERSON * 37 + 1000,
    "AccountNumber": PERSON,
    "card": 4_000_000_000_000_000_000 + PERSON,
    "c7": [f"{'kK'[at % 2]}-{each}" for at, each in enumerate(PERSON)],
    "who": [f"{'abcdefghij'[each % 10]} {'abcdefgh'[each // 10]}son" for each in PERSON],
    "id": [str(each) if each % 9 else f"A{each}" for each in PERSON],
}


@pytest.mark.parametrize("name", ENTITIES)
def test_an_entity_is_no_feature_and_keeps_its_rows_together(name):
    task = load(VISITS.assign(**{name: ENTITIES[name]}), IS_ILL)
    assert features(task) == list(VISITS) and roc_auc(task) < 0.65
    assert task.groups.tolist() == pd.factorize(PERSON)[0].tolist()
    assert f"Rows with the same {name!r} stay together: 80 groups." in task.notes


def test_without_groups_those_tables_would_leak():
    visits = VISITS.assign(patient=ENTITIES["patient"])
    assert roc_auc(load(visits, IS_ILL, group="none")) > 0.9
    assert roc_auc(load(visits, IS_ILL, keep="patient")) > 0.9
    assert roc_auc(load(visits, IS_ILL, drop="patient")) < 0.65


def test_a_frames_named_index_groups_its_rows():
    assert roc_auc(load(VISITS.set_index(pd.Index(PERSON, name="patient")), IS_ILL)) < 0.65


def subjects(count, rows_each, sick):
    subject = np.repeat(np.arange(count), rows_each)
    rng = np.random.default_rng(count)
    X = rng.normal(size=(count, 5))[subject] + 0.3 * rng.normal(size=(len(subject), 5))
    return pd.DataFrame(X).add_prefix("x"), subject, np.isin(subject, sick)


@pytest.mark.parametrize("options", [{}, {"drop": "v9"}])
@pytest.mark.parametrize(
    "spelt",
    [
        lambda subject: subject,
        lambda subject: subject * 1.37 + 0.5,
        lambda subject: [f"x{chr(97 + each % 26)}{chr(97 + each // 26)}" for each in subject],
        lambda subject: pd.Timestamp("1950") + pd.to_timedelta(subject * 99, "D"),
    ],
    ids=["whole", "decimal", "word", "date"],
)
@pytest.mark.parametrize(
    ("count", "rows_each", "sick"), [(9, 50, [4, 5, 6]), (40, 10, [30, 31]), (5, 80, [0, 3])]
)
def test_subjects_stay_together_whatever_their_type_and_number(
    count, rows_each, sick, spelt, options
):
    frame, subject, y = subjects(count, rows_each, sick)
    rows = np.random.default_rng(0).permutation(len(y))
    task = load(frame.assign(v9=spelt(subject)).iloc[rows], y[rows], **options)
    assert task.groups.tolist() == pd.factorize(subject[rows])[0].tolist()
    assert "--keep" not in " ".join(task.notes)


def test_one_sick_subject_stops_the_run_and_dropping_it_still_groups():
    frame, subject, y = subjects(20, 20, [3])
    with pytest.raises(MixboostError, match="--group v9"):
        load(frame.assign(v9=subject), y)
    assert load(frame.assign(v9=subject), y, drop="v9").groups.max() == 19


def test_subjects_whose_class_changes_are_asked_about():
    y = IS_ILL & (RNG.random(ROWS) < 0.6)
    with pytest.raises(MixboostError, match=r"'v9'.*--group v9.*--keep v9"):
        load(VISITS.assign(v9=PERSON * 13), y)
    assert load(VISITS.assign(v9=PERSON * 13), y, drop="v9").groups.max() == 79


@pytest.mark.parametrize("options", [{}, {"group": "who"}])
def test_an_entity_that_is_named_on_its_first_row_only_stops_the_run(options):
    frame, subject, y = subjects(40, 10, range(0, 40, 5))
    frame["who"] = pd.Series(subject).drop_duplicates().map("P{}".format)
    with pytest.raises(MixboostError, match=r"'who'.*Fill it down"):
        load(frame, y, **options)


@pytest.mark.parametrize("dtype", [object, "Int64", "int64[pyarrow]"])
def test_a_gap_does_not_round_long_identifiers(dtype):
    cards = [None, *(4_000_000_000_000_000_000 + int(each) for each in PERSON[1:])]
    assert load(VISITS.assign(card=pd.Series(cards, dtype=dtype)), IS_ILL).groups.max() == 80


@pytest.mark.parametrize("seed", range(3))
def test_employees_are_not_grouped_by_first_name(seed):
    name = np.random.default_rng(seed).integers(300, size=ROWS)
    first = ["".join(chr(97 + int(figure)) for figure in f"{each:03}") for each in name]
    assert load(NOISE.assign(first_name=first, gender=name % 2)).groups is None


def test_rows_with_a_gap_for_their_entity_are_groups_of_their_own():
    patient = np.where(PERSON < 70, PERSON, np.nan)
    assert load(VISITS.assign(patient_id=patient), IS_ILL).groups.max() + 1 == 70 + 50


def test_two_entities_are_joined():
    task = load(VISITS.assign(patient_id=PERSON, card_id=(PERSON + 1) // 2 * 7), IS_ILL)
    assert task.groups.max() + 1 == 41
    half = np.where(np.arange(ROWS) % 2, PERSON // 2, 100 + np.arange(ROWS))
    task = load(VISITS.assign(patient_id=PERSON, card_id=half), IS_ILL)
    assert (pd.Series(task.groups).groupby(PERSON).nunique() == 1).all()


def test_the_run_stops_if_the_class_goes_with_two_entities_that_chain_all_rows():
    patient, device = np.divmod(np.arange(900), 30)
    frame = pd.DataFrame({"x": RNG.normal(size=900), "patient_id": patient, "device_id": device})
    with pytest.raises(MixboostError, match="the class goes with each of"):
        load(frame, (patient < 4) | (device < 4))


def test_what_is_constant_within_an_entity_stays():
    visits = VISITS.assign(age=20 + PERSON * 7 % 61, town=[f"t{each % 30}" for each in PERSON])
    task = load(visits.assign(patient_id=PERSON), IS_ILL)
    assert features(task) == list(visits)


def test_of_two_entities_that_chain_all_rows_the_one_with_the_class_groups():
    task = load(VISITS.assign(shop_id=RNG.integers(100, size=ROWS), user=PERSON), IS_ILL)
    assert features(task) == list(VISITS) and task.groups.max() == 79


@pytest.mark.parametrize("extra", [{}, {"claim": [f"C{row}" for row in range(ROWS)]}])
def test_equal_rows_stay_together(extra):
    task = load(NOISE.iloc[PERSON].assign(**extra), IS_ILL)
    assert task.groups.max() == 79 and roc_auc(task) < 0.65


@pytest.mark.parametrize("stamp", [1_700_000_000 + RNG.random(ROWS) * 1e6, np.arange(ROWS) * 3])
def test_copies_with_a_time_or_number_of_their_own_stay_together(stamp):
    assert load(NOISE.iloc[PERSON].assign(v9=stamp), IS_ILL).groups.max() == 79


@pytest.mark.parametrize("options", [{}, {"drop": "Maschine"}])
def test_a_few_large_entities_stay_together_even_if_dropped(options):
    machine = np.arange(1000) // 40
    frame = pd.DataFrame(RNG.normal(size=(25, 4))[machine] + RNG.normal(size=(1000, 4)) / 5)
    task = load(frame.assign(Maschine=[f"M{m}" for m in machine]), machine % 7 == 0, **options)
    assert task.groups.tolist() == machine.tolist()


@pytest.mark.parametrize("style", ["1{0:02}/{1}0", "{0}.{1} {2}", "{1}. März 19{0:02}"])
def test_measurements_that_cannot_be_read_are_not_taken_for_identifiers(style):
    frame = NOISE.assign(
        v=[style.format(r // 5, 1 + r % 5, "CD"[r % 2] + "R") for r in range(ROWS)]
    )
    with pytest.raises(MixboostError, match=r"cannot be read as numbers.*--drop v"):
        load(frame)
    assert load(frame, drop="v").groups is None


def test_rows_that_are_bound_to_be_equal_are_no_copies():
    assert load(NOISE > 0).groups is None


@pytest.mark.parametrize("in_order", [False, True])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("claim_number", PLACE * 4 + RNG.integers(4, size=ROWS)),
        ("n", PLACE),
        ("_c0", PLACE % 100 + (PLACE // 100 << 33)),
        ("verdict", np.where(Y, "bad", "good")),
        ("is_clean", 1 - Y),
    ],
)
def test_a_counter_or_the_label_in_other_words_is_left_out(name, values, in_order):
    rows = np.argsort(PLACE) if in_order else np.arange(ROWS)
    frame = NOISE.assign(**{name: values}).iloc[rows]
    task = load(frame, Y[rows])
    assert features(task) == list(NOISE) and f"Left out {name!r}" in " ".join(task.notes)
    assert name in features(load(frame, Y[rows], keep=name))


@pytest.mark.parametrize(
    "columns",
    [
        {f"mode_{mode}": 1 * (Y & (mode == PLACE % 3)) for mode in range(3)},
        {"refund": np.where(Y, 1 + RNG.random(ROWS), 0)},
        {"closed_on": np.where(Y, np.nan, RNG.random(ROWS))},
        {"kind": np.where(Y & (PLACE % 4 > 0), RNG.choice(["stolen", "forged"], ROWS), None)},
        {"status": np.where(Y, RNG.choice(["sued", "void"], ROWS), RNG.choice(["a", "b"], ROWS))},
        {"grade": np.where(Y, 4, RNG.choice([3, 5, 6], ROWS))},
        {"day": PLACE // 8},
        {"flag": Y | (PLACE < 3)},
        {"v9": 45_000 + PLACE // 8},
        {"v9": PLACE * 4 + RNG.integers(4, size=ROWS)},
        {"timestamp": 1_700_000_000 + PLACE // 2 * 17},
        {"v9": 1_700_000_000_000 + PLACE * 1000},
        {"opened": pd.Timestamp("2025") + pd.to_timedelta((PLACE + 200) % ROWS // 3, "D")},
        {
            "batches": np.where(Y, RNG.choice([20, 50, 80], ROWS), 30 * (PLACE % 4))
            + RNG.random(ROWS)
        },
        {"both_ends": np.where(Y, RNG.choice([-9, 9], ROWS), 0) + RNG.normal(size=ROWS)},
        {"old_model": np.abs(Y - RNG.beta(1, 30, ROWS))},
        {"temperature": RNG.normal(37, 0.3, ROWS) + 4 * Y},
        {"pain": np.where(Y, RNG.integers(8, 11, ROWS), RNG.integers(1, 7, ROWS))},
        {"abroad": Y | (PLACE % 3 == 0), "at_night": Y | (PLACE % 3 == 1)},
        {f"status_{status}": ~Y & (status == PLACE % 6) for status in range(6)},
        {"claimed": AMOUNT, "paid": AMOUNT - Y * RNG.uniform(5, 50, ROWS)},
        {"opened": DAY, "closed": DAY + pd.to_timedelta(30 * Y + PLACE % 9, "D")},
        {"note": [f"{'proven' if Y[row] else 'see'} in the file {row}" for row in range(ROWS)]},
    ],
)
def test_where_the_data_cannot_tell_the_user_is_asked(columns):
    frame = NOISE.assign(**columns)
    with pytest.raises(MixboostError) as refusal:
        load(frame)
    for name in columns:
        assert f"--drop {name}" in str(refusal.value) and f"--keep {name}" in str(refusal.value)
    assert features(load(frame, drop=list(columns))) == list(NOISE)
    assert features(load(frame, keep=",".join(columns))) == list(frame)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("temperature", RNG.normal(37, 0.3, ROWS) + 0.7 * Y),
        ("glucose", RNG.normal(100, 10, ROWS).round() + 25 * Y),
        ("income", RNG.lognormal(11, 0.3, ROWS).round() + 50_000 * Y),
        ("spend_per_customer", RNG.normal(300, 40, ROWS).round() + 90 * Y),
        ("opened", pd.Timestamp("2025") + pd.to_timedelta(RNG.integers(400, size=ROWS), "D")),
        ("region_id", RNG.integers(6, size=ROWS) * ~Y),
        ("merchant", RNG.choice([a + b for a in "abcde" for b in "uvwxyz"], ROWS)),
        ("category_id", RNG.integers(39, size=ROWS)),
        ("smokes", Y | (RNG.random(ROWS) < 0.1)),
    ],
)
def test_a_real_predictor_stays_in_any_row_order(name, values):
    frame = NOISE.assign(**{name: values})
    for rows in (np.arange(ROWS), np.argsort(Y), np.argsort(frame[name].to_numpy())):
        task = load(frame.iloc[rows], Y[rows])
        assert name in features(task) and task.groups is None


@pytest.mark.parametrize("positives", [3, 6])
@pytest.mark.parametrize(
    "of_positives",
    [lambda count: [0] * count, lambda count: [-999] * count, lambda count: -RNG.random(count)],
)
def test_a_handful_of_positives_is_enough_to_show_a_leak(positives, of_positives):
    paid = RNG.lognormal(6, 1, ROWS)
    paid[:positives] = of_positives(positives)
    with pytest.raises(MixboostError, match="--drop paid"):
        load(NOISE.assign(paid=paid), np.arange(ROWS) < positives)


def test_chance_among_many_columns_is_no_leak():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        noise = np.hstack([rng.normal(size=(60, 100)), rng.random((60, 100)) < 0.05])
        task = load(pd.DataFrame(noise), np.arange(60) < 2 + seed % 2)
        assert task.X.shape[1] > 180  # some flags may equal the label


def test_a_column_that_shows_which_rows_are_labelled_is_a_leak_too():
    labels = ["yes"] * 6 + ["no"] * 10 + [None] * (ROWS - 16)
    reviewer = ["Ann", "Bo"] * 8 + [None] * (ROWS - 16)

    def screened(frame):
        return user_table(*open_table(frame.assign(label=labels)), TableOptions(), for_ranking=True)

    with pytest.raises(MixboostError, match=r"mark the labelled rows.*--drop reviewer"):
        screened(NOISE.assign(reviewer=reviewer))
    assert features(screened(NOISE.assign(checked=pd.notna(reviewer))).task) == list(NOISE)


def test_the_class_that_is_named_may_be_the_larger_one():
    frame = NOISE.assign(count=RNG.poisson(2, ROWS))
    assert features(load(frame, np.arange(ROWS) > 15, minority_label="true")) == list(frame)


def test_the_papers_tasks_as_a_users_files_lose_no_column(tmp_path):
    for task in load_tasks(["paper"]):
        frame = pd.DataFrame(task.X).add_prefix("v").assign(label=task.y)
        for rows in (frame, frame.sort_values("label", kind="stable", ascending=False)):
            rows.to_csv(tmp_path / "table.csv", index=False)
            assert load_tasks([tmp_path / "table.csv"])[0].X.shape == task.X.shape, task.id


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "x9"}, "no column 'x9' for --drop"),
        ({"drop": "x1", "keep": "x1"}, "both --drop and --keep"),
        ({"group": "label"}, "is the target"),
        ({"time": "town"}, "--time needs dates or numbers"),
        ({"time": "gappy"}, "row 1, column 'gappy': the time is missing"),
        ({"dates": "british"}, "day-first, month-first or year-first"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(MixboostError, match=message):
        load(NOISE.assign(town="Oslo", gappy=NOISE["x0"].shift()), **options)
