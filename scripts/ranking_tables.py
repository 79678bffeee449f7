"""Tables whose positives are hidden, on which to measure `mixboost rank`."""

import io
import tempfile
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.preprocessing import scale

import mixboost
from mixboost.data.catalogue import load_tasks, open_table
from mixboost.data.options import TableOptions
from mixboost.data.user_table import user_table
from mixboost.defaults import RANKING_METHOD
from mixboost.inputs.encoding import Encoder
from mixboost.ranking.encoding import embed_texts
from mixboost.ranking.method import Method, specs_of
from mixboost.ranking.ranker import Ranker

POOL = 20_000
# The additive model was developed on the seeds below 100.
BUSINESS_SEEDS = range(100, 120)

# From whether each row has been checked, and is known to be positive, to the rows in order.
Ordering = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Problem(NamedTuple):
    source: str
    frame: pd.DataFrame
    is_positive: np.ndarray

    def drawn(
        self, known: int, hidden: int, ordinary: int, seed: int
    ) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        """Return a table with the known positives first, its rows as numbers, and the truth."""
        rng = np.random.default_rng(seed)
        positives = rng.permutation(np.flatnonzero(self.is_positive))
        negatives = rng.permutation(np.flatnonzero(~self.is_positive))
        others = np.r_[positives[known:][:hidden], negatives[:ordinary]]
        rows = np.r_[positives[:known], rng.permutation(others)]
        frame = self.frame.iloc[rows]
        table = frame.assign(label=["yes"] * known + [None] * len(others))
        return table, scale(Encoder().fit_transform(frame)), self.is_positive[rows]


def problems(suite: str, min_positives: int) -> list[Problem]:
    if suite == "business":
        return [Problem(f"business-{seed}", *business_table(seed)) for seed in BUSINESS_SEEDS]
    found = []
    for task in load_tasks([suite]):
        frame = pd.DataFrame(task.X).add_prefix("x")
        frame = frame.astype({f"x{at}": "category" for at in task.categorical})
        if task.y.sum() >= min_positives:
            found.append(Problem(task.source, frame, task.y == 1))
    return found


def ordering_of(table: pd.DataFrame, seed: int) -> Ordering:
    """Return the order that `rank` gives, without its reasons, its test and its report."""
    # Every column is a real predictor, as a user would say where the run stops to ask.
    options = TableOptions(keep=tuple(table.columns[:-1]))
    task = user_table(*open_table(table), options, for_ranking=True).task
    embeddings = embed_texts(task, len(table))
    method = Method(*specs_of(RANKING_METHOD, None))

    def ordering(is_checked: np.ndarray, is_found: np.ndarray) -> np.ndarray:
        now = replace(task, y=is_found.astype(np.int8))
        ranker = Ranker(now, is_checked & ~is_found, embeddings, method, seed, lambda *_: None)
        return ranker.ordinary

    return ordering


def ranked(*tables: pd.DataFrame, **options: object) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as out, redirect_stderr(io.StringIO()):
        return mixboost.rank(*tables, out=out, **options)


def business_table(seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a table of many weak columns, mostly categories, and which rows are positive.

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
