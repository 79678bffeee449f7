"""Commands that list what there is."""

from typing import Annotated

from typer import Argument, Exit, Option


def datasets(
    suite: Annotated[str, Argument(help="paper, packaged, keel, ...")] = "paper",
    fetch: Annotated[bool, Option("--fetch", help="Download those that are not at hand.")] = False,
) -> None:
    """List the tasks and which are at hand, or fetch the rest."""
    import pandas as pd

    from mixboost.data.catalogue import data_folder, entries, load_tasks
    from mixboost.report.table import Field, Table
    from mixboost.runs.request import missing_notes

    tasks = entries(suite)
    failures = missing_notes(load_tasks([suite])) if fetch else []
    body = [
        [
            task.id,
            Field("yes" if task.at_hand() else "no", bold=not task.at_hand()),
            *map(str, (task.features, task.majority, task.minority)),
            *(task.source, task.origin, task.credit),
        ]
        for task in tasks
    ]
    notes = [f"Downloads are kept in {data_folder()}.", *failures]
    if not fetch and not all(task.at_hand() for task in tasks):
        notes.append("`mixboost datasets --fetch` downloads the rest.")
    header = ["Task", "At hand", "Features", "Majority", "Minority", "Source", "From", "Credit"]
    Table("", f"The {suite} suite", header, body, pd.DataFrame(), notes).show()
    if failures:
        raise Exit(1)


def methods() -> None:
    """List the built-in methods and classifiers."""
    from mixboost.methods.registry import CLASSIFIERS, KINDS

    headed = {f"Methods: {name}": group for name, group in KINDS.items()}
    for heading, group in (headed | {"Classifiers": CLASSIFIERS}).items():
        print(heading, *(f"  {name:18}{each.about}" for name, each in group.items()), "", sep="\n")
    print("Your own: file.py:Name or package.module:Name. Parameters: swim[alpha=0.5].")
