"""Numbers and dates as people type them give the clean file's values."""

import csv
import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixboost.data.catalogue import load_tasks
from mixboost.data.options import TableOptions
from mixboost.errors import MixboostError


def german(text):
    return text.translate(str.maketrans(",.", ".,"))


NUMBER_STYLES = [
    lambda x: f"{x:,.2f}",
    lambda x: f"${x:,.2f}",
    lambda x: f"(£{-x:,.2f})" if x < 0 else f"£{x:,.2f}",
    lambda x: f"{abs(x):.2f}{'-' if x < 0 else ''}",
    lambda x: f"{x:.2f}%",
    lambda x: german(f"{x:,.2f} €"),
    lambda x: f"CHF {x:,.2f}".replace(",", "'").replace("-", "−"),
    lambda x: german(f"{x:,.2f}").replace(".", "\u202f"),
]
DATE_STYLES = [
    *("%Y-%m-%d %H:%M", "%Y/%m/%dT%H:%M:%S", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p"),
    *("%d.%m.%y %H:%M", "%d %b %Y %H:%M", "%B %d, %Y %H:%M", "%Y-%m-%dT%H:%M:%S+00:00"),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("typed") / "table.csv"

    def first_column(*columns, separator=",", **options):
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, delimiter=separator)
            writer.writerow([*"abc"[: len(columns)], "label"])
            writer.writerows([*row, label] for label in "001" for row in zip(*columns, strict=True))
        return load_tasks([path], TableOptions(**options))[0].X[: len(columns[0]), 0].tolist()

    return first_column


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=6),
    st.sampled_from(NUMBER_STYLES),
    st.sampled_from(",;\t"),
)
def test_written_numbers(read, cents, style, separator):
    numbers = [each / 100 for each in cents]
    assert read(list(map(style, numbers)), separator=separator) == numbers


@given(
    st.lists(st.integers(0, 15_000_000), min_size=1, max_size=6),
    st.sampled_from(DATE_STYLES),
    st.sampled_from(",;"),
)
def test_written_dates(read, minutes, style, separator):
    start = datetime.datetime(2001, 1, 25, tzinfo=datetime.UTC)  # which shows the order
    dates = [start + datetime.timedelta(minutes=each) for each in (0, *minutes)]
    cells = [date.strftime(style) for date in dates]
    assert read(cells, separator=separator) == [date.timestamp() for date in dates]


@pytest.mark.parametrize(
    ("columns", "options", "values"),
    [
        ([["950", "1,234"]], {}, [950, 1234]),
        ([["950", "1.234"]], {}, [950, 1.234]),
        ([["950", "1.234"], ["0,5", "1"]], {"separator": ";"}, [950, 1234]),
        ([["950", "1.234"]], {"separator": ";", "decimal": "comma"}, [950, 1234]),
        ([["950", "1.234"]], {"separator": ";", "decimal": "point"}, [950, 1.234]),
        ([["950 €", "1.234 €"]], {"separator": ";"}, [950, 1234]),
        ([["₹12,34,567.50", ""]], {}, [1234567.5, np.nan]),
        ([["01/02/1970", "02/01/1970"]], {"dates": "day-first"}, [31 * 86_400, 86_400]),
        ([["01/02/1970", "02/01/1970"], ["01/13/1970"] * 2], {}, [86_400, 31 * 86_400]),
        ([["13/01/1970", "1970-01-02", "Jan 3, 1970"]], {}, [12 * 86_400, 86_400, 2 * 86_400]),
        ([["13/01/69", "1-Jan-45"]], {}, [-353 * 86_400, -9131 * 86_400]),
        ([["28:00:01", "2 days 00:01:00"]], {}, [28 * 3600 + 1, 2 * 86_400 + 60]),
        ([["71,5 kg", "80 kg"]], {"separator": ";"}, [71.5, 80]),
        ([["2.197,- kr", "20,50 kr"]], {"separator": ";"}, [2197, 20.5]),
        ([["-3°C", "20.5°C"]], {}, [-3, 20.5]),
        ([["00:01", "1:00 PM"]], {}, [60, 13 * 3600]),
        ([["12:30 PM", "12:30 AM"]], {}, [12.5 * 3600, 1800]),
        ([["8:32", "39:43", "1:54:17"]], {}, [512, 2383, 6857]),
        ([["8:32", "14:00:07"]], {}, [512 * 60, 14 * 3600 + 7]),
        ([["12/01/1970", "01/02/1970"]], {"dates": "month-first"}, [334 * 86_400, 86_400]),
        ([["01/01/02", "01/01/03"]], {"dates": "year-first"}, [978_393_600, 978_480_000]),
        ([["70/01/02", "70/02/01"]], {}, [86_400, 31 * 86_400]),
        ([["503", "1.723"]], {"separator": "\t", "decimal": "comma"}, [503, 1723]),
    ],
)
def test_the_rest_of_the_file_or_an_option_settles_what_is_ambiguous(
    read, columns, options, values
):
    np.testing.assert_array_equal(read(*columns, **options), values)


@pytest.mark.parametrize("cell", ["12/01/1970", "01/12/1970"])
def test_twelve_may_be_a_day_or_a_month(read, cell):
    with pytest.raises(MixboostError, match="could have the day or the month first"):
        read([cell, "01/02/1970"])


def test_sixty_minutes_or_hours_are_asked_about(read):
    with pytest.raises(MixboostError, match="hours and minutes, or minutes and seconds"):
        read(["60:05", "1:54:17"])


@pytest.mark.parametrize(
    "cells", [["1.2.10", "1.3.11"], ["10.0.0.1", "10.0.0.2"], ["1-5", "6-10"], ["12B", "14B"]]
)
def test_versions_addresses_and_ranges_are_categories(read, cells):
    assert read(cells) == [0, 1]


@pytest.mark.parametrize(
    ("years", "expected"),
    [
        (["34", "88"], [1934, 1988]),
        (["21", "25"], [2021, 2025]),
        (["05", "29", "31", "52", "74", "96"], [2005, 1929, 1931, 1952, 1974, 1996]),
        (["86", "99", "10", "29", "31"], [1986, 1999, 2010, 2029, 2031]),
    ],
)
def test_the_century_changes_where_a_column_has_no_years(read, years, expected):
    seconds = read([f"15 Mar {year}" for year in years])
    assert pd.to_datetime(seconds, unit="s").year.tolist() == expected


def test_a_frames_dates_equal_a_files(read):
    dates = pd.to_datetime(["2025-03-01 10:00", "2025-04-02 11:30"], utc=True)
    frame = pd.DataFrame({"a": dates.tz_convert("Asia/Tokyo").repeat(3), "label": [0, 0, 1] * 2})
    assert load_tasks([frame])[0].X[::3, 0].tolist() == read(list(map(str, dates)))
