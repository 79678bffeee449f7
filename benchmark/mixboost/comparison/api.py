"""`mixboost.run` and `mixboost.compare`, and the steps that the commands share with them."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from mixboost.comparison.notes import data_notes, row_count_notes
from mixboost.defaults import OUT, QUICK_SEEDS, SEEDS, TIME_LIMIT
from mixboost.errors import MixboostError
from mixboost.methods import registry
from mixboost.plugins.specs import resolve
from mixboost.progress import say
from mixboost.report.table import write_scores
from mixboost.runs.grid import Grid
from mixboost.runs.request import listed, metric_named, minority_rows_of, tasks_at_hand
from mixboost.runs.runner import Runner

if TYPE_CHECKING:
    from mixboost.comparison.findings import Findings


def run(
    datasets: Any = None,
    methods: Any = None,
    classifiers: Any = None,
    minority_rows: Any = None,
    *,
    seeds: int = SEEDS,
    target: str | None = None,
    minority_label: Any = None,
    out: str | Path = OUT,
    jobs: int | None = None,
    time_limit: float = TIME_LIMIT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Score a grid of cells, by default Table II's, and return one row per cell.

    The parameters are those of `mixboost run`, and each of the first four takes one value or a
    list. A dataset may also be a data frame; a method or classifier may be a class, a function
    or an instance. A cell that raises is returned with the status `failed` and its reason.
    """
    grid = grid_of(datasets, methods, classifiers, minority_rows, seeds, target, minority_label)
    with Runner(Path(out), jobs, time_limit, scheduler) as runner:
        return run_grid(runner, grid)


def compare(
    methods: Any,
    datasets: Any = None,
    classifiers: Any = None,
    minority_rows: Any = None,
    *,
    seeds: int | None = None,
    quick: bool = False,
    rivals: Any = None,
    best_classifier: bool = False,
    metric: str = "g_mean",
    target: str | None = None,
    minority_label: Any = None,
    out: str | Path = OUT,
    jobs: int | None = None,
    time_limit: float = TIME_LIMIT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Set methods against every rival, write the report to `out`, and return the leaderboard.

    The parameters are those of `mixboost compare`, in the forms that `run` takes.
    """
    datasets, seeds = scope(datasets, seeds, quick)
    grid = grid_of(datasets, methods, classifiers, minority_rows, seeds, target, minority_label)
    with Runner(Path(out), jobs, time_limit, scheduler) as runner:
        found = compare_grid(runner, grid, rivals, metric, best_classifier)
    say("\n".join(found.verdict))
    return pd.concat(found.leaderboards, ignore_index=True)


def scope(datasets: Any, seeds: int | None, quick: bool) -> tuple[Any, int]:
    usual_datasets, usual_seeds = ("packaged", QUICK_SEEDS) if quick else ("paper", SEEDS)
    return listed(datasets) or usual_datasets, usual_seeds if seeds is None else seeds


def grid_of(
    datasets: Any,
    methods: Any,
    classifiers: Any,
    minority_rows: Any,
    seeds: int,
    target: str | None,
    minority_label: Any,
) -> Grid:
    if seeds < 1:
        raise MixboostError(f"Seeds must be 1 or more, not {seeds}.")
    method_specs = resolve(listed(methods) or registry.PAPER_METHODS, registry.METHODS)
    classifier_specs = resolve(
        listed(classifiers) or registry.PAPER_CLASSIFIERS, registry.CLASSIFIERS
    )
    ks = minority_rows_of(minority_rows)
    tasks = tasks_at_hand(datasets, target, minority_label)
    for note in data_notes(tasks):
        say(note)
    return Grid(tasks, method_specs, classifier_specs, ks, range(seeds))


def run_grid(runner: Runner, grid: Grid) -> pd.DataFrame:
    (scores,) = runner.run(grid)
    write_scores(scores, runner.out / "scores.csv")
    for note in row_count_notes(scores, grid):
        say(note)
    return scores


def compare_grid(
    runner: Runner, grid: Grid, rivals: Any, metric: str, best_classifier: bool
) -> "Findings":
    # These bring in matplotlib, which `run` can do without.
    from mixboost.comparison.findings import findings
    from mixboost.comparison.rivals import rival_scores, rivals_of
    from mixboost.report.page import write_page

    metric, rivals = metric_named(metric), rivals_of(grid, listed(rivals))
    (own,) = runner.run(grid, strict=True)
    others = [rival_scores(runner, replace(grid, methods=rivals))] if rivals else []
    scores = pd.concat([own, *others], ignore_index=True)
    write_scores(scores, runner.out / "scores.csv")

    found = findings(runner, grid, rivals, scores, metric, best_classifier)
    found.verdict += row_count_notes(own, grid)
    sections = found.sections | ({"Data": notes} if (notes := data_notes(grid.tasks)) else {})
    title = f"How good is {', '.join(method.label for method in grid.methods)}?"
    write_page(runner.out, title, found.verdict, sections, runner.provenance)
    return found
