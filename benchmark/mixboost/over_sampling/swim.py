"""SWIM: sampling with the majority (Sharma, Bellinger, Krawczyk, Zaiane and Japkowicz, 2018)."""

import numpy as np
from sklearn.preprocessing import StandardScaler

from mixboost.inputs.labels import Labels
from mixboost.over_sampling.base import OverSampler, Seed
from mixboost.over_sampling.rows import NewRows, Originals

SMALLEST_RELATIVE_EIGENVALUE = 1e-10
BLOCK_ROWS = 2048  # keeps the intermediate arrays in the processor's cache


class SWIM(OverSampler):
    """Spread minority rows along the majority's density contours.

    Each new row has the same Mahalanobis distance from the majority as the minority row it grew
    from. In directions where the majority does not vary, it keeps that row's values, and
    so it does in a frame's columns that are not numbers. With several classes, each rare one is
    spread against all the other rows.

    Parameters
    ----------
    alpha : float, default=2.0
        Half-width of the box a new row is drawn from, in standard deviations of the whitened
        minority. SWIM's authors default to 0.25.
    ratio : float, default=1.0
        Rows to add, as a multiple of the training set's size.
    minority_label : label or None, default=None
        The one class to add rows to. By default they are shared among the classes by how far
        each falls short of the largest.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    minority_class_ : the rarest label, or `minority_label`
    sampling_strategy_ : dict from each class that gets rows to the number of rows added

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
        minority_label: object = None,
        random_state: Seed = None,
    ) -> None:
        self.alpha = alpha
        self.ratio = ratio
        self.minority_label = minority_label
        self.random_state = random_state

    def _generate(
        self, rows: Originals, labels: Labels, wanted: dict[int, int], rng: np.random.Generator
    ) -> tuple[NewRows, np.ndarray]:
        if not self.alpha >= 0:
            raise ValueError(f"alpha must be zero or more, not {self.alpha!r}.")
        codes, numeric, parts = labels.codes, slice(len(rows.encoder.numeric)), []
        for code, count in wanted.items():
            own = np.flatnonzero(codes == code)
            seeds = rng.integers(len(own), size=count)
            values = rows.encoded[own[seeds]]
            if numeric.stop:
                self._spread(
                    values[:, numeric], seeds, rows.encoded[:, numeric], codes == code, rng
                )
            parts.append(rows.children(values, (own[seeds], own[seeds]), np.ones(count), rng))
        return NewRows.joined(parts), np.append(
            codes, np.repeat(list(wanted), list(wanted.values()))
        )

    def _spread(
        self,
        new_rows: np.ndarray,
        seeds: np.ndarray,
        X: np.ndarray,
        is_minority: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        """Move `new_rows`, which start as copies of the minority rows numbered `seeds`."""
        majority, minority = X[~is_minority], X[is_minority]
        # Without this, a feature in small units would be mistaken for a singular direction.
        centre, scale = majority.mean(axis=0), StandardScaler().fit(X).scale_
        majority -= centre
        majority /= scale
        axes, deviations = principal_axes(majority)

        # `whitened` is in the coordinates of `axes`; the box is aligned with the features.
        whitened = (minority - centre) / scale @ axes / deviations
        half_widths = self.alpha * (whitened @ axes.T).std(axis=0)
        for first in range(0, len(seeds), BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            start = whitened[seeds[block]]
            moved = start + (rng.uniform(-1, 1, new_rows[block].shape) * half_widths) @ axes
            length, wanted = (np.linalg.norm(w, axis=1, keepdims=True) for w in (moved, start))
            moved *= wanted / np.where(length > 0, length, 1)
            new_rows[block] += ((moved - start) * deviations) @ axes.T * scale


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
