"""Frames as they are, and sparse matrices."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.pipeline import make_pipeline
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import OneHotEncoder

from mixboost.classifiers import MLP, FewShotClassifier, SoftLabelClassifier
from mixboost.inputs import encoding
from mixboost.inputs.encoding import Encoder
from mixboost.over_sampling import SWIM, MixBoost, TeacherMix

SAMPLERS = [
    SWIM(random_state=0),
    MixBoost(classifier=GaussianNB(), soft_labels=False, random_state=0),
    TeacherMix(random_state=0),
]
CLASSIFIERS = [
    FewShotClassifier(),
    SoftLabelClassifier(LogisticRegression()),
    MLP(learning_rate=0.01, epochs=60, random_state=0),
]
NUMBERS = ["amount", "count"]


def claims(seed=0, majority=120, minority=8):
    """Each column tells the classes apart."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat([0, 1], [majority, minority]))
    rare, n = y == 1, len(y)
    notes = [f"{'urgent transfer' if r else 'monthly rent'} {rng.integers(999)}" for r in rare]
    frame = pd.DataFrame(
        {
            "code": pd.Categorical(np.where(rare, 700, rng.choice([10, 40], n))),
            "amount": rng.normal(size=n) + 4 * y,
            "city": np.where(rare, "Oslo", rng.choice(["Rome", "Bern"], n)),
            "count": pd.array(rng.integers(3, size=n) + 3 * y, dtype="Int64"),
            "abroad": rare ^ (rng.random(n) < 0.03),
            "note": notes,
            "day": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(rng.integers(99, size=n) + 99 * y, "D"),
        },
        index=rng.permutation(n) + 1000,
    )
    for name in ("amount", "city", "count", "day"):
        frame.loc[~rare & (rng.random(n) < 0.1), name] = None
    return frame, y


@pytest.mark.parametrize("sampler", SAMPLERS)
@settings(max_examples=3)
@given(st.integers(0, 99))
def test_a_frame_comes_back_with_its_rows_and_only_levels_that_exist(sampler, seed):
    X, y = claims(seed)
    X_aug, y_aug = sampler.fit_resample(X, y)
    assert len(X_aug) == len(y_aug) == 2 * len(X)
    floats = X.reset_index(drop=True).astype({"count": float})
    pd.testing.assert_frame_equal(X_aug[: len(X)], floats)
    new = X_aug[len(X) :]
    for name in X.columns.drop(NUMBERS):
        assert new[name].isin(X[name]).all()
    assert not new["amount"].dropna().isin(X["amount"]).all()
    is_rare = y_aug[len(X) :] == 1
    assert (new["city"][is_rare] == "Oslo").mean() > 0.4  # 0.06 of the originals


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_polars_gives_the_rows_of_pandas_in_its_own_types(sampler):
    X, y = claims()
    X["code"] = X["code"].astype(str)
    frame = pl.from_pandas(X).cast({"code": pl.Enum(["10", "40", "700"]), "day": pl.Date})
    X_aug, y_aug = sampler.fit_resample(frame, pl.Series("fraud", y))
    assert dict(X_aug.schema) == dict(frame.schema) | {"count": pl.Float64}
    assert y_aug.name == "fraud"
    expected = sampler.fit_resample(frame.to_pandas(), y)[0]
    pd.testing.assert_frame_equal(X_aug.to_pandas(), expected)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_frame_of_numbers_gives_the_rows_of_its_array(sampler):
    X, y = claims()
    numbers = X[NUMBERS].astype(float)
    from_array = sampler.fit_resample(numbers.to_numpy(), y)[0]
    np.testing.assert_allclose(sampler.fit_resample(numbers, y)[0], from_array)


@pytest.mark.parametrize("name", ["code", "amount", "city", "count", "abroad", "note", "day"])
@pytest.mark.parametrize("model", CLASSIFIERS)
def test_a_classifier_learns_from_each_kind_of_column(model, name):
    (X, y), (X_test, y_test) = claims(), claims(1, 60, 60)
    assert roc_auc_score(y_test, model.fit(X[[name]], y).decision_function(X_test[[name]])) > 0.9


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_new_levels_and_new_gaps_are_scored_and_one_row_as_in_a_batch(model):
    (X, y), (X_test, _) = claims(), claims(1, 5, 5)
    X_test = X_test.assign(city="Lima", code=pd.Categorical([5] * 10), abroad=None, note=None)
    scores = model.fit(X, y).decision_function(X_test)
    assert np.isfinite(scores).all()
    assert model.decision_function(X_test[3:4]) == pytest.approx(scores[3])


def test_a_pipeline_that_picks_columns_by_name_gets_the_frame():
    X, y = claims()
    picking = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["city"])), LogisticRegression()
    )
    model = make_pipeline(
        MixBoost(selection="random", random_state=0), SoftLabelClassifier(picking)
    )
    assert model.fit(X, np.where(y, "b", "a")).score(X, np.where(y, "b", "a")) == 1
    assert len(MixBoost(classifier=picking).fit_resample(X, y)[1]) == 2 * len(y)
    X_aug, y_aug = TeacherMix(picking, random_state=0).fit_resample(X, y)
    assert (y_aug == (X_aug["city"] == "Oslo")).all()


@pytest.mark.parametrize("model", [*SAMPLERS, *CLASSIFIERS])
def test_an_error_names_the_column(model):
    X, y = claims()
    with pytest.raises(ValueError, match="Column 'amount', row 0: the value is infinite"):
        model.fit(X.assign(amount=np.inf), y)
    with pytest.raises(ValueError, match=r"Column 1 must hold numbers.*pass a data frame"):
        model.fit([[1, "a"], [2, "b"]], [0, 1])
    if hasattr(model, "predict"):
        with pytest.raises(ValueError, match="Column 'count', row 0: 'many' is no number"):
            model.fit(X, y).predict(X.assign(count="many"))
        with pytest.raises(ValueError, match="city"):
            model.predict(X.drop(columns="city"))


def words(rows, columns):
    y = (np.arange(rows) % 50 == 0).astype(int)
    noise = sparse.random_array((rows, columns - 3), density=10 / columns, rng=rows)
    return sparse.hstack([noise, sparse.csr_array(np.outer(y, [1.0, 1, 1]))], "csr"), y


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_sparse_matrix_comes_back_as_its_own_kind(sampler, kind):
    X, y = words(150, 40)
    X_aug = sampler.fit_resample(kind(X), y)[0]
    assert type(X_aug) is kind
    np.testing.assert_allclose(X_aug.toarray(), sampler.fit_resample(X.toarray(), y)[0])


def test_a_wide_sparse_matrix_is_never_made_dense_or_else_refused(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_DENSE_CELLS", 1_000_000)
    (X, y), (X_test, y_test) = words(200, 50_000), words(150, 50_000)
    logistic = LogisticRegression()
    mixed = make_pipeline(
        MixBoost(classifier=logistic, random_state=0), SoftLabelClassifier(logistic)
    )
    for model in (FewShotClassifier(), mixed):
        assert roc_auc_score(y_test, model.fit(X, y).decision_function(X_test)) > 0.95
    with pytest.raises(ValueError, match="200 x 50,000 is past the limit"):
        SWIM().fit_resample(X, y)


CODES = np.repeat([0, 1, 2, 7], [30, 30, 30, 8])
DAYS = pd.Series(pd.Timestamp("2024-01-11") + pd.to_timedelta(CODES, "D"))
SPANS = DAYS - DAYS[0]


def refit_on(trained):
    return FewShotClassifier().fit(pd.DataFrame({"c": trained}), CODES == 7)


@pytest.mark.parametrize(
    ("trained", "asked"),
    [
        (pd.Categorical(CODES), pd.Categorical([None, *1.0 * CODES[1:]])),
        (pd.Categorical(CODES), 1.0 * CODES),
        (DAYS, DAYS.astype("str")),
        (DAYS.dt.strftime("%d/%m/%Y"), DAYS),
        (DAYS.astype("date32[pyarrow]"), DAYS.dt.date),
        (DAYS.astype("timestamp[us][pyarrow]"), DAYS.dt.tz_localize("UTC")),
        (SPANS.astype("duration[us][pyarrow]"), SPANS),
        (SPANS, SPANS.astype("str")),
        (CODES.astype(str), CODES),
        (CODES, ["?", *CODES[1:].astype(str)]),
        (CODES == 7, (CODES == 7).astype(str)),
        (CODES == 7, 1 * (CODES == 7)),
        (1 * (CODES == 7), CODES == 7),
        (pd.Categorical([f"0{code}" for code in CODES]), CODES),
        (pd.Categorical(DAYS.astype("str")), DAYS),
        (CODES == 7, pd.array([None, *(CODES[1:] == 7)])),
    ],
)
def test_the_same_values_in_another_type_get_the_same_answers(trained, asked):
    found = refit_on(trained).predict(pd.DataFrame({"c": asked}))
    assert found[1:].tolist() == (CODES == 7)[1:].tolist()


@pytest.mark.parametrize(
    ("trained", "asked"),
    [
        (DAYS.astype("str"), DAYS.dt.strftime("%d/%m/%Y")),
        (DAYS, DAYS.dt.strftime("%d/%m/%Y")),
        (DAYS, CODES),
        (CODES, DAYS),
        (CODES.astype(str), ["many"]),
        (CODES == 7, ["perhaps"]),
        (pd.Categorical([f"0{code}" for code in CODES]), DAYS),
        (pd.Categorical([f"k{code}" for code in CODES]), CODES),
        (pd.Categorical([f"0{code}" if code < 7 else "1" for code in CODES]), CODES),
    ],
)
def test_values_of_another_kind_are_refused(trained, asked):
    with pytest.raises(ValueError, match="Column 'c'"):
        refit_on(trained).predict(pd.DataFrame({"c": asked}))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["1.5", "?", "N/A", "", "20"], [1.5, None, None, None, 20]),
        (["$1,234.50", "$7.00", "($3.25)"], [1234.5, 7, -3.25]),
        (["15.10.25", "01.02.25"], pd.to_datetime(["2025-10-15", "2025-02-01"])),
        (["9:30", "17:05"], pd.to_timedelta(["9:30:00", "17:05:00"])),
        (
            ["2025-01-02", "2025-01-03 10:00"],
            pd.to_datetime(["2025-01-02 0:00", "2025-01-03 10:00"]),
        ),
    ],
)
def test_an_estimator_reads_text_as_the_numbers_that_it_stands_for(written, meant):
    encoder = Encoder()
    from_text = encoder.fit_transform(pd.DataFrame({"c": written}))
    assert len(encoder.fill) == 1
    np.testing.assert_array_equal(from_text, encoder.transform(pd.DataFrame({"c": meant})))


@pytest.mark.parametrize("gap", [np.nan, None, ""])
def test_a_column_that_was_empty_in_training_changes_no_prediction(gap):
    frame = pd.DataFrame({"c": CODES, "note": gap})
    model = FewShotClassifier().fit(frame, CODES == 7)
    expected = model.decision_function(frame)
    np.testing.assert_array_equal(model.decision_function(frame.assign(note="late")), expected)


def test_columns_in_another_order_are_refused_whatever_their_names():
    frame = pd.DataFrame(np.column_stack([CODES, -CODES]))
    with pytest.raises(ValueError, match="Column 1 stands where 0 did"):
        FewShotClassifier().fit(frame, CODES == 7).predict(frame[[1, 0]])


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_long_identifiers_and_empty_columns_survive(sampler):
    frame = pd.DataFrame({"id": 2**60 + np.arange(len(CODES)), "c": CODES, "empty": None})
    X_aug = sampler.fit_resample(frame, pd.Series(CODES == 7, dtype=object))[0]
    assert set(X_aug["id"]) == set(frame["id"])
    assert X_aug["empty"].isna().all()


def test_dates_that_read_both_ways_are_refused_and_others_keep_their_order():
    def encode(*days):
        return Encoder().fit_transform(pd.DataFrame({"on": days})).ravel()

    with pytest.raises(ValueError, match=r"Column 'on'.*the day or the month first"):
        encode("01/02/2025", "02/01/2025")
    assert encode("01/02/2025", "02/01/2025", "13/01/2025").argsort().tolist() == [1, 2, 0]
    assert encode("01/02/2025", "02/01/2025", "01/13/2025").argsort().tolist() == [0, 2, 1]
