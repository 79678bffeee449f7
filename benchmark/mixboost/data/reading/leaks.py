"""Spot columns and rows that would let a classifier cheat."""

import re
from collections.abc import Iterable
from enum import Enum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MAX_LEVELS = 1_000
# Below this many rows, a real feature can be in order or without gaps by chance.
MIN_ROWS_FOR_PATTERN = 20

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid|identifier)$|^id[\W_]"
    r"|^(index|idx|key|no\.?|nr\.?|#|row[\W_]?(id|no|num|number)?|unnamed: \d+)$)"
    r"|[a-z]I[dD]$"
)


class Finding(Enum):
    """Something amiss with a column, and the sentence that reports it."""

    EMPTY = "Left out {}: no values."
    IDENTIFIER = "Left out {}: an identifier, which could give the class away."
    TOO_MANY_LEVELS = f"Left out {{}}: more than {MAX_LEVELS:,} categories."
    DOUBTFUL = "Kept {}, which may be an identifier or a sort key: if so, remove it."


def screen_column(name: str, values: NDArray[np.float64], categorical: bool) -> Finding | None:
    present = values[~np.isnan(values)]
    if len(present) == 0:
        return Finding.EMPTY
    named = _IDENTIFIER_NAME.search(name) is not None
    long_enough = len(present) >= MIN_ROWS_FOR_PATTERN
    steps = np.diff(present)
    if categorical or np.array_equal(present, present.round()):
        levels = len(pd.unique(present))
        all_distinct = levels == len(present) > len(values) / 2
        row_number = np.all(steps == 1) or (long_enough and np.ptp(present) == levels - 1)
        if all_distinct and (categorical or named or row_number):
            return Finding.IDENTIFIER
        if categorical and levels > MAX_LEVELS:
            return Finding.TOO_MANY_LEVELS
        if named or (categorical and long_enough and levels > len(present) / 2):
            return Finding.DOUBTFUL
    if long_enough and (np.all(steps > 0) or np.all(steps < 0)):
        return Finding.DOUBTFUL
    return None


def look_alikes(column: str, levels: Iterable[str]) -> list[str]:
    """A note if two levels differ only in case or a final full stop, and so may be one."""
    seen: dict[str, str] = {}
    for level in levels:
        if (other := seen.setdefault(level.casefold().rstrip("."), level)) != level:
            return [f"In {column!r}, {other!r} and {level!r} count as different values."]
    return []


def count_duplicates(X: NDArray[np.float64], y: NDArray[np.int8]) -> int:
    """How many rows repeat an earlier row, label included."""
    return len(y) - len({hash((row.tobytes(), label)) for row, label in zip(X, y, strict=True)})
