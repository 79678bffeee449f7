"""Spread units over this machine's cores."""

import queue
from collections.abc import Callable, Sequence

import joblib
import psutil

from mixboost.workers.supervisor import Supervisor
from mixboost.workers.unit import Finished, Unit

WORKER_BYTES = 1.3e9  # TensorFlow and the largest kernel matrix
COPIES_OF_THE_DATA = 15

Emit = Callable[[Unit, Finished], None]


def default_jobs(largest_table_bytes: int) -> int:
    """Use every core, unless that many workers would not fit in the free memory."""
    each = WORKER_BYTES + COPIES_OF_THE_DATA * largest_table_bytes
    return max(1, min(joblib.cpu_count(), int(psutil.virtual_memory().available // each)))


class LocalPool:
    """joblib's threads each drive one supervised process.

    joblib's own processes would not do: one death aborts the whole call without naming the task,
    and with one job there is neither a process nor a time limit.
    """

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self.supervisors = [Supervisor() for _ in range(jobs)]
        self.idle: queue.LifoQueue[Supervisor] = queue.LifoQueue()
        for supervisor in reversed(self.supervisors):
            self.idle.put(supervisor)

    def run(self, units: Sequence[Unit], time_limit: float, emit: Emit) -> None:
        def work(unit: Unit) -> None:
            supervisor = self.idle.get()
            try:
                for finished in supervisor.run(unit, time_limit):
                    emit(unit, finished)
            finally:
                self.idle.put(supervisor)

        parallel = joblib.Parallel(n_jobs=self.jobs, backend="threading", batch_size=1)
        parallel(joblib.delayed(work)(unit) for unit in units)

    def close(self) -> None:
        for supervisor in self.supervisors:
            supervisor.close()
