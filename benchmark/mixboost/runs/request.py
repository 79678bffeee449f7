"""Read what a user asks for, the same from the command line as from Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixboost.data.catalogue import DatasetName, Loaded, load_tasks
from mixboost.data.options import NO_OPTIONS, TableOptions
from mixboost.data.task import USERS
from mixboost.errors import MixboostError
from mixboost.experiment.protocol import Protocol
from mixboost.experiment.splitters import SPLITTERS
from mixboost.methods import registry
from mixboost.plugins.naming import resolve
from mixboost.runs.grid import Grid
from mixboost.scores import METRICS, SKIPPED, MinorityRows
from mixboost.wording import listing

type Datasets = DatasetName | Sequence[DatasetName] | None
type Ks = int | str | Sequence[int | str] | None


@dataclass(frozen=True)
class Request:
    datasets: Datasets
    methods: object
    classifiers: object
    minority_rows: Ks
    seeds: int
    table: TableOptions = NO_OPTIONS
    split: str = "half"

    def grid(self) -> Grid:
        if self.seeds < 1:
            raise MixboostError(f"Seeds must be 1 or more, not {self.seeds}.")
        methods = resolve(listed(self.methods) or registry.PAPER_METHODS, registry.METHODS)
        classifiers = resolve(classifiers_named(self.classifiers), registry.CLASSIFIERS)
        if not (splitter := SPLITTERS.get(self.split.lower())):
            known = listing(list(SPLITTERS), "or")
            raise MixboostError(f"There is no split '{self.split}'. Give {known}.")
        ks = minority_rows_of(listed(self.minority_rows) or splitter.usual_k)
        if splitter.needs_times and self.table.time is None:
            raise MixboostError("--split time needs a table of yours, and its --time COLUMN.")
        tasks = tasks_at_hand(self.datasets, self.table)
        require_a_table_for(self.table, tasks)
        return Grid(tasks, methods, classifiers, ks, range(self.seeds), Protocol(splitter))


def listed(given: object) -> list[Any]:
    """Accept one thing where a list of them is meant."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple | set | range | np.ndarray) else [given]


def classifiers_named(given: object) -> list[Any]:
    named: list[Any] = []
    for each in listed(given) or registry.PAPER_CLASSIFIERS:
        is_group = isinstance(each, str) and each.lower() == "strong"
        named += registry.STRONG_CLASSIFIERS if is_group else [each]
    return named


def require_a_table_for(options: TableOptions, tasks: Loaded) -> None:
    if options.about_columns and all(task.seed_name != USERS for task in tasks):
        raise MixboostError(
            f"{options.about_columns[0]} is for a table of yours: the catalogue's tasks keep "
            "their columns and the paper's splits."
        )


def tasks_at_hand(datasets: Datasets, options: TableOptions = NO_OPTIONS) -> Loaded:
    tasks = load_tasks(listed(datasets) or ["paper"], options)
    if not tasks:
        raise MixboostError(" ".join(["No dataset is at hand.", *missing_notes(tasks)]))
    return tasks


def missing_notes(tasks: Loaded) -> list[str]:
    return [
        f"Missing: {', '.join(name for name in tasks.missing if tasks.missing[name] == why)}. {why}"
        for why in dict.fromkeys(tasks.missing.values())
    ]


def minority_rows_of(given: Ks) -> list[MinorityRows]:
    ks: list[MinorityRows] = []
    for text in (str(each).strip().lower() for each in listed(given) or [4]):
        if text != "all" and not (text.isdecimal() and int(text) > 0):
            raise MixboostError(f"Minority rows must be a whole number from 1, or all; not {text}.")
        ks.append("all" if text == "all" else int(text))
    return list(dict.fromkeys(ks))


def metric_named(text: str) -> str:
    metric = text.lower().replace("-", "_")
    if metric not in METRICS:
        raise MixboostError(f"There is no metric '{text}'. Give one of {', '.join(METRICS)}.")
    return metric


def require_a_score(scores: pd.DataFrame) -> None:
    if len(scores) and (scores["status"] == SKIPPED).all():
        cell = scores.iloc[0]
        raise MixboostError(
            f"Every cell was skipped, such as {cell['method']} with {cell['classifier']} on "
            f"{cell['dataset']}: {cell['reason']}. Give another --method, --classifier or "
            "--minority-rows."
        )
