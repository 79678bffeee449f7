"""Tell the person waiting what is going on, on standard error."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from rich import progress
from rich.console import Console

MOST_REASONS_SHOWN = 5
# Names come from users, so nothing printed here is read as markup.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str) -> None:
    console.print(text)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def describe_broken(rows: list[dict]) -> str:
    """Name the cells that failed or timed out, by method and reason, and how to replay one."""
    groups = defaultdict(list)
    for row in rows:
        groups[row["method"], row["reason"]].append(row)
    lines = [f"{len(rows):,} cells have no score. Running the command again retries them."]
    for (method, reason), cells in islice(groups.items(), MOST_REASONS_SHOWN):
        cell = cells[0]
        lines.append(
            f"\n{method}, {len(cells):,} {cell['status']}, such as {cell['dataset']} with "
            f"{cell['classifier']}, k = {cell['minority_rows']}, seed {cell['seed']}:\n"
            f"{cell.get('traceback', '')}{reason}"
        )
    first = rows[0]
    words = [first["method"], "--dataset", first["dataset"], "--seed", str(first["seed"])]
    words += ["--minority-rows", first["minority_rows"]]
    words += ["--classifier", first["classifier"]] * (first["classifier"] != "own")
    hint = "To debug one (for a file of yours, give its path as the dataset):"
    return "\n".join([*lines, f"\n{hint}\n  mixboost replay {shlex.join(words)}"])


@contextmanager
def progress_bar(cells: int, work: float) -> Iterator[Callable[[int, float], None]]:
    """Yield `update(cells done, work done)`. Work, not cells, drives the time remaining."""
    with progress.Progress(
        progress.TextColumn("{task.fields[done]:,}/" + f"{cells:,} cells"),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("elapsed,"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=console,
        transient=True,
        refresh_per_second=2,
        speed_estimate_period=120,
        disable=not (console.is_terminal or console.is_jupyter),
    ) as bar:
        task = bar.add_task("", total=work, done=0)
        yield lambda done, work_done: bar.update(task, done=done, completed=work_done)
