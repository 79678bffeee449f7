"""A grid of cells: their keys in the store, which cannot be run, and roughly what they cost."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from mixboost.data.task import Task
from mixboost.experiment.protocol import DEFAULT_PROTOCOL, MinorityRows, Protocol
from mixboost.plugins.provenance import software
from mixboost.plugins.specs import Spec
from mixboost.workers.unit import Cell

OWN = "own"
MOST_SVM_ROWS = 20_000
# Core-seconds per cell, and per cell and million training values; measured on the paper's tasks.
COSTS = {"mlp": (0.012, 1.3), "svm": (0.002, 0.6), "hgb": (0.06, 3.0), OWN: (0.1, 0.5)}
OTHER_COST = (0.002, 0.15)


@dataclass(frozen=True)
class Grid:
    tasks: Sequence[Task]
    methods: Sequence[Spec]
    classifiers: Sequence[Spec]
    minority_rows: Sequence[MinorityRows]
    seeds: range
    protocol: Protocol = DEFAULT_PROTOCOL


class Series(NamedTuple):
    """One cell of a grid, over all its seeds."""

    task: Task
    k: MinorityRows
    cell: Cell
    skipped: str

    @property
    def labels(self) -> dict[str, str]:
        return {
            "dataset": self.task.id,
            "minority_rows": str(self.k),
            "method": self.cell.method.label,
            "classifier": self.cell.classifier.label if self.cell.classifier else OWN,
        }


def series_of(grid: Grid, whole: set[str]) -> Iterator[Series]:
    """List a grid's series; `whole` holds the fingerprints of methods that need no classifier."""
    pairs = [
        (method, classifier, f"{method.fingerprint} {classifier and classifier.fingerprint}")
        for method in grid.methods
        for classifier in ([None] if method.fingerprint in whole else grid.classifiers)
    ]
    for task, k in product(grid.tasks, grid.minority_rows):
        context = f"{task.digest} {task.seed_name} {k} {grid.protocol} {software()['harness']}"
        no_split, rows = why_no_split(task, k), training_rows(task, k)
        for method, classifier, pair in pairs:
            digest = hashlib.sha256(f"{context} {pair}".encode()).digest()
            cell = Cell(int.from_bytes(digest[:8], signed=True), method, classifier)
            yield Series(task, k, cell, no_split or why_too_large(classifier, rows))


def training_rows(task: Task, k: MinorityRows) -> int:
    minority = int(task.y.sum())
    return (len(task.y) - minority) // 2 + (minority // 2 if k == "all" else k)


def trimmed(task: Task, k: MinorityRows, rows_per_class: int) -> Task:
    """Return the task, or a part of it that still supplies k, if it is large."""
    most = max(rows_per_class, 0 if k == "all" else 2 * k)
    if len(task.y) <= 2 * most:
        return task
    kept = np.sort(np.hstack([np.flatnonzero(task.y == label)[:most] for label in (0, 1)]))
    return replace(task, X=task.X[kept], y=task.y[kept])


def why_no_split(task: Task, k: MinorityRows) -> str:
    minority = int(task.y.sum())
    if min(minority, len(task.y) - minority) < 2:
        return "each class needs two rows, one to train on and one to test"
    if k != "all" and k > minority // 2:
        return f"the training half has {minority // 2} minority rows, fewer than {k}"
    return ""


def why_too_large(classifier: Spec | None, rows: int) -> str:
    if classifier and classifier.attribute == "SVC" and rows > MOST_SVM_ROWS:
        return (
            f"the SVM's time grows with the square of the rows: {rows:,} training rows "
            f"are past its limit of {MOST_SVM_ROWS:,}"
        )
    return ""


def rough_seconds(task: Task, cell: Cell) -> float:
    name = cell.classifier.name if cell.classifier else OWN
    fixed, per_million = COSTS.get(name, OTHER_COST)
    return fixed + per_million * len(task.y) / 2 * (task.X.shape[1] + 10) / 1e6
