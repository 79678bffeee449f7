"""Each fault is caused for real, and the rerun must end as an undisturbed run does."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time

import distributed
import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest

import mixboost

SEEDS = 6
# While the file `hold` exists in the given folder, seeds past the first few wait at a gate.
GATED = """
    import os, pathlib, time
    from helper import jittered

    def gated(X, y, rng, folder):
        folder = pathlib.Path(folder)
        with open(folder / "calls", "a") as calls:
            calls.write("x")
        while (folder / "hold").exists() and (folder / "calls").stat().st_size > 5:
            (folder / f"waiting-{os.getpid()}").touch()
            time.sleep(0.05)
        return jittered(X, y, rng)
"""
HELPER = "def jittered(X, y, rng):\n    return X + rng.normal(size=X.shape) / 9, y\n"


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Scene:
    """A folder with the gated plug-in and a table of the user's own."""

    def __init__(self, folder):
        self.folder, self.started = folder, []
        (folder / "my.py").write_text(textwrap.dedent(GATED))
        (folder / "helper.py").write_text(HELPER)
        rows = "".join(
            f"{i * 7 % 19},{i * 3 % 17 + i % 7 / 8},{int(i % 5 == 4)}\n" for i in range(250)
        )
        (folder / "own.csv").write_text("a,b,label\n" + rows)
        (folder / "three.csv").write_text("a,b,label\n" + rows.replace(",0\n", ",2\n", 60))

    def spawn(self, *command, inside=(), **options):
        options = {"cwd": self.folder, "stdout": subprocess.DEVNULL} | options
        self.started.append(
            subprocess.Popen([*inside, sys.executable, "-m", *command], text=True, **options)
        )
        return self.started[-1]

    def start(self, *extra, jobs=2, **options):
        methods = ["--method", "smote", "--method", f"my.py:gated[folder='{self.folder}']"]
        grid = ["--dataset", "own.csv", "--classifier", "nb", "--classifier", "tree"]
        sizes = ["--seeds", str(SEEDS), "--jobs", str(jobs), "--out", "out"]
        return self.spawn(
            "mixboost", "run", *methods, *grid, *sizes, *extra, stderr=subprocess.PIPE, **options
        )

    def start_and_hold(self, *extra, **options):
        """Return a run in mid-flight with some cells stored, and a worker that is on a cell."""
        (self.folder / "hold").touch()
        run = self.start(*extra, **options)
        waiting = wait_for(lambda: list(self.folder.glob("waiting-*")))
        wait_for(self.parts)
        return run, psutil.Process(int(waiting[0].name.split("-")[1]))

    def release(self):
        (self.folder / "hold").unlink(missing_ok=True)

    def parts(self):
        return sorted((self.folder / "out/store").glob("*.parquet"))

    def finish(self, run=None):
        self.release()
        run = run or self.start()
        self.said = run.communicate(timeout=120)[1]
        assert run.returncode == 0, self.said
        return pd.read_csv(self.folder / "out/scores.csv").drop(
            columns=["seconds", "sampler_seconds", "method"]
        )

    def cells_computed(self):
        return int(self.said.split("Computing ")[1].split()[0])


@pytest.fixture
def scene(tmp_path):
    scene = Scene(tmp_path)
    yield scene
    for process in scene.started:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    scene = Scene(tmp_path_factory.mktemp("undisturbed"))
    scores = scene.finish(scene.start(jobs=1))
    assert scores["g_mean"].count() == 4 * SEEDS
    return scores


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_worker_and_resumes(scene, undisturbed, sent):
    # As a shell starts a background job.
    run, _ = scene.start_and_hold(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))
    workers = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(sent)
    said = run.communicate(timeout=60)[1]
    assert run.returncode == (130 if sent == signal.SIGINT else -sent)
    assert sent == signal.SIGKILL or "run the same command to resume" in said
    assert "Traceback" not in said
    wait_for(lambda: workers and all(map(is_gone, workers)))
    assert scene.finish().equals(undisturbed)
    assert 0 < scene.cells_computed() < len(undisturbed)


def test_a_killed_worker_is_replaced(scene, undisturbed):
    run, worker = scene.start_and_hold()
    worker.kill()
    assert scene.finish(run).equals(undisturbed)


def test_two_runs_share_a_folder(scene, undisturbed):
    first, _ = scene.start_and_hold()
    second = scene.start()
    wait_for(lambda: len(list(scene.folder.glob("waiting-*"))) > 2)
    scene.release()
    second.wait(timeout=120)
    assert scene.finish(first).equals(undisturbed)
    assert scene.finish(second).equals(undisturbed)


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ("os._exit(7)", "failed", "my.py:bad ended its worker (exit code 7)"),
        ("while True: pass", "timed-out", "my.py:bad ran past the limit of 2 s"),
    ],
)
def test_a_plugin_that_exits_or_hangs_is_named_with_one_job(write, body, status, reason):
    # Of the two tasks, only Pima has 254 training rows.
    write(
        "my.py",
        f"import os\ndef bad(X, y):\n    if len(X) == 254:\n        {body}\n    return X, y",
    )
    scores = mixboost.run(
        ["pima", "wine-white-3v7"], ["my.py:bad", "ros"], "nb", seeds=1, jobs=1, time_limit=2
    )
    broken = scores[scores["g_mean"].isna()]
    assert broken[["dataset", "method", "status"]].to_numpy().tolist() == [
        ["pima", "my.py:bad", status]
    ]
    assert reason in broken["reason"].item()


@pytest.mark.skipif(os.system("unshare -rm true 2>/dev/null") != 0, reason="cannot mount a disk")
def test_a_full_disk_loses_nothing_stored(scene, undisturbed):
    scene.finish(scene.start("--seeds", "2"))
    before = scene.parts()

    # On a small disk that only this run can see; what the run leaves there is copied back.
    script = """mv out kept; mkdir out; mount -t tmpfs -o size=256k small out; cp -a kept/. out
        cat /dev/zero >out/filler; "$@"; code=$?; rm -r out/filler kept; cp -a out kept
        exit $code"""
    run = scene.start(inside=["unshare", "-rm", "sh", "-c", script, "sh"])
    said = run.communicate(timeout=120)[1]
    (scene.folder / "kept").replace(scene.folder / "out")
    assert run.returncode == 2
    assert "Cannot write to out/store: No space left on device" in said
    assert sorted((scene.folder / "out/store").iterdir()) == before
    assert scene.finish().equals(undisturbed)
    assert scene.cells_computed() == 4 * (SEEDS - 2)


def test_a_truncated_part_is_named_and_only_its_cells_are_recomputed(scene, undisturbed):
    run, _ = scene.start_and_hold()
    scene.finish(run)
    part = scene.parts()[0]
    lost = pq.read_metadata(part).num_rows
    part.write_bytes(part.read_bytes()[:-99])
    assert scene.finish().equals(undisturbed)
    assert f"{part.name} is damaged" in scene.said
    assert scene.cells_computed() == lost < len(undisturbed)


def test_a_dask_run_equals_the_local_one_though_a_worker_is_killed(
    scene, undisturbed, tmp_path_factory
):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, elsewhere = f"tcp://127.0.0.1:{port}", tmp_path_factory.mktemp("cluster")
    quiet = {"cwd": elsewhere, "stderr": subprocess.DEVNULL}
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scene.spawn("dask", "scheduler", "--port", str(port), *loopback, **quiet)
    for _ in range(2):
        scene.spawn("dask", "worker", address, "--nthreads", "1", "--no-nanny", *loopback, **quiet)
    with distributed.Client(address, timeout=120) as client:
        client.wait_for_workers(2, timeout=120)

    run, worker = scene.start_and_hold("--scheduler", address)
    for name in ("my.py", "helper.py", "own.csv"):  # the workers must not need these
        shutil.move(scene.folder / name, scene.folder / f"{name}.gone")
    worker.parent().parent().kill()
    wait_for(lambda: is_gone(worker))
    assert scene.finish(run).equals(undisturbed)
    for name in ("my.py", "helper.py", "own.csv"):
        shutil.move(scene.folder / f"{name}.gone", scene.folder / name)
    with_three_classes = ["--split", "cv", "--dataset", "three.csv"]
    folds = scene.finish(scene.start(*with_three_classes, "--scheduler", address))
    assert folds.groupby("dataset")["class_recalls"].count().tolist() == [0, 20 * SEEDS]
    shutil.rmtree(scene.folder / "out")
    assert folds.equals(scene.finish(scene.start(*with_three_classes)))
    wait_for(
        lambda: (
            not any(
                psutil.Process(p.pid).children() for p in scene.started[1:3] if p.poll() is None
            )
        )
    )
