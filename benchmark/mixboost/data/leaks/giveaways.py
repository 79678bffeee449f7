"""The one rule for columns that give the class away, whatever their names and types.

A set of values gives it away if it holds nearly all of the minority and nearly nothing else,
beyond chance. `y` is true for a minority row, and rows are taken to be independent.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, combinations
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.special import binom, gammaln

from mixboost.data.leaks.derived import derived_columns
from mixboost.inputs.columns import Feature

NEARLY_ALL = 0.9
MOST_OF_MINORITY = 0.7  # is enough for values that no majority row has
HANDFUL = 6
SIGNIFICANCE_LEVEL = 0.005  # over all the columns
# Real predictors add up, so columns that are taken together may hold almost no majority row.
PURE = 0.99
MAX_UNITED = 8
MAX_INTERSECTED = 3
NARROWEST_TRIED = 8


class Tally(NamedTuple):
    """A column's distinct values in order, with any gap last, and their numbers of rows."""

    values: np.ndarray
    rows: np.ndarray
    minority: np.ndarray
    is_ordered: bool


class ValueSet(NamedTuple):
    values: np.ndarray
    rows: int
    minority: int
    comparisons: float  # how many such sets the column has, of which this is the best

    def is_beyond_chance(self, y: np.ndarray, columns: int) -> bool:
        if self.minority < 2:
            return False
        p_value = chance(self.minority, self.rows, y)
        return not p_value or p_value * self.comparisons * columns < SIGNIFICANCE_LEVEL


def tally(feature: Feature, y: np.ndarray, rows: np.ndarray) -> Tally:
    """Count the feature's values in the given rows of the table."""
    if len(rows) == len(y):
        distinct, counts = feature.value_counts
        of_minority = feature.values[y]
    else:
        distinct, counts = np.unique(feature.values[rows], return_counts=True)
        of_minority = feature.values[rows[y[rows]]]
    minority = np.bincount(distinct.searchsorted(np.sort(of_minority)), minlength=len(distinct))
    return Tally(distinct, counts, minority, is_ordered=not feature.levels)


def giving_away(features: Sequence[Feature], y: np.ndarray, rows: np.ndarray) -> list[Feature]:
    """Return the columns that give the class away in the given rows, alone or together."""
    labels = y[rows]
    if labels.sum() < 2 or labels.all():
        return []
    alone, clumped, narrowest = [], [], {}
    for feature in features:
        counts = tally(feature, y, rows)
        narrowest[feature] = _holding_all(counts)
        if _has_clumps(counts, labels, len(features)):
            clumped.append(feature)
            alone += [feature] if _gives_away(counts, labels, len(features)) else []
    return (
        alone
        or _union(clumped, y, rows, len(features))
        or _intersection(narrowest, y, rows)
        or _by_derived_column(features, y, rows)
    )


def gives_away_alone(feature: Feature, y: np.ndarray, rows: np.ndarray, columns: int) -> bool:
    """Tell whether one of so many columns gives the class away in the given rows."""
    return _gives_away(tally(feature, y, rows), y[rows], columns)


def is_the_label(feature: Feature, y: np.ndarray) -> bool:
    """Tell whether it has one value, or a gap, for each class. Here `y` may be class codes."""
    classes = int(y.max()) + 1
    if feature.distinct + (len(feature.present) < len(y)) != classes:
        return False
    for code in range(classes):
        is_of_class = y == code
        first_value = feature.values[[is_of_class.argmax()]]
        if not np.array_equal(_has_value(feature.values, first_value), is_of_class):
            return False
    is_first = y == 0
    return chance(is_first.sum(), is_first.sum(), is_first) < SIGNIFICANCE_LEVEL


def chance(minority: int, rows: int, y: np.ndarray) -> float:
    """Return the hypergeometric chance that so many random rows hold so much of the minority."""

    def log_comb(n: int, k: np.ndarray | int) -> np.ndarray:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)

    total = int(np.count_nonzero(y))
    hits = np.arange(minority, min(rows, total) + 1)
    ways = log_comb(total, hits) + log_comb(len(y) - total, rows - hits)
    return float(np.exp(ways - log_comb(len(y), rows)).sum())


def _has_clumps(counts: Tally, y: np.ndarray, columns: int) -> bool:
    """Tell whether minority rows share values or lie side by side, which rules out most columns."""
    dominated = np.flatnonzero(2 * counts.minority > counts.rows)
    if not len(dominated):
        return False
    side_by_side = np.count_nonzero(np.diff(dominated) == 1)
    if counts.is_ordered and 10 * side_by_side >= np.count_nonzero(y):
        return True
    return _levels(counts, purity=0.5).is_beyond_chance(y, columns)


def _gives_away(counts: Tally, y: np.ndarray, columns: int) -> bool:
    total = counts.minority.sum()
    close = [
        found
        for found in (_levels(counts, purity=0.5), *_ranges(counts, purity=0.5))
        if found.minority >= NEARLY_ALL * total
        # Beside a handful of minority rows, one other row is nearly nothing too.
        and (
            found.minority >= NEARLY_ALL * found.rows or HANDFUL <= found.minority == found.rows - 1
        )
    ]
    if (pure := _levels(counts, PURE)).minority >= MOST_OF_MINORITY * total:
        close.append(pure)
    return any(found.is_beyond_chance(y, columns) for found in close)


def _purest_set(counts: Tally, y: np.ndarray, columns: int) -> ValueSet | None:
    """Return the largest set with almost no majority row, of those that chance cannot explain."""
    sets = sorted([_levels(counts, PURE), *_ranges(counts, PURE)], key=lambda s: -s.minority)
    return next((found for found in sets if found.is_beyond_chance(y, columns)), None)


def _has_value(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.isin(values, wanted) | (np.isnan(values) & np.isnan(wanted).any())


def _value_set(counts: Tally, is_chosen: np.ndarray, comparisons: float) -> ValueSet:
    rows = int(counts.rows[is_chosen].sum())
    return ValueSet(
        counts.values[is_chosen], rows, int(counts.minority[is_chosen].sum()), comparisons
    )


def _levels(counts: Tally, purity: float) -> ValueSet:
    """Return the values of whose rows over that share are minority. A gap is a value too."""
    is_chosen = counts.minority > purity * counts.rows
    # A value that occurs once is of one class by necessity, so all such values count as one.
    is_single = (counts.rows == 1) & ~np.isnan(counts.values)
    is_chosen[is_single] = counts.minority[is_single].sum() > purity * is_single.sum()
    sizes = counts.rows[is_chosen & ~is_single]
    as_small = (counts.rows[~is_single] <= 2 * sizes.max(initial=0)).sum()
    return _value_set(counts, is_chosen, binom(as_small, len(sizes)))


def _ranges(counts: Tally, purity: float) -> Iterator[ValueSet]:
    """Yield the range, and the two ends, with the most minority rows beyond that share."""
    if not counts.is_ordered:
        return
    excess = counts.minority - purity * counts.rows
    is_gap = np.isnan(counts.values)
    running = np.append(0, np.cumsum(excess[~is_gap]))
    for sign in (1, -1):
        total = sign * running
        end = (total - np.minimum.accumulate(total)).argmax()
        is_inside = np.zeros(len(excess), bool)
        is_inside[total[: end + 1].argmin() : end] = True
        is_chosen = np.where(is_gap, excess > 0, is_inside == (sign > 0))
        yield _value_set(counts, is_chosen, len(excess))


def _union(features: list[Feature], y: np.ndarray, rows: np.ndarray, columns: int) -> list[Feature]:
    """Return columns whose sets mark the minority between them, as a flag for each cause does."""
    left = rows
    used = []
    for _ in range(MAX_UNITED):
        purest = {f: _purest_set(tally(f, y, left), y[left], columns) for f in features}
        sets = {feature: found for feature, found in purest.items() if found}
        if not sets:
            break
        features = list(sets)
        best = max(features, key=lambda feature: sets[feature].minority)
        left = left[~_has_value(best.values[left], sets[best].values)]
        used.append(best)
    marked = 1 - y[left].sum() / y[rows].sum()
    return list(dict.fromkeys(used)) if marked >= NEARLY_ALL else []


def _holding_all(counts: Tally) -> ValueSet:
    """Return the narrowest range, or the fewest levels, that hold every minority row."""
    is_chosen = counts.minority > 0
    if not counts.is_ordered:
        return _value_set(counts, is_chosen, binom(len(is_chosen), is_chosen.sum()))
    held = np.flatnonzero(is_chosen & ~np.isnan(counts.values))
    if len(held):
        is_chosen[held[0] : held[-1]] = True
    return _value_set(counts, is_chosen, len(is_chosen) ** 2)


def _intersection(sets: dict[Feature, ValueSet], y: np.ndarray, rows: np.ndarray) -> list[Feature]:
    """Return columns whose sets have only the minority in common, as two conditions do."""
    labels = y[rows]
    minority = int(labels.sum())
    by_rows = sorted(sets, key=lambda feature: sets[feature].rows)
    marks = cache(lambda feature: _has_value(feature.values[rows], sets[feature].values))
    few = [combinations(by_rows[:NARROWEST_TRIED], n) for n in range(2, MAX_INTERSECTED + 1)]
    # A category that was spread over 0/1 columns may need all of them.
    flags = [f for f in by_rows if f.distinct == 2 and len(sets[f].values) == 1]
    for chosen in chain(*few, [flags] if flags else []):
        least_shared = len(rows) - sum(len(rows) - sets[feature].rows for feature in chosen)
        if minority < PURE * least_shared:
            continue
        is_shared = np.ones(len(rows), bool)
        needed = []
        for feature in chosen:
            if (is_shared & ~marks(feature)).any():
                is_shared &= marks(feature)
                needed.append(feature)
        shared = int(is_shared.sum())
        if minority < PURE * shared:
            continue
        comparisons = binom(len(sets), len(needed)) * prod(
            float(sets[f].comparisons) for f in needed
        )
        # A box around a few rows of a real cluster is often empty, so more proof is asked.
        if chance(minority, shared, labels) * comparisons < SIGNIFICANCE_LEVEL**2:
            return needed
    return []


def _by_derived_column(
    features: Sequence[Feature], y: np.ndarray, rows: np.ndarray
) -> list[Feature]:
    """Return the columns from which one that gives the class away can be computed."""
    for sources, derived, candidates in derived_columns(features, y):
        if _gives_away(tally(derived, y, rows), y[rows], candidates):
            return sources
    return []
