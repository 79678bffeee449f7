import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from imblearn.combine import SMOTEENN
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.linear_model import LogisticRegression

import mixboost
from mixboost.errors import MixboostError
from mixboost.methods import registry
from mixboost.plugins.naming import resolve

pytestmark = pytest.mark.usefixtures("kept_worker")

EXAMPLES = Path(__file__).parents[2] / "examples"
PLUGINS = """
    import numpy as np

    def copies(X, y, n_samples, rng):
        rows = rng.choice(np.flatnonzero(y), n_samples)
        return np.vstack([X, X[rows]]), np.append(y, y[rows])

    def global_state(X, y):
        print("chatter")
        return np.vstack([X, X[y == 1] + np.random.randn(4, 8)]), np.append(y, [0.7] * 4)

    def vandal(X, y):
        kept = X.copy(), y.copy()
        X[:], y[:] = 0, 0
        return kept

    class Guided:
        def __init__(self, classifier):
            self.classifier = classifier
        def fit_resample(self, X, y):
            return X, self.classifier.fit(X, y).predict_proba(X)[:, 1] / 2 + y / 2

    class Centroid:
        def fit(self, X, y):
            self.direction = X[y == 1].mean(axis=0)
            return self
        def decision_function(self, X):
            return (X - self.direction / 2) @ self.direction
        def predict(self, X):
            return self.decision_function(X) > 0

    def raises(X, y):
        return 1 / 0
    def nan(X, y):
        return X * np.nan, y
    def narrow(X, y):
        return X[:, 1:], y
    def short(X, y):
        return X, y[1:]
    def signed(X, y):
        return X, 2 * y - 1
    def only_new(X, y):
        return X[y == 1], y[y == 1]
    def forgets(X, y):
        pass
    def unseeded(X, y):
        return X + np.random.default_rng().normal(size=X.shape), y
    class Neither:
        pass
"""


def run(methods, classifiers="nb", **options):
    return mixboost.run("pima", methods, classifiers, seeds=2, jobs=1, **options).drop(
        columns=["seconds", "sampler_seconds"]
    )


def of(scores, method):
    return scores[scores["method"] == method].drop(columns="method").reset_index(drop=True)


def test_every_kind_of_plugin_runs_and_none_disturbs_another(write, capfd):
    write("my.py", PLUGINS)
    names = ["vandal", "copies", "global_state", "Guided", "Centroid"]
    methods = [*(f"my.py:{name}" for name in names), "imblearn.over_sampling:SMOTE", "none", "swim"]
    scores = run([*methods, f"{EXAMPLES}/smoteboost.py:SMOTEBoost[rounds=3]"])
    assert scores["g_mean"].notna().all()
    assert set(of(scores, "my.py:copies")["rows_added"]) == {254}
    assert set(of(scores, "my.py:Centroid")["classifier"]) == {"own"}
    assert of(scores, "my.py:vandal")["roc_auc"].equals(of(scores, "none")["roc_auc"])
    printed = capfd.readouterr()
    assert "my.py:global_state added a different number" in printed.err
    assert "chatter" not in printed.out + printed.err

    alone = run(["swim", "smote", "my.py:global_state"], out="elsewhere")
    for method in ("swim", "my.py:global_state"):
        assert of(scores, method).equals(of(alone, method))
    assert of(scores, "imblearn.over_sampling:SMOTE").equals(of(alone, "smote"))


def test_a_bad_plugin_fails_with_its_fix_while_the_rest_go_on(write, cli, here):
    write("my.py", PLUGINS)
    fixes = {
        "raises": "ZeroDivisionError",
        "nan": "NaN or infinite",
        "narrow": "all 8 columns",
        "short": "one label per row",
        "signed": "Use 0 for the majority",
        "only_new": "original rows as well",
        "forgets": "Return the pair",
    }
    methods = [word for name in fixes for word in ("--method", f"my.py:{name}")]
    grid = ["--dataset", "pima", "--classifier", "nb", "--seeds", 1]
    done = cli("run", *methods, "--method", "smote", *grid, code=1)
    scores = pd.read_csv(here / "results/run/scores.csv", index_col="method")
    for name, fix in fixes.items():
        assert scores.at[f"my.py:{name}", "status"] == "failed"
        assert fix in scores.at[f"my.py:{name}", "reason"]
    assert scores["g_mean"].dropna().index.tolist() == ["smote"]
    assert "return 1 / 0" in done.stderr
    assert "steps.py" not in done.stderr
    assert "mixboost replay my.py:forgets --dataset pima --seed 0" in done.stderr


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("my.py:unseeded", "not repeatable"),
        ("my.py:nan", "failed its check on pima with 2 minority rows"),
        ("my.py:Neither", "neither a sampler nor a classifier"),
        ("my.py:Missing", "It defines: copies"),
        ("swim[alpah=1]", "loaded:\nIt has no parameter alpah. It has: alpha, "),
        ("my.py:np", "loaded:\nIt is neither"),
    ],
)
def test_compare_stops_before_the_long_run(write, here, method, message):
    write("my.py", PLUGINS)
    with pytest.raises(MixboostError, match=message):
        mixboost.compare(method, "pima", "nb", [4, 2], jobs=1)
    assert not (here / "results").exists()


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("smot", "Did you mean smote"),
        ("absent.py:X", "no file absent.py"),
        ("absent.module:X", "No package absent"),
        ("swim[alpha=]", "cannot be read"),
        ("broken.py:X", "broken.py, line 1"),
    ],
)
def test_a_mistyped_method_is_explained(write, method, message):
    write("broken.py", "def (")
    with pytest.raises(MixboostError, match=message):
        resolve([method], registry.METHODS)


def test_a_list_is_a_sweep_and_a_tuple_one_value():
    specs = resolve(["mlp[hidden_layers=(8,4),activation=[relu,tanh]]"], registry.CLASSIFIERS)
    assert [spec.params for spec in specs] == [
        {"hidden_layers": (8, 4), "activation": name} for name in ("relu", "tanh")
    ]


def test_editing_a_helper_reruns_that_method_and_only_that(write, capfd):
    plugin = "from helper import KEEP\ndef cut(X, y):\n    {}\n    return X[KEEP:], y[KEEP:]\n"
    for folder, keep in (("a", 1), ("b", 2)):
        write(f"{folder}/my.py", plugin.format("'A docstring.'"))
        write(f"{folder}/helper.py", f"KEEP = {keep}")
    methods = ["a/my.py:cut", "b/my.py:cut", "smote"]
    assert run(methods)["rows_added"].tolist()[:4] == [-1, -1, -2, -2]

    write("a/my.py", plugin.format("'Other words.'  # and a comment"))
    write("b/helper.py", "KEEP = 3")
    capfd.readouterr()
    assert run(methods)["rows_added"].tolist()[:4] == [-1, -1, -3, -3]
    assert "Trying b/my.py:cut on one split of each dataset.\nComputing 1 cell" in (
        capfd.readouterr().err
    )


def test_python_objects_are_plugins_too(here):
    def halved(X, y):
        kept = (y == 1) | (np.arange(len(y)) % 2 == 0)
        return X[kept], y[kept]

    pipeline = make_pipeline(SMOTE(k_neighbors=1), LogisticRegression())
    own_choice = SMOTE(sampling_strategy={1: 9})
    scores = run(
        [halved, SMOTE(), own_choice, SMOTEENN, pipeline], [LogisticRegression(C=0.5), "nb"]
    )
    assert (scores["status"] == "ok").all()
    assert set(scores["classifier"]) == {"LogisticRegression(C=0.5)", "nb", "own"}
    assert set(of(scores, "SMOTE()")["rows_added"]) == {254}
    assert set(of(scores, repr(own_choice))["rows_added"]) == {5}


def test_replay_runs_the_stored_cell_in_the_callers_process(write, cli):
    write("my.py", PLUGINS)
    printed = cli("replay", "my.py:global_state", "--seed", 1).stdout
    assert "chatter" in printed
    shown = dict(line.split(maxsplit=1) for line in printed.splitlines() if " " in line)
    assert json.loads(shown["roc_auc"]) == run("my.py:global_state")["roc_auc"][1]


def test_the_gan_example_learns_the_minority_and_repeats_itself():
    gan = runpy.run_path(str(EXAMPLES / "gan.py"))["GAN"](n_samples=200, random_state=0)
    y = np.repeat([0, 1], [100, 20])
    X = np.random.default_rng(0).normal(size=(120, 3)) + 5 * y[:, None]
    (first, labels), (second, _) = gan.fit_resample(X, y), gan.fit_resample(X, y)
    np.testing.assert_array_equal(first, second)
    np.testing.assert_allclose(first[120:].mean(axis=0), 5, atol=2)
    assert labels.tolist() == [*y, *[1] * 200]
