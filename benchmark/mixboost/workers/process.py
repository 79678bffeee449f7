"""The command's end of one worker."""

import contextlib
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from multiprocessing.connection import Connection

from mixboost.errors import MixboostError
from mixboost.workers.environment import ENVIRONMENT
from mixboost.workers.unit import Ended, Finished, Opening, Refused, Starting, Unit

LAST_BYTES = 200
IN_WORKERS = {
    # A plug-in's joblib processes could not import it, and the cores are taken anyway.
    "JOBLIB_MULTIPROCESSING": "0",
    # glibc then reuses a kernel matrix's memory, which costs more to map afresh than to fill.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "400000000",
}


class Worker:
    def __init__(self) -> None:
        if not hasattr(os, "fork"):
            raise MixboostError(
                "Scoring needs Linux or macOS, as its workers fork; on Windows, use WSL. The "
                "estimators in mixboost.over_sampling and mixboost.classifiers work anywhere."
            )
        ours, theirs = socket.socketpair()
        arguments = [str(theirs.fileno()), str(os.getpid())]
        with theirs:
            self.popen = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "mixboost.workers.worker", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                env=os.environ | ENVIRONMENT | IN_WORKERS,
                process_group=0,  # Ctrl-C goes to the command, which stops the workers
            )
        self.connection = Connection(ours.detach())
        self.opened_for: tuple[tuple[str, ...], float] | None = None
        self.tail = b""
        self.listener = threading.Thread(target=self._keep_tail, daemon=True)
        self.listener.start()

    def _keep_tail(self) -> None:
        assert self.popen.stdout
        with self.popen.stdout as pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self.tail = (self.tail + chunk)[-LAST_BYTES:]

    def last_output(self) -> str:
        self.listener.join(timeout=1)
        lines = self.tail.decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else ""

    def send(self, unit: Unit, opening: Opening) -> None:
        """Hand over a unit, in a fresh process unless the last one had the same plug-ins."""
        wanted = unit.cells[0].plugins, opening.most_bytes
        with contextlib.suppress(OSError):  # a dead worker shows in its next answer
            if self.opened_for != wanted:
                if self.opened_for is not None:
                    self.connection.send(None)
                self.connection.send(opening)
                self.opened_for, self.tail = wanted, b""
            self.connection.send(unit)

    def answer(self, seconds: float) -> Starting | Finished | Ended | Refused | None:
        """Return its next message, or None if the time runs out."""
        if not self.connection.poll(seconds):
            return None
        try:
            return self.connection.recv()
        except EOFError, OSError, pickle.UnpicklingError:
            return Ended("killed")

    def kill(self) -> None:
        """End the worker with all it started."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()
