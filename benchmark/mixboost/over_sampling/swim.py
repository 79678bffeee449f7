"""SWIM: sampling with the majority (Sharma, Bellinger, Krawczyk, Zaiane and Japkowicz, 2018)."""

from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from mixboost.over_sampling.base import BinaryOverSampler

SMALLEST_RELATIVE_EIGENVALUE = 1e-10
BLOCK_ROWS = 2048  # keeps the intermediate arrays in the processor's cache


class SWIM(BinaryOverSampler):
    """Spread minority rows along the majority's density contours.

    Each new row has the same Mahalanobis distance from the majority as the minority row it grew
    from. In directions where the majority does not vary, it keeps that row's values.

    Parameters
    ----------
    alpha : float, default=2.0
        Half-width of the box a new row is drawn from, in standard deviations of the whitened
        minority. SWIM's authors default to 0.25.
    ratio : float, default=1.0
        Rows to add, as a multiple of the training set's size.
    minority_label : label or None, default=None
        By default the rarer class.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    minority_class_ : label
    sampling_strategy_ : dict from the minority class to the number of rows added

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [2, 2], [1, 3], [6, 5], [5, 7]], [0, 0, 0, 0, 1, 1]
    >>> SWIM(random_state=0).fit_resample(X, y)[1]
    [0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1]
    """

    def __init__(
        self,
        *,
        alpha: float = 2.0,
        ratio: float = 1.0,
        minority_label: Any = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.alpha = alpha
        self.ratio = ratio
        self.minority_label = minority_label
        self.random_state = random_state

    def _generate(
        self, X: np.ndarray, is_minority: np.ndarray, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        if not self.alpha >= 0:
            raise ValueError(f"alpha must be zero or more, not {self.alpha!r}.")
        majority, minority = X[~is_minority], X[is_minority]
        # Without this, a feature in small units would be mistaken for a singular direction.
        centre, scale = majority.mean(axis=0), StandardScaler().fit(X).scale_
        majority -= centre
        majority /= scale
        axes, deviations = principal_axes(majority)

        # `whitened` is in the coordinates of `axes`; the box is aligned with the features.
        whitened = (minority - centre) / scale @ axes / deviations
        half_widths = self.alpha * (whitened @ axes.T).std(axis=0)
        seeds = rng.integers(len(whitened), size=count)
        new_rows = minority[seeds]
        for first in range(0, count, BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            start = whitened[seeds[block]]
            moved = start + (rng.uniform(-1, 1, new_rows[block].shape) * half_widths) @ axes
            length, wanted = (np.linalg.norm(w, axis=1, keepdims=True) for w in (moved, start))
            moved *= wanted / np.where(length > 0, length, 1)
            new_rows[block] += ((moved - start) * deviations) @ axes.T * scale
        return new_rows, np.ones(count, dtype=bool)


def principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the directions in which the rows vary, as columns, and the deviation along each."""
    if len(centred) < centred.shape[1] / 4:  # the covariance would be far larger than the rows
        axes, singular_values, _ = np.linalg.svd(centred.T, full_matrices=False)
        variances = singular_values**2 / len(centred)
    else:
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    # Features have unit variance here, so anything near 1e-30 is rounding in a constant class.
    kept = variances > max(SMALLEST_RELATIVE_EIGENVALUE * variances.max(), 1e-24)
    return axes[:, kept], np.sqrt(variances[kept])
