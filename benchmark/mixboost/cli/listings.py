"""Commands that list what there is."""

import sys

import click

from mixboost.cli import options


@click.command()
@click.argument("suite", default="paper")
@click.option("--fetch", is_flag=True, help="Download those that are not at hand.")
@options.downloads
def datasets(suite: str, fetch: bool) -> None:
    """List a suite's tasks (paper, packaged, keel, multiclass) and which are at hand."""
    import pandas as pd

    from mixboost.data.catalogue import Loaded, data_folder, entries, load_tasks
    from mixboost.report.field import Body, Field
    from mixboost.report.table import Table
    from mixboost.runs.request import missing_notes

    tasks = entries(suite)
    fetched = load_tasks([suite]) if fetch else Loaded()
    failures = missing_notes(fetched)
    body: Body = [
        [
            task.id,
            Field("yes" if task.at_hand() else "no", bold=not task.at_hand()),
            *map(str, (task.features, task.majority, task.minority)),
            *(task.source, task.origin, task.credit),
        ]
        for task in tasks
    ]
    notes = [f"Downloads are kept in {data_folder()}.", *failures]
    notes += dict.fromkeys(note for task in fetched for note in task.notes)
    if not fetch and not all(task.at_hand() for task in tasks):
        notes.append("`mixboost datasets --fetch` downloads the rest.")
    header = ["Task", "At hand", "Features", "Majority", "Minority", "Source", "From", "Credit"]
    if any(task.is_multiclass for task in tasks):
        header[3:5] = ["Classes", "Largest", "Smallest"]
        for row, task in zip(body, tasks, strict=True):
            row.insert(3, str(len(task.per_class)))
    Table("", f"The {suite} suite", header, body, pd.DataFrame(), notes).show()
    if failures:
        sys.exit(1)


@click.command()
def methods() -> None:
    """List the built-in methods, classifiers and metrics."""
    from mixboost.methods.field import FIELD, LIBRARY
    from mixboost.methods.registry import CLASSIFIERS, KINDS, STRONG_CLASSIFIERS
    from mixboost.scores import METRICS

    headed = {f"Methods: {name}": group for name, group in KINDS.items()}
    for heading, group in (headed | {"Classifiers": CLASSIFIERS}).items():
        print(heading, *(f"  {name:18}{each.about}" for name, each in group.items()), "", sep="\n")
    print(f"--classifier strong: {', '.join(STRONG_CLASSIFIERS)}.")
    print(f"--rival field: {len(FIELD)} oversamplers of {LIBRARY}, each also as {LIBRARY}:Name.")
    print(f"Metrics: {', '.join(METRICS)}.")
    print("Your own: file.py:Name or package.module:Name. Parameters: swim[alpha=0.5].")
