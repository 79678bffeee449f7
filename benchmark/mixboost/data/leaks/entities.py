"""The one rule for entities: rows with one value are alike, and of one class.

`y` is true for a minority row. Each measure is 0 where chance could explain it.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum, auto

import numpy as np
import pandas as pd
from scipy.special import chdtrc, pdtrc, rel_entr

from mixboost.data.leaks.giveaways import NEARLY_ALL, Tally, tally
from mixboost.data.leaks.identifiers import MANY_VALUES, are_codes, could_identify, is_identifier
from mixboost.inputs.cells import Kind
from mixboost.inputs.columns import Feature

SIGNIFICANCE_LEVEL = 0.001
SOME_PURITY = 0.2
ALIKE = 0.25
# The levels of a category differ somewhat too, so a few values need a closer likeness.
FEW_VALUES = 5
CLOSELY_ALIKE = 0.6
FEW_ROWS = 30  # above which a value is likelier a category
SAMPLE_ROWS = 1_000
SAMPLE_COLUMNS = 50


class Verdict(IntEnum):
    NO = auto()
    PERHAPS = auto()
    YES = auto()


def entity_verdict(
    column: Feature, features: Sequence[Feature], y: np.ndarray, rows: np.ndarray
) -> Verdict:
    """Judge a column on the given rows. One that is not among the `features` is never in doubt."""
    if not 2 < column.distinct < len(column.present):
        return Verdict.NO
    counts = without_gaps(tally(column, y, rows))
    filled = counts.rows.sum()
    if not 0 < counts.minority.sum() < filled or counts.rows.max() > filled / 2:
        return Verdict.NO
    has_few_rows_each = counts.rows @ (counts.rows <= FEW_ROWS) >= filled / 2
    is_text_of_few_rows = (
        has_few_rows_each and column.kind is Kind.LEVELS and column.distinct > MANY_VALUES
    )
    is_name = is_text_of_few_rows and (are_codes(column) or is_identifier(column))
    purity = class_purity(counts)
    if not purity and not is_name:
        return Verdict.NO
    # Rows that are nearly copies share a measurement too, but few rows are such.
    if not column.levels and counts.minority @ (counts.rows > 1) < counts.minority.sum() / 2:
        return Verdict.NO
    is_feature = column in features
    in_minority = np.count_nonzero(counts.minority)
    if is_feature and in_minority < 2:  # which is what a leak looks like
        return Verdict.NO
    are_few = column.distinct < FEW_VALUES or in_minority < 2
    is_pure = purity >= NEARLY_ALL
    if not (is_pure or has_few_rows_each):
        return Verdict.NO
    # People of one first name are a little alike too, as in their sex.
    needs_more = are_few or not (purity or are_codes(column))
    is_alike = likeness(column, features, y, rows) > (CLOSELY_ALIKE if needs_more else ALIKE)
    if (is_alike and (is_pure or is_name)) or (is_pure and is_text_of_few_rows):
        return Verdict.YES
    could_name = could_identify(column) or column.kind is Kind.DATES
    if purity and (is_text_of_few_rows or (is_alike and has_few_rows_each and could_name)):
        return Verdict.PERHAPS if is_feature else Verdict.YES
    return Verdict.NO


def names_blocks(column: Feature, features: Sequence[Feature], y: np.ndarray) -> bool:
    """Tell whether it names an entity on the first of its rows only, as a merged cell does."""
    is_sparse = FEW_VALUES <= column.distinct == len(column.present) < 0.7 * len(y)
    if not is_sparse or np.isnan(column.values[0]) or not could_identify(column):
        return False
    filled = replace(column, values=pd.Series(column.values).ffill().to_numpy())
    rows = np.arange(len(y))
    return class_purity(tally(filled, y, rows)) > 0 and likeness(filled, features, y, rows) > ALIKE


def without_gaps(counts: Tally) -> Tally:
    end = len(counts.values) - int(np.isnan(counts.values[-1]))
    return Tally(counts.values[:end], counts.rows[:end], counts.minority[:end], counts.is_ordered)


def class_purity(counts: Tally) -> float:
    """Return how far rows of one value are of one class: 1 if always, and 0 if hardly."""
    repeats = np.maximum(counts.minority - 1, 0)
    if not repeats.any() or counts.minority.sum() == counts.rows.sum():
        return 0.0
    share = counts.minority.sum() / counts.rows.sum()
    among_mates = counts.minority @ repeats / (counts.minority @ (counts.rows - 1))
    purity = float((among_mates - share) / (1 - share))
    if purity < SOME_PURITY:
        return 0.0
    p_value = min(_chance_of_repeats(counts, share), _chance_of_shares(counts, share))
    return purity if p_value < SIGNIFICANCE_LEVEL else 0.0


def _chance_of_repeats(counts: Tally, share: float) -> float:
    """Return the Poisson chance that so many minority rows share values. It suits few rows."""
    sizes = np.bincount(counts.rows)
    values_expected = sizes @ (1 - (1 - share) ** np.arange(len(sizes)))
    repeats = counts.minority.sum() - np.count_nonzero(counts.minority)
    return pdtrc(repeats - 1, max(counts.minority.sum() - values_expected, 0))


def _chance_of_shares(counts: Tally, share: float) -> float:
    """Return the G-test's chance that the values differ so in their shares. It suits many rows."""
    of_minority = rel_entr(counts.minority, share * counts.rows)
    of_majority = rel_entr(counts.rows - counts.minority, (1 - share) * counts.rows)
    return chdtrc(len(counts.rows) - 1, 2 * (of_minority + of_majority).sum())


def likeness(
    column: Feature, features: Sequence[Feature], y: np.ndarray, rows: np.ndarray
) -> float:
    """Return Somers' D for a row being nearer to one of its value than to one of the next value.

    All three rows are of one class. A measurement has 0, as its next value is as good.
    """
    rng = np.random.default_rng(0)
    rows = rng.permutation(rows[~np.isnan(column.values[rows])])
    rows = rows[np.lexsort((column.values[rows], y[rows]))]
    is_first = np.append(True, (np.diff(column.values[rows]) != 0) | np.diff(y[rows]))
    starts = np.append(np.flatnonzero(is_first), len(rows))
    run = np.cumsum(is_first) - 1
    places = np.flatnonzero(~is_first & (run + 2 < len(starts)))
    places = rng.permutation(places)[:SAMPLE_ROWS]
    own = rows[places]
    mates = rows[places - 1]
    neighbours = rows[rng.integers(starts[run[places] + 1], starts[run[places] + 2])]
    votes = np.zeros(len(own))
    for other in features[:: len(features) // SAMPLE_COLUMNS + 1]:
        to_mate = _distances(other, own, mates)
        to_neighbour = _distances(other, own, neighbours)
        # A status and its code say nothing about each other.
        is_twin = other.distinct == column.distinct < MANY_VALUES and not to_mate.any()
        if other is not column and not is_twin:
            votes += np.sign(to_neighbour - to_mate)
    nearer = np.sign(votes[y[own] == y[neighbours]])
    return float(nearer.mean()) if nearer.sum() > 3 * np.sqrt(np.abs(nearer).sum()) else 0.0


def _distances(feature: Feature, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    differences = np.abs(np.nan_to_num(feature.values[rows] - feature.values[others]))
    return np.sign(differences) if feature.levels else differences
