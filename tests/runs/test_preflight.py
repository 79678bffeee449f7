"""A plug-in is run on one real split of each dataset before its stored scores are used."""

import numpy as np
import pandas as pd
import pytest

import mixboost
from mixboost.data.catalogue import load_tasks
from mixboost.experiment.splits import make_split

pytestmark = pytest.mark.usefixtures("kept_worker")

CAPPED = """
    import json, pathlib
    import numpy as np
    from sklearn.naive_bayes import GaussianNB

    def sampler(X, y):
        cap = json.loads(pathlib.Path("cap.json").read_text())
        kept = (y == 1) | (np.cumsum(y == 0) <= cap)
        return X[kept], y[kept]

    def guided(X, y, classifier):
        return sampler(X, y)

    class Model(GaussianNB):
        def fit(self, X, y):
            return super().fit(*sampler(X, y))
"""
COUNTED = """
    import os, pathlib
    import numpy as np

    def sampler(X, y):
        with open("calls", "a") as calls:
            calls.write("x")
        if X[y == 1].round(6).tobytes().hex() in os.environ.get("IDLE", ""):
            return X, y
        return X[int(os.environ.get("CUT", 1)) :], y[int(os.environ.get("CUT", 1)) :]
"""


def run(*arguments, **options):
    scores = mixboost.run(*arguments, **{"seeds": 3, "jobs": 1} | options)
    return scores.drop(columns=["seconds", "sampler_seconds"])


@pytest.mark.parametrize(
    ("method", "classifier"),
    [
        ("my.py:sampler", "nb"),
        ("my.py:guided", "nb"),
        ("my.py:Model", "nb"),
        ("none", "my.py:Model"),
    ],
)
def test_a_setting_that_acts_only_on_a_large_table_counts(write, method, classifier):
    rng = np.random.default_rng(0)
    rare = np.arange(6000) % 50 == 7
    table = pd.DataFrame(rng.normal(size=(6000, 3)) + rare[:, None]).add_prefix("x")
    table["label"] = rare
    write("my.py", CAPPED)
    write("cap.json", "2100")
    before = run(table, method, classifier)
    write("cap.json", "2900")
    after = run(table, method, classifier)
    assert after.equals(run(table, method, classifier, out="empty"))
    assert (after["brier"] != before["brier"]).all()


def test_a_first_run_keeps_its_work_and_a_second_pays_for_one_split_of_each_dataset(write, here):
    write("my.py", COUNTED)
    grid = ["pima", "wisconsin"], "my.py:sampler", ["nb", "knn"], [2, 4]
    first = run(*grid, seeds=1)
    # Four splits, of which some are run twice, to see that it is repeatable.
    assert 4 < len((here / "calls").read_text()) < 8
    stored = len(pd.read_parquet("results/run/store"))
    (here / "calls").unlink()
    assert run(*grid, seeds=1).equals(first)
    assert len(pd.read_parquet("results/run/store")) == stored == len(first)

    run(*grid, seeds=5)
    (here / "calls").unlink()
    run(*grid, seeds=5)
    assert len((here / "calls").read_text()) == 4


@pytest.mark.parametrize("idle_seeds", [[0, 1], [0, 1, 2]])
def test_a_split_on_which_it_adds_nothing_does_not_vouch_for_the_others(
    write, here, monkeypatch, idle_seeds
):
    write("my.py", COUNTED)
    splits = [make_split(load_tasks(["pima"])[0], 4, seed) for seed in idle_seeds]
    minorities = [split.X_train[split.y_train == 1].round(6).tobytes().hex() for split in splits]
    monkeypatch.setenv("IDLE", " ".join(minorities))
    for cut in (1, 2):
        monkeypatch.setenv("CUT", str(cut))
        added = run("pima", "my.py:sampler", "nb")["rows_added"].tolist()
        assert added == [0 if seed in idle_seeds else -cut for seed in range(3)]
    (here / "calls").unlink()
    run("pima", "my.py:sampler", "nb")
    assert len((here / "calls").read_text()) == (3 if idle_seeds == [0, 1, 2] else 1)

    monkeypatch.setenv("IDLE", minorities[0])
    monkeypatch.setenv("CUT", "3")
    assert run("pima", "my.py:sampler", "nb")["rows_added"].tolist() == [0, -3, -3]


def test_a_first_split_that_failed_once_costs_no_other_cell(write, here, monkeypatch):
    write("my.py", COUNTED.replace("            return X, y", "            raise OSError"))
    split = make_split(load_tasks(["pima"])[0], 4, 0)
    monkeypatch.setenv("IDLE", split.X_train[split.y_train == 1].round(6).tobytes().hex())
    assert run("pima", "my.py:sampler", "nb")["status"].tolist() == ["failed", "ok", "ok"]
    monkeypatch.delenv("IDLE")
    for _ in range(2):
        assert set(run("pima", "my.py:sampler", "nb")["status"]) == {"ok"}
    assert len(pd.read_parquet(here / "results/run/store")) == 4


def test_stored_scores_are_not_served_for_a_plugin_that_now_fails(write, here):
    write("my.py", CAPPED)
    write("cap.json", "100")
    assert run("pima", "my.py:sampler", "nb")["g_mean"].notna().all()
    (here / "cap.json").unlink()
    assert set(run("pima", "my.py:sampler", "nb")["status"]) == {"failed"}
