"""Any name loads, and nothing that is said of it can break a line or steer a terminal."""

import pandas as pd
import pytest

from mixboost.data.catalogue import load_tasks
from mixboost.data.options import TableOptions
from mixboost.errors import MixboostError

LATIN_1 = "K\udcf6ln"  # How Python gives the bytes of "Köln" in Latin-1.
ODD, SPELLED = f"{LATIN_1}\x1b[2J\n", r"K\udcf6ln\x1b[2J\n"
FRAME = pd.DataFrame({"x": [0.5, 0.1, 0.7], "label": ["a", "a", "b"]})
WRITERS = {
    ".csv": lambda path: FRAME.to_csv(path, index=False),
    ".arff": lambda path: path.write_text(
        "@attribute x real\n@attribute label {a,b}\n@data\n0.5,a\n0.1,a\n0.7,b\n"
    ),
    ".xlsx": lambda path: FRAME.to_excel(path, index=False),
    ".parquet": FRAME.to_parquet,
}


@pytest.fixture
def odd_folder(tmp_path):
    try:
        (tmp_path / ODD).mkdir()
    except OSError, UnicodeError:
        pytest.skip("the file system allows no such name")
    return tmp_path / ODD


def is_plain(task):
    return "".join([task.id, task.title, task.source, *task.notes]).isprintable()


def refusal(name, **options):
    with pytest.raises(MixboostError) as caught:
        load_tasks([name], TableOptions(**options))
    assert str(caught.value).isprintable()
    return str(caught.value)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_loads_under_any_name(tmp_path, odd_folder, suffix):
    WRITERS[suffix](tmp_path / f"plain{suffix}")
    path = (tmp_path / f"plain{suffix}").rename(odd_folder / f"{ODD}{suffix}")
    task, same = load_tasks([str(path), FRAME])
    assert (task.id, task.digest) == (SPELLED, same.digest) and is_plain(task)


@pytest.mark.parametrize("suffix", [*WRITERS, f".{ODD}"])
def test_a_refusal_spells_out_the_name_of_the_file(odd_folder, suffix):
    path = odd_folder / f"{ODD}{suffix}"
    assert SPELLED in refusal(path)
    path.write_text("\x1b\n")
    assert SPELLED in refusal(path)


def test_names_that_are_spelled_alike_get_distinct_ids(odd_folder):
    paths = [odd_folder / f"{name}.csv" for name in (ODD, SPELLED)]
    for path in paths:
        WRITERS[".csv"](path)
    assert [task.id for task in load_tasks(paths)] == [SPELLED, f"{SPELLED}-2"]


def test_a_frame_with_odd_names_and_labels_is_described_plainly():
    frame = pd.DataFrame({"x": FRAME.x, "kind": list("uuv"), "label": ["a\x1b", "a\x1b", "b\nc"]})
    frame.columns = pd.Index(["x", f"{ODD}1", ODD], dtype=object)
    frame.attrs["name"] = ODD
    (task,) = load_tasks([frame])
    assert task.id == SPELLED and is_plain(task) and task.y.tolist() == [0, 0, 1]
    assert "no column" in refusal(frame, target=LATIN_1)
    assert "no row has" in refusal(frame, minority_label=ODD)


@pytest.mark.parametrize("as_category", [False, True])
def test_cells_that_are_not_unicode_are_refused_by_column(as_category):
    levels = pd.Index(["a", ODD], dtype=object)
    labels = pd.Series(pd.Categorical.from_codes([0, 0, 1], levels))
    frame = FRAME.assign(label=labels if as_category else labels.astype(object))
    assert "column 'label'" in refusal(frame)


def test_the_data_folder_may_have_any_name(odd_folder):
    (odd_folder / "pc4.csv").write_text("a,b\n1,2\n")
    why = load_tasks(["pc4"], folder=odd_folder, offline=True).missing["pc4"]
    assert "1 features instead of 37" in why and SPELLED in why and why.isprintable()
