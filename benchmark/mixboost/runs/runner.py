"""Fill in the missing cells of some grids, storing scores as they arrive."""

import json
import queue
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from mixboost.defaults import TIME_LIMIT
from mixboost.errors import MixboostError
from mixboost.plugins.provenance import provenance
from mixboost.plugins.specs import Spec
from mixboost.progress import describe_broken, duration, progress_bar, say
from mixboost.runs import preflight
from mixboost.runs.grid import Grid, Series, rough_seconds, series_of
from mixboost.runs.store import BROKEN, CELL, OUTCOME, SCHEMA, Store
from mixboost.wording import counted
from mixboost.workers.pool import LocalPool, default_jobs
from mixboost.workers.unit import Finished, Row, Unit

STORE_EVERY_SECONDS = 1.0
MOST_CELLS = 10_000_000
MOST_JOBS = 1024
LONGEST_TIME_LIMIT = 10_000_000


class Runner:
    """Owns a store and some workers; use it in a `with` block so that none is left behind."""

    def __init__(
        self,
        out: Path,
        jobs: int | None = None,
        time_limit: float = TIME_LIMIT,
        scheduler: str | None = None,
    ) -> None:
        if jobs is not None and not (1 <= jobs <= MOST_JOBS or jobs == -1):
            raise MixboostError(f"Jobs must be from 1 to {MOST_JOBS}, or -1 for the default.")
        if not 0 < time_limit <= LONGEST_TIME_LIMIT:
            raise MixboostError(
                f"The time limit must be above 0 and at most {LONGEST_TIME_LIMIT:,} s."
            )
        jobs = None if jobs == -1 else jobs
        self.out, self.jobs, self.time_limit, self.scheduler = out, jobs, time_limit, scheduler
        self.store = Store(out / "store", warn=say)
        self.pool: Any = None
        self.largest_table_bytes = 0
        self.kinds: dict[str, Row] = {}
        self.checked: set[str] = set()
        self.announced: set[tuple[str, str]] = set()
        self.broken: list[Row] = []
        self.provenance: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if self.pool:
            self.pool.close()
        if kind is KeyboardInterrupt:
            kept = f" Finished cells are kept in {self.out}: run the same command to resume."
            say("Stopped." + kept * self.store.folder.exists())
        elif self.broken:
            say(describe_broken(self.broken))

    def run(self, *grids: Grid, strict: bool = False) -> list[pd.DataFrame]:
        """Return each grid's long table, computing only what the store lacks.

        A plug-in that fails its check is reported at once; if `strict`, that ends the run.
        """
        plans = [self.plan(grid) for grid in grids]
        tables = [cell_table(plan, grid.seeds) for plan, grid in zip(plans, grids, strict=True)]
        stored = self.store.read()
        units = missing_units(grids, plans, tables, stored)
        for skip in dict.fromkeys((s.task.id, s.skipped) for p in plans for s in p if s.skipped):
            if skip not in self.announced:
                self.announced.add(skip)
                say("Skipping cells of {}: {}.".format(*skip))
        if units:
            for problem in self.check(grids, plans, units):
                if strict:
                    raise MixboostError(problem)
                say(f"{problem}\nGoing on, as other cells may work. Ctrl-C stops the run.")
            broken = self._fill(units, {s.cell.key: s for plan in plans for s in plan})
            self.broken += broken
            stored = pd.concat([self.store.read(), as_frame(broken)], ignore_index=True)
            stored = stored.drop_duplicates(["key", "seed"])
        return [self._join(table, stored) for table in tables]

    def plan(self, grid: Grid) -> list[Series]:
        count = len(grid.tasks) * len(grid.minority_rows) * len(grid.seeds)
        if count * len(grid.methods) * len(grid.classifiers) > MOST_CELLS:
            raise MixboostError(f"That is more than the limit of {MOST_CELLS:,} cells in one grid.")
        self.largest_table_bytes = max(
            [self.largest_table_bytes, *(t.X.nbytes for t in grid.tasks)]
        )
        self.inspect([spec for spec in (*grid.methods, *grid.classifiers) if not spec.builtin])
        return list(series_of(grid, {s.fingerprint for s in grid.methods if self.is_whole(s)}))

    def inspect(self, specs: Sequence[Spec]) -> None:
        if unknown := [spec for spec in specs if spec.fingerprint not in self.kinds]:
            kinds = preflight.inspect(unknown, self.compute)
            self.kinds |= {s.fingerprint: kind for s, kind in zip(unknown, kinds, strict=True)}

    def is_whole(self, method: Spec) -> bool:
        return method.builtin.whole if method.builtin else self.kinds[method.fingerprint]["whole"]

    def check(
        self, grids: Sequence[Grid], plans: Sequence[list[Series]], units: list[Unit]
    ) -> Iterator[str]:
        """Check once each plug-in that has work to do, and yield what is wrong with it."""
        needed = {cell.key for unit in units for cell in unit.cells}
        for grid, plan in zip(grids, plans, strict=True):
            pending = [s for s in plan if s.cell.key in needed]
            for spec in (*grid.methods, *grid.classifiers):
                trusted = spec.builtin and spec.label == spec.name
                uses = [] if trusted else [series for series in pending if spec in series.cell]
                if not uses or spec.fingerprint in self.checked:
                    continue
                self.checked.add(spec.fingerprint)
                self.inspect([spec])
                if not spec.builtin and (problem := preflight.check(spec, uses, self.compute)):
                    yield problem

    def compute(self, unit: Unit) -> dict[int, Row]:
        """Compute one small unit without the store."""
        limit = preflight.TIME_LIMIT if self.time_limit == TIME_LIMIT else self.time_limit
        arrivals = self._arrivals([unit], limit)
        return dict(arrival[1] for arrival in arrivals if arrival)

    def workers(self) -> Any:
        if self.pool is None:
            if self.scheduler:
                from mixboost.workers.cluster import ClusterPool  # Dask is an extra

                self.pool = ClusterPool(self.scheduler)
            else:
                self.pool = LocalPool(self.jobs or default_jobs(self.largest_table_bytes))
        return self.pool

    def _arrivals(
        self, units: list[Unit], time_limit: float
    ) -> Iterator[tuple[Unit, Finished] | None]:
        """Yield cells as they finish, and None in a lull. This thread stays free for Ctrl-C."""
        events: queue.SimpleQueue = queue.SimpleQueue()
        pool = self.workers()

        def drive() -> None:
            try:
                pool.run(units, time_limit, lambda *arrival: events.put(arrival))
                events.put(StopIteration())
            except Exception as error:
                events.put(error)

        threading.Thread(target=drive, daemon=True).start()
        while True:
            try:
                event = events.get(timeout=STORE_EVERY_SECONDS / 4)
            except queue.Empty:
                event = None
            if isinstance(event, StopIteration):
                return
            if isinstance(event, Exception):
                raise event
            yield event

    def _fill(self, units: list[Unit], series: dict[int, Series]) -> list[Row]:
        """Compute and store the units, and return the cells that broke."""
        cost = {key: rough_seconds(each.task, each.cell) for key, each in series.items()}
        costs = [cost[cell.key] for unit in units for cell in unit.cells]
        jobs = min(self.workers().jobs, len(units))
        say(
            f"Computing {counted(len(costs), 'cell')} on {counted(jobs, 'worker')}: "
            f"roughly {duration(5 + sum(costs) / jobs)}."
        )
        origin = {"provenance": json.dumps(provenance())}
        waiting: list[Row] = []
        broken, done, work_done, stored_at = [], 0, 0.0, time.monotonic()
        try:
            with progress_bar(len(costs), sum(costs)) as update:
                for arrival in self._arrivals(units, self.time_limit):
                    if arrival:
                        unit, (key, row) = arrival
                        row = origin | row | series[key].labels | {"key": key, "seed": unit.seed}
                        waiting.append(row)
                        broken += [row] * (row["status"] in BROKEN)
                        done, work_done = done + 1, work_done + cost[key]
                    if time.monotonic() - stored_at > STORE_EVERY_SECONDS:
                        self.store.append(waiting)
                        self.store.tidy()
                        waiting, stored_at = [], time.monotonic()
                        update(done, work_done)
        finally:
            self.store.append(waiting)
        return broken

    def _join(self, table: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
        scores = table.merge(stored, on=["key", "seed"], how="left")
        self.provenance.update(scores["provenance"].dropna().unique())
        skipped = scores["skipped"] != ""
        scores["status"] = scores["status"].mask(skipped, "skipped").astype("str")
        scores["reason"] = scores["reason"].mask(skipped, scores["skipped"]).fillna("")
        return scores[CELL + OUTCOME].astype({"rows_added": "Int64"})


def cell_table(plan: list[Series], seeds: range) -> pd.DataFrame:
    rows = [each.labels | {"key": each.cell.key, "skipped": each.skipped} for each in plan]
    columns = [name for name in [*CELL, "key", "skipped"] if name != "seed"]
    table = pd.DataFrame(rows, columns=columns).astype({"key": "int64"})
    return table.merge(pd.DataFrame({"seed": seeds}), how="cross")


def as_frame(rows: list[Row]) -> pd.DataFrame:
    columns = ["key", "seed", *OUTCOME, "provenance"]
    return pa.Table.from_pylist(rows, SCHEMA).select(columns).to_pandas()


def missing_units(
    grids: Sequence[Grid],
    plans: Sequence[list[Series]],
    tables: Sequence[pd.DataFrame],
    stored: pd.DataFrame,
) -> list[Unit]:
    """Group what is missing by split, the largest tasks first so that no core ends up waiting."""
    cells: dict[tuple, dict] = defaultdict(dict)
    for grid, plan, table in zip(grids, plans, tables, strict=True):
        by_key = {series.cell.key: series for series in plan}
        wanted = table.loc[table["skipped"] == "", ["key", "seed"]]
        found = wanted.merge(stored[["key", "seed", "status"]], how="left", on=["key", "seed"])
        for key, seed, _ in found[found["status"].isna()].itertuples(index=False):
            series = by_key[key]
            cells[series.task, series.k, seed, grid.protocol][key] = series.cell
    units = [
        Unit(task, k, seed, protocol, list(of_split.values()))
        for (task, k, seed, protocol), of_split in cells.items()
    ]
    return sorted(units, key=lambda unit: -unit.task.X.size)
