"""A stored score is served only for code that would give it again."""

import importlib
import os
import subprocess
import sys
from functools import partial

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import mixboost
from mixboost.runs import runner

pytestmark = pytest.mark.usefixtures("kept_worker")

NARROW, WIDE = 0.323, 0.500  # its g-mean on pima with knn, at a width of 0.01 and of 1
SAMPLER = """
import importlib, json, os, pathlib
import numpy as np
{top}
def sample(X, y, n_samples, random_state):
    rng = np.random.default_rng(random_state)
    new = rng.normal(X[rng.choice(np.flatnonzero(y == 1), n_samples)], {width})
    return np.vstack([X, new]), np.append(y, np.ones(n_samples))
"""
FROM_JSON = "json.loads(pathlib.Path(__file__).with_name('width.json').read_text())"


def sampler(width="WIDTH", top=""):
    return SAMPLER.format(width=width, top=top)


def run(methods, classifier="knn", **options):
    return mixboost.run("pima", methods, classifier, **{"seeds": 5, "jobs": 1} | options)


def means(methods, **options):
    return run(methods, **options).groupby("method", sort=False)["g_mean"].mean().round(3).tolist()


@pytest.fixture
def imported(here, monkeypatch):
    """Import a module from the working folder, and forget it afterwards."""
    before = set(sys.modules)
    monkeypatch.syspath_prepend(here)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield lambda name: importlib.invalidate_caches() or importlib.import_module(name)
    for name in set(sys.modules) - before:
        if str(here) in str(vars(sys.modules[name]).get("__file__")):
            del sys.modules[name]


def test_two_modules_of_one_package_are_two_methods(write):
    write("pkg/__init__.py", "from . import v1, v2")
    write("pkg/v1.py", sampler(top="WIDTH = 0.01"))
    write("pkg/v2.py", sampler(top="WIDTH = 1"))
    assert means(["pkg.v1:sample", "pkg.v2:sample"]) == [NARROW, WIDE]


def test_equal_code_with_other_settings_beside_it_has_its_own_scores(write, capfd):
    for folder, width in (("a", "0.01"), ("b", "1")):
        write(f"{folder}/my.py", sampler(FROM_JSON))
        write(f"{folder}/width.json", width)
    assert means(["a/my.py:sample", "b/my.py:sample"]) == [NARROW, WIDE]
    write("a/width.json", "1")
    capfd.readouterr()
    assert means("a/my.py:sample") == [WIDE]
    assert "Computing" not in capfd.readouterr().err


def test_a_setting_from_the_environment_counts(write, monkeypatch, capfd):
    write("my.py", sampler("float(os.environ['WIDTH'])"))
    for value, expected in (("0.01", NARROW), ("1", WIDE), ("0.01", NARROW)):
        monkeypatch.setenv("WIDTH", value)
        assert means("my.py:sample") == [expected]
    said = capfd.readouterr().err
    assert said.count("Computing") == 2
    assert said.count("my.py:sample does not return what it did on pima") == 1


@pytest.mark.parametrize(
    "where",
    ["X.shape[1] == 8", "'Neighbors' in repr(classifier)"],
    ids=["on this table", "with this classifier"],
)
def test_a_setting_counts_though_it_matters_only(write, monkeypatch, where):
    text = sampler(f"float(os.environ['WIDTH']) if {where} else 0.5")
    write("my.py", text.replace("random_state):", "random_state, classifier):"))
    for value, expected in (("0.01", NARROW), ("1", WIDE)):
        monkeypatch.setenv("WIDTH", value)
        assert means("my.py:sample") == [expected]


def test_a_classifiers_way_with_soft_labels_counts(write, monkeypatch):
    write(
        "my.py",
        """
        import os
        from sklearn.naive_bayes import GaussianNB

        class Model(GaussianNB):
            def fit(self, X, y, sample_weight=None):
                return super().fit(X, y, sample_weight if os.environ["WEIGH"] else None)
        """,
    )
    found = []
    for weigh in ("", "yes"):
        monkeypatch.setenv("WEIGH", weigh)
        found += means("mixboost-r", classifier="my.py:Model")
    assert found[0] != found[1]


def test_objects_of_one_name_are_told_apart(write, imported):
    write("my.py", sampler("width").replace("random_state):", "random_state, width):"))
    sample = imported("my").sample
    methods = [lambda X, y: (X[1:], y[1:]), lambda X, y: (X[2:], y[2:]), partial(sample, width=1)]
    added = run(methods, seeds=1).set_index("method")["rows_added"].to_dict()
    assert added == {"<lambda>": -1, "<lambda> (2)": -2, "sample[width=1]": 254}


def test_a_classifiers_setting_from_the_environment_counts(write, monkeypatch):
    write(
        "my.py",
        """
        import os
        from sklearn.neighbors import KNeighborsClassifier
        model = lambda: KNeighborsClassifier(int(os.environ["NEIGHBOURS"]))
        """,
    )
    for count in ("1", "5"):
        monkeypatch.setenv("NEIGHBOURS", count)
        scores = run("smote", ["my.py:model", f"knn[n_neighbors={count}]"])
        assert scores.groupby("seed")["g_mean"].nunique().eq(1).all()


@pytest.mark.parametrize(
    ("helper", "top"),
    [
        ("lib/a.py", "name = 'a'; WIDTH = importlib.import_module(f'lib.{name}').WIDTH"),
        ("far/a.py", "import sys; sys.path.append('far'); from a import WIDTH"),
        ("site-packages/a/__init__.py", "from a import WIDTH"),
    ],
)
def test_a_helper_that_no_reading_of_the_text_finds_counts(write, monkeypatch, here, helper, top):
    monkeypatch.syspath_prepend(here / "site-packages")
    write("my.py", sampler(top=top))
    for width, expected in (("0.01", NARROW), ("1.00", WIDE)):
        os.utime(write(helper, f"WIDTH = {width}"), (0, 0))
        assert means("my.py:sample") == [expected]


def test_a_setting_that_changes_during_the_run_stores_nothing_under_the_old_digest(
    write, monkeypatch
):
    write("width.json", "0.01")
    write("my.py", sampler(FROM_JSON))
    run("my.py:sample", seeds=1)
    with monkeypatch.context() as during:
        during.setattr(runner, "say", lambda _: write("width.json", "1"))  # "Computing 4 cells"
        scores = run("my.py:sample")
    assert scores["g_mean"].notna().tolist() == [True] + [False] * 4
    assert scores["reason"][1:].str.contains("no longer does what it did").all()
    write("width.json", "0.01")
    assert means("my.py:sample") == [NARROW]


@pytest.mark.parametrize(
    ("text", "module", "attribute"),
    [
        (sampler(top="WIDTH = 0.01"), "my", "WIDTH"),
        (sampler("helper.WIDTH", "import helper"), "helper", "WIDTH"),
        (
            sampler("late()", "def late():\n    import helper\n    return helper.WIDTH"),
            "helper",
            "WIDTH",
        ),
        (sampler("Config.width", "class Config:\n    width = 0.01"), "my", "Config.width"),
        (
            sampler("w()", "import functools\nWIDTH = 0.01\nw = functools.cache(lambda: WIDTH)"),
            "my",
            "WIDTH",
        ),
        (
            sampler("LOCK and WIDTH", "import threading\nLOCK, WIDTH = threading.Lock(), 0.01"),
            "my",
            "WIDTH",
        ),
    ],
    ids=["global", "helper", "late import", "class", "cached", "beside a lock"],
)
def test_an_object_arrives_as_it_is_in_memory(write, imported, text, module, attribute):
    write("my.py", text)
    write("helper.py", "import my\nWIDTH = 0.01")
    function, owner = imported("my").sample, imported(module)
    *path, name = attribute.split(".")
    setattr(getattr(owner, path[0]) if path else owner, name, 1)
    assert means(function) == [WIDE]


def test_an_installed_packages_object_arrives_as_it_is_in_memory(
    write, imported, monkeypatch, here
):
    write("site-packages/theirs/__init__.py", sampler(top="WIDTH = 0.01"))
    monkeypatch.syspath_prepend(here / "site-packages")
    theirs = imported("theirs")
    theirs.WIDTH = 1
    assert means(theirs.sample) == [WIDE]


def test_an_object_is_not_changed_by_a_later_edit_of_its_file(write, imported):
    write("my.py", sampler("1"))
    function = imported("my").sample
    write("my.py", sampler("0.01"))
    assert means(function) == [WIDE]


def test_an_equal_object_in_a_new_process_finds_its_stored_scores(write):
    write(
        "script.py",
        """
        import dataclasses, functools, sys, mixboost, sklearn.base

        @dataclasses.dataclass
        class Link:
            following: Link | None = None

        class Cut[T](sklearn.base.BaseEstimator):
            kinds = {"a", "b", "c", "d"}
            link = Link()
            def fit_resample(self, X: OnlyForTypeCheckers, y: T):
                return (X[1:], y[1:]) if len(X) != length() else (X[2:], y[2:])

        @functools.lru_cache
        def length():
            return LENGTH

        LENGTH = int(sys.argv[1])
        print(mixboost.run("pima", Cut(), "nb", seeds=1, jobs=1)["rows_added"].item())
        """,
    )
    first, second, third = (
        subprocess.run(
            [sys.executable, "script.py", length],
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONHASHSEED": str(seed)},
        )
        for seed, length in enumerate(["7", "7", "254"])
    )
    assert "Trying" in first.stderr and "Trying" not in second.stderr
    assert [done.stdout.strip() for done in (first, second, third)] == ["-1", "-1", "-2"]


def test_a_plugin_that_patches_a_library_changes_no_other_method(write):
    write(
        "my.py",
        """
        from imblearn.over_sampling import SMOTE

        def vandal(X, y, patch=True):
            if patch:
                SMOTE.fit_resample = lambda self, X, y: (X, y)
            return SMOTE(k_neighbors=3, random_state=0).fit_resample(X, y)
        """,
    )
    others = ["smote", "imblearn.over_sampling:SMOTE", "my.py:vandal[patch=False]"]
    beside = means(["my.py:vandal", "my.py:vandal[patch=True]", *others])
    assert beside[2:] == means(others, out="clean")
    assert beside[0] == beside[1] < min(beside[2:])


def test_an_edit_to_the_harness_recomputes(cli, edited_mixboost, here):
    command = ["run", "--dataset", "pima", "--method", "smote", "--classifier", "nb", "--seeds", 1]
    cli(*command)
    reworded = edited_mixboost("report/table.py", "PIPED_WIDTH = 170", "PIPED_WIDTH = 171")
    assert "Computing" not in cli(*command, env=reworded).stderr
    edit = "return Resampled(training,", "return Resampled(evaluation.original,"
    cli(*command, env=edited_mixboost("workers/steps.py", *edit))
    assert pd.read_csv(here / "results/run/scores.csv")["rows_added"].item() == 0


def test_an_edit_to_a_built_in_between_two_calls_in_one_process_recomputes(edited_mixboost, write):
    environment = edited_mixboost("methods/samplers.py", "-> Resampled:", "-> Resampled: ")
    write(
        "script.py",
        """
        import pathlib, mixboost
        file = pathlib.Path("edited/mixboost/methods/samplers.py")
        for _ in range(2):
            print(mixboost.run("pima", "none", "nb", seeds=1, jobs=1)["rows_added"].item())
            file.write_text(file.read_text().replace("return X, y", "return X[1:], y[1:]"))
        """,
    )
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, env=environment)
    assert done.stdout.split() == [b"0", b"-1"]


def test_an_object_with_a_built_ins_name_stands_beside_it(here):
    def nb():
        return LogisticRegression()

    scores = run("smote", [nb, "nb", "logistic"], seeds=1).set_index("classifier")["roc_auc"]
    assert scores["nb (yours)"] == scores["logistic"] != scores["nb"]
