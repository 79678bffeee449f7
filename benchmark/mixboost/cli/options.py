"""The options that commands share, and the wrapper that hands a command its runner."""

import inspect
import os
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from mixboost.defaults import OUT, SEEDS, TIME_LIMIT

Datasets = Annotated[
    list[str] | None,
    Option(
        "--dataset",
        metavar="D",
        help="A task id, a suite (paper, packaged, keel), a file or openml:ID. May be repeated."
        "  [default: paper]",
    ),
]
Classifiers = Annotated[
    list[str] | None,
    Option(
        "--classifier",
        metavar="C",
        help="An id, file.py:Name or package.module:Name. May be repeated.  [default: the five]",
    ),
]
Ks = Annotated[
    list[str] | None,
    Option(
        "--minority-rows",
        metavar="K",
        help="Minority rows kept for training, or 'all'. May be repeated.  [default: 4]",
    ),
]
Seeds = Annotated[int, Option(min=1, metavar="N", help="Use seeds 0 to N-1.")]
Target = Annotated[
    str | None, Option(metavar="COLUMN", help="Your file's label column.  [default: the last]")
]
MinorityLabel = Annotated[
    str | None, Option(metavar="VALUE", help="Your file's minority class.  [default: the rarer]")
]
Metric = Annotated[
    str | None,
    Option(help="g_mean, roc_auc, average_precision, precision, recall, f1 or brier."),
]
Preset = Annotated[str, Option(help="Another reading of the paper, such as 'favourable'.")]


def data_options(
    data: Annotated[
        Path | None, Option(metavar="DIR", help="The folder of downloaded tables (MIXBOOST_DATA).")
    ] = None,
    offline: Annotated[
        bool, Option("--offline", help="Download nothing (MIXBOOST_OFFLINE=1).")
    ] = False,
) -> None:
    os.environ |= {"MIXBOOST_DATA": str(data)} if data else {}
    os.environ |= {"MIXBOOST_OFFLINE": "1"} if offline else {}


def runner_options(
    out: Annotated[Path, Option(metavar="DIR", help="Holds the store and all output.")] = OUT,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Workers.  [default: what cores and memory allow]")
    ] = None,
    time_limit: Annotated[float, Option(metavar="SECONDS", help="For one cell.")] = TIME_LIMIT,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
) -> Any:
    from mixboost.runs.runner import Runner

    return Runner(out, jobs, time_limit, scheduler)


def study_options(
    datasets: Datasets = None,
    classifiers: Classifiers = None,
    seeds: Seeds = SEEDS,
    preset: Preset = "protocol",
    target: Target = None,
    minority_label: MinorityLabel = None,
) -> Any:
    from mixboost.paper import readings
    from mixboost.paper.study import PAPER_CLASSIFIERS, Study
    from mixboost.runs.request import tasks_at_hand

    reading, tasks = readings.preset(preset), tasks_at_hand(datasets, target, minority_label)
    return Study(tasks, range(seeds), classifiers or PAPER_CLASSIFIERS, reading)


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the data options, and replace a `study` or `runner` parameter with those that make one.

    A command with a runner exits with 1 if any of its cells broke.
    """
    own = dict(inspect.signature(command).parameters)
    makers: dict[str, Callable] = {"study": study_options, "runner": runner_options}
    makers = {name: maker for name, maker in makers.items() if own.pop(name, None)}

    @wraps(command)
    def wrapped(**given: Any) -> None:
        def call(maker: Callable) -> Any:
            return maker(**{name: given.pop(name) for name in inspect.signature(maker).parameters})

        call(data_options)
        made = {name: call(maker) for name, maker in makers.items()}
        with made.get("runner", nullcontext()) as runner:
            command(**made, **given)
        if runner and runner.broken:
            raise Exit(1)

    parameters = [*own.values()]
    for maker in (*makers.values(), data_options):
        parameters += inspect.signature(maker).parameters.values()
    wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapped
