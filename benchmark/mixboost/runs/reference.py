"""The committed scores. They serve `check` and `compare`, and are never used as a cache."""

import json
from functools import cache
from pathlib import Path

import pandas as pd

from mixboost.data.task import Task

# In a checkout this is a link to results/reference; a wheel holds the files themselves.
FOLDER = Path(__file__).parents[1] / "reference"


def reference_scores() -> pd.DataFrame:
    return pd.read_parquet(FOLDER / "scores.parquet")


@cache
def reference_facts() -> dict:
    """Return `origins`, the provenance of the scores, and `tasks`, the hash of each one's data."""
    return json.loads((FOLDER / "provenance.json").read_text())


def is_covered(task: Task) -> bool:
    """Tell whether the reference was computed on this very data, with these very splits."""
    return reference_facts()["tasks"].get(task.seed_name) == task.content_hash
