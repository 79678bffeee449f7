"""Which of a task's rows train, and which test."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from mixboost.data.task import Task
from mixboost.scores import MinorityRows


def seed_from(*names: object) -> int:
    """Derive a seed from names, so that no draw depends on a position or a worker."""
    digest = hashlib.sha256("\0".join(map(str, names)).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


@dataclass(frozen=True)
class Splitter(ABC):
    """Makes `folds` splits per seed. Its fields are part of every cell's key."""

    folds: int = 1

    @abstractmethod
    def rows(
        self, task: Task, k: MinorityRows, seed: int, fold: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the numbers of the training rows, cut to k of the minority, and the test rows."""

    @abstractmethod
    def why_not(self, task: Task, k: MinorityRows) -> str:
        """Say why the task cannot be split with this k; nothing if it can."""

    @abstractmethod
    def training_counts(self, task: Task) -> tuple[int, int]:
        """Return how many majority and minority rows train, before the cut."""

    def training_rows(self, task: Task, k: MinorityRows) -> int:
        majority, minority = self.training_counts(task)
        return majority + (minority if k == "all" else k)


@dataclass(frozen=True)
class HalfSplitter(Splitter):
    """The paper's split: stratified halves, of which training gets the floor of each class."""

    def rows(
        self, task: Task, k: MinorityRows, seed: int, fold: int
    ) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(seed_from("split", task.seed_name, seed))
        majority, minority = (
            rng.permutation(np.flatnonzero(task.y == label))[:count]
            for label, count in enumerate(self.training_counts(task))
        )
        half = np.union1d(majority, minority)
        cut = half if k == "all" else np.union1d(majority, minority[:k])
        return cut, np.setdiff1d(np.arange(len(task.y)), half, assume_unique=True)

    def why_not(self, task: Task, k: MinorityRows) -> str:
        majority, minority = self.training_counts(task)
        if not (majority and minority):
            return "each class needs two rows, one to train on and one to test"
        if k != "all" and k > minority:
            return f"the training half has {minority} minority rows, fewer than {k}"
        return ""

    def training_counts(self, task: Task) -> tuple[int, int]:
        minority = int(task.y.sum())
        return (len(task.y) - minority) // 2, minority // 2
