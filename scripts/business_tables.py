"""Invented tables like a business's: many weak columns, of which most are categories."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

POOL = 20_000


def business_table(seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the rows, and whether each is positive, which about one in ten is.

    A few hidden traits tie the columns together. Each column has a small effect on the log-odds.
    """
    rng = np.random.default_rng(seed)
    traits = rng.normal(size=(POOL, 3))
    log_odds = np.zeros(POOL)
    columns = {}
    for at in range(rng.integers(10, 30)):
        levels = int(rng.choice([2, 2, 2, 3, 3, 4, 5, 7, 12, 30]))
        popularity = -np.log(1 + np.arange(levels)) + rng.normal(0, 0.5, levels)
        shares = softmax(popularity + traits @ rng.normal(0, 0.4, (3, levels)), axis=1)
        codes = (shares.cumsum(axis=1) < rng.random((POOL, 1))).sum(axis=1)
        columns[f"category_{at}"] = pd.Categorical(codes)
        log_odds += rng.laplace() * rng.normal(size=levels)[codes]
    for at in range(rng.integers(2, 8)):
        normal = traits @ rng.normal(0, 0.4, 3) + rng.normal(size=POOL)
        amount = np.exp(normal).round(2)
        columns[f"number_{at}"] = [amount, rng.poisson(amount), normal.round(2)][at % 3]
        log_odds += 0.7 * rng.laplace() * normal
    log_odds = 2 * (log_odds - log_odds.mean()) / log_odds.std() - 3.5
    return pd.DataFrame(columns), rng.random(POOL) < expit(log_odds)
