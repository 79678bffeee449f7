"""Means over seeds, and the paper's choice of the best candidate on each dataset."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from mixboost.scores import METRICS, SCORED, SKIPPED, MinorityRows

CANDIDATE = ["dataset", "method", "classifier"]
RESAMPLES = 2000
FEWEST_SEEDS = 5  # below this, resampling seeds says little about the noise


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: np.ndarray) -> Estimate:
        """Summarise a statistic of `resampled_best`: the observed value, then the resampled."""
        return cls(draws[0], *np.quantile(draws[1:], [0.025, 0.975]))

    def show(self, style: str = ".3f") -> str:
        return f"{self.value:{style}} [{self.low:{style}}, {self.high:{style}}]"


def select(scores: pd.DataFrame, methods: Sequence[str], k: MinorityRows) -> pd.DataFrame:
    """Return the cells of these methods at this k, less the skipped ones."""
    wanted = scores["method"].isin(methods) & (scores["minority_rows"] == str(k))
    return scores[wanted & (scores["status"] != SKIPPED)]


def is_undefined(cells: pd.DataFrame, metric: str) -> pd.Series:
    """Return a mask of the cells that were scored, and to which the metric does not apply."""
    return cells[metric].isna() & cells["status"].isin(SCORED)


def needs_of(metric: str) -> str:
    """Return what a method must give to have this metric."""
    return "probabilities" if METRICS[metric].needs_probabilities else "new minority rows"


def undefined_note(metric: str) -> str:
    if METRICS[metric].needs_probabilities:
        return "A model without probabilities, such as svm, has no metric that needs them."
    return "Copies and coverage are those of a sampler's new minority rows."


def by_seed(cells: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Return a row per candidate and a column per seed, with NaN where a cell has no score.

    A model without probabilities is no candidate for a metric that needs them.
    """
    cells = cells[~is_undefined(cells, metric)]
    over_folds = cells.groupby([*CANDIDATE, "seed"])[metric].mean(skipna=False)
    table = over_folds.unstack("seed").astype(float)
    return table.reindex(pd.MultiIndex.from_frame(cells[CANDIDATE].drop_duplicates()))


def best(
    scores: pd.DataFrame, methods: Sequence[str], k: MinorityRows, metric: str = "g_mean"
) -> pd.DataFrame:
    """Return, for each dataset, the (method, classifier) with the best mean, and its spread.

    `complete` is false where any candidate lacks a seed, as that one might have been the best.
    """
    table = by_seed(select(scores, methods, k), metric)
    means = pd.DataFrame(
        {"mean": table.mean(axis=1), "sd": table.std(axis=1), "seeded": table.notna().all(axis=1)}
    ).reset_index()
    means["complete"] = means.groupby("dataset")["seeded"].transform("all")
    ranked = means.sort_values(["seeded", "mean"], ascending=[False, METRICS[metric].sign < 0])
    winners = ranked.drop_duplicates("dataset").set_index("dataset")
    return winners.reindex(means["dataset"].unique()).drop(columns="seeded")


def resampled_best(
    scores: pd.DataFrame, methods: Sequence[str], k: MinorityRows, metric: str = "g_mean"
) -> pd.DataFrame:
    """Return each dataset's best mean (columns) as observed (row 0) and with seeds resampled.

    The winner is picked anew in each row. Every call resamples alike, so differences are paired.
    """
    table = by_seed(select(scores, methods, k), metric)
    means = pd.DataFrame(table.to_numpy() @ seed_weights(table.shape[1]), index=table.index)
    by_dataset = means.groupby("dataset", sort=False)
    return (
        by_dataset.min(skipna=False) if METRICS[metric].sign < 0 else by_dataset.max(skipna=False)
    ).T


def seed_weights(seeds: int) -> np.ndarray:
    """Return weights of shape (seeds, 1 + RESAMPLES): equal ones, then the bootstrap's.

    Those are spread to the width of Student's t, as a bootstrap of few seeds is too narrow.
    """
    if seeds < 2:
        return np.ones((seeds, 1 + RESAMPLES))
    counts = np.random.default_rng(0).multinomial(seeds, np.full(seeds, 1 / seeds), RESAMPLES)
    wider = np.sqrt(seeds / (seeds - 1)) * stats.t.ppf(0.975, seeds - 1) / stats.norm.ppf(0.975)
    return np.vstack([np.ones(seeds), 1 + wider * (counts - 1)]).T / seeds
