"""The Table II grid as a researcher would script it: joblib, scikit-learn and imbalanced-learn.

This is the yardstick of `make bench`, so it deliberately has none of the harness's savings. Only
the tasks, their splits, SWIM and MixBoost's two steps come from mixboost, as no library has them.
"""

import sys
import warnings
from collections.abc import Callable

import numpy as np
from imblearn import combine, over_sampling, under_sampling
from joblib import Parallel, delayed
from scipy import special
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from mixboost.data.catalogue import load_tasks
from mixboost.data.task import Task
from mixboost.experiment.splits import make_split
from mixboost.over_sampling import SWIM
from mixboost.over_sampling.mixboost import PAIRINGS, boost, mix, shares

K = 4
CLASSIFIERS = ("nb", "knn", "tree", "svm", "mlp")
Predict = Callable[[np.ndarray], np.ndarray]


def fit(name: str, X: np.ndarray, t: np.ndarray, seed: int) -> Predict:
    """Return a function that gives minority probabilities."""
    if name == "knn":
        return KNeighborsRegressor(min(5, len(X))).fit(X, t).predict
    if name == "tree":
        return DecisionTreeRegressor(random_state=seed).fit(X, t).predict
    if name == "mlp":  # two weighted rows per hybrid would be more work than mixboost does
        t = (t >= 0.5).astype(float)
    # scikit-learn's classifiers take a soft label as two weighted rows.
    weights = np.concatenate([1 - t, t])
    kept = weights > 0
    rows, labels = np.vstack([X, X])[kept], np.repeat([0, 1], len(X))[kept]
    weighted = {"sample_weight": weights[kept]} if len(rows) > len(X) else {}
    if name == "svm":
        svm = SVC(gamma=1 / (X.shape[1] * X.var())).fit(rows, labels, **weighted)
        return lambda X: special.expit(svm.decision_function(X))
    model = GaussianNB()
    if name == "mlp":
        model = MLPClassifier(
            alpha=0,
            batch_size=500,
            learning_rate_init=1e-4,
            epsilon=1e-7,
            max_iter=300,
            n_iter_no_change=300,
            random_state=seed,
        )
    model.fit(rows, labels, **weighted)
    return lambda X: model.predict_proba(X)[:, 1]


def mixboost(X: np.ndarray, y: np.ndarray, guide: str | None, seed: int) -> tuple:
    rng, X_aug, t_aug = np.random.default_rng(seed), X, y.astype(float)
    for size in shares(len(X), 5):
        p = fit(guide, X_aug, t_aug, seed)(X) if guide else None
        entropy = None if p is None else special.entr(p) + special.entr(1 - p)
        majority, minority = boost(entropy, y == 1, PAIRINGS["alternate"], size, rng)
        hybrids, labels = mix(X[majority], X[minority], rng.beta(0.5, 0.5, size))
        X_aug, t_aug = np.vstack([X_aug, hybrids]), np.concatenate([t_aug, labels])
    return X_aug, t_aug


def unguided_sets(X: np.ndarray, y: np.ndarray, seed: int) -> list[tuple]:
    """Return the training set of every method that consults no classifier."""
    asked = {"sampling_strategy": {1: K + len(y)}, "random_state": seed}
    samplers = [
        over_sampling.RandomOverSampler(**asked),
        under_sampling.RandomUnderSampler(random_state=seed),
        over_sampling.SMOTE(k_neighbors=K - 1, **asked),
        over_sampling.BorderlineSMOTE(k_neighbors=K - 1, kind="borderline-1", **asked),
        over_sampling.BorderlineSMOTE(k_neighbors=K - 1, kind="borderline-2", **asked),
        combine.SMOTETomek(smote=over_sampling.SMOTE(k_neighbors=K - 1, **asked)),
        over_sampling.ADASYN(n_neighbors=K - 1, **asked),
        SWIM(random_state=seed),
    ]
    sets = [(X, y), mixboost(X, y, None, seed)]
    for sampler in samplers:
        try:
            sets.append(sampler.fit_resample(X, y))
        except RuntimeError:
            sets.append((X, y))
    return sets


def one_split(task: Task, seed: int) -> list[tuple[float, float]]:
    warnings.simplefilter("ignore")
    X, y, X_test, y_test = make_split(task, K, seed)
    sets, scores = unguided_sets(X, y, seed), []
    for name in CLASSIFIERS:
        for X_train, t in [*sets, mixboost(X, y, name, seed)]:
            p = fit(name, X_train, t.astype(float), seed)(X_test)
            g_mean = np.sqrt(recall_score(y_test, p > 0.5, average=None).prod())
            scores.append((g_mean, roc_auc_score(y_test, p)))
    return scores


if __name__ == "__main__":
    seeds, jobs, *datasets = sys.argv[1:]
    tasks = sorted(load_tasks(datasets), key=lambda task: -task.X.size)
    splits = (delayed(one_split)(task, seed) for task in tasks for seed in range(int(seeds)))
    found = np.vstack(Parallel(n_jobs=int(jobs))(splits))
    print(f"{len(found)} cells, mean g-mean {found[:, 0].mean():.3f}")
