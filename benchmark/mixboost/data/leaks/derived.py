"""What a model can compute from the columns, and so could read the class from."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixboost.inputs.cells import Kind, matches, trimmed
from mixboost.inputs.columns import Feature
from mixboost.inputs.levels import WORD

SAMPLE_ROWS = 100
MIN_CORRELATION = 0.8
MIN_RANK_SPREAD = 0.2  # it is 0.29 without ties
MAX_COLUMNS = 5_000
MAX_PAIRS = 5
MAX_WORDS = 10
VOCABULARY = 1_000  # about how many words could have been the minority's by chance


class Derived(NamedTuple):
    sources: list[Feature]
    feature: Feature
    candidates: int  # how many such columns it was chosen from


def derived_columns(features: Sequence[Feature], y: np.ndarray) -> Iterator[Derived]:
    numbers = [feature for feature in features if not feature.levels and feature.distinct > 2]
    yield from _differences(numbers[:MAX_COLUMNS], y)
    for feature in features:
        if feature.kind is Kind.TEXT:
            yield from _words(feature, y)


def _differences(features: list[Feature], y: np.ndarray) -> Iterator[Derived]:
    """Yield the differences of columns that go together in the majority, as claimed and paid do."""
    if len(features) < 2:
        return
    majority = np.flatnonzero(~y)
    sample = majority[:: len(majority) // SAMPLE_ROWS + 1]
    ranks = pd.DataFrame(np.array([each.values[sample] for each in features]).T).rank(pct=True)
    # A column that is mostly one value, or gaps, goes together with another by chance.
    ranks = ranks.loc[:, ranks.std() > MIN_RANK_SPREAD].fillna(0.5)
    if ranks.shape[1] < 2:
        return
    correlations = np.triu(np.corrcoef(ranks.T, dtype=np.float32), 1)
    pairs = np.argwhere(correlations > MIN_CORRELATION)
    for pair in pairs[np.argsort(-correlations[*pairs.T], kind="stable")[:MAX_PAIRS]]:
        first, second = (features[at] for at in ranks.columns[pair])
        difference = replace(first, values=(first.values - second.values).round(6))
        yield Derived([first, second], difference, len(features) ** 2)


def _words(text: Feature, y: np.ndarray) -> Iterator[Derived]:
    """Yield whether a row has a word, for the words that most of the minority has."""
    codes = np.nan_to_num(text.values, nan=-1).astype(int)
    names = [*text.levels, ""]
    sample = codes[y][:SAMPLE_ROWS]
    counts = Counter(w for code in sample for w in sorted(set(re.findall(WORD, names[code]))))
    for word, count in counts.most_common(MAX_WORDS):
        if count > len(sample) / 2:
            has_word = matches(trimmed(names), rf"(^|[^\pL\d]){word}($|[^\pL\d])")[codes]
            yield Derived([text], replace(text, values=1.0 * has_word, levels=()), VOCABULARY)
