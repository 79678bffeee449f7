"""Views that take a few columns at a time. `views` explains the folds."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

TREES, DEPTH = 128, 3


class Columns:
    """Views that take one column at a time, which suits tables with many irrelevant ones."""

    def __init__(self, ranks: np.ndarray, n: int, members: np.ndarray) -> None:
        self.minority = ranks[n:]
        sizes = members.sum(axis=0)
        # Each mean shift counts by its chance of being real, under a spike-and-slab prior.
        shift = self.minority.T @ members / sizes
        evidence = (shift**2 * sizes**2 / (sizes + 0.5) - np.log1p(2 * sizes)) / 2
        self.sparse_shift = shift * expit(evidence - 2)

        self.usual = np.array([bump.mean(axis=0) for bump in self._bumps(ranks[:n])]) + 0.02
        # A column is relevant if the minority rows predict one another's values in it.
        lifts = np.array(list(self._bumps(self.minority))) / self.usual[:, None]
        lifts[np.diag_indices(len(lifts))] = 0
        agreement = [
            inside @ np.log((np.tensordot(inside, lifts, 1) + 3) / (inside.sum() + 2))
            for inside in members.T
        ]
        self.relevance = expit(2 * np.array(agreement) - 2)

    def _bumps(self, ranks: np.ndarray) -> Iterator[np.ndarray]:
        """For each minority row, a bell curve around its value in each column."""
        for row in self.minority:
            yield np.exp((ranks - row) ** 2 / (-2 * 0.6**2))

    def __call__(self, ranks: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each fold's profile, and the likeness to each minority row."""
        density = np.ones((members.shape[1], *ranks.shape))
        likeness = []
        for lift, usual, folds in zip(self._bumps(ranks), self.usual, members, strict=True):
            lift /= usual  # sharing a value says more where the majority seldom has it
            for fold in np.flatnonzero(folds):
                density[fold] += lift
            likeness.append(np.log(lift + 1).sum(axis=1))
        profile = np.einsum("frc,fc->rf", np.log(density), self.relevance[: len(density)])
        return profile, np.column_stack(likeness)


class Trees:
    """Shallow random trees, each grown around one minority row, with one cut for each level.

    A cut parts that row from a random majority row, more likely in a column where they differ.
    """

    def __init__(
        self, ranks: np.ndarray, n: int, members: np.ndarray, rng: np.random.Generator
    ) -> None:
        anchors = np.arange(TREES) % len(members)
        ours, theirs = n + anchors[:, None], rng.integers(n, size=(TREES, DEPTH))
        odds = np.log((ranks[ours] - ranks[theirs]) ** 2 + 1e-12)
        self.columns = (odds + rng.gumbel(size=odds.shape)).argmax(axis=2)
        start, end = ranks[ours, self.columns], ranks[theirs, self.columns]
        self.cuts = start + rng.uniform(0.2, 0.8, start.shape) * (end - start)
        self.cuts[start == end] = np.inf  # the two rows are equal

        leaves, size = self._leaves(ranks), TREES * 2**DEPTH
        majority = (np.bincount(leaves[:, :n].ravel(), minlength=size) + 2) / (n + 2 * 2**DEPTH)
        inside = np.zeros((size, len(members)))
        inside[leaves[:, n:], np.arange(len(members))] = 1
        minority = inside @ members / members.sum(axis=0)
        # A fold does without the trees of the rows that it leaves out.
        grown = members[anchors].repeat(2**DEPTH, axis=0)
        self.values = (grown * (minority / (minority + majority[:, None])) ** 2).T.copy()

    def _leaves(self, ranks: np.ndarray) -> np.ndarray:
        """Number each row's leaf in each tree, counting through all the trees: (trees, rows)."""
        by_column, paths = np.ascontiguousarray(ranks.T), np.zeros((TREES, len(ranks)), np.uint8)
        for columns, cuts in zip(self.columns.T, self.cuts.T, strict=True):
            paths = 2 * paths + (by_column[columns] > cuts[:, None])
        return paths + 2**DEPTH * np.arange(TREES)[:, None]

    def __call__(self, ranks: np.ndarray, folds: slice) -> np.ndarray:
        leaves = self._leaves(ranks)
        return np.column_stack([values.take(leaves).sum(axis=0) for values in self.values[folds]])
