"""Which of a task's rows train, and which test."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np
from sklearn.model_selection import StratifiedKFold

from mixboost.data.task import Task
from mixboost.experiment.parts import dealt, most_in_a_part, most_parts, past_and_future
from mixboost.scores import MinorityRows
from mixboost.wording import listing

FOLDS = 5


def seed_from(*names: object) -> int:
    """Derive a seed from names, so that no draw depends on a position or a worker."""
    digest = hashlib.sha256("\0".join(map(str, names)).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


@dataclass(frozen=True)
class Splitter(ABC):
    """Makes some folds for each seed. Its repr is part of every cell's key."""

    name: ClassVar[str]
    usual_k: ClassVar[MinorityRows]
    training_set: ClassVar[str]  # as a message calls it
    varies_test_rows: ClassVar[bool] = True  # if not, the seeds cannot show a score's uncertainty
    needs_times: ClassVar[bool] = False

    def folds(self, task: Task) -> int:
        return 1

    def balances(self, k: MinorityRows) -> bool:
        """Tell whether samplers are to even the classes, instead of adding the paper's n rows."""
        return k == "all"

    @abstractmethod
    def rows(
        self, task: Task, k: MinorityRows, seed: int, fold: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the numbers of the training rows, cut to k of the minority, and the test rows."""

    @abstractmethod
    def training_counts(self, task: Task) -> np.ndarray:
        """Return how many rows of each class train at the least, before the cut."""

    @abstractmethod
    def description(self, seeds: int, folds: Sequence[int]) -> str:
        """Return a clause for a paper, given each number of folds that a task has."""

    def replay_options(self, fold: int) -> list[str]:
        """Return the options of `mixboost replay` that choose this splitter and fold."""
        return ["--split", self.name, "--fold", str(fold)]

    def largest_k(self, task: Task) -> int:
        return int(self.training_counts(task)[task.target.rare].min())

    def why_not(self, task: Task, k: MinorityRows) -> str:
        """Say why the task cannot be split with this k; nothing if it can."""
        if problem := self.obstacle(task):
            return problem
        return self._too_few(task, k, self.training_counts(task))

    def shortage(self, task: Task, k: MinorityRows, training: np.ndarray, test: np.ndarray) -> str:
        """Say what one split lacks. Only groups that mix several classes can cause that."""
        counts = task.target.take(training).counts
        for side, held in (("training", counts), ("test", task.target.take(test).counts)):
            for code in np.flatnonzero(held == 0).tolist():
                return (
                    f"with its groups kept whole, a {side} set has no {task.target.rows_of(code)}"
                )
        return self._too_few(task, k, counts)

    def _too_few(self, task: Task, k: MinorityRows, counts: np.ndarray) -> str:
        code = min(task.target.rare, key=lambda code: counts[code])
        if k == "all" or k <= counts[code]:
            return ""
        return f"{self.training_set} has {task.target.rows_of(code, counts[code])}, fewer than {k}"

    def obstacle(self, task: Task) -> str:
        """Say why it cannot be split at all."""
        target = task.target
        smallest = int(target.counts.argmin())
        if target.counts[smallest] < 2:
            return (
                "each class needs two rows, one to train on and one to test, and it has "
                f"{target.rows_of(smallest, target.counts[smallest])}"
            )
        if task.groups is not None and most_parts(task) < 2:
            groups = [len(np.unique(task.groups[rows])) for rows in target.strata]
            scarce = target.rows_of(int(np.argmin(groups)))
            return (
                f"its rows stay together in groups, and too few of them have a {scarce} to fill "
                "both sides of a split (--group names another column, or none)"
            )
        return ""

    def unused_rows(self, task: Task) -> int:
        """Return how many rows neither train nor test, before the cut to k."""
        return 0

    def training_rows(self, task: Task, k: MinorityRows) -> int:
        counts = self.training_counts(task).copy()
        if k != "all":
            counts[task.target.rare] = k
        return int(counts.sum())


@dataclass(frozen=True)
class HalfSplitter(Splitter):
    """The paper's split: stratified halves, of which training gets the floor of each class."""

    name = "half"
    usual_k = 4
    training_set = "the training half"

    def rows(
        self, task: Task, k: MinorityRows, seed: int, fold: int
    ) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(seed_from("split", task.seed_name, seed))
        target = task.target
        if task.groups is not None:
            parts = dealt(task, 2, rng)
            is_training = parts == np.bincount(parts, task.y == target.rarest).argmax()
            return target.cut(np.flatnonzero(is_training), k, rng), np.flatnonzero(~is_training)
        training, test = [], []
        for code, rows in enumerate(map(rng.permutation, target.strata)):
            half = len(rows) // 2
            kept = min(k, half) if k != "all" and code in target.rare else half
            training.append(rows[:kept])
            test.append(rows[half:])
        return np.sort(np.concatenate(training)), np.sort(np.concatenate(test))

    def training_counts(self, task: Task) -> np.ndarray:
        return task.target.counts // 2

    def description(self, seeds: int, folds: Sequence[int]) -> str:
        repeats = f", with {seeds} seeds" if seeds > 1 else ""
        return f"The rows are split into stratified halves for training and testing{repeats}"

    def replay_options(self, fold: int) -> list[str]:
        return []


@dataclass(frozen=True)
class FoldSplitter(Splitter):
    """scikit-learn's shuffled, stratified folds: five, or one for each row of a smaller class."""

    name = "cv"
    usual_k = "all"
    training_set = "a fold's training set"

    def folds(self, task: Task) -> int:
        most = int(task.target.counts.min()) if task.groups is None else most_parts(task)
        return max(min(FOLDS, most), 1)

    def balances(self, k: MinorityRows) -> bool:
        return True

    def rows(
        self, task: Task, k: MinorityRows, seed: int, fold: int
    ) -> tuple[np.ndarray, np.ndarray]:
        if task.groups is None:
            folds = StratifiedKFold(self.folds(task), shuffle=True, random_state=seed)
            training, test = next(islice(folds.split(task.y, task.y), fold, None))
        else:
            is_test = dealt(task, self.folds(task), np.random.default_rng(seed)) == fold
            training, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
        rng = np.random.default_rng(seed_from("cut", task.seed_name, seed, fold))
        return task.target.cut(training, k, rng), test

    def training_counts(self, task: Task) -> np.ndarray:
        folds = self.folds(task)
        tested = np.ceil(task.target.counts / folds).astype(int)
        if task.groups is not None:
            for code in task.target.rare:
                tested[code] = most_in_a_part(task, code, folds)
        return task.target.counts - tested

    def description(self, seeds: int, folds: Sequence[int]) -> str:
        counts = listing(list(map(str, folds)), "or")
        repeats = f", repeated with {seeds} seeds" if seeds > 1 else ""
        return f"Scores are from stratified cross-validation with {counts} folds{repeats}"


@dataclass(frozen=True)
class TimeSplitter(Splitter):
    """The past trains and the rest tests. A seed only chooses the k minority rows."""

    name = "time"
    usual_k = "all"
    training_set = "the past"
    varies_test_rows = False
    needs_times = True

    def rows(
        self, task: Task, k: MinorityRows, seed: int, fold: int
    ) -> tuple[np.ndarray, np.ndarray]:
        past, future = past_and_future(task)
        rng = np.random.default_rng(seed_from("cut", task.seed_name, seed))
        return task.target.cut(past, k, rng), future

    def training_counts(self, task: Task) -> np.ndarray:
        if task.times is None:
            return np.zeros_like(task.target.counts)
        past, _ = past_and_future(task)
        return task.target.take(past).counts

    def description(self, seeds: int, folds: Sequence[int]) -> str:
        repeats = f", with {seeds} seeds that share this split" if seeds > 1 else ""
        return f"Rows before the time of the middle minority row train, and the rest test{repeats}"

    def unused_rows(self, task: Task) -> int:
        if task.times is None:
            return 0
        past, future = past_and_future(task)
        return len(task.y) - len(past) - len(future)

    def obstacle(self, task: Task) -> str:
        if task.times is None:
            return "it has no --time column"
        if problem := super().obstacle(task):
            return problem
        target = task.target
        for side, rows in zip(("before", "after"), past_and_future(task), strict=True):
            for code in np.flatnonzero(target.take(rows).counts == 0).tolist():
                return (
                    f"cut in time at its middle {target.rows_of(target.rarest)}, "
                    f"it has no {target.rows_of(code)} {side}"
                )
        return ""


SPLITTERS = {each.name: each for each in (HalfSplitter(), FoldSplitter(), TimeSplitter())}
