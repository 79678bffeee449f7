"""Encode a category as a 0/1 column per level, and many levels or free text by skrub."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn import config_context

from mixboost.inputs.columns import MAX_LEVELS

WORD = r"[^\W_]{2,}"
TEXT_WIDTH = 30
MAX_TEXTS_FITTED = 10_000


class LevelEncoder:
    """Fitted on construction, to the levels that `codes` has. A gap is a level with no name."""

    def __init__(self, codes: np.ndarray, levels: Sequence[str], is_text: bool) -> None:
        names = sorted(set(distinct_names(codes, levels)[1]))
        self.positions: dict[str, int] = {}
        self.width = len(names)
        self.text_encoder = None
        if len(names) <= (1 if is_text else MAX_LEVELS):
            self.positions = {name: at for at, name in enumerate(names)}
            return
        import skrub  # takes a second, which tables without text are spared

        sample = pd.Series(names[:: len(names) // MAX_TEXTS_FITTED + 1], name="text")
        self.text_encoder = skrub.StringEncoder(TEXT_WIDTH, random_state=0)
        # skrub warns where few texts give fewer columns.
        with config_context(transform_output="default"), warnings.catch_warnings(action="ignore"):
            self.width = self.text_encoder.fit_transform(sample).shape[1]

    def transform(self, codes: np.ndarray, levels: Sequence[str]) -> np.ndarray:
        rows, names = distinct_names(codes, levels)
        if self.text_encoder is None:
            known = np.array([self.positions.get(name, -1) for name in names])
            return (known[rows, None] == np.arange(self.width)).astype(np.float64)
        with config_context(transform_output="default"):
            numbers = self.text_encoder.transform(pd.Series(names, name="text"))
        return np.asarray(numbers, np.float64)[rows]


def distinct_names(codes: np.ndarray, levels: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Return each row's position among the levels that occur, and their names."""
    rows, distinct = pd.factorize(np.nan_to_num(codes, nan=-1).astype(int))
    return rows, [levels[code] if code >= 0 else "" for code in distinct]


def width_of(levels: int) -> int:
    return levels if levels <= MAX_LEVELS else TEXT_WIDTH
