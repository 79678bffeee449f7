"""Rank methods, and set a newcomer against each rival on the same splits and classifiers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from mixboost.analysis.significance import FEWEST_DATASETS, ROPE, by_source, signed_rank
from mixboost.analysis.summary import Estimate, by_seed, seed_weights
from mixboost.errors import MixboostError
from mixboost.scores import METRICS, SCORED, SKIPPED


class Duel(NamedTuple):
    """A newcomer against one rival. Posteriors are over sources, and NaN if those are too few."""

    method: str
    rival: str
    difference: float
    low: float
    high: float
    wins: int
    ties: int
    losses: int
    p_better: float = math.nan
    p_rope: float = math.nan
    p_worse: float = math.nan


@dataclass(frozen=True)
class Standings:
    """One score per method and dataset: as observed (column 0), and with the seeds resampled."""

    draws: pd.DataFrame  # indexed by (method, dataset)
    metric: str
    left_out: list[str]

    @property
    def sign(self) -> int:
        return METRICS[self.metric].sign

    @property
    def means(self) -> pd.DataFrame:
        """Datasets by methods."""
        return self.draws[0].unstack("method", sort=False)

    def leaderboard(self) -> pd.DataFrame:
        overall = self.draws.groupby("method", sort=False).mean()
        board = pd.DataFrame(map(Estimate.of, overall.to_numpy()), index=overall.index)
        board["mean_rank"] = (-self.sign * self.means).rank(axis=1).mean()
        board = board.rename(columns={"value": "mean"}).assign(datasets=len(self.means))
        return board.sort_values("mean", ascending=self.sign < 0, kind="stable").reset_index()

    def head_to_head(self, newcomer: str, sources: Mapping[str, str]) -> pd.DataFrame:
        """Return a row per rival, in the leaderboard's order."""
        rivals = [name for name in self.leaderboard()["method"] if name != newcomer]
        return pd.DataFrame([self.duel(newcomer, rival, sources) for rival in rivals])

    def duel(self, newcomer: str, rival: str, sources: Mapping[str, str]) -> Duel:
        lead = Estimate.of((self.draws.loc[newcomer] - self.draws.loc[rival]).mean().to_numpy())
        means = self.sign * self.means
        margins = means[newcomer] - means[rival]
        wins, losses = int((margins > ROPE).sum()), int((margins < -ROPE).sum())
        duel = Duel(newcomer, rival, *lead, wins, len(margins) - wins - losses, losses)
        theirs, ours = (by_source(means[name], sources) for name in (rival, newcomer))
        if len(ours) < FEWEST_DATASETS:
            return duel
        found = signed_rank(theirs, ours)
        return duel._replace(p_better=found.right, p_rope=found.rope, p_worse=found.left)


def standings(
    scores: pd.DataFrame, newcomers: Sequence[str], metric: str, best_classifier: bool
) -> Standings:
    """Score each method by its mean over the same classifiers, or else by its best one.

    Every method is judged on the same datasets: those the newcomers have every score for.
    """
    possible = scores["status"].ne(SKIPPED).groupby([scores["dataset"], scores["classifier"]])
    table = by_seed(scores[possible.transform("any")], metric)
    seeded = table.notna().all(axis=1).groupby(["dataset", "method"], sort=False).all()
    complete = seeded.unstack("method", fill_value=False, sort=False).reindex(
        index=scores["dataset"].unique(), columns=scores["method"].unique(), fill_value=False
    )
    datasets = complete.index[complete[list(newcomers)].all(axis=1)]
    if datasets.empty:
        unscored = scores[scores["method"].isin(newcomers) & ~scores["status"].isin(SCORED)].iloc[0]
        raise MixboostError(
            f"No dataset has every score of {unscored['method']}, so nothing can be compared. "
            f"On {unscored['dataset']} it is {unscored['status']}: {unscored['reason']}"
        )
    methods = complete.columns[complete.loc[datasets].all()]
    if len(methods) < 2:
        raise MixboostError("No rival has every score, so nothing can be compared.")
    left_out = [*complete.index.difference(datasets), *complete.columns.difference(methods)]

    table = table[table.index.isin(datasets, "dataset") & table.index.isin(methods, "method")]
    resampled = pd.DataFrame(table.to_numpy() @ seed_weights(table.shape[1]), index=table.index)
    how = ("min" if METRICS[metric].sign < 0 else "max") if best_classifier else "mean"
    return Standings(
        resampled.groupby(["method", "dataset"], sort=False).agg(how), metric, left_out
    )
