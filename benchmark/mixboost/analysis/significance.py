"""The Bayesian signed-rank test, with guards against what baycomp accepts in silence."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

ROPE = 0.01
PRIOR_STRENGTH = 0.5
DRAWS = 50_000
CONVINCING = 0.95
FEWEST_DATASETS = 6  # with fewer, even a clean sweep happens by chance more than 1 time in 20


@dataclass(frozen=True)
class Posterior:
    """The probabilities that the left method is better, that neither is, and that the right is."""

    left: float
    rope: float
    right: float
    datasets: int
    sample: np.ndarray

    def meaning(self, left: str, right: str) -> str:
        if self.datasets < FEWEST_DATASETS:
            return f"Too few datasets ({self.datasets}) to conclude anything."
        if max(self.left, self.right) > CONVINCING:
            better, worse = (left, right) if self.left > self.right else (right, left)
            return f"{better} is better than {worse} by more than {ROPE}, almost certainly."
        if self.rope > CONVINCING:
            return f"{left} and {right} are practically equal."
        return f"The evidence does not decide between {left} and {right}."


def signed_rank(left: pd.Series, right: pd.Series) -> Posterior:
    """Compare two methods' mean scores, each indexed by dataset."""
    from baycomp import SignedRankTest  # imports scipy.stats, which is slow

    pairs = pd.concat([left, right], axis=1).to_numpy(dtype=float)
    if np.isnan(pairs).any() or not len(pairs):
        raise ValueError("The signed-rank test needs both scores on every dataset.")
    found = SignedRankTest(*pairs.T, ROPE, prior=PRIOR_STRENGTH, nsamples=DRAWS, random_state=0)
    p_left, p_rope, p_right = map(float, found.probs())
    return Posterior(p_left, p_rope, p_right, len(pairs), found.sample)


def by_source(means: pd.Series, sources: Mapping[str, str]) -> pd.Series:
    """Average the tasks that were cut from one table, as they are not independent evidence."""
    return means.groupby(dict(sources), sort=False).mean()
