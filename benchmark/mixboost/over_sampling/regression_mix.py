"""RegressionMix: this project's own resampler for a numeric target, not the paper's."""

import warnings
from numbers import Real
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, is_classifier

from mixboost.classifiers.base import taken
from mixboost.classifiers.soft_labels import require_instance, seeded_copy
from mixboost.inputs.containers import Container
from mixboost.inputs.encoding import Matrix, encoded
from mixboost.inputs.labels import read_targets, targets_like
from mixboost.over_sampling.base import Sampler, Seed
from mixboost.over_sampling.mixing import mix_keeping_spread
from mixboost.over_sampling.rows import NewRows, Originals

WHISKER = 1.5  # the box plot's, in interquartile ranges
LAMBDAS = (0.6, 1.2)
CANDIDATES = 4  # common rows drawn for each new row, of which the nearest in target is its parent
FEW_RARE_ROWS = 4  # with more than these in a tail, new rows stay closer to their rare parents
FOLDS = 3


class RegressionMix(Sampler):
    """Add rows whose target is rare, by mixing the rare rows with common ones, targets included.

    New numbers and targets stay within the range of the original ones. Each category, text, date
    and gap is a parent's. If no row is rare, it warns and adds nothing.

    Parameters
    ----------
    rare_above, rare_below : float or None, default=None
        A row is rare if its target is greater than `rare_above`, or less than `rare_below`. If
        only one is given, the other tail is not rare. If neither is, both come from the box plot's
        rule: 1.5 interquartile ranges beyond the quartiles.
    regressor : regressor or None, default=None
        If given, each new target is averaged with its out-of-fold prediction, which takes three
        fits. It gets a frame as `SoftLabelClassifier`'s estimator does.
    ratio : float, default=1.0
        Rows to add, as a multiple of the training set's size. Two tails share them in proportion
        to their rare rows.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    rare_above_, rare_below_ : float
        The thresholds in use; infinite for a tail that is not rare.
    rare_indices_ : ndarray of int
        The positions of the rare rows.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> y = np.exp(X[:, 0])
    >>> sampler = RegressionMix(rare_above=5, random_state=0)
    >>> X_aug, y_aug = sampler.fit_resample(X, y)
    >>> X_aug.shape, bool(y_aug[200:].mean() > 5)
    ((400, 3), True)
    """

    def __init__(
        self,
        *,
        rare_above: float | None = None,
        rare_below: float | None = None,
        regressor: BaseEstimator | None = None,
        ratio: float = 1.0,
        random_state: Seed = None,
    ) -> None:
        self.rare_above = rare_above
        self.rare_below = rare_below
        self.regressor = regressor
        self.ratio = ratio
        self.random_state = random_state

    def fit(self, X: Container, y: Container) -> Self:
        """Check the data and find the rare rows; `fit_resample` does the work."""
        self._read(X, y)
        return self

    def fit_resample(self, X: Container, y: Container) -> tuple[Container, Container]:
        """Return X and y with the new rows after the original ones.

        Parameters
        ----------
        X : array, sparse matrix, or frame of pandas or polars, of shape (n_rows, n_features)
            A frame may have categories, booleans, text and dates. Anything may have gaps.
        y : array, list, series or one-column frame of shape (n_rows,), of finite numbers

        Returns
        -------
        X, y : in the containers they came in. Integers become floats, so that none is truncated.
        """
        values, targets = self._read(X, y)
        rows = self._originals(X, values)
        if len(self.rare_indices_):
            new, new_targets = self._generate(rows, targets.astype(np.float64), self._make_rng())
        else:
            # Not an error, as one fold of a cross-validation may lack rare rows.
            limits = {"below": self.rare_below_, "above": self.rare_above_}
            beyond = [f"{side} {limit:g}" for side, limit in limits.items() if np.isfinite(limit)]
            warnings.warn(
                f"No target is {' or '.join(beyond) or 'rare'}, so "
                f"RegressionMix adds no rows. y runs from {targets.min():g} to {targets.max():g}: "
                "say what is rare with rare_above or rare_below.",
                stacklevel=2,
            )
            new = rows.no_children()
            new_targets = targets[:0]
        all_targets = np.concatenate([targets, new_targets], dtype=targets.dtype)
        return rows.extended(new, values.dtype), targets_like(y, all_targets)

    def _read(self, X: Container, y: Container) -> tuple[Matrix, np.ndarray]:
        """Find the rare rows, and return the encoded X and the targets."""
        self._check_parameters()
        values = encoded(self, X, reset=True)
        targets = read_targets(y, values.shape[0])
        if self.rare_above is None and self.rare_below is None:
            self.rare_below_, self.rare_above_ = box_plot_fences(targets)
        else:
            self.rare_below_ = -np.inf if self.rare_below is None else float(self.rare_below)
            self.rare_above_ = np.inf if self.rare_above is None else float(self.rare_above)
        is_low, is_high = self._tails(targets)
        self.rare_indices_ = np.flatnonzero(is_low | is_high)
        if len(self.rare_indices_) == len(targets):
            raise ValueError(
                f"rare_below={self.rare_below!r} and rare_above={self.rare_above!r} make every row "
                f"rare, which leaves no common row to mix with. y has {len(targets):,} samples, "
                f"from {targets.min():g} to {targets.max():g}."
            )
        return values, targets

    def _check_parameters(self) -> None:
        self._check_ratio()
        for name in ("rare_above", "rare_below"):
            value = getattr(self, name)
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if value is not None and (not is_number or np.isnan(float(value))):
                raise ValueError(f"{name} must be a value of the target or None, not {value!r}.")
        below = self.rare_below
        above = self.rare_above
        if below is not None and above is not None and below > above:
            raise ValueError(
                f"rare_below={below!r} is greater than rare_above={above!r}. The common targets "
                "are those from rare_below up to rare_above."
            )
        require_instance(self.regressor)
        if self.regressor is not None and not hasattr(self.regressor, "fit"):
            raise ValueError(f"regressor must be a model such as Ridge(), not {self.regressor!r}.")
        if isinstance(self.regressor, BaseEstimator) and is_classifier(self.regressor):
            raise ValueError(f"regressor must predict numbers: {self.regressor!r} is a classifier.")

    def _tails(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return masks of the rows that are rare for being low, and for being high."""
        y = y.astype(np.float64, copy=False)  # or a threshold would be rounded to float32
        return y < self.rare_below_, y > self.rare_above_

    def _generate(
        self, rows: Originals, y: np.ndarray, rng: np.random.Generator
    ) -> tuple[NewRows, np.ndarray]:
        """Return the new rows and their targets."""
        low, high = map(np.flatnonzero, self._tails(y))
        common = np.delete(np.arange(len(y)), self.rare_indices_)
        total = round(self.ratio * len(y))
        low_count = round(total * len(low) / len(self.rare_indices_))
        mixed = [
            mix_tail(rows, y, common, rare, count, rng)
            for rare, count in ((low, low_count), (high, total - low_count))
            if len(rare)
        ]
        new = NewRows.joined([part for part, _ in mixed])
        targets = np.concatenate([part for _, part in mixed]).clip(y.min(), y.max())
        if self.regressor is not None:
            predicted = self._predict_out_of_fold(rows, new, np.append(y, targets), rng)
            targets = ((targets + predicted) / 2).clip(y.min(), y.max())
        return new, targets

    def _predict_out_of_fold(
        self, rows: Originals, new: NewRows, all_targets: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Return a prediction for each new row, from the original rows and the other folds.

        Fitted on the original rows alone, the regressor would pull rare targets to common ones.
        """
        X = rows.shown_to(self.regressor, new)
        seed = int(rng.integers(2**31))
        first_new = len(rows.encoded)
        everything = np.arange(len(all_targets))
        predicted = np.empty(len(all_targets))
        for held_out in np.array_split(rng.permutation(everything[first_new:]), FOLDS):
            if len(held_out):
                known = np.delete(everything, held_out)
                model = seeded_copy(self.regressor, seed)
                model.fit(taken(X, known), all_targets[known])
                predicted[held_out] = np.ravel(model.predict(taken(X, held_out)))
        if not np.isfinite(predicted[first_new:]).all():
            raise ValueError(f"The regressor {self.regressor!r} predicted NaN or infinity.")
        return predicted[first_new:]


def mix_tail(
    rows: Originals,
    y: np.ndarray,
    common: np.ndarray,
    rare: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> tuple[NewRows, np.ndarray]:
    """Return `count` new rows and their targets, from the positions of one tail's `rare` rows."""
    X = rows.encoded
    # Much of what a few rare rows have in common is chance, which a model would learn from copies
    # of them. Many rare rows speak for themselves, so each step below fades as they grow in number.
    strength = min(1.0, np.sqrt(FEW_RARE_ROWS / len(rare)))

    rare_parents = rng.choice(rare, count)
    candidates = rng.choice(common, (count, CANDIDATES))
    nearest = np.abs(y[candidates] - y[rare_parents, None]).argmin(axis=1)
    common_parents = candidates[np.arange(count), nearest]
    centre = X[common].mean(axis=0)
    target_centre = y[common].mean()

    # Move each rare parent part of the way to the row that its target would lead one to expect.
    slopes, correlations = trends(X, y)
    shrunk = X[rare_parents]
    expected = centre + np.outer(y[rare_parents] - target_centre, slopes)
    shrunk += strength * rng.random((count, 1)) * (expected - shrunk)

    lam = 1 + strength * (rng.uniform(*LAMBDAS, count) - 1)
    common_rows = X[common_parents]
    values = mix_keeping_spread(common_rows, shrunk, lam[:, None], centre)
    targets = mix_keeping_spread(y[common_parents], y[rare_parents], lam, target_centre)

    # The less a column has to do with the target, the more often it is the common parent's.
    relevance = np.sqrt(np.abs(correlations) / (np.abs(correlations).max(initial=0) or 1.0))
    chance_of_mix = 1 - strength * (1 - relevance)
    values = np.where(rng.random(values.shape) < chance_of_mix, values, common_rows)

    values = values.clip(X.min(axis=0), X.max(axis=0))
    parents = (common_parents, rare_parents)
    return rows.children(values, parents, np.minimum(lam, 1), rng, chance_of_mix), targets


def trends(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's least-squares slope on y, and its correlation with y."""
    covariances = (y - y.mean()) @ (X - X.mean(axis=0)) / len(y)
    spreads = X.std(axis=0)
    spreads[spreads == 0] = 1  # a constant column has no correlation
    return covariances / y.var(), covariances / (spreads * y.std())


def box_plot_fences(y: np.ndarray) -> tuple[float, float]:
    """Return the values below and above which a box plot draws a target as an outlier."""
    first, third = np.quantile(y.astype(np.float64), [0.25, 0.75]).tolist()
    reach = WHISKER * (third - first)
    return first - reach, third + reach
