"""The simple scores that FewShotClassifier blends.

Each is computed for several *folds* at once. Fold 0 knows every minority row and is the one that
predicts. Each other fold leaves some out, to show how the score treats a minority row it has not
seen. ``members`` is the (minority rows, folds) matrix of who is in which.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from mixboost.classifiers.few_shot.geometry import Points, Scales, Whitener, soften

VIEWS = ("direction", "kernel", "nearness", "sparse", "profile", "likeness", "isolation", "radius")
IGNORES_MINORITY = np.isin(VIEWS, ["isolation", "radius"])
FOLDS = 8
NEIGHBOURS = 5
LANDMARKS = 400  # majority rows in the kernel view, whose cost is cubic in them


def soft_maximum(scores: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Reduce a score for each minority row to the log of its mean exponential in each fold."""
    top = scores.max(axis=1, keepdims=True)
    return top + np.log(np.exp(np.maximum(scores - top, -600)) @ (members / members.sum(axis=0)))


class Neighbourhood:
    """Distances to the training rows, after whitening."""

    def __init__(self, rows: np.ndarray, n: int, shrinkage: float) -> None:
        self.whiten = Whitener(rows[:n], shrinkage)
        points = self.whiten(rows)
        self.majority, self.minority = points.take(slice(n)), points.take(slice(n, None))
        self.typical = self.majority.norm.mean() + 1e-3
        self.floor = 0.01 * self.typical  # keeps the log finite at a duplicate row

    def isolation(self, points: Points, n_seen: int) -> np.ndarray:
        """Log mean distance to the nearest majority rows, other than the row itself."""
        squares = points.squared_distances(self.majority)
        n = squares.shape[1]
        if n > 1:
            np.fill_diagonal(squares[:n_seen], np.inf)
        count = min(NEIGHBOURS, max(n - 1, 1))
        squares.partition(count - 1, axis=1)
        return np.log(np.sqrt(squares[:, :count] + self.floor).mean(axis=1, keepdims=True))

    def closeness(self, points: Points, members: np.ndarray) -> np.ndarray:
        """Minus the log of a soft minimum of the distances to the minority rows."""
        squares = points.squared_distances(self.minority) + self.floor
        return soft_maximum(-3 * np.log(squares), members) / 6


class Kernel:
    """A Gaussian process told that it is 0 at majority rows and 1 at minority rows."""

    def __init__(self, space: Neighbourhood, members: np.ndarray) -> None:
        self.space = space
        self.landmarks = space.majority.take(slice(LANDMARKS))
        gram = self._kernel(self.landmarks, self.landmarks)
        precision = np.linalg.inv(gram + 0.1 * np.eye(len(gram)))
        self.explained = precision @ self._kernel(self.landmarks, space.minority)
        self.left_out = self.explained / np.diag(precision)[:, None]
        covariance = self._covariance(space.minority)
        self.coefficients = np.zeros_like(members)
        for fold, inside in enumerate(members.T > 0):
            noisy = covariance[np.ix_(inside, inside)] + 0.4 * np.eye(inside.sum())
            self.coefficients[inside, fold] = np.linalg.solve(noisy, np.ones(len(noisy)))

    def _kernel(self, a: Points, b: Points) -> np.ndarray:
        # Without the 1e-6, the root would magnify rounding errors between equal rows.
        return np.exp(-np.sqrt(a.squared_distances(b) / (2 * self.space.typical) + 1e-6))

    def _covariance(self, points: Points) -> np.ndarray:
        """The likeness to each minority row that the majority does not explain."""
        prior = self._kernel(points, self.space.minority)
        return prior - self._kernel(points, self.landmarks) @ self.explained

    def __call__(self, points: Points, n_seen: int) -> np.ndarray:
        covariance = self._covariance(points)
        if n_seen:
            covariance[: len(self.left_out)] = self.left_out
        return covariance @ self.coefficients


class Columns:
    """Views that take one column at a time, which suits tables with many irrelevant ones."""

    def __init__(self, ranks: np.ndarray, n: int, members: np.ndarray) -> None:
        self.minority = ranks[n:]
        sizes = members.sum(axis=0)
        # Each mean shift counts by its chance of being real, under a spike-and-slab prior.
        shift = self.minority.T @ members / sizes
        evidence = (shift**2 * sizes**2 / (sizes + 0.5) - np.log1p(2 * sizes)) / 2
        self.sparse_shift = shift * expit(evidence - 2)

        self.usual = np.array([bump.mean(axis=0) for bump in self._bumps(ranks[:n])]) + 0.02
        # A column is relevant if the minority rows predict one another's values in it.
        lifts = np.array(list(self._bumps(self.minority))) / self.usual[:, None]
        lifts[np.diag_indices(len(lifts))] = 0
        agreement = [
            inside @ np.log((np.tensordot(inside, lifts, 1) + 3) / (inside.sum() + 2))
            for inside in members.T
        ]
        self.relevance = expit(2 * np.array(agreement) - 2)

    def _bumps(self, ranks: np.ndarray) -> Iterator[np.ndarray]:
        """For each minority row, a bell curve around its value in each column."""
        for row in self.minority:
            yield np.exp((ranks - row) ** 2 / (-2 * 0.6**2))

    def __call__(self, ranks: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each fold's profile, and the likeness to each minority row."""
        density = np.ones((members.shape[1], *ranks.shape))
        likeness = []
        for lift, usual, folds in zip(self._bumps(ranks), self.usual, members, strict=True):
            lift /= usual  # sharing a value says more where the majority seldom has it
            for fold in np.flatnonzero(folds):
                density[fold] += lift
            likeness.append(np.log(lift + 1).sum(axis=1))
        profile = np.einsum("frc,fc->rf", np.log(density), self.relevance[: len(density)])
        return profile, np.column_stack(likeness)


class Views:
    """Every view, in softened standard deviations from the majority's mean score.

    Attributes
    ----------
    context : ndarray
        What the combiner is told about the task: its size, then each view's mean score for
        left-out minority rows.
    """

    def __init__(self, majority: np.ndarray, minority: np.ndarray) -> None:
        (n, d), k = majority.shape, len(minority)
        folds = min(k, FOLDS) if k > 1 else 0
        left_out_in = 1 + np.arange(k) % FOLDS
        self.members = (left_out_in[:, None] != np.arange(1 + folds)).astype(float)

        X = np.vstack([majority, minority])
        self.scales = Scales(X, n)
        ranks, values = self.scales(X)
        self.by_rank = Neighbourhood(ranks, n, shrinkage=0.1)
        self.by_value = Neighbourhood(values, n, shrinkage=0.01)
        self.direction = self.by_rank.minority.position.T @ self.members
        self.kernel = Kernel(self.by_rank, self.members)
        self.columns = Columns(ranks, n, self.members)

        scores = self._score(ranks, values, self.members, n_seen=n)
        centre, spread = scores[:n].mean(axis=0), scores[:n].std(axis=0) + 1e-3
        self.centre, self.spread = centre[0], spread[0]
        standard = soften((scores[n:] - centre) / spread)
        if folds:
            left_out = standard[np.arange(k), left_out_in].mean(axis=0)
        else:  # a lone row cannot be left out, but it is new to the views that never saw it
            left_out = standard[0, 0] * IGNORES_MINORITY

        variances = self.by_rank.whiten.variances + 1e-9
        dimensions = variances.sum() ** 2 / (variances**2).sum()
        # Clipped to the sizes that the combiner was learned on.
        sizes = np.log(np.clip([n, d, dimensions], [2, 1, 1], [1500, 400, 100]))
        self.context = np.r_[k == 1, k**-0.5, sizes, left_out]

    def _score(
        self, ranks: np.ndarray, values: np.ndarray, members: np.ndarray, n_seen: int = 0
    ) -> np.ndarray:
        """Score rows, the first ``n_seen`` being the majority: (rows, folds, views)."""
        folds = slice(members.shape[1])
        by_rank, by_value = self.by_rank.whiten(ranks, n_seen), self.by_value.whiten(values, n_seen)
        profile, likeness = self.columns(ranks, members)
        if n_seen:
            self.likeness_centre = likeness[:n_seen].mean(axis=0)
            self.likeness_spread = likeness[:n_seen].std(axis=0) + 1e-3
        likeness = (likeness - self.likeness_centre) / self.likeness_spread
        lonely = self.by_value.isolation(by_value, n_seen)
        scores = {
            "direction": by_rank.position @ self.direction[:, folds],
            # The kernel leaves rows out in its own way, so it takes them uncorrected.
            "kernel": self.kernel(self.by_rank.whiten(ranks), n_seen)[:, folds],
            "nearness": lonely + self.by_value.closeness(by_value, members),
            "sparse": ranks @ self.columns.sparse_shift[:, folds],
            "profile": profile,
            "likeness": soft_maximum(likeness, members),
            "isolation": self.by_rank.isolation(by_rank, n_seen),
            "radius": np.log((ranks**2).sum(axis=1, keepdims=True) + 0.1),
        }
        return np.stack(np.broadcast_arrays(*(scores[name] for name in VIEWS)), axis=2)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Return the views of new rows: (rows, views)."""
        ranks, values = self.scales(X)
        scores = self._score(ranks, values, self.members[:, :1])[:, 0]
        return soften((scores - self.centre) / self.spread)
