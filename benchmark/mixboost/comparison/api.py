"""`mixboost.run` and `mixboost.compare`."""

import inspect
import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from mixboost.comparison import commands
from mixboost.comparison.question import Question
from mixboost.data.options import TableOptions
from mixboost.defaults import OUT, SEEDS, TIME_LIMIT
from mixboost.progress import say
from mixboost.runs.request import Datasets, Ks, Request
from mixboost.runs.runner import Runner
from mixboost.wording import plain


def run(
    datasets: Datasets = None,
    methods: object = None,
    classifiers: object = None,
    minority_rows: Ks = None,
    *,
    split: str = "half",
    seeds: int = SEEDS,
    target: str | None = None,
    minority_label: object = None,
    group: str | None = None,
    time: str | None = None,
    drop: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    dates: str | None = None,
    decimal: str | None = None,
    unlabelled: str | None = None,
    out: str | Path = OUT,
    jobs: int | None = None,
    time_limit: float = TIME_LIMIT,
    memory_limit: float | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Score a grid of cells, by default Table II's.

    Parameters
    ----------
    datasets : str, path, data frame, or a list of them, default="paper"
        Task ids, suites, files or ``openml:ID``.
    methods : str, class, function, instance, or a list of them, default=the paper's 11
        Ids such as ``"swim[alpha=0.5]"``, import paths, or the objects as they are in memory.
    classifiers : the same, default=the paper's five
        ``"strong"`` is logistic regression, a random forest and gradient boosting.
    minority_rows : int, "all", or a list of them, optional
        Minority rows kept for training: by default 4, or all of them with another `split`.
    split : {"half", "cv", "time"}, default="half"
        The paper's halves, five stratified folds for each seed, or the past against the future.
    seeds : int, default=30
    target, minority_label : optional
        A table's label column and minority class; by default the last column and the rarer class.
    group : str, optional
        Rows with one value of this column stay together; by default, of a repeated identifier.
    time : str, optional
        The column by which ``split="time"`` parts the rows.
    drop, keep : str or list of str, optional
        Columns that are no features, and columns that are though they look like leaks.
    dates : {"day-first", "month-first", "year-first"}, optional
    decimal : {"point", "comma"}, optional
        How to read dates and numbers, where the table does not show it.
    unlabelled : {"skip", "majority"}, optional
        What to do with a table's rows that have no label.
    out : path, default="results/run"
        Holds the store and ``scores.csv``.
    jobs : int, optional
        Workers; by default what the cores and memory allow.
    time_limit : float, default=900
        Seconds for one cell.
    memory_limit : float, optional
        Gigabytes for one worker; by default its share of half the machine.
    scheduler : str, optional
        The address of a Dask scheduler whose workers compute the cells.

    Returns
    -------
    DataFrame
        One row per cell. A cell that raises has the status ``failed``, and its reason.

    Examples
    --------
    >>> import tempfile
    >>> scores = run("pima", ["none", "swim"], "nb", seeds=2, out=tempfile.mkdtemp())
    >>> scores.groupby("method")["rows_added"].mean().to_dict()
    {'none': 0.0, 'swim': 254.0}
    """
    table = TableOptions.among(locals())
    request = Request(datasets, methods, classifiers, minority_rows, seeds, table, split)
    folder = Path(os.path.expanduser(out))
    with Runner(folder, jobs, time_limit, memory_limit, scheduler) as runner:
        return commands.run(request, runner, folder)


def compare(
    methods: object = None,
    datasets: Datasets = None,
    classifiers: object = None,
    minority_rows: Ks = None,
    *,
    split: str = "half",
    seeds: int | None = None,
    quick: bool = False,
    rivals: object = None,
    ablations: object = None,
    best_classifier: bool = False,
    metric: str | Sequence[str] = "g_mean",
    tune_on: Datasets = None,
    names: Mapping[str, str] | None = None,
    target: str | None = None,
    minority_label: object = None,
    group: str | None = None,
    time: str | None = None,
    drop: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    dates: str | None = None,
    decimal: str | None = None,
    unlabelled: str | None = None,
    out: str | Path = OUT,
    jobs: int | None = None,
    time_limit: float = TIME_LIMIT,
    memory_limit: float | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Set methods against every rival, and write the report to `out`.

    Parameters
    ----------
    methods : as for `run`, optional
        Without any, the rivals are ranked.
    quick : bool, default=False
        Use the 11 packaged tasks and 3 seeds, unless `datasets` or `seeds` say otherwise.
    rivals : as `methods`, default=all
        Also the groups ``"paper"``, ``"alt"``, ``"control"`` and ``"field"``.
    ablations : as `methods`, optional
        Variants of the one method. They are set against it, and are not counted as rivals.
    best_classifier : bool, default=False
        Give each method its best classifier per dataset, as the paper does.
    metric : str or list of str, default="g_mean"
        The first leads the verdict.
    tune_on : as `datasets`, optional
        Other tables, on which one point of each sweep is chosen.
    names : dict, optional
        The name to show for a method, classifier or dataset, by its label.

    The others are those of `run`.

    Returns
    -------
    DataFrame
        The leaderboard, best first.

    Examples
    --------
    >>> import tempfile
    >>> board = compare("swim", "pima", "svm", seeds=2, rivals="none", out=tempfile.mkdtemp())
    >>> board["method"].tolist()
    ['swim', 'none']
    """
    call = as_call(locals())
    question = Question(rivals, ablations, metric, best_classifier, tune_on, names, call)
    datasets, seeds = commands.scope(datasets, seeds, quick)
    table = TableOptions.among(locals())
    request = Request(datasets, methods, classifiers, minority_rows, seeds, table, split)
    folder = Path(os.path.expanduser(out))
    with Runner(folder, jobs, time_limit, memory_limit, scheduler) as runner:
        found = commands.compare(request, question, runner, folder)
    say("\n".join(found.verdict))
    return pd.concat(found.leaderboards, ignore_index=True)


def as_call(arguments: Mapping[str, object]) -> str:
    """Write a call of `compare` with those arguments that are not at their defaults."""
    parameters = inspect.signature(compare).parameters
    given = {
        name: arguments[name]
        for name, parameter in parameters.items()
        if written(arguments[name]) != written(parameter.default)
    }
    return plain(f"mixboost.compare({keywords(given)})")


def keywords(arguments: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={written(value)}" for name, value in arguments.items())


def written(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, Path):
        return repr(str(value))
    if hasattr(value, "columns"):  # whose rows are the user's, and stay out of the report
        return "<a data frame>"
    if isinstance(value, partial):
        return f"functools.partial({written(value.func)}, {keywords(value.keywords)})"
    if type(value).__repr__ is object.__repr__:
        held = getattr(value, "__dict__", {}).items()
        settings = {name: each for name, each in held if each is None or np.isscalar(each)}
        return f"{type(value).__qualname__}({keywords(settings)})"
    return getattr(value, "__qualname__", None) or re.sub(r"\s*\n\s*", " ", repr(value))
