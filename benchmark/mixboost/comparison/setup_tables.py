"""The tables that say what was run: the datasets, and each method's settings."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence

import pandas as pd

from mixboost.comparison.contest import Contest
from mixboost.data.entry import suites
from mixboost.data.task import Task
from mixboost.report.field import Body
from mixboost.report.table import Table
from mixboost.scores import SCORED
from mixboost.wording import listing

WITHOUT_EFFECT = {"class_name", "minority_label", "n_jobs", "verbose"}  # on a score


def datasets_table(contest: Contest, tasks: Sequence[Task]) -> Table:
    origins = {entry.id: entry.repository for suite in suites().values() for entry in suite}
    rows = []
    for task in tasks:
        minority = int(task.target.counts[task.target.rarest])
        first_of_source = contest.grid.tasks[contest.source_of[task.id]]
        source = first_of_source.id
        if first_of_source.seed_name in origins:
            source = first_of_source.source
        if task.seed_name in origins:
            source += f" ({origins[task.seed_name]})"
        count, columns = task.X.shape
        imbalance = task.target.counts[task.target.majority] / minority
        rows.append((task.id, count, columns, minority, imbalance, source))
    names = ["dataset", "rows", "columns", "minority_rows", "imbalance", "source"]
    data = pd.DataFrame(rows, columns=names)
    body: Body = [
        [name, f"{count:,}", f"{columns:,}", f"{minority:,}", f"{imbalance:.1f}", source]
        for name, count, columns, minority, imbalance, source in rows
    ]
    header = ["Dataset", "Rows", "Columns", "Minority", "Imbalance", "Source table"]
    notes = [
        "Imbalance is the number of majority rows for each minority row, before any cut.",
        "The source table is the one that a dataset was cut from.",
    ]
    if any(task.target.is_multiclass for task in tasks):
        data["classes"] = [len(task.target.names) for task in tasks]
        header.insert(3, "Classes")
        for row, classes in zip(body, data["classes"], strict=True):
            row.insert(3, str(classes))
        notes.insert(
            0, "Of several classes, the minority is the smallest and the majority the largest."
        )
    return Table("datasets", "The datasets", header, body, data, notes)


def settings_table(contest: Contest, compared: Collection[str]) -> Table:
    cells = contest.scores[contest.scores["status"].isin(SCORED)]
    values: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for method, text in cells[["method", "settings"]].drop_duplicates().to_numpy():
        of_method = values[method]
        for name, value in json.loads(text).items():
            if name not in WITHOUT_EFFECT and value not in of_method[name]:
                of_method[name].append(value)
    methods = [method for method in contest.specs if method in compared]
    rows = [
        (method, name, listing(each, "or"))
        for method in methods
        for name, each in values[method].items()
    ]
    data = pd.DataFrame(rows, columns=["method", "setting", "value"])
    body: Body = [[method, written(values[method])] for method in methods]
    notes = ["Seeds and the number of rows to add are set for each split, and are not shown."]
    title = "The settings of each method, as it was run"
    return Table("settings", title, ["Method", "Settings"], body, data, notes)


def written(settings: dict[str, list[str]]) -> str:
    return ", ".join(f"{name}={listing(each, 'or')}" for name, each in settings.items()) or "–"
