"""Spread units over a Dask cluster whose workers share no disk with this machine."""

import contextlib
import pickle
import threading
import warnings
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import replace

from mixboost.data.task import Task
from mixboost.errors import MixboostError
from mixboost.plugins.code import version_of
from mixboost.plugins.provenance import installation
from mixboost.progress import say
from mixboost.workers.pool import Emit
from mixboost.workers.supervisor import Supervisor
from mixboost.workers.unit import Finished, Unit, unscored

try:
    import distributed
except ImportError:
    raise MixboostError(
        "--scheduler needs Dask. Install the cluster extra, or: pip install distributed"
    ) from None

CONNECT_SECONDS = 10
IDLE_SECONDS = 30  # after which a process ends, as its client may have been killed
# On a Dask worker, each thread keeps its process for a client's run, so TensorFlow loads once.
supervisors: dict[str, dict[int, Supervisor]] = defaultdict(dict)
idle_timers: dict[Supervisor, threading.Timer] = {}
ended: set[str] = set()


class ClusterPool:
    """Each Dask thread drives a supervised process, exactly as a local thread does."""

    def __init__(self, address: str) -> None:
        try:
            self.client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise MixboostError(f"No Dask scheduler answers at {address}: {error}") from None
        self.session = self.client.id
        self.jobs = max(1, sum(self.client.nthreads().values()))
        if not self.client.nthreads():
            say(f"The scheduler at {address} has no worker yet. Waiting for one.")

    def run(self, units: Sequence[Unit], time_limit: float, emit: Emit) -> None:
        # A table is sent once. As a task, not scattered, it outlives the worker that held it.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            tables = {
                task: self.client.submit(held, task, pure=False)
                for task in dict.fromkeys(unit.task for unit in units)
            }
        futures = {
            self.client.submit(
                run_unit,
                tables[unit.task],
                pickle.dumps(replace(unit, task=None)),  # type: ignore[arg-type]
                time_limit,
                installation(),
                self.session,
                pure=False,
                priority=-position,
            ): unit
            for position, unit in enumerate(units)
        }
        for future in distributed.as_completed(list(futures), loop=self.client.loop):
            unit = futures.pop(future)
            try:
                rows = future.result()
            except distributed.KilledWorker:
                row = unscored("failed", "several Dask workers died while on this split")
                rows = [Finished(cell.key, row) for cell in unit.cells]
            except (CancelledError, OSError) as error:
                raise MixboostError(
                    f"The Dask cluster is lost ({type(error).__name__}). The cells stored so far "
                    "are safe: run the same command to resume."
                ) from None
            for finished in rows:
                emit(unit, finished)

    def close(self) -> None:
        with contextlib.suppress(OSError, CancelledError):
            if self.client.status == "running":
                self.client.run(end_session, self.session, on_error="ignore")
        self.client.close()


def held(task: Task) -> Task:
    return task


def run_unit(
    task: Task, pickled_unit: bytes, time_limit: float, expected: dict[str, str], session: str
) -> list[Finished]:
    unit = replace(pickle.loads(pickled_unit), task=task)
    specs = [spec for cell in unit.cells for spec in (cell.method, cell.classifier) if spec]
    libraries = {top: version for spec in specs for top, version in spec.code.libraries.items()}
    present, expected = (
        installation() | {top: version_of(top) for top in libraries},
        expected | libraries,
    )
    if differences := present.items() - expected.items():
        found = ", ".join(
            f"{name} {value or 'absent'} (here {expected[name]})" for name, value in differences
        )
        raise MixboostError(
            f"A Dask worker has other software than this machine: {found}. Install the same "
            "versions everywhere, or its scores would be stored under the wrong key."
        )
    if session in ended:
        return []
    supervisor = supervisors[session].setdefault(threading.get_ident(), Supervisor())
    if supervisor in idle_timers:
        idle_timers.pop(supervisor).cancel()
    rows = list(supervisor.run(unit, time_limit))
    timer = idle_timers[supervisor] = threading.Timer(IDLE_SECONDS, supervisor.stop)
    timer.daemon = True
    timer.start()
    return rows


def end_session(session: str) -> None:
    ended.add(session)
    for supervisor in supervisors.pop(session, {}).values():
        supervisor.close()
