"""The simple scores that FewShotClassifier blends.

Each is computed for several *folds* at once. Fold 0 knows every minority row and is the one that
predicts. Each other fold leaves some out, to show how the score treats a minority row it has not
seen. ``members`` is the (minority rows, folds) matrix of who is in which.
"""

import numpy as np

from mixboost.classifiers.few_shot.columns import Columns, Trees
from mixboost.classifiers.few_shot.distances import Clusters, Kernel, Neighbourhood, soft_maximum
from mixboost.classifiers.few_shot.geometry import Scales, blurred, soften

VIEWS = (
    *("direction", "kernel", "nearness", "angle", "cluster"),
    *("sparse", "profile", "likeness", "trees"),
    *("isolation", "distance", "radius"),
)
IGNORES_MINORITY = np.isin(VIEWS, ["isolation", "distance", "radius"])
FOLDS = 8


class Views:
    """Every view, in softened standard deviations from the majority's mean score.

    Attributes
    ----------
    context : ndarray
        What the combiner is told about the task: its size and kind, then the mean and the spread
        of each view's scores for left-out minority rows.
    """

    def __init__(self, majority: np.ndarray, minority: np.ndarray) -> None:
        (n, d), k = majority.shape, len(minority)
        folds = min(k, FOLDS) if k > 1 else 0
        left_out_in = 1 + np.arange(k) % FOLDS
        self.members = (left_out_in[:, None] != np.arange(1 + folds)).astype(float)

        rng = np.random.default_rng(0)
        # Shuffled, as its first rows serve as a sample.
        X = np.vstack([blurred(rng.permutation(majority), minority, rng), minority])
        self.scales = Scales(X, n)
        ranks, values = self.scales(X)
        self.by_rank = Neighbourhood(ranks, n, shrinkage=0.1)
        self.by_value = Neighbourhood(values, n, shrinkage=0.01)
        self.direction = self.by_rank.minority.position.T @ self.members
        self.kernel = Kernel(self.by_rank, self.members)
        self.clusters = Clusters(values, n, self.members)
        self.columns = Columns(ranks, n, self.members)
        self.trees = Trees(ranks, n, self.members, rng)

        scores = self._score(ranks, values, self.members, n_seen=n)
        centre = scores[:n].mean(axis=0)
        # A majority of a few distinct rows may have next to no spread in a view.
        spread = scores[:n].std(axis=0) + 0.01 * np.abs(scores[n:] - centre).mean(axis=0) + 1e-3
        self.centre, self.spread = centre[0], spread[0]
        standard = soften((scores[n:] - centre) / spread)
        if folds:
            left_out = standard[np.arange(k), left_out_in]
        else:  # a lone row cannot be left out, but it is new to the views that never saw it
            left_out = standard[:, 0] * IGNORES_MINORITY

        variances = self.by_rank.whiten.variances + 1e-9
        dimensions = variances.sum() ** 2 / (variances**2).sum()
        # Clipped to the sizes that the combiner was learned on.
        sizes = np.log(np.clip([n, d, dimensions], [2, 1, 1], [1500, 400, 100]))
        levels = np.array([len(values) for values, _ in self.scales.tables])
        variety = (levels <= 2).mean(), np.log(levels).mean() / np.log(n + k)
        self.context = np.r_[
            k == 1, k**-0.5, sizes, variety, left_out.mean(axis=0), left_out.std(axis=0)
        ]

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
        # The kernel leaves rows out in its own way.
        uncorrected = self.by_rank.whiten(ranks) if n_seen else by_rank
        lonely = self.by_value.isolation(by_value, n_seen)
        scores = {
            "direction": by_rank.position @ self.direction[:, folds],
            "kernel": self.kernel(uncorrected, n_seen)[:, folds],
            "nearness": lonely + self.by_value.closeness(by_value, members),
            "angle": self.by_value.alignment(by_value, members),
            "cluster": self.clusters(values)[:, folds],
            "sparse": ranks @ self.columns.sparse_shift[:, folds],
            "profile": profile,
            "likeness": soft_maximum(likeness, members),
            "trees": self.trees(ranks, folds),
            "isolation": self.by_rank.isolation(by_rank, n_seen),
            "distance": lonely,
            "radius": np.log((ranks**2).sum(axis=1, keepdims=True) + 0.1),
        }
        return np.stack(np.broadcast_arrays(*(scores[name] for name in VIEWS)), axis=2)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Return the views of new rows: (rows, views)."""
        ranks, values = self.scales(X)
        scores = self._score(ranks, values, self.members[:, :1])[:, 0]
        return soften((scores - self.centre) / self.spread)
