"""Small problems with known answers, as few-shot's network sees them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import joblib
import numpy as np
from few_shot.synthetic import log_uniform, some, synthetic_split
from few_shot.tables import development_tasks, recut
from numpy.random import Generator

from mixboost.classifiers.few_shot.pair import MAJORITY_ROWS
from mixboost.classifiers.few_shot.views import Views
from mixboost.data.task import Task
from mixboost.experiment.splits import make_split

TESTED = 48  # test rows of each class in each lesson
IS_MINORITY = np.repeat([0.0, 1.0], TESTED)
MINORITY_ROWS = (1, 2, 2, 3, 3, 4, 4, 4, 4, 5, 7, 7, 10, 10, 20, None)  # None: 20 to 150
REAL_MINORITY_ROWS = (1, 2, 4, 10)
HIDDEN_SHARE = 0.05  # the most unlabelled minority rows among the majority
SYNTHETIC = {
    "Synthetic": 10_000,
    "Hidden": 1_500,
    "Easy": 1_600,  # the minority is moved far away in some columns
    "Tiny": 500,  # fewer than ten majority rows
    "Repeated": 400,  # the majority is copies of a few rows
}
REAL = {"Real": 48, "Real, hidden": 48, "Recut": 32}  # for each source table


class Lesson(NamedTuple):
    family: str
    source: str
    k: int
    context: np.ndarray
    views: np.ndarray


def lesson(
    family: str, source: str, majority: np.ndarray, minority: np.ndarray, tested: np.ndarray
) -> Lesson | None:
    varying = np.ptp(np.vstack([majority, minority]), axis=0) > 0
    if not varying.any():
        return None
    views = Views(majority[:, varying], minority[:, varying])
    scores = views(tested[:, varying]).astype(np.float32)
    return Lesson(family, source, len(minority), views.context, scores)


def synthetic_lesson(family: str, rng: Generator) -> Lesson | None:
    k = rng.choice(MINORITY_ROWS) or int(log_uniform(rng, 20, 150))
    small = rng.random() < 0.1
    n = int(log_uniform(rng, 10, 80) if small else log_uniform(rng, 80, MAJORITY_ROWS))
    if family == "Tiny":
        n = int(log_uniform(rng, 1, 10))
        k = min(k, n)
    elif family in ("Easy", "Repeated") and rng.random() < 0.3:
        k = 1
    hidden = min(int(n * rng.uniform(0, HIDDEN_SHARE)), 150 - k) if family == "Hidden" else 0
    majority, minority, tested = synthetic_split(rng, max(n, k), k + hidden, TESTED)
    majority, minority = np.vstack([majority, minority[k:]]), minority[:k]
    if family == "Easy":
        d = majority.shape[1]
        gap = log_uniform(rng, 3, 300) * rng.normal(size=d) * some(rng, d) * tested.std(axis=0)
        minority, tested = minority + gap, tested + np.outer(IS_MINORITY, gap)
    if family == "Repeated":
        kinds = majority[: int(log_uniform(rng, 1, 10))]
        majority, tested[:TESTED] = rng.choice(kinds, len(majority)), rng.choice(kinds, TESTED)
    return lesson(family, "", majority, minority, tested)


def real_lesson(family: str, tasks: list[Task], seed: int) -> Lesson | None:
    rng = np.random.default_rng(seed)
    k, task = REAL_MINORITY_ROWS[seed % len(REAL_MINORITY_ROWS)], tasks[rng.integers(len(tasks))]
    chosen = recut(task, rng) if family == "Recut" else task
    if chosen is None or chosen.y.sum() // 2 < k:
        return None
    X, y, X_test, y_test = make_split(chosen, "all", seed)
    tested = [np.resize(rng.permutation(np.flatnonzero(y_test == c)), TESTED) for c in (0, 1)]
    majority, minority = rng.permutation(X[y == 0])[:MAJORITY_ROWS], rng.permutation(X[y == 1])
    if family == "Real, hidden":
        majority = np.vstack([majority, minority[k : k + int(HIDDEN_SHARE * len(majority))]])
    return lesson(family, task.source, majority, minority[:k], X_test[np.concatenate(tested)])


def synthetic_lessons(series: int = 0, share: float = 1) -> list[Lesson]:
    """Series 0 is what the network learns on."""
    return in_parallel(
        joblib.delayed(synthetic_lesson)(family, np.random.default_rng([series, number, table]))
        for number, (family, count) in enumerate(SYNTHETIC.items())
        for table in range(int(count * share))
    )


def real_lessons() -> list[Lesson]:
    by_source = defaultdict(list)
    for task in development_tasks():
        by_source[task.source].append(task)
    return in_parallel(
        joblib.delayed(real_lesson)(family, tasks, seed)
        for tasks in by_source.values()
        for family, count in REAL.items()
        for seed in range(count)
    )


def in_parallel(jobs: Iterator[tuple]) -> list[Lesson]:
    return list(filter(None, joblib.Parallel(n_jobs=-1, max_nbytes=None)(jobs)))
