"""The steps of `run` and `compare`, the same from the command line as from Python."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mixboost.comparison.notes import data_notes, row_count_notes
from mixboost.comparison.rivals import rival_scores, rivals_of
from mixboost.defaults import QUICK_SEEDS, SEEDS
from mixboost.plugins.naming import with_distinct_labels
from mixboost.progress import say
from mixboost.report import escaping
from mixboost.report.output import Output, file_names
from mixboost.runs.grid import Grid, require_a_split
from mixboost.runs.request import Datasets, Request, listed, metric_named
from mixboost.runs.runner import Runner

if TYPE_CHECKING:
    from mixboost.comparison.findings import Findings

COMPARISON_FILES = [
    "scores.csv",
    "report.html",
    *file_names(
        tables=["leaderboard", "head-to-head", "per-classifier", "per-dataset"],
        pictures=["critical-difference", "placements"],
    ),
]


def scope(datasets: Datasets, seeds: int | None, quick: bool) -> tuple[Datasets, int]:
    usual_datasets, usual_seeds = ("packaged", QUICK_SEEDS) if quick else ("paper", SEEDS)
    return listed(datasets) or usual_datasets, usual_seeds if seeds is None else seeds


def grid_of(request: Request) -> Grid:
    grid = request.grid()
    for note in data_notes(grid.tasks):
        say(note)
    require_a_split([grid])
    return grid


def run(request: Request, runner: Runner, out: Path) -> pd.DataFrame:
    output = Output(out, ["scores.csv"], listed(request.datasets))
    grid = grid_of(request)
    scores = runner.run(grid)
    output.write({"scores.csv": escaping.csv(scores)})
    for note in row_count_notes(scores, grid):
        say(note)
    return scores


def compare(
    request: Request, runner: Runner, out: Path, named: object, metric: str, best_classifier: bool
) -> "Findings":
    # These bring in matplotlib, which `run` can do without.
    from mixboost.comparison.findings import findings
    from mixboost.report.page import page_files

    output = Output(out, COMPARISON_FILES, listed(request.datasets))
    metric, grid = metric_named(metric), grid_of(request)
    everyone = with_distinct_labels([*grid.methods, *rivals_of(grid, listed(named))])
    newcomers, rivals = everyone[: len(grid.methods)], everyone[len(grid.methods) :]
    grid = replace(grid, methods=newcomers)

    own = runner.run(grid, strict=True)
    others = [rival_scores(runner, replace(grid, methods=rivals), metric)] if rivals else []
    scores = pd.concat([own, *others], ignore_index=True)
    output.clear()
    output.write({"scores.csv": escaping.csv(scores)})

    found = findings(runner, grid, rivals, scores, metric, best_classifier)
    found.verdict += row_count_notes(own, grid)
    sections = found.sections | ({"Data": notes} if (notes := data_notes(grid.tasks)) else {})
    title = f"How good is {', '.join(method.label for method in newcomers)}?"
    output.write(page_files(title, found.verdict, sections, runner.provenance))
    return found
