"""A task's labels, and everything that depends on how many classes they have."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from mixboost.errors import ContractError
from mixboost.inputs.classes import one_hot, shared_out
from mixboost.scores import ClassPredictions, MinorityRows, Predictions, measure, measure_classes
from mixboost.wording import counted

RETURN_ALL = "Return the original rows as well as the new ones."


class Answers(NamedTuple):
    """What a model said of some rows."""

    predicted: np.ndarray
    decision: np.ndarray
    probability: np.ndarray
    has_probabilities: bool  # if not, they are only derived from the decision values


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """The class of each row of a task, or of a part of one.

    Attributes
    ----------
    y : ndarray of shape (n_rows,)
        Each row's class, as a code from 0.
    names : tuple of str
        The name of each code.
    by_size : tuple of int
        The codes, from the smallest class of the whole task to the largest.
    """

    y: np.ndarray
    names: tuple[str, ...]
    by_size: tuple[int, ...]
    is_multiclass: ClassVar[bool] = False

    @property
    def codes(self) -> range:
        return range(len(self.names))

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows of each class."""
        return np.bincount(self.y, minlength=len(self.names))

    @property
    def strata(self) -> list[np.ndarray]:
        """The row numbers of each class."""
        return [np.flatnonzero(self.y == code) for code in self.codes]

    @property
    def rarest(self) -> int:
        return self.by_size[0]

    @property
    def rare(self) -> list[int]:
        """The codes of the smaller half of the classes, which are cut to k rows."""
        return sorted(self.by_size[: (len(self.names) + 1) // 2])

    @property
    def common(self) -> list[int]:
        return [code for code in self.codes if code not in self.rare]

    @cached_property
    def is_rare(self) -> np.ndarray:
        """A mask of the rows of the rare classes."""
        return np.isin(self.y, self.rare)

    def take(self, rows: np.ndarray) -> Self:
        """Return the target of these rows, in which the same classes count as rare."""
        return replace(self, y=self.y[rows].astype(np.int64))

    def cut(self, rows: np.ndarray, k: MinorityRows, rng: np.random.Generator) -> np.ndarray:
        """Return the rows, with only k drawn at random from each rare class."""
        if k == "all":
            return rows
        dropped = [rng.permutation(rows[self.y[rows] == code])[k:] for code in self.rare]
        return np.setdiff1d(rows, np.concatenate(dropped), assume_unique=True)

    @property
    @abstractmethod
    def majority(self) -> int:
        """The code of the class that oversamplers add no rows to."""

    @abstractmethod
    def rows_to_add(self, balance: bool) -> dict[int, int]:
        """Return how many rows each class is to get: n in all, or those that balance them."""

    @abstractmethod
    def rows_of(self, code: int, count: int | None = None) -> str:
        """Return words for so many rows of a class; without a count, for any one row."""

    @abstractmethod
    def checked_labels(self, labels: np.ndarray, rows: int) -> np.ndarray:
        """Return a sampler's labels as classifiers take them, or raise `ContractError`."""

    @abstractmethod
    def shares(self, labels: np.ndarray) -> np.ndarray:
        """Return checked labels as probabilities, of shape (n_rows, n_classes)."""

    @property
    @abstractmethod
    def score_shape(self) -> tuple[int, ...]:
        """The shape of a model's decision values, and of its probabilities, for these rows."""

    @abstractmethod
    def most_probable(self, probability: np.ndarray) -> np.ndarray:
        """Return the code of each row's most probable class."""

    @abstractmethod
    def measure(self, answers: Answers) -> Mapping[str, float | str]:
        """Return the scores of a model's answers for these rows."""


@dataclass(frozen=True, eq=False)
class TwoClasses(Target):
    """1 is the minority, even where a user chose the larger class for that."""

    names: tuple[str, ...] = ("majority", "minority")
    by_size: tuple[int, ...] = (1, 0)

    @property
    def majority(self) -> int:
        return 0

    def rows_to_add(self, balance: bool) -> dict[int, int]:
        majority, minority = self.counts.tolist()
        return {1: max(majority - minority, 0) if balance else len(self.y)}

    def rows_of(self, code: int, count: int | None = None) -> str:
        noun = f"{self.names[code]} row"
        return noun if count is None else counted(count, noun)

    def checked_labels(self, labels: np.ndarray, rows: int) -> np.ndarray:
        if labels.shape not in ((rows,), (rows, 1)):
            raise wrong_shape(labels, rows)
        if ((labels < 0) | (labels > 1)).any():
            raise ContractError(
                f"It returned labels from {labels.min():g} to {labels.max():g}. Use 0 for the "
                "majority, 1 for the minority, or a minority probability in between."
            )
        if not rows or labels.min() == labels.max():
            raise ContractError(f"It returned fewer than two classes. {RETURN_ALL}")
        return labels.ravel()

    def shares(self, labels: np.ndarray) -> np.ndarray:
        return np.column_stack([1 - labels, labels])

    @property
    def score_shape(self) -> tuple[int, ...]:
        return (len(self.y),)

    def most_probable(self, probability: np.ndarray) -> np.ndarray:
        return (probability > 0.5).astype(int)

    def measure(self, answers: Answers) -> Mapping[str, float | str]:
        predicted, decision, probability, has_probabilities = answers
        return measure(
            Predictions(self.y == 1, predicted == 1, decision, probability, has_probabilities)
        )


@dataclass(frozen=True, eq=False)
class SeveralClasses(Target):
    """Codes follow the sorted labels, so that ties break as they do in scikit-learn."""

    is_multiclass = True

    @classmethod
    def of(cls, y: np.ndarray, names: tuple[str, ...]) -> Self:
        by_size = np.argsort(np.bincount(y, minlength=len(names)), kind="stable")
        return cls(y, names, tuple(by_size.tolist()))

    @property
    def majority(self) -> int:
        return int(self.counts.argmax())

    def rows_to_add(self, balance: bool) -> dict[int, int]:
        """They are shared by how far each class falls short of the largest."""
        shortfall = self.counts.max() - self.counts
        total = int(shortfall.sum()) if balance else len(self.y)
        weights = shortfall if shortfall.any() else np.isin(self.codes, self.rare)
        added = shared_out(total, weights).tolist()
        wanted = {code: count for code, count in enumerate(added) if count}
        return wanted or dict.fromkeys(self.rare, 0)

    def rows_of(self, code: int, count: int | None = None) -> str:
        rows = "row" if count is None else counted(count, "row")
        return f"{rows} of the class {self.names[code]!r}"

    def checked_labels(self, labels: np.ndarray, rows: int) -> np.ndarray:
        classes = len(self.names)
        if labels.shape in ((rows,), (rows, 1)):
            is_valid = bool(np.isin(labels, self.codes).all())
            shares = one_hot(labels.ravel(), classes)
        elif labels.shape == (rows, classes):
            is_valid = np.allclose(labels.sum(axis=1), 1, atol=1e-4) and not (labels < 0).any()
            shares = labels
        else:
            raise wrong_shape(labels, rows)
        if not is_valid:
            raise ContractError(
                f"It returned labels that are not those of {classes} classes. Return codes from 0 "
                f"to {classes - 1}, or a column of probabilities for each class."
            )
        for code in np.flatnonzero(~shares.any(axis=0)).tolist():
            raise ContractError(f"It returned no {self.rows_of(code)} (code {code}). {RETURN_ALL}")
        return shares.argmax(axis=1) if np.isin(shares, (0, 1)).all() else shares

    def shares(self, labels: np.ndarray) -> np.ndarray:
        return one_hot(labels, len(self.names)) if labels.ndim == 1 else labels

    @property
    def score_shape(self) -> tuple[int, ...]:
        return len(self.y), len(self.names)

    def most_probable(self, probability: np.ndarray) -> np.ndarray:
        return probability.argmax(axis=1)

    def measure(self, answers: Answers) -> Mapping[str, float | str]:
        predicted, decision, probability, has_probabilities = answers
        # A class's decision value can rise while its probability falls, as another's rises more.
        ranking = probability if has_probabilities else decision
        return measure_classes(
            ClassPredictions(self.names, self.y, predicted, ranking, probability, has_probabilities)
        )


def wrong_shape(labels: np.ndarray, rows: int) -> ContractError:
    return ContractError(
        f"It returned {rows} rows but labels of shape {labels.shape}. Return one label per row."
    )
