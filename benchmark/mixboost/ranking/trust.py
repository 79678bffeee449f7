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
    # Systematic sampling: a place is taken whenever the shares add up to another whole row.
    places = np.flatnonzero(np.diff(np.floor(share.cumsum() + rng.random()), prepend=0))
    return places, 1 / share[places]


def left_out_test(ranker: Ranker) -> Trust | None:
    """Score each positive, and the ordinary rows, by the committee that lacks that positive."""
    rows = ranker.assignment.rows
    count = ranker.assignment.left_out_count
    if not count:
        return None
    ranker.committees.fit(range(count))
    ranked = ranker.ordinary
    groups = ranker.task.row_groups
    positives = np.flatnonzero(ranker.task.y)
    shares = np.full(len(positives), 0.5)  # of the ordinary rows that are ahead of each positive
    quantiles = shares.copy()
    for committee in range(count):
        # The groups of the committee's own positives would rank high for that reason alone.
        pool = ranked[np.isin(rows.committee[ranked], [ALL_POSITIVES, committee])]
        if not len(pool):
            continue
        places, weights = compared_rows(len(pool), ranker.rng)
        is_left_out = rows.committee[positives] == committee
        asked = rows.take(np.append(pool[places], positives[is_left_out]))
        scores = ranker.scores(asked._replace(committee=np.full(len(asked.X), committee)))
        ordinary_scores, positive_scores = np.split(scores, [len(places)])
        is_ahead = (np.sign(ordinary_scores - positive_scores[:, None]) + 1) / 2  # a tie is half
        shares[is_left_out] = np.average(is_ahead, axis=1, weights=weights)
        # To be ahead of a few groups proves little.
        pool_groups = len(np.unique(groups[pool]))
        quantiles[is_left_out] = (shares[is_left_out] * pool_groups + 0.5) / (pool_groups + 1)
    ranks = 1 + np.rint(shares * len(ranked)).astype(int)
    order = np.argsort(ranks, kind="stable")
    p_value = combined_p_value(quantiles, groups[positives])
    return Trust(positives[order], ranks[order], len(ranked), p_value)


def combined_p_value(shares: np.ndarray, groups: np.ndarray) -> float:
    """Return Stouffer's combination of the positives' places, in which a group counts once.

    Two positives that are alike by chance lift one another, which doubles the sum's variance.
    """
    codes = np.unique(groups, return_inverse=True)[1]
    places = np.bincount(codes, ndtri(shares)) / np.bincount(codes)
    return float(ndtr(places.sum() / np.sqrt(2 * len(places))))
