"""The resamplers that `RegressionMix` is set beside.

Each takes a training set and a mask of its rare rows, and adds as many rows as the set has,
unless it says otherwise.
"""

import contextlib
import io
import random
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import MinMaxScaler

NEIGHBOURS = 5
SMOGN_RETRIES = 4

Table = tuple[pd.DataFrame, np.ndarray]


def random_oversampling(X: pd.DataFrame, y: np.ndarray, is_rare: np.ndarray, seed: int) -> Table:
    copied = np.random.default_rng(seed).choice(np.flatnonzero(is_rare), len(y))
    return pd.concat([X, X.iloc[copied]]), np.append(y, y[copied])


def smoter(X: pd.DataFrame, y: np.ndarray, is_rare: np.ndarray, seed: int) -> Table:
    """Return the table with rows between each rare row and its rare neighbours in the same tail.

    This is SMOTER (Torgo, Ribeiro, Pfahringer and Branco, 2013) without its undersampling.
    """
    rng = np.random.default_rng(seed)
    rare = np.flatnonzero(is_rare)
    distances = pairwise_distances(MinMaxScaler().fit_transform(pd.get_dummies(X))[rare])
    is_high = y[rare] > np.median(y[~is_rare])
    distances[is_high[:, None] != is_high] = np.inf
    # A row comes first among its own neighbours, and is used only if it is alone in its tail.
    np.fill_diagonal(distances, -1)
    others = np.minimum(np.isfinite(distances).sum(axis=1) - 1, NEIGHBOURS)
    first = rng.integers(len(rare), size=len(y))
    place = np.ceil(rng.random(len(y)) * others[first]).astype(int)
    second = distances.argsort(axis=1)[first, place]
    first = rare[first]
    second = rare[second]

    step = rng.random(len(y))
    new = {}
    for name, column in X.items():
        values = column.to_numpy()
        if column.dtype == "category":
            new[name] = np.where(rng.random(len(y)) < 0.5, values[first], values[second])
        else:
            new[name] = values[first] + step * (values[second] - values[first])
    # On the line between the parents, this is their mean weighted by inverse distance.
    targets = y[first] + step * (y[second] - y[first])
    return pd.concat([X, pd.DataFrame(new)]), np.append(y, targets)


def smogn(X: pd.DataFrame, y: np.ndarray, is_rare: np.ndarray, seed: int) -> Table:
    """Return the table with as many of the `smogn` package's rows as the other methods add."""
    random.seed(seed)
    np.random.seed(seed)
    # Without undersampling it returns only rare rows, and a number of them that it sets itself.
    made = [call_smogn(X, y, is_rare, undersample=False)]
    while 0 < sum(map(len, made)) < len(y):
        made.append(call_smogn(X, y, is_rare, undersample=False))
    new = pd.concat(made).sample(len(y), random_state=seed)
    rows = pd.concat([pd.get_dummies(X, dtype=float), new.drop(columns="target")])
    return rows, np.append(y, new["target"])


def smogn_undersampling(X: pd.DataFrame, y: np.ndarray, is_rare: np.ndarray, seed: int) -> Table:
    """Return what `smogn` gives by default: fewer common rows, and a table of the same size."""
    random.seed(seed)
    np.random.seed(seed)
    table = call_smogn(X, y, is_rare, undersample=True)
    return table.drop(columns="target"), table["target"].to_numpy(float)


def call_smogn(
    X: pd.DataFrame, y: np.ndarray, is_rare: np.ndarray, undersample: bool
) -> pd.DataFrame:
    """Return the package's output, with the target in the column `target`."""
    from smogn import smoter as resample

    # Relevance is 1 for the rare rows and 0 for the others, so that it takes the same ones.
    common = y[~is_rare]
    low = y[y < common.min()]
    high = y[y > common.max()]
    relevance = [[target, 0, 0] for target in np.unique([common.min(), common.max()])]
    if len(low):
        relevance.insert(0, [low.max(), 1, 0])
    if len(high):
        relevance.append([high.min(), 1, 0])
    smallest_tail = min(len(tail) for tail in (low, high) if len(tail))
    # It fails on categories with pandas 3, so it gets a column per level.
    table = pd.get_dummies(X, dtype=float).assign(target=y).reset_index(drop=True)
    attempt = partial(
        resample,
        y="target",
        k=int(np.clip(smallest_tail - 1, 1, NEIGHBOURS)),
        under_samp=undersample,
        rel_method="manual",
        rel_ctrl_pts_rg=relevance,
    )
    with contextlib.redirect_stderr(io.StringIO()):  # its progress bars
        # Now and then, even when seeded, it stops with "synthetic data contains missing values".
        for _ in range(SMOGN_RETRIES):
            with contextlib.suppress(ValueError):
                return attempt(table.copy())
        return attempt(table)
