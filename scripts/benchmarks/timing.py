"""Run a Python command in an empty folder, and measure its time and its largest process."""

import contextlib
import subprocess
import sys
import tempfile
import threading
import time
from typing import NamedTuple

import psutil


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    last_line: str


def timed(*command: object) -> Timing:
    sizes = [0]
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        run = subprocess.Popen(
            [sys.executable, *map(str, command)],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        threading.Thread(target=watch_memory, args=(run, sizes), daemon=True).start()
        printed, errors = run.communicate()
        seconds = time.perf_counter() - began
    if run.returncode:
        raise RuntimeError(errors)
    return Timing(seconds, max(sizes) / 1e9, printed.strip().splitlines()[-1])


def watch_memory(run: subprocess.Popen, sizes: list[int]) -> None:
    while run.returncode is None:
        with contextlib.suppress(psutil.Error):
            parent = psutil.Process(run.pid)
            sizes += [each.memory_info().rss for each in (parent, *parent.children(recursive=True))]
        time.sleep(0.2)
