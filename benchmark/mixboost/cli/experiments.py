"""Commands that score methods of the user's choice."""

import os
import shlex
import sys
from typing import Unpack

import click

from mixboost.cli import options
from mixboost.cli.options import METHOD_HELP, Scoring, TableArguments, runner_of, table_of, tell
from mixboost.defaults import QUICK_SEEDS
from mixboost.wording import counted, plain


@click.command()
@options.datasets
@options.repeatable("--method", "methods", "M", METHOD_HELP, "the paper's 11")
@options.classifiers
@options.minority_rows
@options.split
@options.seeds()
@options.metrics
@options.table
@options.running
def run(
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
    classifiers: tuple[str, ...],
    minority_rows: tuple[str, ...],
    split: str,
    seeds: int,
    metrics: tuple[str, ...],
    **given: Unpack[Scoring],
) -> None:
    """Score a grid of cells; by default, Table II's."""
    from mixboost.comparison import commands
    from mixboost.comparison.means import means_table
    from mixboost.runs.request import Request, metric_named, require_a_score

    request = Request(datasets, methods, classifiers, minority_rows, seeds, table_of(given), split)
    shown = [metric_named(metric) for metric in metrics or ["g_mean"]]
    with runner_of(given) as runner:
        scores = commands.run(request, runner, given["out"])
        require_a_score(scores)
        for k in scores.loc[scores["status"] != "skipped", "minority_rows"].unique():
            for metric in shown:
                means_table(scores, k, metric).show()
        tell(f"Wrote {counted(len(scores), 'cell')} to {given['out'] / 'scores.csv'}.")


class Compare(click.Command):
    """Reads `--ablation A B` as two variants, where click would take B for a second method."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            if words[-2:-1] == ["--ablation"] and not word.startswith("-"):
                words.append("--ablation")
            words.append(word)
        return super().parse_args(ctx, words)


@click.command(cls=Compare, epilog=f"M: {METHOD_HELP}")
@click.argument("methods", metavar="[M]...", nargs=-1)
@options.datasets
@options.classifiers
@options.minority_rows
@options.split
@options.seeds(None)
@click.option(
    "--quick", is_flag=True, help=f"{QUICK_SEEDS} seeds, and by default the 11 packaged tasks."
)
@options.repeatable(
    "--rival",
    "rivals",
    "M",
    "A method, or a group: paper, alt, control, field.",
    "every built-in, and the best five of the field",
)
@click.option(
    "--ablation",
    "ablations",
    multiple=True,
    metavar="M...",
    help="Variants of your method: set against it, and not counted as rivals.",
)
@click.option(
    "--best-classifier",
    is_flag=True,
    help="Give each method its best classifier per dataset, as the paper does.",
)
@options.metrics
@click.option(
    "--tune-on",
    multiple=True,
    metavar="D",
    help="Choose one point of a sweep on these other datasets. May be repeated.",
)
@click.option(
    "--name",
    "names",
    multiple=True,
    metavar="'LABEL=NAME'",
    help="Show a method, classifier or dataset by this name. May be repeated.",
)
@options.table
@options.running
def compare(
    methods: tuple[str, ...],
    datasets: tuple[str, ...],
    classifiers: tuple[str, ...],
    minority_rows: tuple[str, ...],
    split: str,
    seeds: int | None,
    quick: bool,
    rivals: tuple[str, ...],
    ablations: tuple[str, ...],
    best_classifier: bool,
    metrics: tuple[str, ...],
    tune_on: tuple[str, ...],
    names: tuple[str, ...],
    **given: Unpack[Scoring],
) -> None:
    """Find out whether a method beats the others; write the report.

    With no method, rank the rivals.
    """
    from mixboost.comparison import commands
    from mixboost.comparison.question import Question
    from mixboost.runs.request import Request

    command = shlex.join(["mixboost", *sys.argv[1:]])
    question = Question(rivals, ablations, metrics, best_classifier, tune_on, names, plain(command))
    chosen, seeds = commands.scope(datasets, seeds, quick)
    request = Request(chosen, methods, classifiers, minority_rows, seeds, table_of(given), split)
    out = given["out"]
    with runner_of(given) as runner:
        found = commands.compare(request, question, runner, out)
        for shown in found.headline_tables:
            shown.show()
        tell(*found.verdict, f"Wrote {out / 'report.html'}, and each table and figure.")


@click.command(epilog=f"M: {METHOD_HELP}")
@click.argument("method", metavar="M")
@click.option("--dataset", default="pima", show_default=True, metavar="D")
@click.option("--classifier", default="nb", show_default=True, metavar="C")
@click.option("--minority-rows", metavar="K", help="[default: 4; with --split cv or time, all]")
@options.split
@click.option("--fold", type=click.IntRange(0), default=0, show_default=True, metavar="N")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, metavar="N")
@options.table
@options.downloads
def replay(
    method: str,
    dataset: str,
    classifier: str,
    minority_rows: str | None,
    split: str,
    fold: int,
    seed: int,
    **given: Unpack[TableArguments],
) -> None:
    """Run one cell in this process, for print() and a debugger."""
    from mixboost.workers.environment import ENVIRONMENT

    os.environ |= ENVIRONMENT  # before NumPy starts its threads
    from mixboost.comparison.commands import grid_of
    from mixboost.runs.replay import replay_cell
    from mixboost.runs.request import Request
    from mixboost.scores import SETTINGS

    grid = grid_of(Request(dataset, method, classifier, minority_rows, 1, table_of(given), split))
    tell(
        *(
            f"{name:18}{value}"
            for name, value in replay_cell(grid, seed, fold).row().items()
            if value != "" and name not in SETTINGS
        )
    )
