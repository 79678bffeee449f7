"""A worker process: reads pickled units on standard input and answers on standard output."""

import faulthandler
import os
import pickle
import queue
import signal
import threading
import warnings
from typing import BinaryIO

GRACE_SECONDS = 30


def main() -> None:
    # Keep the two pipes to ourselves: a plug-in's print() and input() must not touch them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(requests, inbox), daemon=True).start()

    from mixboost.workers.steps import Steps  # slow, so only once the listener is up

    steps = Steps()
    while True:
        unit, time_limit = pickle.loads(inbox.get())
        for message in steps.run(unit):
            # The parent enforces the limit. This ends a worker that has lost its parent while
            # stuck in native code, where the listener cannot run.
            faulthandler.dump_traceback_later(time_limit + GRACE_SECONDS, exit=True)
            answers.write(pickle.dumps(message))
            answers.flush()
        faulthandler.cancel_dump_traceback_later()


def listen(requests: BinaryIO, inbox: queue.SimpleQueue[bytes]) -> None:
    """Queue requests; when the parent is gone, end this process and any that it started."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
