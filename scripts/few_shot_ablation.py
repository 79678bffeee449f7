"""Print the development tables of docs/few-shot.md.

    python scripts/few_shot_ablation.py

Only the `keel-development` suite is read: no source table of the paper's, and none set aside.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, cycle, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from few_shot.synthetic import log_uniform, synthetic_split
from few_shot_learn import learn, lessons
from scipy.special import expit, ndtri
from scipy.stats import rankdata

from mixboost.classifiers.few_shot.classifier import MAJORITY_ROWS, combine
from mixboost.classifiers.few_shot.geometry import Scales, Whitener
from mixboost.classifiers.few_shot.views import VIEWS, Neighbourhood, Views, soft_maximum
from mixboost.classifiers.few_shot.weights import HIDDEN, OUTPUT
from mixboost.data.catalogue import load_tasks
from mixboost.data.task import Task
from mixboost.experiment.splits import make_split

MINORITY_ROWS = (1, 2, 3, 4, 7, 10)
SPLITS = 20  # of each source table, at each k
SYNTHETIC_TABLES = 300  # at each k
TESTED = 150  # test rows of each class, at most
GROUPS = {
    "direction, kernel and nearness": VIEWS[:3],
    "sparse, profile and likeness": VIEWS[3:6],
    "isolation and radius": VIEWS[6:],
}
Columns = np.ndarray | slice


class Trial(NamedTuple):
    family: str
    source: str
    k: int
    y: np.ndarray
    context: np.ndarray
    views: np.ndarray
    starting_blend: np.ndarray


def starting_blend(majority: np.ndarray, minority: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """Five ranked scores, weighted by their left-out minority, and cut halfway to it."""
    n, k = len(majority), len(minority)
    X = np.vstack([majority, minority, X_test])
    ranks = Scales(X[: n + k], n)(X)[0]
    members = np.column_stack([np.ones(k), 1 - np.eye(k)]) if k > 1 else np.ones((1, 2))
    space = Neighbourhood(ranks[: n + k], n, shrinkage=0.1)
    points = space.whiten(ranks, n)
    lengths = np.sqrt(np.outer(points.norm, space.minority.norm)) + 1e-9
    scores = [
        np.log(points.norm + 0.1)[:, None],
        soft_maximum(5 * points.position @ space.minority.position.T / lengths, members),
        space.isolation(points, n) + space.closeness(points, members),
    ]
    for shrinkage in (0.03, 0.6):
        position = Whitener(ranks[:n], shrinkage)(ranks, n).position
        scores.append(position @ (position[n : n + k].T @ members))
    scores = np.stack(np.broadcast_arrays(*scores))
    quantiles = ndtri((np.arange(n) + 0.5) / n)

    def ranked(rows: int | slice, fold: int) -> np.ndarray:
        return np.array([np.interp(s[rows], np.sort(s[:n]), quantiles) for s in scores[..., fold]])

    left_out = np.mean([ranked(n + row, 1 + row) for row in range(k)], axis=0)
    weights = np.maximum(left_out, 0) + 0.1
    weights /= weights.sum()
    return weights @ ranked(slice(n + k, None), 0) - max(weights @ left_out, 0.5) / 2


def recut(task: Task, rng: np.random.Generator) -> Task | None:
    """A new task on the same table: tell from other columns whether one column is extreme."""
    columns = task.X.shape[1]
    for _ in range(100):
        target = rng.integers(columns)
        x = task.X[:, target] * rng.choice([-1, 1], p=[0.3, 0.7])
        y = x > np.quantile(x, rng.uniform(0.65, 0.95))
        kept = np.flatnonzero(rng.random(columns) < rng.uniform(0.5, 1.2))
        kept = kept[kept != target]
        if 20 <= y.sum() <= 0.4 * len(y) and len(kept) >= 3:
            categorical = tuple(np.flatnonzero(np.isin(kept, task.categorical)).tolist())
            return replace(task, X=task.X[:, kept], y=y.astype(np.int8), categorical=categorical)
    return None


def real_split(
    task: Task, k: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    X, y, X_test, y_test = make_split(task, k, seed)
    majority, minority = rng.permutation(X[y == 0])[:MAJORITY_ROWS], X[y == 1]
    varying = np.ptp(np.vstack([majority, minority]), axis=0) > 0
    tested = np.concatenate([rng.permutation(np.flatnonzero(y_test == c))[:TESTED] for c in (0, 1)])
    return majority[:, varying], minority[:, varying], X_test[tested][:, varying], y_test[tested]


def run(
    family: str,
    source: str,
    majority: np.ndarray,
    minority: np.ndarray,
    X_test: np.ndarray,
    y: np.ndarray,
) -> Trial:
    views, blend = Views(majority, minority), starting_blend(majority, minority, X_test)
    return Trial(family, source, len(minority), y, views.context, views(X_test), blend)


def trials() -> Iterator[Trial]:
    tasks = load_tasks(["keel-development"])
    for k in MINORITY_ROWS:
        for source in sorted({task.source for task in tasks}):
            rng = np.random.default_rng([1, k])
            own = [task for task in tasks if task.source == source]
            large_enough = [task for task in own if task.y.sum() // 2 >= k]
            for seed, task in zip(count(SPLITS * k), islice(cycle(large_enough), SPLITS)):
                yield run("KEEL", source, *real_split(task, k, seed))
            for seed, task in enumerate(islice(cycle(own), SPLITS)):
                if new := recut(task, rng):
                    yield run("Recut", source, *real_split(new, k, seed))
        for table in range(SYNTHETIC_TABLES):
            rng = np.random.default_rng([2, k, table])  # learning draws from [0, table]
            split = synthetic_split(rng, int(log_uniform(rng, 250, MAJORITY_ROWS)), k, TESTED)
            yield run("Synthetic", "", *split, np.repeat([0, 1], TESTED))


def measure(tried: list[Trial], scores: list[np.ndarray]) -> pd.DataFrame:
    """Return the mean g-mean and ROC-AUC by k and family, each source counting once."""
    rows = []
    for trial, score in zip(tried, scores, strict=True):
        rare = trial.y == 1
        g_mean = np.sqrt((score[rare] > 0).mean() * (score[~rare] <= 0).mean())
        auc = (rankdata(score)[rare].mean() - (rare.sum() + 1) / 2) / (~rare).sum()
        rows.append((trial.k, trial.family, trial.source, g_mean, auc))
    frame = pd.DataFrame(rows, columns=["k", "family", "source", "g_mean", "auc"])
    return frame.groupby(["k", "family", "source"]).mean().groupby(["k", "family"]).mean()


def log_odds(
    tried: list[Trial],
    matrices: tuple[np.ndarray, np.ndarray],
    inputs: Columns = slice(None),
    views: Columns = slice(None),
) -> list[np.ndarray]:
    weights = combine(np.array([trial.context[inputs] for trial in tried]), *matrices)
    return [t.views[:, views] @ w[:-1] + w[-1] for t, w in zip(tried, weights, strict=True)]


def print_table(heading: str, rows: dict[str, pd.DataFrame]) -> None:
    print(f"\n| {heading} | KEEL | Recut | Synthetic |\n|---|---|---|---|")
    for name, means in rows.items():
        cells = [f"{g_mean:.3f} / {auc:.3f}" for g_mean, auc in means.to_numpy()]
        print(f"| {name} | {' | '.join(cells)} |")


def print_calibration(tried: list[Trial], scores: list[np.ndarray]) -> None:
    """How many of the real test rows given each probability are minority, at equal class weight."""
    real = [(t.y, s) for t, s in zip(tried, scores, strict=True) if t.family != "Synthetic"]
    y, score = (np.concatenate(part) for part in zip(*real, strict=True))
    weights = np.concatenate([1 / np.bincount(labels)[labels] for labels, _ in real])
    edges = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
    rare, both = (np.histogram(expit(score), edges, weights=w)[0] for w in (weights * y, weights))
    print("\nMinority share between the probabilities", edges, (rare / both).round(2))


def report(tried: list[Trial], contexts: np.ndarray, scores: np.ndarray) -> None:
    shipped = log_odds(tried, (HIDDEN, OUTPUT))
    results = {
        "starting blend": measure(tried, [trial.starting_blend for trial in tried]),
        "FewShotClassifier": measure(tried, shipped),
    }
    by_k = {f"{k}, {name}": means.loc[k] for k in MINORITY_ROWS for name, means in results.items()}
    print_table("k", by_k)

    sizes = np.arange(contexts.shape[1] - len(VIEWS))

    def relearn(inputs: Columns, views: Columns) -> pd.DataFrame:
        matrices = learn(contexts[:, inputs], scores[:, :, views])
        return measure(tried, log_odds(tried, matrices, inputs, views))

    results["without the left-out scores"] = relearn(sizes, slice(None))
    for name, dropped in (GROUPS | {view: (view,) for view in VIEWS}).items():
        views = np.flatnonzero(~np.isin(VIEWS, dropped))
        results[f"without {name}"] = relearn(np.r_[sizes, len(sizes) + views], views)
    print_table(
        "k = 2 to 10",
        {name: means.loc[2:].groupby("family").mean() for name, means in results.items()},
    )
    print_calibration(tried, shipped)


if __name__ == "__main__":
    report(list(trials()), *lessons())
