"""A grid of cells: their keys in the store, which cannot be run, and roughly what they cost."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from mixboost.data.task import Task
from mixboost.errors import MixboostError
from mixboost.experiment.protocol import DEFAULT_PROTOCOL, Protocol
from mixboost.methods.builtin import Cost
from mixboost.plugins.provenance import harness
from mixboost.plugins.spec import Spec
from mixboost.scores import WHOLE, MinorityRows
from mixboost.workers.unit import Cell

WHOLE_COST, OTHER_COST = Cost(0.1, 0.5), Cost(0.002, 0.15)


@dataclass(frozen=True)
class Grid:
    tasks: Sequence[Task]
    methods: Sequence[Spec]
    classifiers: Sequence[Spec]
    minority_rows: Sequence[MinorityRows]
    seeds: range
    protocol: Protocol = DEFAULT_PROTOCOL


class Series(NamedTuple):
    """One method with one classifier on one task and k, over some seeds."""

    task: Task
    k: MinorityRows
    protocol: Protocol
    seeds: range
    cell: Cell
    skipped: str
    folds: int
    key: int  # a hash of its data, protocol and code

    @property
    def digest(self) -> int:
        """What its plug-ins were found to return; 0 if it has none. Stored beside the key."""
        return self.cell.expected.digest if self.cell.expected else 0

    @property
    def splits(self) -> list[tuple[int, int]]:
        """Each seed and fold."""
        return list(product(self.seeds, range(self.folds)))

    @property
    def labels(self) -> dict[str, str]:
        return {
            "dataset": self.task.id,
            "minority_rows": str(self.k),
            "method": self.cell.method.label,
            "classifier": self.cell.classifier.label if self.cell.classifier else WHOLE,
        }

    @property
    def rough_seconds(self) -> float:
        """For one cell."""
        declared = self.cell.specs[-1].builtin
        usual = OTHER_COST if self.cell.classifier else WHOLE_COST
        fixed, per_million = declared.cost if declared and declared.cost else usual
        rows = self.protocol.splitter.training_rows(self.task, self.k)
        target = self.task.target
        models = len(target.names) if target.is_multiclass else 1  # the slow ones fit one a class
        return models * (fixed + per_million * rows * (self.task.X.shape[1] + 10) / 1e6)


def series_of(
    grid: Grid, task: Task, k: MinorityRows, pairs: Sequence[tuple[Spec, Spec | None]]
) -> list[Series]:
    """Make a series of each (method, classifier)."""
    context = f"{task.digest} {task.seed_name} {k} {grid.protocol} {harness()}"
    splitter = grid.protocol.splitter
    no_split, rows = splitter.why_not(task, k), splitter.training_rows(task, k)
    found, folds = [], splitter.folds(task)
    for method, classifier in pairs:
        pair = f"{method.identity} {classifier and classifier.identity}"
        digest = hashlib.sha256(f"{context} {pair}".encode()).digest()
        key = int.from_bytes(digest[:8], signed=True)
        cell = Cell(0, method, classifier)
        skipped = no_split or declined(cell, rows)
        found.append(Series(task, k, grid.protocol, grid.seeds, cell, skipped, folds, key))
    return found


def declined(cell: Cell, training_rows: int) -> str:
    for spec in cell.specs:
        if spec.builtin and spec.builtin.skip and (why := spec.builtin.skip(training_rows)):
            return why
    return ""


def require_a_split(grids: Sequence[Grid]) -> None:
    """Refuse grids in which no task can be split at all, and name what would work."""
    wanted = [(t, k, g.protocol.splitter) for g in grids for t in g.tasks for k in g.minority_rows]
    if not wanted or not all(splitter.why_not(task, k) for task, k, splitter in wanted):
        return
    task, k, splitter = max(wanted, key=lambda each: each[0].target.counts[each[0].target.rarest])
    problem = f"Nothing can be scored on {task.id}: {splitter.why_not(task, k)}."
    if splitter.why_not(task, "all"):
        raise MixboostError(problem)
    most = splitter.largest_k(task)
    raise MixboostError(f"{problem} Give --minority-rows {most}, or --minority-rows all.")
