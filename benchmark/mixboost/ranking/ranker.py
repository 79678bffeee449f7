"""Fit the committees to one state of the labels, and score rows with them."""

from collections.abc import Callable

import numpy as np

from mixboost.data.task import Task
from mixboost.ranking.blend import Blend
from mixboost.ranking.committee import MAX_MEMBER_ROWS, Committees, Rows, assign
from mixboost.ranking.encoding import Embeddings
from mixboost.ranking.method import Method

SAMPLE_ROWS = 5_000


class Ranker:
    """Fitted on construction.

    Given the `order` of a similar list, it scores only a sample of a large table. That is enough
    for the left-out test, and leaves `ordinary_scores` empty.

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
        order: np.ndarray | None = None,
    ) -> None:
        self.task = task
        self.rng = np.random.default_rng(seed)
        self.assignment = assign(task, is_cleared, self.rng)
        self.committees = Committees(task, self.assignment, embeddings, method, seed, advance)
        rows = self.assignment.rows
        ordinary = np.flatnonzero((task.y == 0) & self.assignment.can_score(rows))
        if order is not None and len(ordinary) > MAX_MEMBER_ROWS:
            sample = self.rng.choice(ordinary, SAMPLE_ROWS, replace=False)
            self.blend = Blend(self.committees.weights, self.committees.views(rows.take(sample)))
            self.ordinary = order[np.isin(order, ordinary)]
            self.ordinary_scores = np.empty(0)
            return
        views = self.committees.views(rows.take(ordinary))
        self.blend = Blend(self.committees.weights, views)
        scores = self.blend(views)
        order = np.argsort(-scores, kind="stable")
        self.ordinary = ordinary[order]
        self.ordinary_scores = scores[order]

    def scores(self, rows: Rows) -> np.ndarray:
        return self.blend(self.committees.views(rows))
