"""The steps of `run` and `compare`, the same from the command line as from Python."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mixboost.comparison.notes import data_notes, package_notes, row_count_remarks
from mixboost.comparison.question import Question
from mixboost.data.catalogue import entries
from mixboost.defaults import MULTICLASS_SEEDS, QUICK_SEEDS, SEEDS
from mixboost.errors import MixboostError
from mixboost.methods import registry
from mixboost.plugins.naming import resolve, with_distinct_labels
from mixboost.plugins.spec import Spec
from mixboost.progress import say
from mixboost.report import escaping
from mixboost.report.output import Output, file_names
from mixboost.runs.grid import Grid, require_a_split
from mixboost.runs.request import Datasets, Request, listed, tasks_at_hand
from mixboost.runs.runner import Runner
from mixboost.scores import SETTINGS, SKIPPED
from mixboost.wording import listing, some

if TYPE_CHECKING:
    from mixboost.comparison.findings import Findings

COMPARISON_FILES = [
    *("scores.csv", "tuning.scores.csv", "report.html"),
    *("experiment.tex", "experiment.md", "experiment.bib"),
    *file_names(tables=["leaderboard", "head-to-head", "metrics", "per-classifier", "entries"]),
    *file_names(tables=["per-dataset", "by-k", "tuning", "ablation", "new-rows"]),
    *file_names(tables=["datasets", "settings", "class-recalls"]),
    *file_names(
        pictures=["differences", "critical-difference", "placements", "curve", "sensitivity"]
    ),
]


def scope(datasets: Datasets, seeds: int | None, quick: bool) -> tuple[Datasets, int]:
    usual_datasets, usual_seeds = ("packaged", QUICK_SEEDS) if quick else ("paper", SEEDS)
    shipped_with_fewer = {"multiclass", *(entry.id for entry in entries("multiclass"))}
    if any(isinstance(name, str) and name in shipped_with_fewer for name in listed(datasets)):
        usual_seeds = min(usual_seeds, MULTICLASS_SEEDS)
    return listed(datasets) or usual_datasets, usual_seeds if seeds is None else seeds


def grid_of(request: Request) -> Grid:
    grid = request.grid()
    for note in data_notes(grid):
        say(note)
    require_a_split([grid])
    return grid


def run(request: Request, runner: Runner, out: Path) -> pd.DataFrame:
    output = Output(out, ["scores.csv"], listed(request.datasets))
    grid = grid_of(request)
    scores = runner.run(grid)
    output.write({"scores.csv": escaping.csv(scores)})
    announced = {reason for _, reason in runner.announced}
    skipped = scores[(scores["status"] == SKIPPED) & ~scores["reason"].isin(announced)]
    for (method, reason), cells in skipped.groupby(["method", "reason"], sort=False):
        say(f"Skipped {method} on {some(list(cells['dataset'].unique()))}: {reason}.")
    for remark in row_count_remarks(scores, grid):
        say(str(remark))
    return scores


def compare(request: Request, question: Question, runner: Runner, out: Path) -> Findings:
    # These bring in matplotlib and SciPy's statistics, which `run` can do without.
    from mixboost.comparison.contest import Contest
    from mixboost.comparison.findings import findings
    from mixboost.comparison.rivals import rivals_of
    from mixboost.comparison.shipped import rival_scores
    from mixboost.comparison.tuning import require_apart, tune
    from mixboost.report.page import Verbatim, page_files

    output = Output(out, COMPARISON_FILES, listed(request.datasets) + listed(question.tune_on))
    metrics, grid = question.metrics, grid_of(request)
    grid = grid if listed(request.methods) else replace(grid, methods=[])
    ablations = resolve(listed(question.ablations), registry.METHODS)
    require_one_newcomer(grid, ablations, is_tuned=bool(listed(question.tune_on)))
    under_test = [*grid.methods, *ablations]
    rivals = rivals_of(replace(grid, methods=under_test), listed(question.rivals), metrics[0])
    everyone = with_distinct_labels([*under_test, *rivals])
    newcomers = everyone[: len(grid.methods)]
    ablations = everyone[len(grid.methods) : len(under_test)]
    rivals = everyone[len(under_test) :]
    grid = replace(grid, methods=newcomers)
    require_a_rival(grid, rivals)
    datasets = [task.id for task in grid.tasks]
    names = question.shown_names([*everyone, *grid.classifiers], datasets)

    tuning = None
    if listed(question.tune_on):
        tasks = tasks_at_hand(question.tune_on, request.table)
        tunable = replace(grid, methods=[*newcomers, *rivals])
        require_apart(tunable, tasks)
        elsewhere = with_spare_seed(replace(tunable, tasks=tasks), question)
        tuning = tune(runner, elsewhere, metrics[0], question.best_classifier)
        grid = replace(grid, methods=tuning.kept(newcomers))
        rivals = tuning.kept(rivals)
        ablations = [tuning.applied_to(variant, grid.methods[0]) for variant in ablations]

    computed = with_spare_seed(grid, question)
    parts = []
    if newcomers:
        plan = runner.plan(replace(computed, methods=[*grid.methods, *ablations]))
        parts.append(runner.scores(plan, strict=True))
    if rivals:
        parts.append(rival_scores(runner, replace(computed, methods=rivals)))
    scores = pd.concat(parts, ignore_index=True)

    contest = Contest(grid, rivals, ablations, scores, metrics, question.best_classifier, tuning)
    reported = contest.reported.drop(columns=SETTINGS)
    contest = contest.renamed(names)
    found = findings(runner, contest)
    if notes := data_notes(grid):
        found.sections["Data"] = list(notes)
    packages = package_notes([*everyone, *grid.classifiers], runner.imported)
    found.sections["To run it again"] = [Verbatim(question.command), *packages]
    title = title_of(contest.grid)
    files = dict(page_files(title, found.verdict, found.sections, runner.provenance))
    files["scores.csv"] = escaping.csv(reported)
    if tuning:
        files["tuning.scores.csv"] = escaping.csv(tuning.scores)
    output.replace_all(files)
    return found


def require_a_rival(grid: Grid, rivals: list[Spec]) -> None:
    if len(rivals) + len({method.sweep or method.label for method in grid.methods}) < 2:
        raise MixboostError("There is nothing to compare with. Give another --rival.")


def require_one_newcomer(grid: Grid, ablations: list[Spec], is_tuned: bool) -> None:
    newcomers = {(is_tuned and method.sweep) or method.label for method in grid.methods}
    if ablations and len(newcomers) != 1:
        raise MixboostError(
            "--ablation needs one method whose variants these are. Give that method first, and "
            "no other; a sweep counts as one with --tune-on."
        )


def with_spare_seed(grid: Grid, question: Question) -> Grid:
    """With a single split, a classifier could only be chosen on the score that it reports."""
    splits = len(grid.seeds) * max(map(grid.protocol.splitter.folds, grid.tasks))
    has_a_choice = len(grid.classifiers) > 1 and not question.best_classifier
    return replace(grid, seeds=range(2)) if splits == 1 and has_a_choice else grid


def title_of(grid: Grid) -> str:
    names = {
        m.sweep or m.label: m.label.partition("[")[0] if m.sweep else m.label for m in grid.methods
    }
    return (
        f"How good is {listing(list(names.values()), 'or')}?" if names else "Which method is best?"
    )
