"""Fit the committees to one state of the labels, and score rows with them."""

from collections.abc import Callable

import numpy as np

from mixboost.data.task import Task
from mixboost.ranking.blend import Blend
from mixboost.ranking.committee import Committees, Rows, assign
from mixboost.ranking.encoding import Embeddings
from mixboost.ranking.method import Method


class Ranker:
    """Fitted on construction.

    Attributes
    ----------
    assignment : Assignment
    ordinary : ndarray
        The rows that are no positives and can be scored, best first.
    ordinary_scores : ndarray
        Their scores, each by models that have not seen its group.
    """

    def __init__(
        self,
        task: Task,
        is_cleared: np.ndarray,
        embeddings: Embeddings,
        method: Method,
        seed: int,
        advance: Callable[[int, int], None],
    ) -> None:
        self.task = task
        self.rng = np.random.default_rng(seed)
        self.assignment = assign(task, is_cleared, self.rng)
        self.committees = Committees(task, self.assignment, embeddings, method, seed, advance)
        rows = self.assignment.rows
        ordinary = np.flatnonzero((task.y == 0) & self.assignment.can_score(rows))
        views = self.committees.views(rows.take(ordinary))
        self.blend = Blend(self.committees.weights, views)
        scores = self.blend(views)
        order = np.argsort(-scores, kind="stable")
        self.ordinary = ordinary[order]
        self.ordinary_scores = scores[order]

    def scores(self, rows: Rows) -> np.ndarray:
        return self.blend(self.committees.views(rows))
