"""Extra trees, as a view of their own and as a quick first look at a large table."""

import numpy as np
from sklearn.tree import ExtraTreeClassifier

from mixboost.data.task import Task
from mixboost.experiment.splits import Preparation
from mixboost.ranking.method import Scorer

TREES = 30
SHORTLIST_SHARE = 0.1
SHORTLIST_LEAF_ROWS = 3  # so that few rows tie


def fit_trees(task: Task, rng: np.random.Generator, leaf_rows: int = 1) -> Scorer:
    """Return the mean of extra trees, as `ExtraTreesClassifier` would fit them.

    That class resets the warning filters for each tree, which is slow, and unsafe in threads.
    """
    prepared = Preparation(task, np.arange(len(task.y)))
    seeds = np.random.RandomState(rng.integers(2**31)).randint(2**31 - 1, size=TREES)
    training = prepared(task.X).astype(np.float32)
    trees = [
        ExtraTreeClassifier(min_samples_leaf=leaf_rows, random_state=seed).fit(training, task.y)
        for seed in seeds
    ]

    def scores(X: np.ndarray) -> np.ndarray:
        rows = prepared(X).astype(np.float32)
        total = np.zeros(len(rows))
        for tree in trees:
            total += tree.predict_proba(rows, check_input=False)[:, 1]
        return total / TREES

    return scores


def shortlisted(model: Scorer, task: Task, unseen: np.ndarray, rng: np.random.Generator) -> Scorer:
    """Spare a slow model the rows that trees put low. Those get about its mean for such rows."""
    trees = fit_trees(task, rng, SHORTLIST_LEAF_ROWS)
    of_unseen = trees(unseen)
    cut = np.quantile(of_unseen, 1 - SHORTLIST_SHARE)
    usual = model(unseen[of_unseen <= cut]).mean()

    def scores(X: np.ndarray) -> np.ndarray:
        quick = trees(X)
        found = usual + quick - cut
        if (is_high := quick > cut).any():
            found[is_high] = model(X[is_high])
        return found

    return scores
