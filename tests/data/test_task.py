"""What a task's two hashes see, and what they overlook."""

import json
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mixboost.data.catalogue import entries, load_tasks
from mixboost.data.task import Task

LARGEST = np.finfo(float).max
WRITTEN = st.builds("{}5e{}".format, st.integers(-(10**9), 10**9), st.integers(-320, 290)).map(
    float
)
DYADIC = st.builds(np.ldexp, st.integers(-(2**26), 2**26).map(float), st.integers(-1074, 990))


def task_of(*values):
    return Task("t", "t", "t", "t", np.array([values], dtype=float), np.ones(1, np.int8))


def assert_the_last_bit_changes_only_the_digest(task):
    nudged = [replace(task, X=np.nextafter(task.X, end)) for end in (-LARGEST, LARGEST)]
    assert {copy.content_hash for copy in nudged} == {task.content_hash}
    assert nudged[0].digest != nudged[1].digest


@pytest.mark.parametrize("entry", entries("paper"), ids=lambda entry: entry.id)
def test_a_paper_task_keeps_its_content_hash_when_nudged(entry):
    if not entry.at_hand():
        pytest.skip("not in the data folder")
    assert_the_last_bit_changes_only_the_digest(*load_tasks([entry.id], offline=True))


@settings(max_examples=300)
@given(st.lists(WRITTEN | DYADIC | st.floats(-LARGEST, LARGEST), min_size=1, max_size=10))
@example([0.1234565, 0.0000005, 1 + 2**-24, 2.0**24 + 1, 1e15, 123456789012.5])
@example([0.0, -0.0, 5e-324, 1e-300, 1.0, np.pi, LARGEST, -LARGEST, np.nan])
def test_any_values_keep_their_content_hash_when_nudged(values):
    assert_the_last_bit_changes_only_the_digest(task_of(*values))


def test_the_content_hash_knows_one_zero_and_one_gap():
    assert task_of(0.0, np.nan).content_hash == task_of(-0.0, -np.nan).content_hash


def test_the_content_hash_sees_the_sixth_digit_at_any_size():
    values = [x * size for x in (9.99998, 9.99999, -9.99999) for size in (1e-200, 1e-9, 1, 1e307)]
    values += [0.0, np.nan]
    assert len({task_of(value).content_hash for value in values}) == len(values)


def test_both_hashes_see_labels_and_column_kinds():
    (task,) = load_tasks(["pima"])
    for changed in (replace(task, y=1 - task.y), replace(task, levels={0: ("a",)})):
        assert changed.digest != task.digest and changed.content_hash != task.content_hash


def test_the_catalogue_and_the_reference_record_the_same_hashes():
    facts = json.loads((files("mixboost") / "reference" / "provenance.json").read_bytes())
    recorded = {entry.id: entry.content_hash for entry in entries("paper")}
    packaged = {task.id: task.content_hash for task in load_tasks(["multiclass"])}
    assert facts["tasks"] == recorded | packaged
