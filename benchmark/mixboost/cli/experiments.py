"""Commands that score methods of the user's choice."""

import os
from typing import Unpack

import click

from mixboost.cli import options
from mixboost.cli.options import Running, runner_of, tell
from mixboost.defaults import QUICK_SEEDS
from mixboost.wording import counted

METHOD_HELP = "An id, file.py:Name or package.module:Name, with parameters as in swim[alpha=0.5]."


@click.command()
@options.datasets
@options.repeatable("--method", "methods", "M", METHOD_HELP, "the paper's 11")
@options.classifiers
@options.minority_rows
@options.seeds()
@options.labels
@options.running
def run(
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
    classifiers: tuple[str, ...],
    minority_rows: tuple[str, ...],
    seeds: int,
    target: str | None,
    minority_label: str | None,
    **running: Unpack[Running],
) -> None:
    """Score a grid of cells; by default, Table II's."""
    from mixboost.comparison import commands
    from mixboost.comparison.tables import means_table
    from mixboost.runs.request import Request, require_a_score

    request = Request(datasets, methods, classifiers, minority_rows, seeds, target, minority_label)
    with runner_of(running) as runner:
        scores = commands.run(request, runner, running["out"])
        require_a_score(scores)
        for k in scores.loc[scores["status"] != "skipped", "minority_rows"].unique():
            means_table(scores, k, "g_mean").show()
        tell(f"Wrote {counted(len(scores), 'cell')} to {running['out'] / 'scores.csv'}.")


@click.command(epilog=f"M: {METHOD_HELP}")
@click.argument("methods", metavar="M...", nargs=-1, required=True)
@options.datasets
@options.classifiers
@options.minority_rows
@options.seeds(None)
@click.option("--quick", is_flag=True, help=f"The 11 packaged tasks and {QUICK_SEEDS} seeds.")
@options.repeatable("--rival", "rivals", "M", "A method, or a group: paper, alt, control.", "all")
@click.option(
    "--best-classifier",
    is_flag=True,
    help="Give each method its best classifier per dataset, as the paper does.",
)
@options.metric
@options.labels
@options.running
def compare(
    methods: tuple[str, ...],
    datasets: tuple[str, ...],
    classifiers: tuple[str, ...],
    minority_rows: tuple[str, ...],
    seeds: int | None,
    quick: bool,
    rivals: tuple[str, ...],
    best_classifier: bool,
    metric: str | None,
    target: str | None,
    minority_label: str | None,
    **running: Unpack[Running],
) -> None:
    """Find out whether a method beats the others; write the report."""
    from mixboost.comparison import commands
    from mixboost.runs.request import Request

    chosen, seeds = commands.scope(datasets, seeds, quick)
    request = Request(chosen, methods, classifiers, minority_rows, seeds, target, minority_label)
    out = running["out"]
    with runner_of(running) as runner:
        found = commands.compare(request, runner, out, rivals, metric or "g_mean", best_classifier)
        for shown in found.headline_tables:
            shown.show()
        tell(*found.verdict, f"Wrote {out / 'report.html'}, and each table and figure.")


@click.command(epilog=f"M: {METHOD_HELP}")
@click.argument("method", metavar="M")
@click.option("--dataset", default="pima", show_default=True, metavar="D")
@click.option("--classifier", default="nb", show_default=True, metavar="C")
@click.option("--minority-rows", default="4", show_default=True, metavar="K")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, metavar="N")
@options.labels
@options.downloads
def replay(
    method: str,
    dataset: str,
    classifier: str,
    minority_rows: str,
    seed: int,
    target: str | None,
    minority_label: str | None,
) -> None:
    """Run one cell in this process, for print() and a debugger."""
    from mixboost.workers.environment import ENVIRONMENT

    os.environ |= ENVIRONMENT  # before NumPy starts its threads
    from mixboost.comparison.commands import grid_of
    from mixboost.runs.replay import replay_cell
    from mixboost.runs.request import Request

    grid = grid_of(Request(dataset, method, classifier, minority_rows, 1, target, minority_label))
    tell(
        *(
            f"{name:18}{value}"
            for name, value in replay_cell(grid, seed).row().items()
            if value != ""
        )
    )
