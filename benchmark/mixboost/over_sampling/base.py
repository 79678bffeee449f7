"""What the samplers share: reading two-class data, and giving it back in the form it came."""

from typing import Any, Self

import numpy as np
import pandas as pd
from imblearn import FunctionSampler
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import ClassifierTags, Tags, check_random_state, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data


class BinaryOverSampler(OneToOneFeatureMixin, BaseEstimator):
    """Appends the rows that `_generate` makes to a two-class training set.

    imbalanced-learn's own base class would cast new rows and soft labels back to integers.
    """

    ratio: float
    minority_label: Any
    random_state: Any

    def _generate(
        self, X: np.ndarray, is_minority: np.ndarray, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return `count` new rows, and for each a boolean or a probability of being minority."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Check the data and find the minority class; `fit_resample` does the work."""
        self._read(X, y)
        return self

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        """Return X and y with the new rows after the original ones.

        Parameters
        ----------
        X : array or data frame of shape (n_rows, n_features)
        y : array or series of shape (n_rows,), with two distinct labels

        Returns
        -------
        X, y : of n_rows + round(ratio * n_rows) rows, in the containers they came in
        """
        rows, labels = self._read(X, y)
        is_minority = labels == self.minority_class_
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        count = self.sampling_strategy_[self.minority_class_]
        new_rows, minority_share = self._generate(
            rows.astype(np.float64, copy=False), is_minority, count, rng
        )
        if minority_share.dtype == bool:
            pair = labels[[is_minority.argmin(), is_minority.argmax()]]
            labels = np.concatenate([labels, pair[minority_share.astype(int)]])
        else:
            labels = np.concatenate([is_minority, minority_share])
            if self.classes_.tolist() == [0, 1] and self.minority_class_ == 0:
                labels = 1 - labels  # so that the original rows keep their labels
        rows = np.vstack([rows, new_rows], dtype=rows.dtype)
        return like(X, rows), like(y, labels, keep_dtype=minority_share.dtype == bool)

    def _read(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        if not self.ratio >= 0:
            raise ValueError(f"ratio must be zero or more, not {self.ratio!r}.")
        rows, labels = validate_data(self, X, y, dtype=[np.float64, np.float32])
        check_classification_targets(labels)
        self.classes_, counts = np.unique(labels, return_counts=True)
        if len(counts) != 2:
            raise ValueError(
                f"Only binary classification is supported. y has {len(counts)} class(es)."
            )
        if self.minority_label is None:
            self.minority_class_ = self.classes_[int(counts[1] <= counts[0])]
        elif self.minority_label in self.classes_.tolist():
            self.minority_class_ = self.minority_label
        else:
            raise ValueError(
                f"minority_label={self.minority_label!r} is not in {self.classes_.tolist()}."
            )
        self.sampling_strategy_ = {self.minority_class_: round(self.ratio * len(rows))}
        return rows, labels

    def __sklearn_tags__(self) -> Tags:
        # imbalanced-learn keeps its tag classes private, so borrow those of one of its samplers.
        tags = get_tags(FunctionSampler())
        tags.input_tags.sparse = False
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


def like(original: Any, values: np.ndarray, *, keep_dtype: bool = False) -> Any:
    """Put `values` in the kind of container that `original` is."""
    if isinstance(original, pd.DataFrame):
        frame = pd.DataFrame(values, columns=original.columns)
        return frame.astype(original.dtypes) if keep_dtype else frame
    if isinstance(original, pd.Series):
        return pd.Series(values, name=original.name, dtype=original.dtype if keep_dtype else None)
    return values.tolist() if isinstance(original, list) else values
