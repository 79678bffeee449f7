"""Run Python commands in empty folders, and measure each one's time and its largest process."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

TURN_SECONDS = 5
GLANCE_SECONDS = 0.25


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    last_line: str


class Contender:
    def __init__(self, command: Sequence[object], folder: Path) -> None:
        self.command, self.folder = [sys.executable, *map(str, command)], folder
        self.run: subprocess.Popen | None = None
        self.seconds, self.most_bytes = 0.0, 0

    def take_turn(self) -> None:
        began = time.perf_counter()
        if self.run is None:
            with (self.folder / "out").open("w") as out, (self.folder / "err").open("w") as err:
                self.run = subprocess.Popen(self.command, cwd=self.folder, stdout=out, stderr=err)
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                process.resume()
        while not self.done and time.perf_counter() - began < TURN_SECONDS:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.run.wait(GLANCE_SECONDS)
            for process in self.family():
                with contextlib.suppress(psutil.Error):
                    self.most_bytes = max(self.most_bytes, process.memory_info().rss)
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                process.suspend()
        self.seconds += time.perf_counter() - began

    @property
    def done(self) -> bool:
        return self.run is not None and self.run.poll() is not None

    def family(self) -> list[psutil.Process]:
        if self.run is None or self.done:
            return []
        parent = psutil.Process(self.run.pid)
        return [parent, *parent.children(recursive=True)]

    def timing(self) -> Timing:
        if self.run is None or self.run.returncode:
            raise RuntimeError((self.folder / "err").read_text())
        last_line = (self.folder / "out").read_text().strip().splitlines()[-1]
        return Timing(self.seconds, self.most_bytes / 1e9, last_line)


def side_by_side(*commands: Sequence[object]) -> list[Timing]:
    """Let the commands take turns, one running at a time, as a machine's speed drifts."""
    with contextlib.ExitStack() as folders:
        contenders = [
            Contender(command, Path(folders.enter_context(tempfile.TemporaryDirectory())))
            for command in commands
        ]
        try:
            while waiting := [each for each in contenders if not each.done]:
                for each in waiting:
                    each.take_turn()
        finally:  # or Ctrl-C would leave one suspended
            for process in [process for each in contenders for process in each.family()]:
                process.kill()
        return [each.timing() for each in contenders]


def timed(*command: object) -> Timing:
    return side_by_side(command)[0]
