"""A cell has one value: in an estimator's frame, in a file, and among any rows of a new file."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixboost.data.catalogue import open_table
from mixboost.data.options import TableOptions
from mixboost.data.user_table import user_table
from mixboost.errors import MixboostError
from mixboost.inputs.encoding import Encoder
from mixboost.ranking.candidates import candidates_of

ROWS = 60
WORDS = ["late", "cash", "only", "door", "rear", "night", "urgent", "report"]


def numbers(style):
    """Each column maker returns the typed values, and the same as a person would write them."""

    def make(rng):
        # Few have decimals, so that a part of the rows does not show the decimal mark.
        values = rng.integers(1, 9000, ROWS) + np.append(
            0.25, rng.choice([0] * 9 + [0.5], ROWS - 1)
        )
        return values, [style(f"{value:,.2f}".removesuffix(".00")) for value in values]

    return make


def dates(style, first_year, years):
    def make(rng):
        days = np.append(24, rng.integers(365 * years, size=ROWS - 1))
        values = pd.Timestamp(first_year, 1, 1) + pd.to_timedelta(days, "D")
        return values, values.strftime(style)

    return make


def dates_and_times(rng):
    values = pd.Timestamp("2025") + pd.to_timedelta(6 * rng.integers(999, size=ROWS), "h")
    styles = ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S%z"]
    local = values.tz_localize("UTC").tz_convert("Asia/Tokyo")
    return values, [
        f"{value:%Y-%m-%d}" if not value.hour else (value, there)[at % 2].strftime(styles[at % 2])
        for at, (value, there) in enumerate(zip(values, local, strict=True))
    ]


def durations(rng):
    seconds = np.append([2700, 4000], rng.integers(7000, size=ROWS - 2))
    clock = [f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}".removeprefix("0:") for s in seconds]
    return pd.to_timedelta(seconds, "s"), clock


def categories(rng):
    values = rng.choice(["oslo", "new york", "7", "a,b"], ROWS)
    return values, [value.upper() if rng.random() < 0.3 else value for value in values]


def booleans(rng):
    values = rng.random(ROWS) < 0.5
    return pd.array(values), np.where(values, "TRUE", "FALSE")


def free_text(rng):
    values = [" ".join(rng.choice(WORDS, 6)) for _ in range(ROWS)]
    return values, [f"{value.capitalize()}." for value in values]


MAKERS = [
    numbers(str),
    numbers("${}".format),
    numbers("{} kg".format),
    numbers(lambda text: text.translate(str.maketrans(",.", ".,"))),
    dates("%d/%m/%Y", 2020, 3),
    dates("%m/%d/%y", 1931, 68),
    dates("%d.%m.%y", 2024, 2),
    dates("%d %b %y", 1940, 70),
    *(dates_and_times, durations, categories, booleans, free_text),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("one-reader")


@given(
    makers=st.lists(st.sampled_from(MAKERS), min_size=1, max_size=5),
    seed=st.integers(0, 999),
    subset=st.lists(st.integers(0, ROWS - 1), min_size=1, max_size=4),
    separators=st.tuples(*[st.sampled_from(",;\t")] * 2),
)
def test_a_frame_a_file_and_any_of_its_rows_give_the_same_numbers(
    folder, makers, seed, subset, separators
):
    rng = np.random.default_rng(seed)
    typed, written = pd.DataFrame(), pd.DataFrame()
    for at, make in enumerate(makers):
        values, texts = make(rng)
        is_gap = (rng.random(ROWS) < 0.1) & (np.arange(ROWS) > 1)
        typed[f"c{at}"] = pd.Series(values).mask(is_gap)
        written[f"c{at}"] = np.where(is_gap, rng.choice(["", "?", "N/A"], ROWS), texts)
    expected = Encoder()
    expected.fit_transform(typed)
    numbers = expected.read(typed)[0]

    encoder = Encoder()
    encoded = encoder.fit_transform(written)
    np.testing.assert_array_equal(encoder.read(written)[0], numbers)
    np.testing.assert_allclose(encoder.transform(written.iloc[subset]), encoded[subset], atol=1e-6)
    np.testing.assert_allclose(encoder.transform(typed), encoded, atol=1e-6)

    written = written.assign(id=range(ROWS), label=np.arange(ROWS) % 5 == 0)
    written.to_csv(folder / "table.csv", sep=separators[0], index=False)
    written.iloc[subset].to_csv(folder / "new.csv", sep=separators[1], index=False)
    table = user_table(*open_table(folder / "table.csv"), TableOptions(keep=tuple(typed)))
    np.testing.assert_array_equal(table.task.X, numbers)
    new = candidates_of(table, open_table(folder / "new.csv")[1])
    np.testing.assert_array_equal(
        np.column_stack([f.values for f in new.features]), numbers[subset]
    )


def read_after(fitted, asked):
    encoder = Encoder()
    encoder.fit_transform(pd.DataFrame({"c": fitted}))
    return encoder.read(pd.DataFrame({"c": asked}))[0][:, 0].tolist()


def test_a_cell_that_reads_in_one_way_only_may_have_the_other_mark():
    assert read_after(["1.5", "2"], ["0,5", "1.234,5"]) == [0.5, 1234.5]


@pytest.mark.parametrize(
    ("fitted", "asked"),
    [(["1.5"], ["1,234", "0,5"]), (["13/01/2025"], ["02/03/2025", "01/13/2025"])],
)
def test_doubtful_cells_are_refused_beside_one_that_is_written_otherwise(fitted, asked):
    with pytest.raises(ValueError, match=r"row 1.*has another"):
        read_after(fitted, asked)


def test_new_rows_never_settle_what_the_table_left_open():
    table = pd.DataFrame({"on": ["2025-01-05", "2025-02-07", "2025-03-09"], "label": [0, 0, 1]})
    new = open_table(pd.DataFrame({"on": ["13/01/1970", "02/01/1970"]}))[1]
    with pytest.raises(MixboostError, match="--dates day-first"):
        candidates_of(user_table(*open_table(table), TableOptions()), new)
    told = user_table(*open_table(table), TableOptions(dates="day-first"))
    assert candidates_of(told, new).features[0].values.tolist() == [12 * 86_400, 86_400]
