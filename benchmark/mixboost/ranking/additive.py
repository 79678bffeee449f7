"""A sum of one term for each column, for tables of many weak categories.

Each term is the difference between the positives and the other rows, shrunk by how little evidence
there is for it. The other rows only give each column's distribution.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import rel_entr

from mixboost.data.task import Task
from mixboost.ranking.blend import NormalScores
from mixboost.ranking.encoding import Embeddings, level_codes

SAMPLE_ROWS = 10_000
MAX_WEIGHT = 0.75
MANY_COLUMNS = 12
HALF_SHRUNK = 2.0  # the deviance at which a number's term counts half
LEVEL_SCALE = 0.52  # puts the terms of levels on the scale of those of numbers

Term = Callable[[np.ndarray], np.ndarray]


def additive_weight(task: Task) -> float:
    """Return its share of the score, which is nothing on measurements or on a few columns."""
    sample = _sample(task)
    is_discrete = [
        at not in task.texts and (at in task.levels or _is_binary(values))
        for at, values in enumerate(sample.T)
    ]
    by_kind = min(1.0, 2 * np.mean(is_discrete).item())
    by_width = min(1.0, len(is_discrete) / MANY_COLUMNS) ** 2
    return MAX_WEIGHT * by_kind * by_width


class AdditiveModel:
    def __init__(self, task: Task, positives: np.ndarray, embeddings: Embeddings) -> None:
        self.terms: dict[int, Term] = {}
        columns = zip(_sample(task).T, task.X[positives].T, strict=True)
        for at, (usual, of_positives) in enumerate(columns):
            if at in embeddings:
                self.terms[at] = _text_term(usual, of_positives, embeddings[at])
            elif at in task.texts or np.isnan(usual).all():
                continue
            elif at in task.levels or _is_binary(usual):
                self.terms[at] = _level_term(usual, of_positives)
            else:
                self.terms[at] = _number_term(usual, of_positives)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return sum((term(X[:, at]) for at, term in self.terms.items()), np.zeros(len(X)))


def _sample(task: Task) -> np.ndarray:
    ordinary = np.flatnonzero(task.y == 0)
    return task.X[np.random.default_rng(0).permutation(ordinary)[:SAMPLE_ROWS]]


def _is_binary(values: np.ndarray) -> bool:
    return len(np.unique(values[~np.isnan(values)])) <= 2


def _level_term(usual: np.ndarray, of_positives: np.ndarray) -> Term:
    levels, codes = np.unique(np.append(of_positives, usual), return_inverse=True)
    count = len(of_positives)
    observed = np.bincount(codes[:count], minlength=len(levels)) / count
    expected = (np.bincount(codes[count:], minlength=len(levels)) + 0.5) / (len(usual) + 1)
    deviance = 2 * count * (rel_entr(observed, expected) + rel_entr(1 - observed, 1 - expected))
    # Among more levels, more stand out by chance.
    half_shrunk = HALF_SHRUNK * (1 + 2 * np.log(max(len(levels), 2) / 2))
    weights = (observed - expected) / LEVEL_SCALE * deviance / (deviance + half_shrunk)
    unseen_weight = min(weights[expected.argmax()], 0)  # so that it makes no row stand out

    def term(values: np.ndarray) -> np.ndarray:
        at = levels.searchsorted(values).clip(max=len(levels) - 1)
        is_known = (levels[at] == values) | (np.isnan(levels[at]) & np.isnan(values))
        return np.where(is_known, weights[at], unseen_weight)

    return term


def _number_term(usual: np.ndarray, of_positives: np.ndarray) -> Term:
    normal_scores = NormalScores(usual[~np.isnan(usual)], extrapolate=False)
    shift = np.nan_to_num(normal_scores(of_positives)).mean()
    deviance = len(of_positives) * shift**2
    slope = shift * deviance / (deviance + HALF_SHRUNK)
    return lambda values: slope * np.nan_to_num(normal_scores(values))


def _text_term(usual: np.ndarray, of_positives: np.ndarray, embedding: np.ndarray) -> Term:
    gap = len(embedding) - 1
    by_text = np.zeros(len(embedding))
    for numbers in embedding.T:
        term = _number_term(
            numbers[level_codes(usual, gap)], numbers[level_codes(of_positives, gap)]
        )
        by_text += term(numbers)
    return lambda values: by_text[level_codes(values, gap)]
