"""Sets of classes that a column may mark together, as a repair's cost marks every kind of fault."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import connected_components

from mixboost.inputs.columns import Feature

MAX_BINS = 100
MAX_OVERLAP = 0.1  # of two classes' histograms, for the column to tell them apart


def class_unions(feature: Feature, y: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the codes of each set of classes whose values the other classes hardly share.

    One class against the rest is left out, as the screen tries that in any case.
    """
    classes = int(y.max()) + 1
    if classes < 4:
        return
    bins = binned(feature)
    histograms = np.zeros((classes, bins.max() + 1))
    np.add.at(histograms, (y, bins), 1)
    histograms /= histograms.sum(axis=1, keepdims=True)
    overlaps = np.minimum(histograms[:, None], histograms).sum(axis=2)
    count, set_of_class = connected_components(overlaps > MAX_OVERLAP, directed=False)
    for number in range(count):
        codes = np.flatnonzero(set_of_class == number)
        if 1 < len(codes) < classes - 1:
            yield codes


def binned(feature: Feature) -> np.ndarray:
    """Return each row's bin. A gap has one of its own, and so has any frequent value."""
    edges = feature.value_counts[0][: feature.distinct]
    if len(edges) > MAX_BINS:
        edges = np.quantile(feature.present, np.linspace(0, 1, MAX_BINS), method="lower")
    return edges.searchsorted(feature.values, "left") + edges.searchsorted(feature.values, "right")
