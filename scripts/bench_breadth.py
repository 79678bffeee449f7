"""Time the public estimators, the readers and the commands on small and large synthetic tables."""

import os
import tempfile
import timeit
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import timed

from mixboost.workers.environment import ENVIRONMENT

os.environ |= ENVIRONMENT

import numpy as np
import pandas as pd
from sklearn.naive_bayes import GaussianNB

from mixboost.classifiers import MLP, FewShotClassifier, SoftLabelClassifier
from mixboost.data.catalogue import load_tasks
from mixboost.over_sampling import SWIM, MixBoost, TeacherMix

SHAPES = [(300, 5), (30_000, 30), (300_000, 30), (300, 2000), (3000, 2000)]
QUICK_GRID = ["--classifier", "nb", "--seeds", 1]


def table(rows: int, features: int, minority: int) -> tuple[np.ndarray, np.ndarray]:
    y = (np.arange(rows) < minority).astype(int)
    return np.random.default_rng(0).normal(size=(rows, features)).round(4) + y[:, None], y


def in_process(work: Callable[[], object]) -> str:
    """Return a warm call's seconds, and the peak of Python's and NumPy's allocations."""
    tracemalloc.start()  # this slows the call, so time another
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    seconds = timeit.timeit(work, number=1)
    return f"{seconds:.3f} s, {peak / 1e6:.0f} MB"


def command(*words: object) -> str:
    run = timed("-m", "mixboost", *words)
    return f"{run.seconds:.1f} s, {1000 * run.gigabytes:.0f} MB"


def measure(rows: int, features: int, folder: Path) -> dict[str, str]:
    X, y = table(rows, features, minority=5)
    frame = pd.DataFrame(np.column_stack(table(rows, features, minority=20))).add_prefix("x")
    csv, parquet = folder / "table.csv", folder / "table.parquet"
    frame.to_csv(csv, index=False)
    frame.to_parquet(parquet)
    work: dict[str, Callable[[], object]] = {
        "SWIM": lambda: SWIM().fit_resample(X, y),
        "MixBoost, R": lambda: MixBoost(selection="random").fit_resample(X, y),
        "MixBoost, EW with nb": lambda: MixBoost(classifier=GaussianNB()).fit_resample(X, y),
        "TeacherMix": lambda: TeacherMix().fit_resample(X, y),
        "SoftLabelClassifier, nb": lambda: (
            SoftLabelClassifier(GaussianNB()).fit(X, y / 2).predict(X)
        ),
        "MLP": lambda: MLP().fit(X, y).predict(X),
        "FewShotClassifier": lambda: FewShotClassifier().fit(X, y).predict(X),
        "Read CSV": lambda: load_tasks([csv]),
        "Read Parquet": lambda: load_tasks([parquet]),
    }
    methods = ["--method", "swim", "--method", "mixboost-ew", "--method", "few-shot"]
    return {name: in_process(each) for name, each in work.items()} | {
        "`run`": command("run", *methods, "--dataset", csv, *QUICK_GRID),
        "`compare`": command("compare", "swim", "--rival", "smote", "--dataset", csv, *QUICK_GRID),
    }


if __name__ == "__main__":
    MLP(epochs=1).fit(*table(9, 2, minority=2))  # imports TensorFlow
    with tempfile.TemporaryDirectory() as scratch:
        found = {f"{n:,} x {d:,}": measure(n, d, Path(scratch)) for n, d in SHAPES}
    print("|", " | ".join(["", *found]), "|\n" + "|---" * (len(found) + 1) + "|")
    for name, cells in pd.DataFrame(found).iterrows():
        print("|", " | ".join([str(name), *cells]), "|")
