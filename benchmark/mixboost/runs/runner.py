"""Fill in the missing cells of some grids, storing scores as they arrive."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from mixboost.data.task import Task
from mixboost.defaults import TIME_LIMIT
from mixboost.errors import MixboostError
from mixboost.experiment.protocol import DEFAULT_PROTOCOL
from mixboost.plugins.code import forget_installed_code
from mixboost.plugins.provenance import provenance
from mixboost.plugins.spec import Spec
from mixboost.progress import duration, say
from mixboost.runs.batch import Job, results_of
from mixboost.runs.grid import Grid, Series, series_of
from mixboost.runs.preflight import Preflight, needs_preflight
from mixboost.runs.results import Result, describe_broken, stored_row
from mixboost.runs.store import PLACE, SCHEMA, Store, as_frame
from mixboost.scores import (
    BROKEN,
    CELL,
    COUNTS,
    OK,
    OUTCOME,
    RECALLS,
    ROW_COUNTS,
    SERIES,
    SETTINGS,
    SKIPPED,
)
from mixboost.wording import counted
from mixboost.workers.team import Team
from mixboost.workers.unit import Cell, Limits, Purpose, Unit

STORE_EVERY_SECONDS = 1.0
MOST_CELLS = 10_000_000

Rows = list[dict[str, object]]


class Runner:
    """One command's store and workers; use it in a `with` block so that none is left behind."""

    def __init__(
        self,
        out: Path,
        jobs: int | None = None,
        time_limit: float = TIME_LIMIT,
        memory_limit: float | None = None,
        scheduler: str | None = None,
    ) -> None:
        forget_installed_code()
        self.team = Team(jobs, Limits(time_limit, memory_limit), scheduler)
        self.store = Store(out / "store", warn=say)
        self.is_whole: dict[str, bool] = {}  # by the handle of each spec that a worker has loaded
        self.imported: dict[str, set[str]] = defaultdict(set)  # modules, by a plug-in's handle
        self.announced: set[tuple[str, str]] = set()
        self.broken: list[Result] = []
        self.provenance: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        self.team.close()
        if kind is KeyboardInterrupt:
            say("Stopped.")
            if self.store.folder.exists():
                say(f"{self.store.folder} has what is done: run the same command to resume.")
        elif self.broken:
            say(describe_broken(self.broken))

    def run(self, *grids: Grid, strict: bool = False) -> pd.DataFrame:
        """Return the grids as one long table, computing only what the store lacks."""
        plan = [series for grid in grids for series in self.plan(grid)]
        return self.scores(plan, strict).drop(columns=SETTINGS)

    def plan(self, grid: Grid) -> list[Series]:
        folds = sum(map(grid.protocol.splitter.folds, grid.tasks))
        splits = folds * len(grid.minority_rows) * len(grid.seeds)
        if splits * len(grid.methods) * len(grid.classifiers) > MOST_CELLS:
            raise MixboostError(f"That is more than the limit of {MOST_CELLS:,} cells in one grid.")
        if not grid.tasks:
            return []
        for task in grid.tasks:
            self.team.largest_table_bytes = max(self.team.largest_table_bytes, task.X.nbytes)
        places = list(product(grid.tasks, grid.minority_rows))
        if plugins := [spec for spec in (*grid.methods, *grid.classifiers) if not spec.builtin]:
            self.team.start(len(places) * len(plugins))
            self._load(plugins, min(grid.tasks, key=lambda task: task.X.size))

        pairs: list[tuple[Spec, Spec | None]] = []
        for method in grid.methods:
            is_whole = method.builtin.whole if method.builtin else self.is_whole[method.handle]
            if is_whole:
                pairs.append((method, None))
            else:
                pairs += [(method, classifier) for classifier in grid.classifiers]
        return [series for task, k in places for series in series_of(grid, task, k, pairs)]

    def scores(self, plan: Sequence[Series], strict: bool = False) -> pd.DataFrame:
        """Return a row per cell of the plan, with the settings that it ran with.

        A plug-in that fails its check is reported at once; if `strict`, that ends the run.
        """
        self._announce_skips(plan)
        with_plugins = list(filter(needs_preflight, plan))
        self._require_runnable(with_plugins)
        preflight = Preflight(with_plugins, self._read(with_plugins, []), strict)
        broken = self._store(preflight.run(self.team))
        for handle, modules in preflight.imported.items():
            self.imported[handle] |= modules

        plan = [preflight.checked(series) for series in plan]
        table = cell_table(plan)
        stored = self._read(plan, broken)
        found = table[table["skipped"] == ""].merge(stored[[*PLACE, "status"]], "left", PLACE)
        missing = found[found["status"].isna()].drop_duplicates(PLACE)
        if len(missing):
            broken += self._fill(missing, plan, preflight)
            stored = self._read(plan, broken)
        return self._join(table, stored)

    def _announce_skips(self, plan: Sequence[Series]) -> None:
        for skip in dict.fromkeys((each.task.id, each.skipped) for each in plan if each.skipped):
            if skip not in self.announced:
                self.announced.add(skip)
                say("Skipping cells of {}: {}.".format(*skip))

    def _load(self, specs: Iterable[Spec], task: Task) -> None:
        """Have a worker load each spec, to learn what kind it is and that its parameters exist."""
        new = list({s.handle: s for s in specs if s.handle not in self.is_whole}.values())
        cells = [Cell(key, spec, purpose=Purpose.INSPECT) for key, spec in enumerate(new)]
        outcomes = self.team.try_out(Unit(task, 1, DEFAULT_PROTOCOL, cells)) if cells else {}
        for key, spec in enumerate(new):
            outcome = outcomes[key]
            if outcome.status != OK:
                problem = f"{outcome.traceback}{outcome.reason}"
                raise MixboostError(f"{spec.label} cannot be loaded:\n{problem}")
            self.is_whole[spec.handle] = outcome.whole

    def _require_runnable(self, pending: Sequence[Series]) -> None:
        """Stop at a built-in that lacks its library, or was given a parameter that it lacks."""
        specs = dict.fromkeys(spec for series in pending for spec in series.cell.specs)
        for spec in specs:
            if spec.builtin and spec.builtin.warm_up and not find_spec(spec.builtin.warm_up):
                raise MixboostError(
                    f"{spec.label} needs {spec.builtin.warm_up}, which is not installed: it has no "
                    "build for some machines, such as Intel Macs. Name the others with "
                    "--classifier."
                )
        if with_parameters := [spec for spec in specs if spec.builtin and spec.label != spec.name]:
            self._load(with_parameters, pending[0].task)

    def _read(self, plan: Sequence[Series], broken: Rows) -> pd.DataFrame:
        """Return the plan's stored cells, and those that broke in this command."""
        stored = self.store.read({series.key for series in plan if not series.skipped})
        if not broken:
            return stored
        just_broken = as_frame(pa.Table.from_pylist(broken, SCHEMA))
        return pd.concat([stored, just_broken]).drop_duplicates(PLACE)

    def _fill(self, missing: pd.DataFrame, plan: Sequence[Series], preflight: Preflight) -> Rows:
        """Compute and store the missing cells, and return the rows of those that broke."""
        pending = {position: plan[position] for position in missing["position"].unique().tolist()}
        self._require_runnable(list(pending.values()))
        seconds = {
            position: max(series.rough_seconds, preflight.measured_seconds(series))
            for position, series in pending.items()
        }
        jobs = [
            Job(pending[position], seed, fold, seconds[position])
            for position, seed, fold in missing[["position", "seed", "fold"]].to_numpy().tolist()
        ]
        # The largest tasks first, so that no core ends up waiting.
        jobs.sort(key=lambda job: -job.series.task.X.size)
        splits = missing[["dataset", "minority_rows", "seed", "fold"]].drop_duplicates()
        workers = min(self.team.pool.jobs, len(splits))
        work = sum(job.rough_seconds for job in jobs)
        say(
            f"Computing {counted(len(jobs), 'cell')} on {counted(workers, 'worker')}: "
            f"roughly {duration(5 + work / workers)}."
        )
        return self._store(results_of(jobs, self.team))

    def _store(self, results: Iterable[Result | None]) -> Rows:
        """Store results about once a second, and return the rows of those that broke."""
        origin = json.dumps(provenance())
        waiting: Rows = []
        broken: Rows = []
        stored_at = time.monotonic()
        try:
            for result in results:
                if result:
                    waiting.append(stored_row(result, origin))
                if result and result.outcome.status in BROKEN:
                    self.broken.append(result)
                    broken.append(waiting[-1])
                if time.monotonic() - stored_at > STORE_EVERY_SECONDS:
                    self.store.append(waiting)
                    waiting = []
                    stored_at = time.monotonic()
                    self.store.tidy()
        finally:
            self.store.append(waiting)
        return broken

    def _join(self, table: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
        scores = table.merge(stored, on=PLACE, how="left")
        self.provenance.update(scores["provenance"].dropna().unique())
        skipped = scores["skipped"] != ""
        scores["status"] = scores["status"].mask(skipped, SKIPPED).astype("str")
        scores["reason"] = scores["reason"].mask(skipped, scores["skipped"]).fillna("")
        return score_table(scores)


def score_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Give scores the columns and types that users get, and the settings after them."""
    whole_numbers = dict.fromkeys([*ROW_COUNTS, *COUNTS], "Int64")
    return scores.reindex(columns=CELL + OUTCOME + SETTINGS).astype(
        whole_numbers | {RECALLS: "str"}
    )


def cell_table(plan: Sequence[Series]) -> pd.DataFrame:
    """Return a row for each seed and fold of each series, with the series' position."""
    rows = [(*each.labels.values(), each.key, each.digest, each.skipped) for each in plan]
    table = pd.DataFrame(rows, columns=[*SERIES, "key", "digest", "skipped"])
    table = table.astype({"key": "int64", "digest": "int64"}).reset_index(names="position")
    splits = [each.splits for each in plan]
    table = table.loc[table.index.repeat(list(map(len, splits)))]
    table[["seed", "fold"]] = np.array([each for of in splits for each in of], int).reshape(-1, 2)
    return table.drop_duplicates([*CELL, "key"], ignore_index=True)
