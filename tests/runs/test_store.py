import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import mixboost
from mixboost.errors import MixboostError
from mixboost.runs import store
from mixboost.runs.store import Store

pytestmark = pytest.mark.usefixtures("kept_worker")

RELEASED = Path(__file__).parents[1] / "stores"


@pytest.fixture
def folder(here):
    (here / "results/run/store").mkdir(parents=True)
    return here / "results/run/store"


def cell(key=1, seed=0, **columns):
    return {"key": key, "seed": seed, "fold": 0, "status": "ok"} | columns


@pytest.mark.parametrize(
    ("version", "name"), [(1, "0" * 32), (1, "f" * 32), (2, "0-9971-" + "0" * 32)]
)
def test_a_released_store_opens_whole_beside_new_parts(folder, version, name):
    released = RELEASED / f"format-{version}/scores.parquet"
    assert pq.read_schema(released).metadata[store.FORMAT_FIELD] == str(version).encode()
    part = shutil.copy(released, folder / f"{name}.parquet")
    old = pd.read_parquet(released)
    new = mixboost.run("pima", "swim", "nb", seeds=1, jobs=1)
    assert part.read_bytes() == released.read_bytes()

    for rows in (pd.read_parquet(folder), Store(folder, pytest.fail).read()):
        was_there = rows["key"].isin(old["key"])
        shared = [column for column in old if column in rows]
        found = rows.loc[was_there, shared].reset_index(drop=True)
        pd.testing.assert_frame_equal(found.astype(object), old[shared].astype(object))
        for column in ("log_loss", "true_positives", "sampler_seconds", "copies", "rows_asked"):
            assert rows.loc[~was_there, column].item() == new[column].item()
    assert set(old) <= set(pd.read_parquet(folder))
    assert set(rows["fold"]) == set(old.get("fold", [0]))


def test_a_later_version_may_add_a_column_to_this_format(folder, monkeypatch):
    Store(folder, pytest.fail).append([cell(seed=0)])
    with monkeypatch.context() as later:
        later.setattr(store, "SCHEMA", store.SCHEMA.append(pa.field("novel", pa.float64())))
        Store(folder, pytest.fail).append([cell(seed=1, novel=0.5)])
    ours = Store(folder, pytest.fail)
    assert sorted(ours.read()["seed"]) == [0, 1]
    for seed in range(2, 40):
        ours.append([cell(seed=seed)])
        ours.tidy()
    rows = pd.read_parquet(folder)
    assert (len(rows), rows["novel"].sum()) == (40, 0.5)


def test_only_the_wanted_cells_that_did_not_break_are_read(folder):
    Store(folder, pytest.fail).append([cell(1), cell(1, fold=1), cell(2), cell(3, status="failed")])
    Store(folder, pytest.fail).append([cell(1), cell(4)])
    rows = Store(folder, pytest.fail).read([1, 3])
    assert sorted(zip(rows["key"], rows["fold"], strict=True)) == [(1, 0), (1, 1)]


def test_a_tiny_run_beside_a_million_rows_takes_little_more_memory(folder):
    rows = 1_000_000
    columns = {field.name: pa.nulls(rows, field.type) for field in store.SCHEMA}
    columns |= {"key": np.arange(rows) // 30, "seed": np.arange(rows) % 30}
    columns |= {"g_mean": np.linspace(0, 1, rows), "provenance": pa.repeat("x" * 300, rows)}
    pq.write_table(pa.table(columns, store.SCHEMA), folder / "large.parquet")
    script = (
        "import sys, psutil, mixboost; from mixboost.runs.store import Store;"
        "import pathlib, pyarrow;"
        "mixboost.run('pima', 'none', 'nb', seeds=1, jobs=1);"
        "assert len(Store(pathlib.Path('results/run/store'), print).read([7])) == 30;"
        "print(pyarrow.default_memory_pool().max_memory())"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 50e6


def test_a_newer_store_is_refused_and_left_untouched(here, folder):
    newer = store.SCHEMA.empty_table().replace_schema_metadata({store.FORMAT_FIELD: "3"})
    pq.write_table(newer, folder / "newer.parquet")
    (folder / "a-part-we-cannot-read.parquet").write_text("?")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(MixboostError, match="store format 3"):
        mixboost.run("pima", "none", "nb")
    assert {path: path.read_bytes() for path in here.rglob("*") if path.is_file()} == before


# Unlike permissions, these also stop root.
@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to("nowhere")])
def test_an_unreadable_part_gets_a_message_and_stays(folder, make):
    make(folder / "part.parquet")
    with pytest.raises(MixboostError, match=r"part\.parquet cannot be read"):
        Store(folder, pytest.fail).read()
    assert [path.name for path in folder.iterdir()] == ["part.parquet"]


def test_merging_small_parts_keeps_every_cell(folder):
    writer, reader = Store(folder, pytest.fail), Store(folder, pytest.fail)
    for seed in range(40):
        writer.append([cell(seed=seed)])
        writer.tidy()
        assert sorted(reader.read()["seed"]) == list(range(seed + 1))
    assert len(list(folder.iterdir())) < 10
