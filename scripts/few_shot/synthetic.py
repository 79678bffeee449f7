"""Random two-class tables on which FewShotClassifier's combiner is learned and tested."""

from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

POOL = 200  # minority rows in each table


def log_uniform(rng: Generator, low: float, high: float, size: int | None = None) -> Any:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def random_gap(rng: Generator, low: float, high: float) -> float:
    """A distance between classes; now and then one that leaves no overlap at all."""
    return log_uniform(rng, low, high) * (3 if rng.random() < 0.12 else 1)


def some(rng: Generator, d: int) -> np.ndarray:
    """Mark a random number of d columns: as often a few as most."""
    return rng.permutation(d) < log_uniform(rng, 0.8, d + 0.1)


def random_mixing(rng: Generator, d: int) -> tuple[np.ndarray, int]:
    """Return a matrix that maps hidden causes to correlated columns, and its number of factors."""
    factors = int(log_uniform(rng, 1, d + 1))
    loadings = rng.normal(size=(factors, d)) * (rng.random((factors, d)) < rng.uniform(0.15, 1.3))
    loadings *= np.arange(1, factors + 1)[:, None] ** -rng.uniform(0, 1)
    if rng.random() < 0.4:  # a size factor that raises most columns together
        loadings[0] = rng.uniform(0.5, 2.5) * rng.uniform(0.4, 1, d) * (rng.random(d) < 0.85)
    noise = log_uniform(rng, 0.2, 3) * log_uniform(rng, 0.5, 2, d)
    mixing = np.vstack([loadings, np.diag(noise)])
    return mixing / np.linalg.norm(mixing, axis=0), factors


def random_direction(rng: Generator, mixing: np.ndarray, factors: int) -> np.ndarray:
    """A unit vector of hidden causes: the factors, a few columns, or everything at once."""
    causes, d = mixing.shape
    kind = rng.choice(5, p=[0.2, 0.15, 0.35, 0.15, 0.15])
    if kind == 0:
        direction = np.r_[rng.normal(size=factors) * some(rng, factors), np.zeros(d)]
    elif kind == 1:
        direction = np.r_[3, rng.normal(size=causes - 1) * rng.uniform(0, 3) / np.sqrt(d)]
    elif kind == 2:  # the label depends on some columns
        direction = mixing @ (rng.normal(rng.choice([0, 1]), 1, d) * some(rng, d))
    elif kind == 3:  # some columns depend on the label
        direction = np.r_[np.zeros(factors), rng.normal(size=d) * some(rng, d)]
    else:
        direction = rng.normal(size=causes)
    return direction / np.linalg.norm(direction)


def draw_cluster(
    rng: Generator, rows: int, mixing: np.ndarray, centre: np.ndarray, variety: float, tails: float
) -> np.ndarray:
    """Rows around a centre, with a covariance that strays from the shared one by `variety`."""
    causes = len(mixing)
    spread = np.exp(variety * (rng.normal(size=causes) + 0.4 * rng.normal()))
    own = mixing * (1 + variety * rng.normal(size=mixing.shape)) / np.hypot(1, variety)
    hidden = rng.normal(size=(rows, causes)) * spread * np.exp(tails * rng.normal(size=(rows, 1)))
    return hidden @ own + centre @ mixing


def shifted_classes(
    rng: Generator, n: int, mixing: np.ndarray, factors: int
) -> tuple[np.ndarray, np.ndarray]:
    """The minority is moved, and may be wider or narrower; either class may have several modes."""
    variety, tails = rng.uniform(0, 0.5), rng.choice([0, 0.15, 0.35])
    shift = random_direction(rng, mixing, factors) * random_gap(rng, 0.9, 4)
    width = np.exp(rng.normal(0.08, 0.25))
    if rng.random() < 0.12:  # spread matters more than position
        shift, width = (
            shift * rng.uniform(0, 0.6),
            log_uniform(rng, 1.3, 2.2) ** rng.choice([-1, 1]),
        )
    if rng.random() < 0.3:
        width = np.where(some(rng, mixing.shape[1]), width**2, 1)

    def draw(rows: int, centre: np.ndarray) -> np.ndarray:
        modes = rng.choice([1, 1, 2, 3, 5])
        parts = []
        for count in rng.multinomial(rows, rng.dirichlet(np.full(modes, 2))):
            offset = random_direction(rng, mixing, factors) * rng.uniform(0, 2.5) * (modes > 1)
            parts.append(draw_cluster(rng, count, mixing, centre + offset, variety, tails))
        return np.vstack(parts)

    return draw(n, 0 * shift), (draw(POOL, 0 * shift) * width + shift @ mixing)


def one_against_rest(
    rng: Generator, n: int, mixing: np.ndarray, factors: int
) -> tuple[np.ndarray, np.ndarray]:
    """The minority is one of several classes, some of which lie close together."""
    classes, gap = rng.integers(3, 12), random_gap(rng, 1, 5)
    variety, tails = rng.uniform(0.1, 0.6), rng.choice([0, 0.15, 0.3])
    centres = [gap * random_direction(rng, mixing, factors) for _ in range(classes)]
    if rng.random() < 0.4:
        centres[1] = centres[0] + rng.uniform(0.5, 2.5) * random_direction(rng, mixing, factors)
    counts = [POOL, *rng.multinomial(n, rng.dirichlet(np.full(classes - 1, 4)))]
    parts = [
        draw_cluster(rng, count, mixing, centre, variety, tails)
        for count, centre in zip(counts, centres, strict=True)
    ]
    return np.vstack(parts[1:]), parts[0]


def noisy_rule(
    rng: Generator, n: int, mixing: np.ndarray, factors: int
) -> tuple[np.ndarray, np.ndarray]:
    """One population, whose minority is the upper tail of a noisy linear, AND or OR rule."""
    share = log_uniform(rng, 0.04, 0.4)
    rows = int(max(POOL / share, n / (1 - share))) + 2
    hidden = rng.normal(size=(rows, len(mixing)))
    hidden *= np.exp(rng.choice([0, 0.15, 0.3]) * rng.normal(size=(rows, 1)))
    X = hidden @ mixing
    terms = rng.choice([1, 1, 2, 3])
    if rng.random() < 0.3:
        parts = X[:, rng.integers(X.shape[1], size=terms)] * rng.choice([-1, 1], terms)
    else:
        parts = hidden @ np.array([random_direction(rng, mixing, factors) for _ in range(terms)]).T
    risk = parts.min(axis=1) if rng.random() < 0.65 else parts.max(axis=1)
    risk = risk / risk.std() + rng.uniform(0.1, 1.1) * rng.normal(size=rows)
    rare = risk > np.quantile(risk, 1 - share)
    return X[~rare][:n], X[rare][:POOL]


def distort(rng: Generator, X: np.ndarray) -> np.ndarray:
    """Make columns skewed, counts, mostly zero, binary, ordinal or categorical."""
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    shares = rng.dirichlet([0.8, 0.5, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05])
    columns = []
    for x, kind in zip(X.T, rng.choice(len(shares), X.shape[1], p=shares), strict=True):
        if kind == 1:
            x = np.exp(rng.uniform(0.15, 1.1) * x)
        elif kind == 2:
            x = np.floor(np.exp(rng.uniform(0.5, 1.3) * x + rng.uniform(0, 3)))
        elif kind == 3:
            x = np.expm1(0.7 * np.maximum(x - rng.uniform(-0.3, 1.7), 0))
        elif kind == 4:
            x = x > rng.uniform(-0.5, 2)
        elif kind == 5:
            x = np.clip(np.round(x * rng.uniform(0.7, 2.5)), rng.integers(-3, 1), 5)
        elif kind == 6:
            x = ndtr(x + rng.normal(0, 0.5))
        elif kind == 7:
            x = np.eye(4)[np.digitize(x, np.sort(rng.normal(size=3)))]
        columns.append(x)
    X = np.column_stack(columns).astype(float)
    # Skewed columns mostly point up in real tables, but not always.
    return X * np.where(rng.random(X.shape[1]) < 0.15, -1, 1)


def synthetic_table(rng: Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return n - 25 to n majority rows and POOL minority rows, each in random order."""
    d = int(log_uniform(rng, *rng.choice([(1, 5), (5, 80), (80, 400)], p=[0.07, 0.9, 0.03])))
    informative = d if rng.random() < 0.65 else max(1, int(d * rng.uniform(0.2, 0.9)))
    mechanism = rng.choice([shifted_classes, one_against_rest, noisy_rule], p=[0.45, 0.25, 0.3])
    majority, minority = mechanism(rng, n, *random_mixing(rng, informative))
    majority, minority = rng.permutation(majority), rng.permutation(minority)
    if rng.random() < 0.25:  # wrong labels
        wrong = rng.integers(1, 25)
        minority[:wrong], majority = majority[:wrong], majority[wrong:]
    X = np.vstack([majority, rng.permutation(minority)])
    if informative < d:
        mixing, _ = random_mixing(rng, d - informative)
        X = np.hstack([X, rng.normal(size=(len(X), len(mixing))) @ mixing])
    X = distort(rng, X)
    return X[: len(majority)], X[len(majority) :]


def synthetic_split(
    rng: Generator, n: int, k: int, tested: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return n majority and k minority rows to train on, then `tested` rows of each class."""
    while True:
        majority, minority = synthetic_table(rng, n + tested + 25)
        majority, minority, X_test = (
            majority[tested : tested + n],
            minority[:k],
            np.vstack([majority[:tested], minority[-tested:]]),
        )
        varying = np.ptp(np.vstack([majority, minority]), axis=0) > 0
        if varying.any():
            return majority[:, varying], minority[:, varying], X_test[:, varying]
