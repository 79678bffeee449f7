"""A file that cannot be read safely gets one message that names it and the place."""

import gzip

import numpy as np
import pandas as pd
import pytest

from mixboost.data.catalogue import load_tasks
from mixboost.data.reading import limits
from mixboost.errors import MixboostError

GOOD = "1.5,2,no\n0.5,7,no\n3.5,4,yes\n2.5,4,no\n"
CSV = "Title\n\na,b,label\n" + GOOD  # The next line is the eighth.
GERMAN = "a;b;label\n" + GOOD.replace(",", ";").replace(".", ",")
ARFF = "@attribute a real\n@attribute b real\n@attribute label {no,yes}\n@data\n" + GOOD
DATED = "on,label\n" + "01/02/2025,no\n" * 5 + "{},yes\n"

REFUSALS = {
    "short-row.csv": (CSV + "1,no\n", "line 8: expected 3 cells but found 2"),
    "long-row.csv": (CSV + "1,2,3,no\n", "line 8: expected 3 cells but found 4"),
    "short-first-row.csv": ("a,b,label\n1,no\n" + GOOD, "line 2: expected 3"),
    "short-header.csv": ("a,label\n" + GOOD, "line 1: expected 3"),
    "short-german-row.csv": (GERMAN + "1,5;no\n2,5;no\n", "line 6: expected 3"),
    "after-two-line-cell.csv": (CSV + '1,2,"n\no"\n1,no\n', "line 10: expected 3"),
    "open-quote.csv": (CSV + '1,2,"no\n' + GOOD, "line 8: a quoted cell"),
    "no-label.csv": (CSV + "1,2,\n", "line 8, column 'label': the label is missing"),
    "na-label.csv": (CSV + "1,2,NA\n", "line 8, column 'label': the label is missing"),
    "one-class.csv": (CSV.replace("yes", "no"), "column 'label': every row has the label 'no'"),
    "infinite.csv": (CSV + "1,-inf,no\n", "line 8, column 'b': the value is infinite"),
    "overflow.csv": (CSV + "1,1e999,no\n", "line 8, column 'b': the value is infinite"),
    "stray-text.csv": (CSV + "1,l2,no\n", "line 8, column 'b': 'l2' is no number"),
    "mostly-unknown.csv": (
        "a,label\n" + "".join(f"{j}.5,no\nlost,no\nlost,yes\n" for j in range(20)),
        "line 3, column 'a': 'lost'",
    ),
    "thousands.tsv": (
        "a\tlabel\n1,234\tno\n2,500\tno\n7,100\tyes\n",
        "line 2, column 'a': the comma in '1,234'",
    ),
    "point-or-thousands.csv": ("a;label\n950;no\n1.234;no\n7;yes\n", "--decimal comma"),
    "two-marks.csv": (GERMAN + "1.5;1;no\n", "line 6, column 'a': '1.5' and '1,5' have different"),
    "two-currencies.csv": (
        "a,label\n$5,no\n€7,no\n$5,yes\n",
        "line 3, column 'a': '€7' is in €, not in $",
    ),
    "share-or-per-cent.csv": ("a,label\n5%,no\n0.5,no\n7%,yes\n", "different units"),
    "open-bracket.csv": ("a,label\n(5,no\n6,no\n7,yes\n", "the sign of '(5'"),
    "day-or-month.csv": (
        DATED.format("03/04/2025"),
        "column 'on': '01/02/2025' could have the day",
    ),
    "day-and-month.csv": (DATED.format("13/04/2025") + "04/13/2025,no\n", "line 8, column 'on'"),
    "no-such-day.csv": (DATED.format("31/02/2025"), "line 7, column 'on': '31/02/2025' is no date"),
    "stray-date.csv": (DATED.format("13/04/2025") + "soon,no\n", "'soon' is no date"),
    "grouped.tsv": ("a\tlabel\n503\tno\n1.723\tno\n2.067\tyes\n", "--decimal comma"),
    "last-zero.csv": ("a,label\n503,no\n1.720,no\n2.067,yes\n", "--decimal comma"),
    "year-first.csv": (
        "on,label\n" + "".join(f"25/07/{day},{day < 15}\n" for day in range(13, 22)),
        "--dates year-first",
    ),
    "month-13.csv": (DATED.replace("01/02/2025", "2025-01-02").format("2025-13-01"), "is no date"),
    "minutes-or-hours.csv": ("a,label\n8:32,no\n9:10,no\n1:54:17,yes\n", "Write all as h:mm:ss"),
    "text-after-quote.csv": (CSV + '1,2,"no" really\n', "has text after its closing quote"),
    "cut-off.csv.gz": (gzip.compress(CSV.encode())[:-9], "is damaged"),
    "not-packed.csv.gz": (CSV, "cannot be read"),
    "empty.csv": ("", "is empty"),
    "blank.csv": ("\n \n", "is empty"),
    "header-only.csv": ("a,b,label\n", "is empty"),
    "one-column.csv": ("label\nno\nno\nyes\n", "at least two columns"),
    "only-an-id.csv": ("id,label\n1,no\n2,no\n3,yes\n", "no usable feature"),
    "latin-1.csv": (CSV.replace("Title", "Köln").encode("latin-1"), "not UTF-8"),
    "long-row.arff": (ARFF + "1,2,no,3\n", "line 9: expected 3 cells but found 4"),
    "new-level.arff": (ARFF + "1,2,maybe\n", "line 9, column 'label': 'maybe' is not a declared"),
    "sparse-index.arff": (ARFF + "{3 1}\n", "line 9: a sparse row"),
    "relational.arff": ("@attribute bag relational\n" + ARFF, "line 1: expected '@attribute"),
    "no-data.arff": ("@relation r\n", "no '@data'"),
    "text.xlsx": (CSV, "not an Excel workbook"),
    "text.parquet": (CSV, "not a Parquet file"),
    "table.json": ("{}", "Use one of .csv"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_the_message_names_the_file_and_the_place(tmp_path, name):
    content, message = REFUSALS[name]
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(MixboostError) as refusal:
        load_tasks([tmp_path / name])
    assert name in str(refusal.value) and message in str(refusal.value)


def test_workbooks_and_frames_name_the_row(tmp_path):
    frame = pd.DataFrame({"a": [0.5, 1.5, 0.1], "label": ["no", None, "yes"]})
    frame.to_excel(tmp_path / "table.xlsx", index=False, startrow=3)
    with pytest.raises(MixboostError, match=r"table\.xlsx, row 6, column 'label'"):
        load_tasks([tmp_path / "table.xlsx"])
    with pytest.raises(MixboostError, match="frame 'data', row 2, column 'label'"):
        load_tasks([frame])


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_FILE_BYTES"])
def test_too_large_a_table_is_refused_before_its_rows_are_read(tmp_path, monkeypatch, limit):
    (tmp_path / "table.csv").write_text(CSV + "ragged\n")
    (tmp_path / "table.arff").write_text(ARFF + "ragged\n")
    pd.DataFrame([[1, 2, 3]] * 3).rename(columns=str).to_parquet(tmp_path / "table.parquet")
    monkeypatch.setattr(limits, limit, 2)
    for path in tmp_path.iterdir():
        with pytest.raises(MixboostError, match="than the limit"):
            load_tasks([path])


def test_a_packed_file_is_refused_by_the_size_of_its_content(tmp_path, monkeypatch):
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress((CSV + GOOD * 1000).encode()))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 5000)
    with pytest.raises(MixboostError, match="than the limit"):
        load_tasks([tmp_path / "table.csv.gz"])


@pytest.mark.parametrize("use_dictionary", [True, False])
def test_a_parquet_file_is_refused_by_its_unpacked_size(tmp_path, monkeypatch, use_dictionary):
    path = tmp_path / "table.parquet"
    frame = pd.DataFrame({"note": ["x" * 10_000] * 1000, "label": np.arange(1000) < 9})
    frame.to_parquet(path, compression="zstd", use_dictionary=use_dictionary)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1_000_000)
    assert path.stat().st_size < 100_000
    with pytest.raises(MixboostError, match="once unpacked, is larger than the limit"):
        load_tasks([path])


def test_the_limit_counts_the_width_that_categories_have_once_encoded(monkeypatch):
    levels = np.random.default_rng(0).integers(60, size=(2000, 4))
    frame = pd.DataFrame(levels).astype("category").assign(label=np.arange(2000) % 9 == 0)
    monkeypatch.setattr(limits, "MAX_ENCODED_CELLS", 2000 * 4 * 30 - 1)
    assert load_tasks([frame.astype(int)])
    with pytest.raises(MixboostError, match="120 columns wide once its categories are encoded"):
        load_tasks([frame])
