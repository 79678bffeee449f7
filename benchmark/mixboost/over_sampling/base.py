"""What the samplers share: how many rows each class gets, and the form that they come back in."""

from typing import Self

import numpy as np
from imblearn import FunctionSampler
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import Tags, check_random_state, get_tags

from mixboost.inputs.classes import shared_out
from mixboost.inputs.containers import Container
from mixboost.inputs.encoding import Encoder, Matrix, accepting_tables, dense, encoded
from mixboost.inputs.labels import (
    Labels,
    hard_like,
    read_labels,
    refuse_regression_target,
    soft_like,
)
from mixboost.over_sampling.rows import NewRows, Originals

Seed = int | np.random.RandomState | None


class Sampler(OneToOneFeatureMixin, BaseEstimator):
    """A step of an imbalanced-learn pipeline that adds rows, whatever the target is.

    imbalanced-learn's own base class would cast new rows and soft labels back to integers.
    """

    ratio: float
    random_state: Seed
    encoder_: Encoder
    keeps_rows_sparse = False
    # So that imbalanced-learn's ensembles do not look for a `sampling_strategy` to set.
    _sampling_type = "bypass"

    def _check_ratio(self) -> None:
        if not self.ratio >= 0:
            raise ValueError(f"ratio must be zero or more, not {self.ratio!r}.")

    def _make_rng(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31))

    def _originals(self, X: Container, values: Matrix) -> Originals:
        """Return X together with its encoded `values`, in the form that the sampler works on."""
        working = values if self.keeps_rows_sparse else dense(values)
        return Originals(X, working.astype(np.float64, copy=False), self.encoder_)

    def __sklearn_tags__(self) -> Tags:
        # imbalanced-learn keeps its tag classes private, so borrow those of one of its samplers.
        return accepting_tables(get_tags(FunctionSampler()))


class OverSampler(Sampler):
    """Appends the rows that `_generate` makes to a training set of classes."""

    minority_label: object

    def _generate(
        self, rows: Originals, labels: Labels, wanted: dict[int, int], rng: np.random.Generator
    ) -> tuple[NewRows, np.ndarray]:
        """Return the `wanted` rows for each class code, and labels for the old rows and the new.

        Those are a class code per row, or for soft labels a probability per row and class.
        """
        raise NotImplementedError

    def fit(self, X: Container, y: Container) -> Self:
        """Check the data and find the rare classes; `fit_resample` does the work."""
        self._read(X, y)
        return self

    def fit_resample(self, X: Container, y: Container) -> tuple[Container, Container]:
        """Return X and y with the new rows after the original ones.

        Parameters
        ----------
        X : array, sparse matrix, or frame of pandas or polars, of shape (n_rows, n_features)
            A frame may have categories, booleans, text and dates. Anything may have gaps.
        y : array or series of shape (n_rows,), with two or more distinct labels

        Returns
        -------
        X, y : in the containers they came in
        """
        values, labels, wanted = self._read(X, y)
        rows = self._originals(X, values)
        new, said = self._generate(rows, labels, wanted, self._make_rng())
        y_out = hard_like(y, labels, said) if said.ndim == 1 else soft_like(y, labels.classes, said)
        return rows.extended(new, values.dtype), y_out

    def _read(self, X: Container, y: Container) -> tuple[Matrix, Labels, dict[int, int]]:
        self._check_ratio()
        values = encoded(self, X, reset=True)
        refuse_regression_target(y)
        labels = read_labels(y, values.shape[0])
        self.classes_, names = labels.classes, labels.classes.tolist()
        if self.minority_label is not None and self.minority_label not in names:
            raise ValueError(f"minority_label={self.minority_label!r} is not in {names}.")

        rare = labels.rarest if self.minority_label is None else names.index(self.minority_label)
        shortfall = labels.counts.max() - labels.counts
        if self.minority_label is not None or not shortfall.any():
            shortfall = 1.0 * (np.arange(len(names)) == rare)
        counts = shared_out(round(self.ratio * len(labels.shares)), shortfall)
        wanted = {int(code): int(counts[code]) for code in np.flatnonzero(shortfall)}
        self.minority_class_ = self.classes_[rare]
        self.sampling_strategy_ = {names[code]: count for code, count in wanted.items()}
        return values, labels, wanted
