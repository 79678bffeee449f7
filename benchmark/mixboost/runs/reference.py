"""The shipped scores. They serve `check` and `compare`, and are never used as a cache."""

import io
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mixboost.data.task import Task
from mixboost.experiment.protocol import DEFAULT_PROTOCOL
from mixboost.runs.grid import Series
from mixboost.scores import WHOLE

FOLDER = Path(__file__).parents[1] / "reference"
TWO_CLASS_PARTS = ("k4", "other-k", "field")
PARTS = (*TWO_CLASS_PARTS, "multiclass")


class Facts(NamedTuple):
    origins: list[str]  # the provenance of the scores
    tasks: dict[str, str]  # the hash of each one's data


def reference_scores(parts: Iterable[str] = TWO_CLASS_PARTS) -> pd.DataFrame:
    tables = [io.BytesIO(part_file(part).read_bytes()) for part in parts]
    return pd.concat(map(pd.read_parquet, tables), ignore_index=True).assign(fold=0)


def part_of(series: Series) -> str:
    if series.task.target.is_multiclass:
        return "multiclass"
    return "field" if series.cell.plugins else "k4" if series.k == 4 else "other-k"


def part_file(part: str) -> Path:
    return FOLDER / f"{part}.parquet"


@cache
def reference_facts() -> Facts:
    return Facts(**json.loads((FOLDER / "provenance.json").read_text()))


def is_covered(task: Task) -> bool:
    """Tell whether the reference was computed on this very data, with these very splits."""
    return reference_facts().tasks.get(task.seed_name) == task.content_hash


def name_in_reference(series: Series) -> tuple[str, str, str, str] | None:
    """Return what the reference would call this series. A plug-in is never in it, by any label."""
    has_plugin = not all(spec.builtin for spec in series.cell.specs)
    if has_plugin or series.protocol != DEFAULT_PROTOCOL or not is_covered(series.task):
        return None
    classifier = series.cell.classifier.builtin_id if series.cell.classifier else WHOLE
    return series.task.seed_name, str(series.k), series.cell.method.builtin_id, classifier
