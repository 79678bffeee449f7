"""Which point of a sweep is carried to the comparison."""

from types import SimpleNamespace

import pandas as pd
import pytest

from mixboost.comparison.tuning import tune
from mixboost.runs.request import Request


def winner(metric, scores_by_k):
    """Tune on invented scores: for each k, those of alpha = 1 and of alpha = 2."""
    grid = Request("pima", "swim[alpha=[1,2]]", "nb", list(scores_by_k), seeds=2).grid()
    cells = [
        {"minority_rows": str(k), "method": method.label, "seed": seed, metric: score}
        for k, scores in scores_by_k.items()
        for method, score in zip(grid.methods, scores, strict=True)
        for seed in grid.seeds
    ]
    scores = pd.DataFrame(cells).assign(dataset="pima", classifier="nb", fold=0, status="ok")
    runner = SimpleNamespace(run=lambda grid, strict: scores)
    (chosen,) = tune(runner, grid, metric, best_classifier=False).winners
    return chosen.params["alpha"]


@pytest.mark.parametrize(("metric", "alpha"), [("g_mean", 2), ("log_loss", 1)])
def test_the_best_point_is_the_lowest_where_lower_is_better(metric, alpha):
    assert winner(metric, {4: [0.3, 0.6]}) == alpha


def test_the_mean_over_k_decides_and_not_the_best_k():
    assert winner("g_mean", {2: [0.1, 0.6], 4: [0.9, 0.6]}) == 2
