"""MixBoost (Kabra, Chopra, Puri, Badjatiya, Verma, Gupta and Balaji K, 2020)."""

from typing import Any

import numpy as np
from scipy.special import entr
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mixboost.classifiers.mlp import MLP
from mixboost.classifiers.soft_labels import SoftLabelClassifier, for_class_codes, seeded_copy
from mixboost.inputs.encoding import Matrix
from mixboost.inputs.labels import Labels
from mixboost.over_sampling.base import OverSampler, Seed
from mixboost.over_sampling.rows import NewRows, Originals

DISTRIBUTIONS = {
    "beta": lambda rng, count: rng.beta(0.5, 0.5, count),
    "uniform": lambda rng, count: rng.uniform(0, 1, count),
}
# The (majority, minority) entropy levels of a pair; an iteration's pairs are shared among them.
PAIRINGS = {
    "alternate": [("high", "low"), ("low", "high")],
    "high-minority": [("low", "high")],
    "high-majority": [("high", "low")],
    "both-high": [("high", "high")],
}


class MixBoost(OverSampler):
    """Add hybrids of a majority row and a minority row, picked with a classifier's help.

    A hybrid is λ·majority + (1 - λ)·minority, and is minority with probability 1 - λ. It takes
    each category, text, date and gap from one parent, with those same odds. With several classes,
    the rows of each rare one are mixed with those of all the others.

    Parameters
    ----------
    interp_dist : {"beta", "uniform"}, SciPy distribution or callable, default="beta"
        Where λ comes from; "beta" is Beta(0.5, 0.5). A callable takes no argument and returns
        one λ, so `random_state` cannot seed it.
    num_iters : int, default=5
        Rounds of Boost and Mix that the hybrids are shared among.
    selection : {"entropy", "random"}, default="entropy"
        The paper's EW-selection or R-selection.
    pairing : {"alternate", "high-minority", "high-majority", "both-high"}, default="alternate"
        Which row of a pair is drawn for high entropy E. The other is drawn by ln 2 - E,
        or with C classes by ln C - E.
    classifier : classifier or None, default=None
        The guide of entropy selection; by default the paper's MLP behind a scaler.
    warm_start : bool, default=False
        Go on training an `MLP` guide from round to round, instead of from scratch.
    soft_labels : bool, default=True
        Return probabilities: one float a row where y holds 0 and 1, and otherwise a pandas frame
        with a column per class. If False, a hybrid takes the label of its nearer parent.
    ratio : float, default=1.0
        Hybrids to add, as a multiple of the training set's size.
    minority_label : label or None, default=None
        The one class to add hybrids to. By default they are shared among the classes by how far
        each falls short of the largest.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    minority_class_ : the rarest label, or `minority_label`
    classifier_ : SoftLabelClassifier
        The guide as the last round left it; unfitted if none was consulted.
    sampling_strategy_ : dict from each class that gets hybrids to the number of hybrids added

    Examples
    --------
    >>> X, y = np.arange(20.0).reshape(10, 2), np.array([0] * 8 + [1] * 2)
    >>> X_aug, y_aug = MixBoost(selection="random", random_state=0).fit_resample(X, y)
    >>> X_aug.shape, bool(((y_aug[10:] > 0) & (y_aug[10:] < 1)).all())
    ((20, 2), True)
    """

    keeps_rows_sparse = True

    def __init__(
        self,
        interp_dist: Any = "beta",
        num_iters: int = 5,
        *,
        selection: str = "entropy",
        pairing: str = "alternate",
        classifier: BaseEstimator | None = None,
        warm_start: bool = False,
        soft_labels: bool = True,
        ratio: float = 1.0,
        minority_label: object = None,
        random_state: Seed = None,
    ) -> None:
        self.interp_dist = interp_dist
        self.num_iters = num_iters
        self.selection = selection
        self.pairing = pairing
        self.classifier = classifier
        self.warm_start = warm_start
        self.soft_labels = soft_labels
        self.ratio = ratio
        self.minority_label = minority_label
        self.random_state = random_state

    def _generate(
        self, rows: Originals, labels: Labels, wanted: dict[int, int], rng: np.random.Generator
    ) -> tuple[NewRows, np.ndarray]:
        self._check_parameters()
        self.classifier_ = guide = self._make_guide(seed=int(rng.integers(2**31)))
        names = labels.classes.tolist()
        # With two classes, the guide learns the minority's share, whichever class that is.
        learned = names[::-1] if len(names) == 2 and 0 in wanted else names
        for_class_codes(guide.estimator, learned)
        X, codes, levels = rows.encoded, labels.codes, PAIRINGS[self.pairing]
        classes = len(labels.classes)
        parts = [rows.no_children()]
        targets = [labels.shares]
        asked = rows.shown_to(guide.estimator, parts[0])
        rounds = zip(*(shares(count, self.num_iters) for count in wanted.values()), strict=True)
        for sizes in filter(any, rounds):
            if self.selection == "entropy" or self.warm_start:
                y_aug = np.vstack(targets)[:, next(iter(wanted)) if classes == 2 else slice(None)]
                guide.fit(rows.shown_to(guide.estimator, NewRows.joined(parts)), y_aug)
            entropy = (
                entr(guide.predict_proba(asked)).sum(1) if self.selection == "entropy" else None
            )
            for code, size in zip(wanted, sizes, strict=True):
                majority, minority = boost(entropy, codes == code, levels, size, rng, classes)
                hybrids, share = mix(X[majority], X[minority], self._draw_lambda(size, rng))
                parts.append(rows.children(hybrids, (majority, minority), share, rng))
                weight = (share if self.soft_labels else 1.0 * (share >= 0.5))[:, None]
                targets.append(
                    (1 - weight) * labels.shares[majority] + weight * labels.shares[minority]
                )
        said = np.vstack(targets)
        return NewRows.joined(parts), said if self.soft_labels else said.argmax(axis=1)

    def _check_parameters(self) -> None:
        choices = {"selection": ["entropy", "random"], "pairing": list(PAIRINGS)}
        if isinstance(self.interp_dist, str):
            choices["interp_dist"] = list(DISTRIBUTIONS)
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} must be one of {allowed}, not {getattr(self, name)!r}.")
        if not isinstance(self.num_iters, int | np.integer) or self.num_iters < 1:
            raise ValueError(f"num_iters must be a whole number from 1, not {self.num_iters!r}.")

    def _make_guide(self, seed: int) -> SoftLabelClassifier:
        guide = (
            make_pipeline(StandardScaler(), MLP()) if self.classifier is None else self.classifier
        )
        guide = (
            clone(guide) if isinstance(guide, SoftLabelClassifier) else SoftLabelClassifier(guide)
        )
        guide.estimator = seeded_copy(guide.estimator, seed)
        if self.warm_start:
            for part in guide.get_params().values():
                if isinstance(part, MLP):
                    part.set_params(warm_start=True)
        return guide

    def _draw_lambda(self, count: int, rng: np.random.Generator) -> np.ndarray:
        if isinstance(self.interp_dist, str):
            return DISTRIBUTIONS[self.interp_dist](rng, count)
        if hasattr(self.interp_dist, "rvs"):
            drawn = self.interp_dist.rvs(size=count, random_state=rng)
        elif hasattr(self.interp_dist, "sample"):
            drawn = self.interp_dist.sample(count, rng=rng)
        else:
            drawn = np.array([self.interp_dist() for _ in range(count)], dtype=float).reshape(count)
        if not ((drawn >= 0) & (drawn <= 1)).all():
            raise ValueError("interp_dist must give values between 0 and 1.")
        return drawn


def boost(
    entropy: np.ndarray | None,
    is_minority: np.ndarray,
    levels: list[tuple[str, str]],
    count: int,
    rng: np.random.Generator,
    classes: int = 2,
) -> tuple[np.ndarray, np.ndarray]:
    """Select `count` pairs, uniformly if there is no entropy: majority and minority row numbers."""

    def draw(rows: np.ndarray, level: str, size: int) -> np.ndarray:
        weights = np.ones(len(rows))
        if entropy is not None:
            certainty = np.maximum(np.log(classes) - entropy[rows], 0)
            leaning = entropy[rows] if level == "high" else certainty
            weights = leaning if leaning.any() else weights
        return rng.choice(rows, size, p=weights / weights.sum())

    sides = np.flatnonzero(~is_minority), np.flatnonzero(is_minority)
    majority, minority = np.hstack(
        [
            [draw(rows, level, size) for rows, level in zip(sides, pair, strict=True)]
            for pair, size in zip(levels, shares(count, len(levels)), strict=True)
        ]
    )
    return majority, minority


def mix(majority: Matrix, minority: Matrix, lam: np.ndarray) -> tuple[Matrix, np.ndarray]:
    """Return the hybrids of the paired rows, and each one's minority probability."""
    return lam[:, None] * majority + (1 - lam[:, None]) * minority, 1 - lam


def shares(total: int, parts: int) -> list[int]:
    return [len(part) for part in np.array_split(np.arange(total), parts)]
