"""What a sampler's new minority rows are like: do they repeat old ones, or reach unseen ones?"""

from collections import Counter
from functools import cached_property

import numpy as np
from sklearn.neighbors import NearestNeighbors

from mixboost.data.target import Target

COPY_RATIO = 1 / 3
# Both shares are estimated from this many rows, so that they cost little beside a classifier.
SAMPLE_ROWS = 200
# Columns of whole numbers give equal distances, which rounding must not tell apart.
TIE = 1e-6


def is_added(original: np.ndarray, resampled: np.ndarray) -> np.ndarray:
    """Return a mask of the resampled rows that are new, or further copies of an original row."""
    if np.array_equal(resampled[: len(original)], original):
        return np.arange(len(resampled)) >= len(original)
    # Single precision, as a sampler that scales the rows and back changes their last bits.
    unmatched = Counter(row.tobytes() for row in original.astype(np.float32))
    added = []
    for row in resampled.astype(np.float32):
        unmatched[row.tobytes()] -= 1
        added.append(unmatched[row.tobytes()] < 0)
    return np.array(added)


class RealRows:
    """One split's real rows, against which each sampler's new rows are measured."""

    def __init__(self, X_train: np.ndarray, X_test: np.ndarray, target: Target) -> None:
        self.training = distinct(X_train)
        self.held_out = distinct(X_test)
        self.held_out_rare = {code: sample(X_test[target.y == code]) for code in target.rare}

    def copies(self, new: np.ndarray) -> float:
        """Return the share of new rows that are three times nearer one training row than the next.

        This is the memorisation ratio of Fang et al. (2024). We let the next row be no further
        than training rows usually are apart, or anything near an outlier would be its copy.
        """
        if len(new) == 0 or len(self.training) < 2:
            return np.nan
        nearest, second = distances(sample(new), self.training, neighbours=2).T
        second = np.minimum(second, self.usual_spacing)
        return float(np.mean(nearest < (COPY_RATIO - TIE) * second))

    def coverage(self, new: np.ndarray, code: int) -> float:
        """Return the share of a class's test rows that are nearer a new row than any test row.

        This is the coverage of Naeem et al. (2020) with one neighbour. We let that neighbour be of
        any class, as a few minority rows are so far apart that noise would fall between them.
        """
        if len(self.held_out) < 2:
            return np.nan
        if len(new) == 0:
            return 0.0
        nearest = distances(self.held_out_rare[code], new, neighbours=1)[:, 0]
        return float(np.mean(nearest < (1 - TIE) * self.held_out_spacings[code]))

    @cached_property
    def usual_spacing(self) -> float:
        return float(np.median(spacings(sample(self.training), self.training)))

    @cached_property
    def held_out_spacings(self) -> dict[int, np.ndarray]:
        return {code: spacings(rows, self.held_out) for code, rows in self.held_out_rare.items()}


def spacings(rows: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Return each row's distance to its nearest neighbour; `among` holds the row itself too."""
    return distances(rows, among, neighbours=2)[:, 1]


def distances(rows: np.ndarray, among: np.ndarray, neighbours: int) -> np.ndarray:
    search = NearestNeighbors(n_neighbors=neighbours, algorithm="brute").fit(among)
    return search.kneighbors(rows)[0]


def distinct(rows: np.ndarray) -> np.ndarray:
    """Return each row once. A repeated row would be its own nearest neighbour."""
    positions = {row.tobytes(): position for position, row in enumerate(rows)}
    return rows[list(positions.values())]


def sample(rows: np.ndarray) -> np.ndarray:
    if len(rows) <= SAMPLE_ROWS:
        return rows
    return np.random.default_rng(0).choice(rows, SAMPLE_ROWS, replace=False)
