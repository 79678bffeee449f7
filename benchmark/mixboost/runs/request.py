"""Read what a user asks for, the same from the command line as from Python."""

from typing import Any

import numpy as np

from mixboost.data.catalogue import Loaded, load_tasks
from mixboost.errors import MixboostError
from mixboost.runs.store import METRICS
from mixboost.scores import MinorityRows


def listed(given: Any) -> list:
    """Accept one thing where a list of them is meant."""
    if given is None:
        return []
    several = isinstance(given, list | tuple | set | range | np.ndarray)
    return list(given) if several else [given]


def tasks_at_hand(
    datasets: Any, target: str | None = None, minority_label: object = None
) -> Loaded:
    label = None if minority_label is None else str(minority_label)
    tasks = load_tasks(listed(datasets) or ["paper"], target=target, minority_label=label)
    if not tasks:
        raise MixboostError(" ".join(["No dataset is at hand.", *missing_notes(tasks)]))
    return tasks


def missing_notes(tasks: Loaded) -> list[str]:
    return [
        f"Missing: {', '.join(name for name in tasks.missing if tasks.missing[name] == why)}. {why}"
        for why in dict.fromkeys(tasks.missing.values())
    ]


def minority_rows_of(given: Any) -> list[MinorityRows]:
    ks: list[MinorityRows] = []
    for text in (str(each).strip().lower() for each in listed(given) or [4]):
        if text != "all" and not (text.isdecimal() and int(text) > 0):
            raise MixboostError(f"Minority rows must be a whole number from 1, or all; not {text}.")
        ks.append("all" if text == "all" else int(text))
    return list(dict.fromkeys(ks))


def metric_named(text: str) -> str:
    metric = text.lower().replace("-", "_")
    if metric not in METRICS:
        raise MixboostError(f"There is no metric '{text}'. Give one of {', '.join(METRICS)}.")
    return metric
