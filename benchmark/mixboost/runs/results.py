"""A finished cell, as a row of the store and as a line of the account of what broke."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from mixboost.runs.grid import Series
from mixboost.wording import counted
from mixboost.workers.unit import Outcome

MOST_REASONS_SHOWN = 5


class Result(NamedTuple):
    series: Series
    seed: int
    fold: int
    outcome: Outcome

    def row(self) -> dict[str, object]:
        return {
            **self.series.labels,
            "seed": self.seed,
            "fold": self.fold,
            "status": self.outcome.status,
            "reason": self.outcome.reason,
            **self.outcome.columns,
        }


def stored_row(result: Result, provenance: str) -> dict[str, object]:
    series = result.series
    expected = series.cell.expected
    is_checked = expected is not None and (result.seed, result.fold) == expected[:2]
    return result.row() | {
        "key": series.key,
        "digest": series.digest,
        "is_checked": is_checked,  # the series' digest is of this split
        "provenance": provenance,
    }


def describe_broken(results: Sequence[Result]) -> str:
    """Name the cells that failed or timed out, by method and reason, and how to replay one."""
    results = sorted(results, key=lambda each: (*each.series.labels.values(), each.seed))
    groups = defaultdict(list)
    for result in results:
        groups[result.series.cell.method.label, result.outcome.reason].append(result)
    lines = [f"No score for {counted(len(results), 'cell')}. The same command tries them again."]
    for (method, reason), alike in islice(groups.items(), MOST_REASONS_SHOWN):
        series, seed, _, outcome = alike[0]
        lines.append(
            f"\n{method}, {len(alike):,} {outcome.status}, such as {series.task.id} with "
            f"{series.labels['classifier']}, k = {series.k}, seed {seed}:\n"
            f"{outcome.traceback}{reason}"
        )
    series, seed, fold, _ = results[0]
    if any(spec.pickled for spec in series.cell.specs):  # which no command line can name
        return "\n".join(lines)
    words = [series.cell.method.label, "--dataset", series.task.id, "--seed", str(seed)]
    words += ["--minority-rows", str(series.k)]
    words += series.protocol.splitter.replay_options(fold)
    if series.cell.classifier:
        words += ["--classifier", series.cell.classifier.label]
    hint = "To debug one (for a file of yours, give its path and its table options):"
    return "\n".join([*lines, f"\n{hint}\n  mixboost replay {shlex.join(words)}"])
