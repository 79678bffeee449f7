"""The tables of a comparison."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from mixboost.analysis.significance import ROPE
from mixboost.analysis.standings import Standings
from mixboost.analysis.summary import by_seed
from mixboost.report.table import Body, Field, Table
from mixboost.scores import METRICS, SKIPPED, WHOLE, MinorityRows
from mixboost.wording import counted

INTERVALS = "Intervals are 95%, from resampling the seeds: they speak of these datasets alone."


def leaderboard_table(
    found: Standings, newcomers: Collection[str], kinds: Mapping[str, str], setting: str
) -> Table:
    board = found.leaderboard()
    board.insert(1, "kind", board["method"].map(kinds))
    body = [
        [
            Field(f"{place}. {row.method}", bold=row.method in newcomers),
            row.kind,
            Field(f"{row.mean:.3f}", bold=row.method in newcomers),
            interval(row.low, row.high, ".3f"),
            f"{row.mean_rank:.1f}",
        ]
        for place, row in enumerate(board.itertuples(), start=1)
    ]
    header = ["Method", "Kind", METRICS[found.metric].label, "Interval", "Mean rank"]
    return Table("leaderboard", f"Leaderboard: {setting}", header, body, board, [INTERVALS])


def interval(low: float, high: float, style: str) -> str:
    return f"[{low:{style}}, {high:{style}}]" if high - low > 1e-12 else "–"


def head_to_head_table(duels: pd.DataFrame, setting: str) -> Table:
    several = duels["method"].nunique() > 1
    body: Body = [
        [
            Field(row.rival, f"against {row.method}" if several else ""),
            f"{row.difference:+.3f}",
            interval(row.low, row.high, "+.3f"),
            f"{row.wins}/{row.ties}/{row.losses}",
            *("–" if np.isnan(p) else f"{p:.3f}" for p in (row.p_better, row.p_rope, row.p_worse)),
        ]
        for row in duels.itertuples()
    ]
    header = ["Rival", "Difference", "Interval", "W/T/L", "P(better)", "P(rope)", "P(worse)"]
    notes = [
        f"Differences, wins, ties and losses are the newcomer's; a tie is within {ROPE}.",
        "Posteriors come from the Bayesian signed-rank test, with the tasks of one source table "
        "averaged into one row.",
        INTERVALS,
    ]
    title = f"{'Each newcomer' if several else duels['method'].iloc[0]} against each rival"
    return Table("head-to-head", f"{title}: {setting}", header, body, duels, notes)


def means_table(scores: pd.DataFrame, k: MinorityRows | str, metric: str) -> Table:
    """Methods by classifiers. A mean that lacks any cell is marked, and never shown bare."""
    cells = scores[scores["minority_rows"] == str(k)]
    cells = cells[cells["status"].ne(SKIPPED).groupby(cells["dataset"]).transform("any")]
    table = by_seed(cells, metric)
    pairs = pd.DataFrame({"mean": table.mean(axis=1), "scored": table.notna().mean(axis=1)})
    data = pairs.groupby(["method", "classifier"], sort=False).mean()
    data = data.iloc[np.argsort(data.index.get_level_values("classifier") == WHOLE, kind="stable")]
    methods, classifiers = (data.index.unique(level) for level in ("method", "classifier"))

    def field(method: str, classifier: str) -> Field:
        if (method, classifier) not in data.index:
            return Field("")
        mean, scored = data.loc[(method, classifier)]
        note = f"incomplete: {np.floor(100 * scored):.0f}% scored" if scored < 1 else ""
        return Field("–" if np.isnan(mean) else f"{mean:.3f}", note, tone="bad")

    body = [[method, *(field(method, each) for each in classifiers)] for method in methods]
    datasets = counted(cells["dataset"].nunique(), "dataset")
    title = f"Mean {METRICS[metric].label} by classifier at k = {k}, over {datasets}"
    return Table("per-classifier", title, ["Method", *classifiers], body, data.reset_index())


def per_dataset_table(found: Standings, newcomers: Sequence[str], setting: str) -> Table:
    means = found.means
    rivals = found.sign * means.drop(columns=list(newcomers))
    body = [
        [
            str(dataset),
            *(f"{row[name]:.3f}" for name in newcomers),
            *(f"{row[top]:.3f} {top}" for top in rivals.loc[dataset].nlargest(1).index),
        ]
        for dataset, row in means.iterrows()
    ]
    header = ["Dataset", *newcomers] if rivals.empty else ["Dataset", *newcomers, "Best rival"]
    return Table("per-dataset", f"By dataset: {setting}", header, body, means.reset_index())
