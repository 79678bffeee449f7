import gc
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

import mixboost
from mixboost.workers.environment import ENVIRONMENT

os.environ |= ENVIRONMENT | {"MIXBOOST_OFFLINE": "1"}
gc.set_threshold(50_000)  # as the command does, for speed
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Work in an empty folder, as a user would."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def shared_pool():
    # Not at the top, as NumPy is to be imported after the thread limits are set.
    from mixboost.plugins.provenance import installation
    from mixboost.workers.pool import LocalPool

    pool = LocalPool(1, installation())
    yield pool
    pool.close()


@pytest.fixture
def warm_worker(shared_pool, monkeypatch):
    """Use a worker that outlives the test, as starting one takes longer than a small grid does.

    It keeps the folder and the environment that it started with.
    """
    monkeypatch.setattr("mixboost.workers.team.Team.pool", shared_pool)


@pytest.fixture
def kept_worker(monkeypatch):
    """Let one test's commands share a worker while their folder and environment stay the same.

    A worker only imports the libraries. Each command still gets a fresh process from it.
    """
    from mixboost.workers import supervisor

    start_worker = supervisor.Worker
    close = supervisor.Supervisor.close
    idle = []

    def kept_or_new():
        surroundings = os.getcwd(), dict(os.environ)
        for worker in idle:
            if worker.surroundings == surroundings:
                idle.remove(worker)
                worker.opened_for = worker.opened_for and "an earlier command"
                return worker
        worker = start_worker()
        worker.surroundings = surroundings
        return worker

    def keep(self):
        # After an error, it may be in the middle of a cell.
        if self.worker and sys.exception() is None:
            idle.append(self.worker)
            self.worker = None
        close(self)

    monkeypatch.setattr(supervisor, "Worker", kept_or_new)
    monkeypatch.setattr(supervisor.Supervisor, "close", keep)
    yield
    for worker in idle:
        worker.kill()


@pytest.fixture
def write(here):
    def write_file(name, text):
        path = here / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_text(textwrap.dedent(text))
        return path

    return write_file


@pytest.fixture
def cli(here):
    """Run the real command, and check its exit code."""

    def run(*arguments, code=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "mixboost", *map(str, arguments)],
            capture_output=True,
            text=True,
            timeout=600,
            errors="replace",
            **options,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def edited_mixboost(here):
    """Copy the package, edit one file, and return the environment in which that copy runs."""

    def edit(name, old, new):
        copy = here / "edited/mixboost"
        if not copy.exists():
            shutil.copytree(Path(mixboost.__file__).parent, copy)
        text = (copy / name).read_text()
        assert old in text
        (copy / name).write_text(text.replace(old, new))
        return os.environ | {"PYTHONPATH": str(copy.parent)}

    return edit
