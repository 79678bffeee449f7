"""TeacherMix: this project's own resampler, not the paper's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.base import BaseEstimator

from mixboost.classifiers.answers import scores_of
from mixboost.classifiers.base import taken
from mixboost.classifiers.few_shot.classifier import FewShotClassifier
from mixboost.classifiers.soft_labels import seeded_copy
from mixboost.inputs.classes import shared_out
from mixboost.inputs.containers import Container
from mixboost.inputs.labels import Labels
from mixboost.over_sampling.base import OverSampler, Seed
from mixboost.over_sampling.mixing import mix_keeping_spread
from mixboost.over_sampling.rows import NewRows, Originals

LAMBDAS = (0.3, 0.8)
NOISE = 0.15
FOLDS = 3
# With several classes:
OWN_RESIDUAL = 0.5
OWN_COLUMNS = 0.7
CLASS_NOISE = 0.4
REDRAWS = 3
SURE_ODDS = 2


class TeacherMix(OverSampler):
    """Hand a teacher's judgement to any classifier. **It relabels some majority rows**: those that
    the teacher takes for minority. It also adds rows near the minority, labelled by the teacher.
    With several classes, it adds them around each class, so as to even the classes, and draws
    again those that the teacher takes for another class.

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
        seed = int(rng.integers(2**31))
        default = FewShotClassifier(max_draws=2, random_state=None)
        teacher = Teacher(default if self.teacher is None else self.teacher, rows, labels, seed)
        self.teacher_ = teacher.fitted(np.arange(len(labels.codes)))
        counts = labels.counts
        has_one_minority = len(labels.classes) == 2 or self.minority_label is not None
        rare = [code for code in wanted if has_one_minority or 2 * counts[code] <= counts.max()]

        if has_one_minority:
            ((code, count),) = wanted.items()
            new = propose(rows, labels.codes == code, count, rng)
            new_codes = teacher.judged(self.teacher_, new)
            old_codes = teacher.relabelled(rare, rng)
        else:
            old_codes = teacher.unless_sure(self.teacher_, teacher.relabelled(rare, rng))
            sizes = np.bincount(old_codes, minlength=len(counts))
            added = rows_that_level(sizes, sum(wanted.values()))
            names = labels.classes.tolist()
            self.sampling_strategy_ = {names[at]: int(added[at]) for at in np.flatnonzero(added)}
            new, new_codes = self._accepted_rows(teacher, added, rng)
        self.relabelled_ = np.flatnonzero(old_codes != labels.codes)
        return new, np.append(old_codes, new_codes)

    def _accepted_rows(
        self, teacher: Teacher, added: np.ndarray, rng: np.random.Generator
    ) -> tuple[NewRows, np.ndarray]:
        """Return rows around each class, drawn again where the teacher sees another class."""
        meant = np.repeat(np.arange(len(added)), added)
        codes = teacher.labels.codes
        new = propose_around_classes(teacher.rows, codes, meant, rng)
        unchecked = np.arange(len(meant))
        latest = new
        for _ in range(REDRAWS):
            unchecked = unchecked[teacher.judged(self.teacher_, latest) != meant[unchecked]]
            latest = propose_around_classes(teacher.rows, codes, meant[unchecked], rng)
            new.encoded[unchecked] = latest.encoded
            new.donors[unchecked] = latest.donors
        return new, meant


@dataclass(frozen=True)
class Teacher:
    """Fits copies of a classifier on the original rows, and asks them for class codes."""

    estimator: BaseEstimator
    rows: Originals
    labels: Labels
    seed: int

    @cached_property
    def X(self) -> Container:
        """The original rows, in the form that the estimator takes."""
        return self.rows.shown_to(self.estimator, self.rows.no_children())

    def fitted(self, known: np.ndarray) -> BaseEstimator:
        y = self.labels.classes[self.labels.codes[known]]
        return seeded_copy(self.estimator, self.seed).fit(taken(self.X, known), y)

    def predicted(self, model: BaseEstimator, X: Container, asked: np.ndarray) -> np.ndarray:
        if len(asked) == 0:
            return asked
        return np.searchsorted(self.labels.classes, model.predict(taken(X, asked)))

    def judged(self, model: BaseEstimator, new: NewRows) -> np.ndarray:
        X = self.rows.shown_to(self.estimator, new)
        return self.predicted(model, X, np.arange(len(self.labels.codes), len(X)))

    def relabelled(self, rare: list[int], rng: np.random.Generator) -> np.ndarray:
        """Return the original codes, but a rare class's for each common row that is taken for one.

        A model clears the rows that it has seen, so each is judged by one that has not.
        """
        codes = self.labels.codes
        said = codes.copy()
        is_common = ~np.isin(codes, rare) & (self.labels.counts[codes] > 1)
        common = rng.permutation(np.flatnonzero(is_common))
        common = common[np.argsort(codes[common], kind="stable")]
        for fold in range(FOLDS if rare else 0):
            held_out = common[fold::FOLDS]
            model = self.fitted(np.delete(np.arange(len(codes)), held_out))
            verdicts = self.predicted(model, self.X, held_out)
            said[held_out] = np.where(np.isin(verdicts, rare), verdicts, codes[held_out])
        return said

    def unless_sure(self, model: BaseEstimator, said: np.ndarray) -> np.ndarray:
        """Return the new codes, but the original one for each row where the model is sure of it."""
        codes = self.labels.codes
        changed = np.flatnonzero(said != codes)
        if len(changed) == 0:
            return said
        _, probability = scores_of(model, taken(self.X, changed), len(self.labels.classes))
        row = np.arange(len(changed))
        is_sure = probability[row, codes[changed]] > SURE_ODDS * probability[row, said[changed]]
        kept = said.copy()
        kept[changed[is_sure]] = codes[changed[is_sure]]
        return kept


def rows_that_level(sizes: np.ndarray, total: int) -> np.ndarray:
    """Share out rows as if each went to the class that is then the smallest."""
    if total == 0:
        return np.zeros_like(sizes)
    level = ((np.sort(sizes).cumsum() + total) / np.arange(1, len(sizes) + 1)).min()
    return shared_out(total, np.maximum(level - sizes, 0))


def propose_around_classes(
    rows: Originals, codes: np.ndarray, meant: np.ndarray, rng: np.random.Generator
) -> NewRows:
    """Make a row for each code in `meant`: near a row b of that class, scattered as any row a is.

    A few rows show where their class lies, but not its spread, which the others lend it.
    """
    X = rows.encoded
    strata = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]
    means = np.array([X[stratum].mean(axis=0) for stratum in strata])
    residuals = X - means[codes]
    a = rng.integers(len(X), size=len(meant))
    b = np.empty_like(a)
    for code, stratum in enumerate(strata):
        b[meant == code] = rng.choice(stratum, np.sum(meant == code))
    values = means[meant] + OWN_RESIDUAL * residuals[b] + residuals[a]
    values += CLASS_NOISE * residuals.std(axis=0) * rng.normal(size=values.shape)
    # Every third row takes each column from one parent, which suits counts and 0/1 columns.
    is_from_b = rng.random(values[::3].shape) < OWN_COLUMNS
    values[::3] = np.where(is_from_b, X[b[::3]], X[a[::3]])
    values = values.clip(X.min(axis=0), X.max(axis=0))
    return rows.children(values, (a, b), np.full(len(meant), OWN_COLUMNS), rng)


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
