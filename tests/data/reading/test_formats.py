"""One table, however it is saved, gives the same arrays."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from mixboost.data.catalogue import load_tasks
from mixboost.errors import MixboostError

quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)
LEVELS = ["New York", "Köln", "a,b", "x;y", "it's", 'say "hi"', "50% off", "None", "{z}"]


def delimited(rows, separator=",", decimal=".", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(
        [str(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def arff(rows, keel=False, sparse=False):
    def quoted(cell):
        if isinstance(cell, str):
            return "'" + cell.replace("'", "\\'") + "'"
        return str(cell) if cell is not None else "<null>" if keel else "?"

    names, *body = rows
    lines = ["% A comment", "@relation test"]
    for name, cells in zip(names, zip(*body, strict=True), strict=True):
        kind = "real [-1.0, 1.0]" if keel else "NUMERIC"
        if isinstance(cells[0], str):
            kind = "{" + ", ".join(map(quoted, dict.fromkeys(cells))) + "}"
        lines.append(f"@attribute {quoted(name)} {kind}")
    lines += [f"@inputs {', '.join(names[:-1])}", f"@outputs {names[-1]}"] * keel + ["@data"]
    for row in body:
        pairs = (
            f"{j} {quoted(cell)}"
            for j, cell in enumerate(row)
            if cell != (body[0][j] if isinstance(cell, str) else 0)
        )
        lines.append("{" + ",".join(pairs) + "}" if sparse else ", ".join(map(quoted, row)))
    return "\n".join(lines)


TEXT_FORMS = {
    "clean.csv": delimited,
    "tabs.tsv": lambda rows: delimited(rows, "\t"),
    "pipes.txt": lambda rows: delimited(rows, "|"),
    "german.csv": lambda rows: delimited(rows, ";", ","),
    "quoted.csv": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL),
    "bom.csv": lambda rows: "\ufeff" + delimited(rows),
    "title.csv": lambda rows: "Survey, March 2024\n\n" + delimited(rows),
    "german-title.csv": lambda rows: "Umfrage, März;;;\n" + delimited(rows, ";", ","),
    "gaps.csv": lambda rows: delimited(rows).replace("\r\n", "\n\n,,,\n"),
    "trailing.csv": lambda rows: delimited(rows[:1]) + delimited([*row, ""] for row in rows[1:]),
    "headerless.csv": lambda rows: delimited(rows[1:]),
    "dense.arff": arff,
    "sparse.arff": lambda rows: arff(rows, sparse=True),
    "keel.dat": lambda rows: arff(rows, keel=True),
}


def write_workbook(path, rows):
    workbook = Workbook()
    workbook.active.append(["See the next sheet"])
    sheet = workbook.create_sheet("Data")
    for row in [["Title"], [], *rows]:
        sheet.append([None, *row])
    workbook.save(path)


@st.composite
def tables(draw, floats):
    row = st.tuples(floats, st.none() | st.integers(-999, 999), st.sampled_from(LEVELS))
    drawn = [(0.5, 1, "Oslo"), *draw(st.lists(row, min_size=2, max_size=8))]
    common, rare = draw(st.sampled_from([("no", "yes"), (0, 1), (1, -1), ("None", "Some")]))
    # Repeating the rows keeps any column from looking like an identifier.
    body = [[*cells, label] for label in (common, rare, common) for cells in drawn]
    levels = sorted({row[2] for row in body}, key=str.casefold)
    X = np.array([[a, b, levels.index(c)] for a, b, c, _ in body], dtype=float) + 0.0
    return [["size", "count", "home town", "label"], *body], X, [row[3] == rare for row in body]


def assert_reads_as(source, X, y):
    (task,) = load_tasks([source])
    assert task.X.tobytes() == X.tobytes(), source
    assert (task.y.tolist(), task.categorical, task.X.flags.c_contiguous) == (y, (2,), True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


@quick
@given(table=tables(st.floats(allow_nan=False, allow_infinity=False)))
def test_text_parquet_and_frames_give_the_same_bits(folder, table):
    rows, X, y = table
    for name, write in TEXT_FORMS.items():
        (folder / name).write_bytes(write(rows).encode())
        assert_reads_as(folder / name, X, y)
    (folder / "packed.csv.gz").write_bytes(gzip.compress(delimited(rows).encode()))
    assert_reads_as(folder / "packed.csv.gz", X, y)
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    frame.to_parquet(folder / "table.parquet")
    for source in (frame, frame.astype(object), folder / "table.parquet"):
        assert_reads_as(source, X, y)


@settings(quick, max_examples=10)
@given(table=tables(st.integers(-(10**14), 10**14).map(lambda digits: digits / 10**7)))
def test_a_workbook_gives_the_same_bits_up_to_excels_fifteen_digits(folder, table):
    rows, X, y = table
    write_workbook(folder / "table.xlsx", rows)
    assert_reads_as(folder / "table.xlsx", X, y)


@settings(quick, max_examples=300)
@given(
    name=st.sampled_from(sorted(TEXT_FORMS)),
    start=st.integers(0, 300),
    length=st.integers(0, 40),
    junk=st.text(",;\t\n\r\"'{}%@?\\ .-e01a\0", max_size=5),
)
def test_a_damaged_file_is_read_or_refused_by_name(folder, name, start, length, junk):
    rows = [["x", "town", "label"], *[[0.5, "a b", "no"], [2.5, "c", "no"], [1.0, "c", "yes"]] * 2]
    text = TEXT_FORMS[name](rows)
    start %= len(text)
    (folder / name).write_bytes((text[:start] + junk + text[start + length :]).encode())
    try:
        (task,) = load_tasks([folder / name])
    except MixboostError as error:
        assert name in str(error)
    else:
        assert set(task.y) == {0, 1} and len(task.X) == len(task.y)


@pytest.mark.parametrize(
    "text",
    [
        "a b c\n1.5   2 0\n 0.5 7 0\n3 4 1 \n",
        "a,b,c\r1.5,2,0\r0.5,7,0\r3,4,1\r",
        "sep=;\na;b;c\n1,5;2;0\n0,5;7;0\n3;4;1\n",
        'a,b,c\n"1,5",2,0\n"0,5",7,0\n3,4,1\n',
        "a;b;c\n1.5;2;0\n0.5;7;0\n3;4;1\n",
        "0,1,2\n1.5,2,0\n0.5,7,0\n3,4,1\n",
        "400,410,class\n1.5,2,x\n0.5,7,x\n3,4,y\n",
        "1.5,2,0\n+.5,7,0.0\n3,4e0,1\n",
        '"a" "b" "c"\n"1" 1.5 2 0\n"2" 0.5 7 0\n"3" 3 4 1\n',
        "a\tb\tc\nAnn\t1.5\t2\t0\nBo\t0.5\t7\t0\nCy\t3\t4\t1\n",
        "@attribute a real\n@attribute b real\n@attribute c {OK,NA}\n@data\n"
        "1.5,2,OK,{2}\n{0 0.5,1 7}, {0.5}\n3,4,NA\n",
        ",a,b,c\nr,1.5,2,0\ns,0.5,7,0\nt,3,4,1\nTotal,5,13,\n",
        ",a,b,c\nr,1.5,2,0\ns,0.5,7,0\nt,3,4,1\nTOTAL (3),5,13,1\n",
        ",a,b,c\nr,1.5,2,0\ns,0.5,7,0\nt,3,4,1\nTotal,5,13,\nAverage,1.7,4.3,\nMax,3,7,\n",
        ",a,b,c\nAnn,1.5,2,\nBo,0.5,7,\nMax,3,4,1\n",
        'n\ta\tb\tc\n"Big" screen\t1.5\t2\t0\n17"\t0.5\t7\t0\n"odd\t3\t4\t1\n',
        pytest.param(f"n,a,b,c\n{'x' * 150_000},1.5,2,0\ns,0.5,7,0\nt,3,4,1\n", id="long-cell"),
        "@attribute a real\n@attribute b real\n@attribute c {x 'y z'}\n@data\n"
        "1.5 2 x\n0.5 7  x\n3 4 'y z'\n",
        ",a,b,c\n0,1.5,2,0\n1,0.5,7,0\n2,3,4,1\n",
        "@attribute c{x,y}\n@attribute a real\n@attribute b integer[1,9]\n@output c\n@DATA\n"
        'x,1.5,2 % why\nx\t0.5\t7\n\n"y",3,4',
    ],
)
def test_other_layouts(tmp_path, text):
    (tmp_path / "table.dat").write_bytes(text.encode())
    (task,) = load_tasks([tmp_path / "table.dat"])
    assert (task.X.tolist(), task.y.tolist()) == ([[1.5, 2], [0.5, 7], [3, 4]], [0, 0, 1])


@pytest.mark.parametrize("name", ["", "All claims"])
def test_a_closing_row_of_sums_is_skipped_whatever_it_is_called(tmp_path, name):
    rows = "".join(f"c{at},{at % 7}.5,{int(at % 10 == 0)}\n" for at in range(28))
    (tmp_path / "table.csv").write_text(f"claim,amount,label\n{rows}{name},98,3\n")
    assert len(load_tasks([tmp_path / "table.csv"])[0].y) == 28


def test_a_quoted_cell_of_several_lines_in_a_tsv_is_one_cell(tmp_path):
    text = 'n\ta\tc\n"one\n""two"" lines"\t1.5\t0\ns\t0.5\t0\nt\t3\t1\n'
    (tmp_path / "table.tsv").write_text(text)
    assert load_tasks([tmp_path / "table.tsv"])[0].X.ravel().tolist() == [1.5, 0.5, 3]


def test_a_short_row_of_an_arff_file_is_not_filled_from_its_words(tmp_path):
    header = "@attribute a string\n@attribute b string\n@attribute c {x,y}\n@data\n"
    (tmp_path / "table.arff").write_text(f"{header}p,q,x\nNew York,y\n")
    with pytest.raises(MixboostError, match="line 6: expected 3 cells but found 2"):
        load_tasks([tmp_path / "table.arff"])


def test_a_table_of_categories_alone_is_read_with_or_without_a_header(tmp_path):
    rows = "red,big,no\nred,small,no\nblue,big,yes\nblue,small,no\n"
    (tmp_path / "with.csv").write_text("colour,size,label\n" + rows)
    (tmp_path / "without.csv").write_text(rows)
    first, second = load_tasks([tmp_path / "with.csv", tmp_path / "without.csv"])
    assert first.X.tolist() == second.X.tolist() == [[1, 0], [1, 1], [0, 0], [0, 1]]


def test_gaps_in_a_column_leave_its_other_values_alone(tmp_path):
    # pyarrow 20 to 23 give 0, nan, nan, 0.
    path = tmp_path / "gaps.csv"
    path.write_text("a,b,label\n1,0.5,no\n,0.1,no\n,0.7,no\n1,0.2,yes\n")
    (task,) = load_tasks([path])
    np.testing.assert_array_equal(task.X[:, 0], [1, np.nan, np.nan, 1])


def test_an_arff_string_is_text_even_where_it_looks_like_a_number(tmp_path):
    header = "@attribute s string\n@attribute d date 'dd/MM/yyyy'\n@attribute c {a,b}\n@data\n"
    cells = [*range(15), "x"] * 2
    rows = "".join(f"{cell},02/01/1970,{'aab'[at % 3]}\n" for at, cell in enumerate(cells))
    (tmp_path / "table.arff").write_text(header + rows)
    (task,) = load_tasks([tmp_path / "table.arff"])
    assert len(task.levels[0]) == 16 and set(task.X[:, 1]) == {86_400}


@pytest.mark.parametrize(
    ("declared", "style"),
    [
        ("yy-MM-dd", "%y-%m-%d"),
        ("yyyyMMdd", "%Y%m%d"),
        ("yyyy-dd-MM", "%Y-%d-%m"),
        ("MMM d, yy 'at' HH:mm", "%b %d, %y at %H:%M"),
    ],
)
def test_an_arff_date_is_read_as_declared(tmp_path, declared, style):
    days = pd.to_datetime(["2021-03-04", "2009-11-12", "1999-01-02"])
    rows = "".join(f"'{day:{style}}',{label}\n" for day, label in zip(days, "aab", strict=True))
    header = f'@attribute d date "{declared}"\n@attribute c {{a,b}}\n@data\n'
    (tmp_path / "table.arff").write_text(header + rows)
    (task,) = load_tasks([tmp_path / "table.arff"])
    assert task.X[:, 0].tolist() == [day.timestamp() for day in days]


def test_a_binary_parquet_column_is_categories(tmp_path):
    frame = pd.DataFrame({"b": [b"\xff", b"\xfe", b"ok"] * 2, "label": [0, 0, 0, 0, 1, 1]})
    frame.to_parquet(tmp_path / "table.parquet")
    assert load_tasks([tmp_path / "table.parquet"])[0].levels == {0: ("\\xfe", "\\xff", "ok")}


def test_parquet_keeps_a_frames_types_whole_or_in_parts(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=120),
            "grade": pd.Categorical(rng.choice([10, 2, 30], 120)),
            "on": pd.Timestamp("2025") + pd.to_timedelta(rng.integers(400, size=120), "D"),
            "label": rng.random(120) < 0.2,
        }
    )
    frame.to_parquet(tmp_path / "whole.parquet")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/_SUCCESS").touch()
    for part in range(12):
        frame[10 * part :][:10].to_parquet(tmp_path / f"parts/part-{part}.parquet")
    tasks = load_tasks([frame, tmp_path / "whole.parquet", tmp_path / "parts"])
    assert len({task.digest for task in tasks}) == 1 and tasks[0].categorical == (1,)

    frame.drop(columns="x").to_parquet(tmp_path / "parts/part-12.parquet")
    with pytest.raises(MixboostError, match=r"part-12.* differ in 'x'"):
        load_tasks([tmp_path / "parts"])


def test_a_column_in_the_names_of_folders_is_read(tmp_path):
    frame = pd.DataFrame({"x": [0.5, 0.1, 0.7], "label": ["n/o", "n/o", "yes"]})
    frame.to_parquet(tmp_path / "parts", partition_cols=["label"])
    (task,) = load_tasks([tmp_path / "parts"])
    assert (task.X.ravel().tolist(), task.y.tolist()) == ([0.5, 0.1, 0.7], [0, 0, 1])
