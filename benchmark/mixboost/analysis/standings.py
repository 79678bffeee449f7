"""Rank methods, and set a newcomer against each rival on the same splits and classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from mixboost.analysis.significance import FEWEST_DATASETS, ROPE, by_source, signed_rank
from mixboost.analysis.summary import Estimate, by_seed, lower_wins, seed_weights
from mixboost.errors import MixboostError
from mixboost.experiment.store import SCORED


@dataclass(frozen=True)
class Standings:
    """One score per method and dataset: as observed (column 0), and with the seeds resampled."""

    draws: pd.DataFrame  # indexed by (method, dataset)
    metric: str
    left_out: list[str]

    @property
    def sign(self) -> int:
        return -1 if lower_wins(self.metric) else 1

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
        """Return a row per rival. Posteriors are over sources, and NaN where those are too few."""
        rows, means = [], self.sign * self.means
        for rival in self.leaderboard()["method"]:
            if rival == newcomer:
                continue
            lead = Estimate.of((self.draws.loc[newcomer] - self.draws.loc[rival]).mean().to_numpy())
            margins = means[newcomer] - means[rival]
            left, right = (by_source(means[name], sources) for name in (rival, newcomer))
            found = signed_rank(left, right) if len(left) >= FEWEST_DATASETS else None
            rows.append(
                {"method": newcomer, "rival": rival, "difference": lead.value}
                | {"low": lead.low, "high": lead.high, "wins": (margins > ROPE).sum()}
                | {"ties": (margins.abs() <= ROPE).sum(), "losses": (margins < -ROPE).sum()}
                | {
                    name: getattr(found, side, float("nan"))
                    for name, side in {
                        "p_better": "right",
                        "p_rope": "rope",
                        "p_worse": "left",
                    }.items()
                }
            )
        return pd.DataFrame(rows)


def standings(
    scores: pd.DataFrame, newcomers: Sequence[str], metric: str, best_classifier: bool
) -> Standings:
    """Score each method by its mean over the same classifiers, or else by its best one.

    Every method is judged on the same datasets: those the newcomers have every score for.
    """
    possible = scores["status"].ne("skipped").groupby([scores["dataset"], scores["classifier"]])
    table = by_seed(scores[possible.transform("any")], metric)
    whole = table.notna().all(axis=1).groupby(["dataset", "method"], sort=False).all()
    complete = whole.unstack("method", fill_value=False, sort=False).reindex(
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
    how = ("min" if lower_wins(metric) else "max") if best_classifier else "mean"
    return Standings(
        resampled.groupby(["method", "dataset"], sort=False).agg(how), metric, left_out
    )
