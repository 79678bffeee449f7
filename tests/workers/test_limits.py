"""A plug-in that floods, or dies and leaves others behind, costs its own cells and no more."""

import os
import tracemalloc

import psutil
import pytest

import mixboost
from mixboost.errors import MixboostError
from mixboost.plugins.provenance import installation
from mixboost.workers import team

ON_PIMA = """
    import os, subprocess, sys, time
    def bad(X, y):
        if len(X) == 254:
            {}
        return X[1:], y[1:]
"""


def run(write, body, **options):
    write("my.py", ON_PIMA.format(body))
    scores = mixboost.run("pima", ["my.py:bad", "ros"], "nb", seeds=1, jobs=1, **options)
    assert scores["status"][1] == "ok"
    return scores.iloc[0]


@pytest.mark.parametrize("leaving", ["None", "os.setsid()"])
def test_a_plugin_that_starts_a_child_and_aborts_has_failed(write, here, leaving):
    child = f"({leaving}, open(f'child-{{os.getpid()}}', 'w'), time.sleep(90), os._exit(0))"
    cell = run(write, f"os.fork() or {child}; time.sleep(0.2); os.abort()", time_limit=60)
    assert (cell["status"], cell["reason"]) == (
        "failed",
        "my.py:bad ended its worker (signal: Aborted)",
    )
    children = {int(path.name.split("-")[1]) for path in here.glob("child-*")}
    for pid in children & set(psutil.pids()):
        if leaving == "None":
            assert psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        psutil.Process(pid).kill()


def test_progress_with_no_newline_is_not_kept(write, capfd):
    run(write, "pass")  # imports what the command needs
    tracemalloc.start()
    run(
        write,
        r"[print('\r' + 'x' * 10**6, end='') for _ in range(99)]; print('\r99%'); os._exit(1)",
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert "Its last output: 99%\n" in capfd.readouterr().err


# Each stops at 3 GB by itself, should the limit fail.
HOARD = "kept = [time.sleep(0.01) or b'x' * 10**7 for _ in range(300)]"


@pytest.mark.parametrize(
    "body", [HOARD, f'subprocess.run([sys.executable, "-c", "import time; {HOARD}"])']
)
def test_a_plugin_that_allocates_without_end_fails(write, body):
    cell = run(write, body, memory_limit=0.5)
    assert cell["reason"] == "my.py:bad used more than the limit of 0.5 GB (--memory-limit)"


def test_there_is_a_memory_limit_by_default(write, monkeypatch):
    monkeypatch.setattr("mixboost.workers.memory.WORKER_BYTES", 1e8)
    small = psutil.virtual_memory()._replace(total=1e9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: small)
    assert "limit of 0.5 GB" in run(write, HOARD)["reason"]


@pytest.mark.parametrize(
    ("ours", "message"),
    [
        ({"Python": "3.99", "harness": "other"}, r"Python 3\.\d+ \(here 3\.99\)\. "),
        ({"methods": "other"}, "another mixboost"),
    ],
)
def test_a_worker_with_other_software_is_refused_by_name(here, monkeypatch, ours, message):
    monkeypatch.setattr(team, "installation", lambda: installation() | ours)
    with pytest.raises(MixboostError, match=message):
        mixboost.run("pima", "none", "nb", seeds=1)
    assert not (here / "results").exists()


def test_without_fork_the_estimators_work_and_the_harness_says_why_not(here, monkeypatch):
    for name in ("fork", "killpg"):
        monkeypatch.delattr(os, name)
    with pytest.raises(MixboostError, match="on Windows, use WSL"):
        mixboost.run("pima", "none", "nb", seeds=1)
    from mixboost.over_sampling import SWIM

    assert len(SWIM().fit_resample([[0], [1], [2], [5]], [0, 0, 0, 1])[1]) == 8
