"""A cell's key changes with all that can change its score, and with nothing else."""

from dataclasses import fields, replace

import numpy as np
import pytest

from mixboost.data.task import Task
from mixboost.errors import MixboostError
from mixboost.experiment.protocol import DEFAULT_PROTOCOL, Protocol
from mixboost.experiment.splitters import FoldSplitter, HalfSplitter
from mixboost.methods.builtin import Builtin
from mixboost.methods.registry import CLASSIFIERS, METHODS
from mixboost.plugins import code, provenance
from mixboost.plugins.naming import from_text
from mixboost.runs import grid
from mixboost.runs.grid import Grid, series_of

X = np.arange(80.0).reshape(40, 2)
TASK = Task("id", "Title", "source", "seed", X, (np.arange(40) < 10).astype(np.int8))
OTHER_PROTOCOL = Protocol(FoldSplitter(), "min-max", "all", "label-mean", True)
PLUGIN = "def a(X, y):\n    return X, y\nb = a\n"


def spec(text, overrides=None):
    (found,) = from_text(text, METHODS | CLASSIFIERS, overrides or {})
    return found


def series(
    method="smote", classifier="nb", task=TASK, k=4, protocol=DEFAULT_PROTOCOL, seeds=range(3)
):
    pair = [spec(each) if isinstance(each, str) else each for each in (method, classifier)]
    (found,) = series_of(Grid([task], pair[:1], pair[1:], [k], seeds, protocol), task, k, [pair])
    return found


def key(*pair, **changes):
    return series(*pair, **changes).key


def all_differ(keys):
    return len(set(keys)) == len(keys)


def test_the_data_counts_to_the_last_bit_and_its_names_do_not():
    nudged = X.copy()
    nudged[-1, -1] = np.nextafter(X[-1, -1], np.inf)
    changes = [{}, {"X": nudged}, {"y": TASK.y[::-1]}, {"levels": {0: ("a",)}}, {"seed_name": "b"}]
    changes += [{"groups": np.arange(40) // 2}, {"times": np.arange(40.0)}]
    assert all_differ([key(task=replace(TASK, **change)) for change in changes])
    assert key(task=replace(TASK, id="b", title="b", source="b", notes=("b",), X=X.copy())) == key()


def test_k_and_the_classifier_count():
    ks = [key(k=k) for k in (3, 5, "all")]
    assert all_differ([*ks, *(key("smote", c) for c in ("nb", "knn", "knn[n_neighbors=1]", None))])


@pytest.mark.parametrize("field", [field.name for field in fields(Protocol)])
def test_every_field_of_the_protocol_counts(field):
    assert key(protocol=Protocol(**{field: getattr(OTHER_PROTOCOL, field)})) != key()


def test_the_harness_counts(monkeypatch):
    before = key()
    monkeypatch.setattr(provenance, "HARNESS_MODULE", "mixboost.errors")
    assert key() != before


def test_a_librarys_version_counts_for_the_harness_and_for_a_method(monkeypatch):
    method = spec("smote")
    before = method.identity, grid.harness()
    monkeypatch.setattr(code, "version_of", lambda top: "99")
    monkeypatch.setattr(provenance, "builtin_code", code.code_of)
    assert spec("imblearn.over_sampling:SMOTE").code.libraries == {"imblearn": "99"}
    assert replace(method, code=code.code_of(method.module)).identity != before[0]
    assert grid.harness() != before[1]


@pytest.mark.parametrize("role", ["method", "classifier"])
def test_every_part_of_a_spec_counts_but_its_label(role):
    usual = spec("smote")
    changes = [
        {},
        {"name": "other"},
        {"entry_point": "other:SMOTE"},
        {"code": usual.code._replace(fingerprint="other")},
        *({"params": {"a": value}} for value in (1, 2, 1.0, "1", True)),
        {"params": {"b": 1}},
    ]
    assert all_differ([key(**{role: replace(usual, **change)}) for change in changes])
    assert key(**{role: replace(usual, label="other")}) == key(**{role: usual})


def test_seeds_and_the_rest_of_the_grid_do_not_count():
    methods, nb = [spec("ros"), spec("smote")], spec("nb")
    wider = Grid([TASK, replace(TASK, X=-X)], methods, [nb, spec("knn")], [2, 4], range(5, 9))
    found = series_of(wider, TASK, 4, [(method, nb) for method in methods])
    assert [each.key for each in found] == [key("ros"), key("smote")]
    assert found[1][:4] == (TASK, 4, DEFAULT_PROTOCOL, range(5, 9))
    assert found[1].cell.specs == [methods[1], nb]


def test_keys_fill_a_signed_64_bit_column():
    keys = [key(k=k) for k in range(1, 65)]
    assert -(2**63) <= min(keys) < -(2**60) < 2**60 < max(keys) < 2**63


def test_a_files_code_and_entry_point_count_and_its_folder_and_comments_do_not(write):
    write("one/my.py", PLUGIN)
    write("two:2/my.py", f'"""About."""\n{PLUGIN}# A remark.\n')
    write("edited/my.py", PLUGIN.replace("return X", "return -X"))
    assert key("one/my.py:a") == key("two:2/my.py:a")
    assert spec("one/my.py:a").handle != spec("two:2/my.py:a").handle
    names = ["one/my.py:a", "one/my.py:b", "one/my.py:a[n=1]", "edited/my.py:a"]
    assert all_differ([key(name) for name in names])


def test_a_plugin_is_named_without_its_folder(write):
    write("one/my.py", PLUGIN)
    found = spec("one/my.py:a[n=1]")
    assert (found.label, found.name, found.attribute) == ("one/my.py:a[n=1]", "a", "a")
    assert (found.entry_point, found.params) == ("my.py:a", {"n": 1})
    assert found.module in found.code.shipped


def test_the_spelling_of_parameters_does_not_count():
    overridden = spec("swim[b=2]", {"swim": {"a": 1}, "smote": {"c": 3}})
    assert key(" SWIM [b=2, a=1] ") == key("swim[a=1,b=2]") == key(overridden)
    assert key(" jitter[shrinkage=1.0]") == key("jitter ")


def test_the_order_of_a_set_does_not_count():
    assert list({0, 8}) != list({8, 0})
    assert key("swim[alpha={0,8}]") == key("swim[alpha={8,0}]") != key("swim[alpha={0,7}]")


def test_brackets_beat_a_reading_which_beats_the_defaults():
    builtins = {"m": Builtin("", "mixboost.errors:Thing", dict.fromkeys("abcd", 0))}
    first, second = from_text("m[c=[2,3]]", builtins, {"m": {"b": 1, "c": 1, "d": ...}})
    assert (first.params, second.params) == ({"a": 0, "b": 1, "c": 2}, {"a": 0, "b": 1, "c": 3})
    assert (first.label, first.name, first.builtin) == ("m[c=2]", "m", builtins["m"])
    assert (first.module, first.attribute) == ("mixboost.errors", "Thing")
    assert first.entry_point == "mixboost.errors:Thing"
    assert first.code == code.code_of("mixboost.errors")
    assert spec("swim[b=2]", {"swim": {"a": 1}}).builtin_id == "swim[a=1,b=2]"


def test_an_unknown_name_is_refused_with_the_nearest():
    with pytest.raises(MixboostError, match=r"smoet.*smote\?"):
        spec("smoet")
    with pytest.raises(MixboostError, match="qqq"):
        spec("qqq")


@pytest.mark.parametrize("role", ["method", "classifier"])
def test_a_cell_is_skipped_if_it_cannot_be_split_or_either_side_declines(role):
    fussy = Builtin("", "", skip=lambda rows: f"{rows} rows" if rows > 18 else "")
    pair = {role: replace(spec("nb"), builtin=fussy)}
    assert [series(**pair, k=k).skipped for k in (3, 4, "all")] == ["", "19 rows", "20 rows"]
    assert series(**pair, k=6).skipped == HalfSplitter().why_not(TASK, 6) != ""
    assert series(**{role: replace(spec("nb"), builtin=None)}).skipped == ""
