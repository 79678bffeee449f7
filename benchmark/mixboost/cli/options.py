"""The options that commands share, and the wrapper that hands a command its runner."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from mixboost.defaults import OUT, TIME_LIMIT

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
    from mixboost.experiment.runner import Runner

    return Runner(out, jobs, time_limit, scheduler)


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the data options; and the runner's, if the command has a `runner` parameter.

    Such a command exits with 1 if any of its cells broke.
    """
    own = dict(inspect.signature(command).parameters)
    for_data = inspect.signature(data_options).parameters
    for_runner = inspect.signature(runner_options).parameters if own.pop("runner", None) else None

    @wraps(command)
    def wrapped(**given: Any) -> None:
        data_options(**{name: given.pop(name) for name in for_data})
        if for_runner is None:
            command(**given)
            return
        with runner_options(**{name: given.pop(name) for name in for_runner}) as runner:
            command(runner, **given)
        if runner.broken:
            raise Exit(1)

    parameters = [*own.values(), *(for_runner or {}).values(), *for_data.values()]
    wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapped
