"""From a comparison's scores to its verdict, tables and figures."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from mixboost.analysis.significance import CONVINCING, FEWEST_DATASETS
from mixboost.analysis.standings import Standings, standings
from mixboost.analysis.summary import FEWEST_SEEDS
from mixboost.comparison import tables
from mixboost.errors import MixboostError
from mixboost.experiment.small_tasks import trimmed
from mixboost.methods.registry import KINDS
from mixboost.plugins.spec import Spec
from mixboost.report import method_plots
from mixboost.report.figure import Picture, picture
from mixboost.report.page import Block
from mixboost.report.table import Table
from mixboost.runs.grid import Grid
from mixboost.runs.runner import Runner
from mixboost.scores import METRICS, WHOLE, MinorityRows
from mixboost.wording import counted
from mixboost.workers.unit import Cell, Purpose, Unit

MOST_PANELS = 16
MOST_ROWS_DRAWN = 2000  # of each class
PAIRING = {
    False: "Each method's score is its mean over the same classifiers, on the same splits. A "
    "method that is a classifier itself has one score, and that is set against those means.",
    True: "Each method has its best classifier on each dataset, picked on test scores as in the "
    "paper. That flatters whoever has more candidates.",
}


@dataclass
class Findings:
    verdict: list[str] = field(default_factory=list)
    sections: dict[str, list[Block]] = field(default_factory=dict)
    headline_tables: list[Table] = field(default_factory=list)
    leaderboards: list[pd.DataFrame] = field(default_factory=list)


def findings(
    runner: Runner,
    grid: Grid,
    rivals: Sequence[Spec],
    scores: pd.DataFrame,
    metric: str,
    best_classifier: bool,
) -> Findings:
    result, seeds = Findings(), counted(len(grid.seeds), "seed")
    newcomers = [method.label for method in grid.methods]
    kinds = {method.label: kind_of(method, "new") for method in grid.methods}
    kinds |= {rival.label: kind_of(rival, "other") for rival in rivals}
    for k, cells in scores.groupby("minority_rows", sort=False):
        try:
            found = standings(cells, newcomers, metric, best_classifier)
        except MixboostError as error:
            result.verdict.append(f"At k = {k}: {error}")
            continue
        sources = {task.id: task.source for task in grid.tasks if task.id in found.means.index}
        duels = pd.concat(found.head_to_head(newcomer, sources) for newcomer in newcomers)
        setting = (
            f"{METRICS[metric].label} at k = {k}, {counted(len(sources), 'dataset')}, {seeds}, "
            f"{'best classifier' if best_classifier else 'paired by classifier'}"
        )
        board = tables.leaderboard_table(found, newcomers, kinds, setting)
        board.notes.insert(0, PAIRING[best_classifier])
        headline = [board, tables.head_to_head_table(duels, setting)]
        blocks: list[Table | Picture] = [
            *headline,
            tables.means_table(cells[cells["dataset"].isin(sources)], k, metric),
            tables.per_dataset_table(found, newcomers, setting),
            *rank_diagram(found, newcomers),
            *placement_picture(runner, grid, rivals, k if k == "all" else int(k), sources),
        ]
        suffix = f"-k{k}" if len(grid.minority_rows) > 1 else ""
        result.sections[f"Results at k = {k}"] = [replace(b, name=b.name + suffix) for b in blocks]
        paired = set(cells.loc[cells["classifier"] != WHOLE, "method"])
        result.verdict += verdict(found, duels, k, len(set(sources.values())), paired)
        result.headline_tables += headline
        result.leaderboards.append(board.data.assign(minority_rows=k))
    if not result.sections:
        raise MixboostError(" ".join(result.verdict))
    if len(grid.seeds) < FEWEST_SEEDS:
        result.verdict.append(f"With {seeds} this is only a first look.")
    return result


def kind_of(method: Spec, otherwise: str) -> str:
    return next((kind for kind, ids in KINDS.items() if method.builtin_id in ids), otherwise)


def verdict(
    found: Standings, duels: pd.DataFrame, k: str, sources: int, paired: set[str]
) -> Iterator[str]:
    board = found.leaderboard().set_index("method")
    for newcomer, own in duels.groupby("method", sort=False):
        top = own["rival"].iloc[0]
        yield (
            f"At k = {k}, {newcomer} is number {board.index.get_loc(newcomer) + 1} of {len(board)} "
            f"with a mean {METRICS[found.metric].label} of {board.at[newcomer, 'mean']:.3f}; its "
            f"best rival is {top} with {board.at[top, 'mean']:.3f}."
        )
        peers = [method for method in board.index if method in paired]
        if newcomer in peers and len(peers) < len(board):
            yield (
                f"Among the {len(peers)} methods that share its classifiers it is number "
                f"{peers.index(newcomer) + 1}; the others bring a classifier of their own."
            )
        if sources >= FEWEST_DATASETS:
            beaten, ahead = (own["rival"][own[p] > CONVINCING] for p in ("p_better", "p_worse"))
            named = f": {', '.join(ahead)}" if len(ahead) else ""
            yield (
                f"With a posterior above {CONVINCING}, it beats {len(beaten)} of {len(own)} rivals "
                f"and loses to {len(ahead)}{named}."
            )
    if sources < FEWEST_DATASETS:
        yield (
            f"Too few datasets to conclude anything in general: {sources} independent, where a "
            f"test needs at least {FEWEST_DATASETS}. These numbers describe this data alone."
        )
    if found.left_out:
        yield f"Left out for failed or skipped cells (see scores.csv): {', '.join(found.left_out)}."


def rank_diagram(found: Standings, newcomers: Sequence[str]) -> Iterator[Picture]:
    if len(found.means) > 1:
        yield picture(
            "critical-difference",
            f"Mean ranks over {len(found.means)} datasets; lower is better. A bar joins methods "
            "that Nemenyi's test cannot tell apart at the 5% level.",
            lambda: method_plots.critical_difference(found.sign * found.means, newcomers),
        )


def placement_picture(
    runner: Runner, grid: Grid, rivals: Sequence[Spec], k: MinorityRows, datasets: Collection[str]
) -> Iterator[Picture]:
    task = min((task for task in grid.tasks if task.id in datasets), key=lambda task: task.X.size)
    guide = grid.classifiers[0]
    cells = [
        Cell(key, method, guide, Purpose.SHOW)
        for key, method in enumerate((*grid.methods, *rivals))
        if not runner.identities.is_whole(method) and method.builtin_id != "none"
    ]
    small = trimmed(task, k, MOST_ROWS_DRAWN)
    outcomes = runner.team.try_out(Unit(small, k, grid.protocol, cells))
    drawn = [(c.method.label, found) for c in cells if (found := outcomes[c.key].placement)]
    if drawn:
        X, y = drawn[0][1].original
        resampled = {label: found.resampled for label, found in drawn[:MOST_PANELS]}
        yield picture(
            "placements",
            f"Where each sampler puts its rows, on {task.id}{'' if small is task else ' (a part)'} "
            f"with seed 0. In brackets, the rows it added. Guided samplers use {guide.label}.",
            lambda: method_plots.placements(X, y, resampled),
        )
