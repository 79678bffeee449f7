"""The rivals' scores: from the reference where it applies and proves true here, else computed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from mixboost.analysis.drift import drift
from mixboost.data.task import Task
from mixboost.methods import registry
from mixboost.plugins.specs import Spec, resolve
from mixboost.progress import say
from mixboost.runs.grid import Grid, Series
from mixboost.runs.reference import is_covered, reference_facts, reference_scores
from mixboost.runs.runner import Runner
from mixboost.runs.store import CELL, OUTCOME

RIVAL_GROUPS = {"paper": registry.PAPER_METHODS, "alt": registry.ALT, "control": registry.CONTROLS}
K_OF_CONTROLS = 4
SERIES = [name for name in CELL if name != "seed"]


def rivals_of(grid: Grid, named: Sequence[str]) -> list[Spec]:
    if not named:
        named = ["paper", "control", *registry.OURS]
        if all(map(is_covered, grid.tasks)) and not {K_OF_CONTROLS, "all"} >= {*grid.minority_rows}:
            named.remove("control")
            say(
                f"The reference has the controls at k = {K_OF_CONTROLS} only, so they are left "
                "out. --rival control computes them."
            )
    ids = [
        each
        for name in named
        for each in (RIVAL_GROUPS.get(name, [name]) if isinstance(name, str) else [name])
    ]
    newcomers = {method.label for method in grid.methods}
    return [rival for rival in resolve(ids, registry.METHODS) if rival.label not in newcomers]


def rival_scores(runner: Runner, grid: Grid) -> pd.DataFrame:
    """Return the scores of a grid of rivals."""
    shipped = from_reference(runner, grid)
    if len(shipped) and not reference_holds(runner, grid, shipped):
        shipped = shipped.iloc[:0]
    if len(shipped):
        runner.provenance.update(reference_facts()["origins"])
        say(f"Taking {len(shipped):,} of the rivals' cells from the reference.")
    lacking = grids_of(runner, grid, set(shipped[SERIES].drop_duplicates().itertuples(False, None)))
    if lacking:
        say("The reference does not cover all the rivals' cells; the rest come from this machine.")
    return pd.concat([shipped, *runner.run(*lacking)] if lacking else [shipped], ignore_index=True)


def from_reference(runner: Runner, grid: Grid) -> pd.DataFrame:
    wanted = [series.labels for series in runner.plan(grid) if is_covered(series.task)]
    scores = reference_scores().merge(pd.DataFrame(wanted, columns=SERIES, dtype="str"))
    scores = scores[scores["seed"].isin(grid.seeds)]
    has_every_seed = scores.groupby(SERIES)["seed"].transform("size") == len(grid.seeds)
    return scores[has_every_seed].reindex(columns=CELL + OUTCOME)


def reference_holds(runner: Runner, grid: Grid, shipped: pd.DataFrame) -> bool:
    """Recompute every rival on the smallest task's first seed, and compare."""
    datasets = set(shipped["dataset"].unique())
    task = min((task for task in grid.tasks if task.id in datasets), key=lambda task: task.X.size)
    k = shipped.loc[shipped["dataset"] == task.id, "minority_rows"].iloc[0]
    spot = replace(grid, tasks=[task], minority_rows=[int(k)], seeds=grid.seeds[:1])
    shipped = shipped[(shipped["dataset"] == task.id) & (shipped["minority_rows"] == k)]
    absent = set(map(labels_of, runner.plan(spot))) - set(shipped[SERIES].itertuples(False, None))
    say(f"Checking the reference on {task.id}.")
    found = drift(pd.concat(runner.run(*grids_of(runner, spot, absent))), shipped)
    if found.problems:
        say(f"This machine disagrees with the reference, so it is not used. {found.problems[0]}")
    return not found.problems


def labels_of(series: Series) -> tuple[str, ...]:
    return tuple(series.labels[name] for name in SERIES)


def grids_of(runner: Runner, grid: Grid, without: set[tuple]) -> list[Grid]:
    """Cut a grid into smaller ones that leave out the given series."""
    tasks: dict[tuple, list[Task]] = defaultdict(list)
    for series in runner.plan(grid):
        if labels_of(series) not in without:
            tasks[series.k, series.cell.method, series.cell.classifier].append(series.task)
    return [
        replace(
            grid,
            tasks=some,
            methods=[method],
            classifiers=[classifier] if classifier else [],
            minority_rows=[k],
        )
        for (k, method, classifier), some in tasks.items()
    ]
