"""Where each known positive would have ranked, had it been left out."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from mixboost.ranking.committee import ALL_POSITIVES
from mixboost.ranking.ranker import Ranker

COMPARED_IN_FULL = 500
SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class Trust:
    rows: np.ndarray  # of the known positives, best first
    ranks_alone: np.ndarray  # that each would have, if it alone joined the ordinary rows
    ordinary_count: int
    p_value: float  # of ranks as high, if they were drawn at random

    @property
    def ranks(self) -> np.ndarray:
        """Their places in one list of all of them and the ordinary rows."""
        return self.ranks_alone + np.arange(len(self.rows))

    @property
    def list_length(self) -> int:
        return self.ordinary_count + len(self.rows)

    @property
    def beats_chance(self) -> bool:
        return self.p_value < SIGNIFICANCE_LEVEL


def compared_rows(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return places in a ranking, ever sparser after the first, and how many each stands for."""
    share = np.minimum(COMPARED_IN_FULL / np.arange(1, count + 1), 1)
    places = np.flatnonzero(np.diff(np.floor(share.cumsum() + rng.random()), prepend=0))
    return places, 1 / share[places]


def left_out_test(ranker: Ranker) -> Trust | None:
    """Score each positive, and the ordinary rows, by the committee that lacks that positive."""
    rows = ranker.assignment.rows
    count = ranker.assignment.left_out_count
    if not count:
        return None
    ranked = ranker.ordinary
    strangers = ranked[rows.committee[ranked] == ALL_POSITIVES]
    positives = np.flatnonzero(ranker.task.y)
    samples = []
    for committee in range(count):
        # If every group has a positive, a committee may score only those that it lacks.
        pool = strangers if len(strangers) else ranked[rows.committee[ranked] == committee]
        places, weights = compared_rows(len(pool), ranker.rng)
        samples.append((pool[places], weights))
    sizes = [len(sample) for sample, _ in samples]
    asked = rows.take(np.concatenate([*(sample for sample, _ in samples), positives]))
    asked.committee[: sum(sizes)] = np.arange(count).repeat(sizes)
    *of_samples, of_positives = np.split(ranker.scores(asked), np.cumsum(sizes))

    shares = np.full(len(positives), 0.5)
    for at, committee in enumerate(rows.committee[positives]):
        scores = of_samples[committee]
        if len(scores):
            is_ahead = (scores > of_positives[at]) + (scores == of_positives[at]) / 2
            shares[at] = np.average(is_ahead, weights=samples[committee][1])
    ranks = 1 + np.rint(shares * len(ranked)).astype(int)
    p_value = combined_p_value((ranks - 0.5) / (len(ranked) + 1), ranker.task.row_groups[positives])
    order = np.argsort(ranks, kind="stable")
    return Trust(positives[order], ranks[order], len(ranked), p_value)


def combined_p_value(shares: np.ndarray, groups: np.ndarray) -> float:
    """Return Stouffer's combination of the positives' places, in which a group counts once.

    Two positives that are alike by chance lift one another, which doubles the sum's variance.
    """
    codes = np.unique(groups, return_inverse=True)[1]
    places = np.bincount(codes, ndtri(shares)) / np.bincount(codes)
    return float(ndtr(places.sum() / np.sqrt(2 * len(places))))
