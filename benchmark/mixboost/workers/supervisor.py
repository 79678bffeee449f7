"""Run units in a worker process, and pin its crashes and hangs on the cells that caused them."""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mixboost.workers.environment import ENVIRONMENT
from mixboost.workers.unit import Finished, Starting, Unit, unscored

LOADING_SECONDS = 300
STRIKES = 2


class Process:
    """One worker, with its answers on a queue that ends in None."""

    def __init__(self) -> None:
        self.child: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", "mixboost.workers.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # A plug-in's own joblib processes could not import it, and the cores are taken anyway.
            env=os.environ | ENVIRONMENT | {"JOBLIB_MULTIPROCESSING": "0"},
            process_group=0,  # Ctrl-C goes to the parent, which stops the workers
        )
        self.answers: queue.SimpleQueue[Starting | Finished | None] = queue.SimpleQueue()
        self.last_lines: deque[bytes] = deque(maxlen=1)
        for reader in (self._read_answers, self._read_noise):
            threading.Thread(target=reader, daemon=True).start()

    def _read_answers(self) -> None:
        with self.child.stdout as pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self.answers.put(pickle.load(pipe))
        self.answers.put(None)

    def _read_noise(self) -> None:
        with self.child.stderr as pipe:
            self.last_lines.extend(pipe)

    def send(self, unit: Unit, time_limit: float) -> None:
        with contextlib.suppress(OSError, ValueError):  # a dead worker shows among the answers
            # Pickled twice, so that the worker's listening thread imports nothing.
            pickle.dump(pickle.dumps((unit, time_limit)), self.child.stdin)
            self.child.stdin.flush()

    def kill(self) -> str:
        """End the worker with all it started, and say how it ended."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.child.pid, signal.SIGKILL)
        code = self.child.wait()
        with contextlib.suppress(OSError):
            self.child.stdin.close()
        return f"exit code {code}" if code >= 0 else f"signal: {signal.strsignal(-code)}"


class Supervisor:
    """Keeps one worker alive until `close`."""

    def __init__(self) -> None:
        self.process: Process | None = None
        self.closed = False
        self.lock = threading.Lock()
        self.strikes: Counter[tuple] = Counter()

    def start(self) -> Process | None:
        with self.lock:
            if self.process is None and not self.closed:
                self.process = Process()
            return self.process

    def stop(self) -> str:
        with self.lock:
            process, self.process = self.process, None
        return process.kill() if process else ""

    def close(self) -> None:
        self.closed = True
        self.stop()

    def run(self, unit: Unit, time_limit: float) -> Iterator[Finished]:
        """Yield a row for every cell of the unit, whatever becomes of the worker."""
        left = {cell.key: cell for cell in unit.cells}
        retried: set[int] = set()

        def record(key: int) -> tuple:
            cell = left[key]
            classifier = cell.classifier and cell.classifier.fingerprint
            return unit.task.digest, unit.k, unit.purpose, cell.method.fingerprint, classifier

        for key in [key for key in left if self.strikes[record(key)] >= STRIKES]:
            reason = f"not tried: it stopped its worker on this dataset's last {STRIKES} seeds"
            yield Finished(left.pop(key).key, unscored("failed", reason))

        while left and (process := self.start()):
            process.send(replace(unit, cells=list(left.values())), max(time_limit, LOADING_SECONDS))
            step = Starting("making the split", list(left), loading=True)
            try:
                while left:
                    limit = max(time_limit, LOADING_SECONDS) if step.loading else time_limit
                    answer = process.answers.get(timeout=limit)
                    if answer is None:
                        break
                    if isinstance(answer, Starting):
                        step = answer
                        continue
                    self.strikes.pop(record(answer.key), None)
                    del left[answer.key]
                    yield answer
                else:
                    return
                last_words = b"".join(process.last_lines).decode(errors="replace").strip()[-200:]
                row = unscored("failed", f"{step.culprit} ended its worker ({self.stop()})")
                row["traceback"] = last_words and f"Its last output: {last_words}\n"
                # The first death may be another's doing, such as the system's when memory is short.
                lost = [key for key in step.keys if key in retried]
                retried.update(step.keys)
            except queue.Empty:
                self.stop()
                reason = f"{step.culprit} ran past the limit of {limit:g} s (--time-limit)"
                row, lost = unscored("timed-out", reason), step.keys
            for key in lost:
                if key in left and not self.closed:
                    self.strikes[record(key)] += 1
                    yield Finished(left.pop(key).key, row)
