"""Few columns for a category of many levels, whose dozens would drown a handful of positives."""

from dataclasses import replace

import numpy as np
from scipy.special import bdtrc

from mixboost.data.task import Task

FEW_LEVELS = 8
CHANCE = 0.3  # that any level of an irrelevant column is kept


class Narrowing:
    """Keeps the levels that the given positives share, merges the rest, and adds how common
    each row's level is. A level that the task lacks must not make a new row stand out, so it
    counts as the commonest of a few, and as one of the rarest of many.
    """

    def __init__(self, task: Task, positives: np.ndarray) -> None:
        self.levels, self.recodings, self.commonness = dict(task.levels), {}, {}
        for at, names in task.levels.items():
            codes = level_codes(task.X[:, at], len(names))
            counts = np.bincount(codes, minlength=len(names) + 1)
            if np.count_nonzero(counts) <= FEW_LEVELS:
                known = np.where(counts > 0, np.arange(len(counts)), counts.argmax())
                self.recodings[at] = np.where(known < len(names), known, np.nan)
                continue
            shared = np.bincount(codes[positives], minlength=len(counts))
            chances = bdtrc(shared - 1, len(positives), counts / len(codes))
            kept = np.argsort(chances, kind="stable")[: FEW_LEVELS - 1]
            kept = kept[(shared[kept] > 1) & (chances[kept] < CHANCE / np.count_nonzero(counts))]
            self.recodings[at] = np.zeros(len(counts))
            self.recodings[at][kept] = 1 + np.arange(len(kept))
            self.levels[at] = tuple(map(str, range(1 + len(kept))))
            self.commonness[at] = np.log(np.maximum(counts, counts[counts > 0].min()))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        narrow, added = X.copy(), []
        for at, recoding in self.recodings.items():
            codes = level_codes(X[:, at], len(recoding) - 1)
            narrow[:, at] = recoding[codes]
            if at in self.commonness:
                added.append(self.commonness[at][codes])
        return np.column_stack([narrow, *added])

    def part_of(self, task: Task, rows: np.ndarray) -> Task:
        X, y = self(task.X[rows]), task.y[rows]
        groups = None if task.groups is None else task.groups[rows]
        return replace(task, X=X, y=y, levels=self.levels, groups=groups, times=None, texts=())


def level_codes(values: np.ndarray, levels: int) -> np.ndarray:
    """A gap is one more level."""
    return np.nan_to_num(values, nan=levels).astype(int)
