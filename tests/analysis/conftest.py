import numpy as np
import pandas as pd
import pytest

from mixboost.scores import COUNTS


@pytest.fixture
def scores_of():
    def make(means, datasets="ba", seeds=4, noise=0.01):
        """Each (method, classifier) scores its mean, or one per dataset, give or take the noise."""
        rows = [
            (dataset, "4", seed, method, classifier, "ok", "", mean + noise * (-1) ** seed)
            for (method, classifier), each in means.items()
            for dataset, mean in zip(datasets, np.broadcast_to(each, len(datasets)), strict=True)
            for seed in range(seeds)
        ]
        names = ["dataset", "minority_rows", "seed", "method", "classifier", "status", "reason"]
        scores = pd.DataFrame(rows, columns=[*names, "g_mean"])
        same = dict.fromkeys(["roc_auc", "brier", "calibration_error", "mcc"], scores["g_mean"])
        return scores.assign(fold=0, **same, **dict.fromkeys(COUNTS, 5))

    return make


@pytest.fixture
def scores(scores_of):
    """`new` is the better on average, and `old` has both the best and the worst classifier."""
    means = {("new", "nb"): 0.6, ("new", "svm"): 0.6, ("old", "nb"): 0.3, ("old", "svm"): 0.7}
    return scores_of(means)


@pytest.fixture
def lose():
    def without_scores(scores, where, status="failed"):
        lost = scores.copy()
        lost.loc[scores.eval(where), ["status", "reason", "g_mean"]] = status, "no luck", np.nan
        return lost

    return without_scores
