"""The options that commands share, in groups that each arrive as keyword arguments."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import click

from mixboost.defaults import MULTICLASS_SEEDS, OUT, SEEDS, TIME_LIMIT
from mixboost.inputs.notation import DATE_ORDERS, DECIMAL_MARKS, FOR_UNLABELLED
from mixboost.wording import plain

if TYPE_CHECKING:
    from mixboost.data.options import TableOptions
    from mixboost.runs.runner import Runner

Decorator = Callable[[Callable], Callable]
METHOD_HELP = "An id, file.py:Name or package.module:Name, with parameters as in swim[alpha=0.5]."


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable) -> Callable:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def repeatable(flag: str, name: str, metavar: str, about: str, default: str) -> Decorator:
    about = f"{about} May be repeated.  [default: {default}]"
    return click.option(flag, name, multiple=True, metavar=metavar, help=about)


def seeds(default: int | None = SEEDS) -> Decorator:
    in_compare = f"{SEEDS}; for multiclass, {MULTICLASS_SEEDS}"
    about = f"Use seeds 0 to N-1.  [default: {default or in_compare}]"
    return click.option("--seeds", type=click.IntRange(1), default=default, metavar="N", help=about)


datasets = repeatable(
    "--dataset",
    "datasets",
    "D",
    "A task id, a suite (paper, packaged, keel, multiclass), a file or openml:ID.",
    "paper",
)
classifiers = repeatable(
    "--classifier",
    "classifiers",
    "C",
    "An id, strong (logistic, forest and hgb), file.py:Name or package.module:Name.",
    "the paper's five",
)
minority_rows = repeatable(
    "--minority-rows",
    "minority_rows",
    "K",
    "Rows of each rare class kept for training, or 'all'.",
    "4",
)
metric = click.option("--metric", metavar="NAME", help="One that `mixboost methods` lists.")
metrics = repeatable(
    "--metric", "metrics", "NAME", "One that `mixboost methods` lists; the first leads.", "g_mean"
)
split = click.option(
    "--split",
    type=click.Choice(["half", "cv", "time"], case_sensitive=False),
    default="half",
    show_default=True,
    help="The paper's halves, 5 stratified folds per seed, or the past against the future. "
    "The last two keep every minority row unless --minority-rows is given.",
)
partly_labelled_table = together(
    click.option(
        "--target", metavar="COLUMN", help="Your file's label column.  [default: the last]"
    ),
    click.option(
        "--minority-label",
        metavar="VALUE",
        help="Your file's minority class, set against the rest.  [default: the rarer of two]",
    ),
    click.option(
        "--group",
        metavar="COLUMN",
        help="Keep rows with one value of it together, or 'none'.  [default: repeated identifiers]",
    ),
    click.option("--time", metavar="COLUMN", help="When each row happened; it is no feature."),
    click.option("--drop", multiple=True, metavar="COLUMN", help="No feature. May be repeated."),
    click.option(
        "--keep",
        multiple=True,
        metavar="COLUMN",
        help="A feature, though it looks like a leak. May be repeated.",
    ),
    click.option(
        "--dates",
        type=click.Choice(DATE_ORDERS, case_sensitive=False),
        help="How to read 01/02/2025, where the file does not show it.",
    ),
    click.option(
        "--decimal",
        type=click.Choice(DECIMAL_MARKS, case_sensitive=False),
        help="The decimal mark, where the file does not show it.",
    ),
)


table = together(
    partly_labelled_table,
    click.option(
        "--unlabelled",
        type=click.Choice(FOR_UNLABELLED, case_sensitive=False),
        help="What to do with rows of your file that have no label.",
    ),
)


def set_data_folder(_context: click.Context, _option: click.Parameter, folder: str | None) -> None:
    if folder:
        os.environ["MIXBOOST_DATA"] = folder


def set_offline(_context: click.Context, _option: click.Parameter, offline: bool) -> None:
    if offline:
        os.environ["MIXBOOST_OFFLINE"] = "1"


downloads = together(
    click.option(
        "--data",
        metavar="DIR",
        callback=set_data_folder,
        expose_value=False,
        help="The folder of downloaded tables (MIXBOOST_DATA).",
    ),
    click.option(
        "--offline",
        is_flag=True,
        callback=set_offline,
        expose_value=False,
        help="Download nothing (MIXBOOST_OFFLINE=1).",
    ),
)


def home_expanded(path: str | Path) -> Path:
    """A shell leaves the ~ of --out=~/results as it is."""
    return Path(os.path.expanduser(path))


def out(about: str) -> Decorator:
    return click.option(
        "--out", type=home_expanded, default=OUT, show_default=True, metavar="DIR", help=about
    )


running = together(
    out("Holds the store and all output."),
    click.option(
        "--jobs", type=int, metavar="N", help="Workers.  [default: what cores and memory allow]"
    ),
    click.option(
        "--time-limit",
        default=TIME_LIMIT,
        show_default=True,
        metavar="SECONDS",
        help="For one cell.",
    ),
    click.option(
        "--memory-limit",
        type=float,
        metavar="GB",
        help="For one worker.  [default: its share of half the machine]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
    downloads,
)
studying = together(
    datasets,
    classifiers,
    seeds(),
    click.option(
        "--preset", default="protocol", help="Another reading of the paper, such as 'favourable'."
    ),
    table,
    running,
)


class Running(TypedDict):
    out: Path
    jobs: int | None
    time_limit: float
    memory_limit: float | None
    scheduler: str | None


class TableArguments(TypedDict):
    target: str | None
    minority_label: str | None
    group: str | None
    time: str | None
    drop: tuple[str, ...]
    keep: tuple[str, ...]
    dates: str | None
    decimal: str | None


class Scoring(TableArguments, Running):
    unlabelled: str | None


class Studying(Scoring):
    datasets: tuple[str, ...]
    classifiers: tuple[str, ...]
    seeds: int
    preset: str


def table_of(given: TableArguments) -> TableOptions:
    from mixboost.data.options import TableOptions

    return TableOptions.among(given)


@contextmanager
def runner_of(given: Running) -> Iterator[Runner]:
    """Yield the command's runner, and exit with 1 afterwards if any of its cells broke."""
    from mixboost.runs.runner import Runner

    limits = given["time_limit"], given["memory_limit"]
    with Runner(given["out"], given["jobs"], *limits, given["scheduler"]) as runner:
        yield runner
    if runner.broken:
        sys.exit(1)


def tell(*lines: str) -> None:
    print(*map(plain, lines), sep="\n")
