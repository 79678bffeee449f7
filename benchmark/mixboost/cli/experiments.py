"""Commands that score methods of the user's choice."""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from mixboost.cli.options import Classifiers, Datasets, Ks, Metric, MinorityLabel, Seeds, Target
from mixboost.defaults import QUICK_SEEDS, SEEDS

if TYPE_CHECKING:
    from mixboost.runs.runner import Runner

METHOD_HELP = "An id, file.py:Name or package.module:Name, with parameters as in swim[alpha=0.5]."


def run(
    runner: "Runner",
    datasets: Datasets = None,
    methods: Annotated[
        list[str] | None,
        Option("--method", metavar="M", help=f"{METHOD_HELP}  [default: the paper's 11]"),
    ] = None,
    classifiers: Classifiers = None,
    minority_rows: Ks = None,
    seeds: Seeds = SEEDS,
    target: Target = None,
    minority_label: MinorityLabel = None,
) -> None:
    """Score a grid of cells; by default, Table II's."""
    from mixboost.comparison.api import grid_of, run_grid
    from mixboost.comparison.tables import means_table

    grid = grid_of(datasets, methods, classifiers, minority_rows, seeds, target, minority_label)
    scores = run_grid(runner, grid)
    for k in grid.minority_rows:
        means_table(scores, k, "g_mean").show()
    print(f"Wrote {len(scores):,} cells to {runner.out / 'scores.csv'}.")


def compare(
    runner: "Runner",
    methods: Annotated[list[str], Argument(metavar="M...", help=METHOD_HELP)],
    datasets: Datasets = None,
    classifiers: Classifiers = None,
    minority_rows: Ks = None,
    seeds: Annotated[
        int | None, Option(min=1, metavar="N", help=f"Use seeds 0 to N-1.  [default: {SEEDS}]")
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help=f"The 11 packaged tasks and {QUICK_SEEDS} seeds.")
    ] = False,
    rivals: Annotated[
        list[str] | None,
        Option(
            "--rival",
            metavar="M",
            help="A method, or a group: paper, alt, control. May be repeated.  [default: all]",
        ),
    ] = None,
    best_classifier: Annotated[
        bool,
        Option(
            "--best-classifier",
            help="Give each method its best classifier per dataset, as the paper does.",
        ),
    ] = False,
    metric: Metric = "g_mean",
    target: Target = None,
    minority_label: MinorityLabel = None,
) -> None:
    """Find out whether a method beats the others; write the report."""
    from mixboost.comparison.api import compare_grid, grid_of, scope

    datasets, seeds = scope(datasets, seeds, quick)
    grid = grid_of(datasets, methods, classifiers, minority_rows, seeds, target, minority_label)
    found = compare_grid(runner, grid, rivals, metric or "g_mean", best_classifier)
    for shown in found.headline_tables:
        shown.show()
    print(
        *found.verdict, f"Wrote {runner.out / 'report.html'}, and each table and figure.", sep="\n"
    )


def replay(
    method: Annotated[str, Argument(metavar="M", help=METHOD_HELP)],
    dataset: Annotated[str, Option(metavar="D")] = "pima",
    classifier: Annotated[str, Option(metavar="C")] = "nb",
    minority_rows: Annotated[str, Option(metavar="K")] = "4",
    seed: Annotated[int, Option(min=0, metavar="N")] = 0,
    target: Target = None,
    minority_label: MinorityLabel = None,
) -> None:
    """Run one cell in this process, for print() and a debugger."""
    from mixboost.workers.environment import ENVIRONMENT

    os.environ |= ENVIRONMENT  # before NumPy starts its threads
    from mixboost.comparison.api import grid_of
    from mixboost.runs.replay import replay_cell

    grid = grid_of(dataset, method, classifier, minority_rows, 1, target, minority_label)
    for name, value in replay_cell(grid, seed).items():
        print(f"{name:18}{value}")
