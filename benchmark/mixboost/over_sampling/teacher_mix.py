"""TeacherMix: this project's own resampler, not the paper's."""

import numpy as np
from sklearn.base import BaseEstimator

from mixboost.classifiers.base import taken
from mixboost.classifiers.few_shot.classifier import FewShotClassifier
from mixboost.classifiers.soft_labels import seeded_copy
from mixboost.inputs.labels import Labels
from mixboost.over_sampling.base import OverSampler, Seed
from mixboost.over_sampling.mixing import mix_keeping_spread
from mixboost.over_sampling.rows import NewRows, Originals

LAMBDAS, NOISE, FOLDS = (0.3, 0.8), 0.15, 3


class TeacherMix(OverSampler):
    """Hand a teacher's judgement to any classifier. **It relabels some majority rows**: those that
    the teacher takes for minority. It also adds rows near the minority, labelled by the teacher.

    The result is for training only, and `relabelled_` says which labels are no longer true.

    Parameters
    ----------
    teacher : classifier or None, default=None
        By default `FewShotClassifier(max_draws=2)`. It gets a frame as `SoftLabelClassifier`'s
        estimator does.
    ratio : float, default=1.0
        Rows to add, as a multiple of the training set's size.
    minority_label : label or None, default=None
        The one rare class. By default the rarer of two; of more, each that has at most half the
        rows of the largest. A rare class's rows keep their labels.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    relabelled_ : ndarray of int
        The positions of the original rows whose label was changed.
    teacher_ : the teacher, fitted on all the original rows
    classes_, minority_class_, sampling_strategy_ : as for `SWIM`

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(204, 3)) + np.repeat([[0], [2]], [200, 4], axis=0)
    >>> y = np.repeat(["fine", "fraud"], [200, 4])
    >>> sampler = TeacherMix(random_state=0)
    >>> X_aug, y_aug = sampler.fit_resample(X, y)
    >>> X_aug.shape, set(y_aug[sampler.relabelled_].tolist())
    ((408, 3), {'fraud'})
    """

    def __init__(
        self,
        teacher: BaseEstimator | None = None,
        *,
        ratio: float = 1.0,
        minority_label: object = None,
        random_state: Seed = None,
    ) -> None:
        self.teacher = teacher
        self.ratio = ratio
        self.minority_label = minority_label
        self.random_state = random_state

    def _generate(
        self, rows: Originals, labels: Labels, wanted: dict[int, int], rng: np.random.Generator
    ) -> tuple[NewRows, np.ndarray]:
        codes, names, seed = labels.codes, labels.classes, int(rng.integers(2**31))
        default = FewShotClassifier(max_draws=2, random_state=None)
        teacher, old = default if self.teacher is None else self.teacher, np.arange(len(codes))
        new = NewRows.joined([propose(rows, codes == c, count, rng) for c, count in wanted.items()])
        X = rows.shown_to(teacher, new)

        def taught(known: np.ndarray) -> BaseEstimator:
            return seeded_copy(teacher, seed).fit(taken(X, known), names[codes[known]])

        def judged(model: BaseEstimator, asked: np.ndarray) -> np.ndarray:
            return np.searchsorted(names, model.predict(taken(X, asked))) if len(asked) else asked

        # A teacher clears the rows that it has seen, so each is judged by one that has not.
        counts, said = labels.counts, codes.copy()
        rare = [c for c in wanted if len(wanted) == 1 or 2 * counts[c] <= counts.max()]
        common = rng.permutation(np.flatnonzero(~np.isin(codes, rare) & (counts[codes] > 1)))
        common = common[np.argsort(codes[common], kind="stable")]
        for held_out in (common[fold::FOLDS] for fold in range(FOLDS if rare else 0)):
            verdicts = judged(taught(np.delete(old, held_out)), held_out)
            said[held_out] = np.where(np.isin(verdicts, rare), verdicts, codes[held_out])
        self.teacher_, self.relabelled_ = taught(old), np.flatnonzero(said != codes)
        return new, np.append(said, judged(self.teacher_, np.arange(len(old), len(X))))


def propose(rows: Originals, is_rare: np.ndarray, count: int, rng: np.random.Generator) -> NewRows:
    """Make rows that are λ of the way from an ordinary row a to a rare row b."""
    X, lam = rows.encoded, rng.uniform(*LAMBDAS, (count, 1))
    a, b = (rng.choice(np.flatnonzero(side), count) for side in (~is_rare, is_rare))
    centre, spread = X[~is_rare].mean(axis=0), X[~is_rare].std(axis=0)
    values = mix_keeping_spread(X[a], X[b], lam, centre)
    values += NOISE * spread * rng.normal(size=values.shape)
    # Every other row takes each column from one parent, which suits counts and 0/1 columns.
    values[::2] = np.where(rng.random(values[::2].shape) < lam[::2], X[b[::2]], X[a[::2]])
    return rows.children(values.clip(X.min(axis=0), X.max(axis=0)), (a, b), lam[:, 0], rng)
