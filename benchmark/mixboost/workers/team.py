"""A command's workers, here or on a cluster, started when they are first needed."""

import queue
import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mixboost.defaults import TIME_LIMIT
from mixboost.errors import MixboostError
from mixboost.plugins.provenance import installation
from mixboost.workers.memory import default_jobs
from mixboost.workers.pool import LocalPool
from mixboost.workers.unit import Finished, Limits, Outcome, Unit, separated

if TYPE_CHECKING:
    from mixboost.workers.cluster import ClusterPool

MOST_JOBS = 1024
LONGEST_TIME_LIMIT = 1_000_000
TRIAL_SECONDS = 120  # for small work beside the long run, unless the user set a limit
LULL_SECONDS = 0.25


class Team:
    def __init__(self, jobs: int | None, limits: Limits, scheduler: str | None) -> None:
        if jobs is not None and not (1 <= jobs <= MOST_JOBS or jobs == -1):
            raise MixboostError(f"Jobs must be from 1 to {MOST_JOBS}, or -1 for the default.")
        if not limits.seconds > 0:
            raise MixboostError("The time limit must be above 0.")
        if limits.gigabytes is not None and not limits.gigabytes > 0:
            raise MixboostError("The memory limit must be above 0.")
        self.asked_jobs, self.scheduler = None if jobs == -1 else jobs, scheduler
        # The system cannot wait much longer at a time.
        self.limits = limits._replace(seconds=min(limits.seconds, LONGEST_TIME_LIMIT))
        self.largest_table_bytes = 0
        self._pool: LocalPool | ClusterPool | None = None

    @property
    def pool(self) -> LocalPool | ClusterPool:
        if self._pool is None:
            if self.scheduler:
                from mixboost.workers.cluster import ClusterPool  # Dask is an extra

                self._pool = ClusterPool(self.scheduler, installation())
            else:
                jobs = self.asked_jobs or default_jobs(self.largest_table_bytes)
                self._pool = LocalPool(jobs, installation())
        return self._pool

    def start(self, workers: int) -> None:
        """Let up to so many local workers import their libraries side by side, ahead of need."""
        if isinstance(self.pool, LocalPool):
            self.pool.start(workers)

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def try_out(self, *units: Unit) -> dict[int, Outcome]:
        """Compute a few small units, whose cells have distinct keys."""
        limits = self.limits
        if limits.seconds == TIME_LIMIT:
            limits = limits._replace(seconds=TRIAL_SECONDS)
        return dict(arrival for arrival in self.arrivals(units, limits) if arrival)

    def arrivals(self, units: Sequence[Unit], limits: Limits) -> Iterator[Finished | None]:
        """Yield cells as they finish, and None in a lull. This thread stays free for Ctrl-C."""
        if not units:
            return
        events: queue.SimpleQueue[Finished | Exception] = queue.SimpleQueue()
        pool = self.pool

        def drive() -> None:
            try:
                pool.run(separated(units), limits, events.put)
                events.put(StopIteration())
            except Exception as error:
                events.put(error)

        threading.Thread(target=drive, daemon=True).start()
        while True:
            try:
                event = events.get(timeout=LULL_SECONDS)
            except queue.Empty:
                yield None
                continue
            if isinstance(event, StopIteration):
                return
            if isinstance(event, Exception):
                raise event
            yield event
