"""Work through a unit step by step, turning a plug-in's exception into its cells' reason."""

import contextlib
import functools
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mixboost.errors import ContractError, Skip
from mixboost.experiment.cells import Evaluation
from mixboost.experiment.contract import Plugin
from mixboost.experiment.new_rows import is_added
from mixboost.experiment.outputs import digest_of
from mixboost.experiment.training import TrainingSet
from mixboost.plugins.importer import Importer
from mixboost.plugins.spec import Spec
from mixboost.scores import ADDED_NOTHING, FAILED, OK, SKIPPED
from mixboost.wording import plain, plain_lines
from mixboost.workers.unit import (
    Cell,
    Expected,
    Finished,
    Outcome,
    Placement,
    Purpose,
    Starting,
    Unit,
)

HARNESS = tuple(
    str(Path(__file__).parents[1] / folder) for folder in ("experiment", "plugins", "workers")
)
WRAPPERS = (contextlib.__file__, functools.__file__)
SHARE_OF_TIME_REPEATING = 0.05


class Resampled(NamedTuple):
    training: TrainingSet
    seconds: float
    cells: int  # that share it


class Steps:
    """Computes units; with `catch=False` an exception reaches the caller, for a debugger."""

    def __init__(self, send: Callable[[Starting | Finished], None], *, catch: bool = True) -> None:
        self.send = send
        self.caught = (Exception, SystemExit) if catch else (Skip,)
        self.importer = Importer()
        self.imported_before = top_level_modules()
        self.plugins: dict[str, Plugin] = {}
        self.next_repeat = time.monotonic()

    def run(self, unit: Unit) -> None:
        if unit.cells[0].purpose is Purpose.INSPECT:
            for cell in unit.cells:
                self.send(Finished(cell.key, self.inspect(cell)))
            return
        try:
            evaluation = Evaluation(unit.task, unit.k, unit.seed, unit.fold, unit.protocol)
        except Skip as reason:
            for cell in unit.cells:
                self.send(Finished(cell.key, failure(reason)))
            return
        for _, group in groupby(unit.cells, key=lambda cell: cell.method.handle):
            cells = list(group)
            try:
                shared = self.resample_for_all(evaluation, cells)
            except self.caught as error:
                for cell in cells:
                    self.send(Finished(cell.key, failure(error)))
                continue
            for cell in cells:
                try:
                    outcome = self.compute(evaluation, cell, shared)
                    if not self.repeats(unit, cell, outcome):
                        outcome = not_repeated(cell)
                except self.caught as error:
                    outcome = failure(error)
                if cell.purpose is Purpose.CHECK:
                    imported = frozenset(top_level_modules() - self.imported_before)
                    outcome = replace(outcome, imported=imported)
                self.send(Finished(cell.key, outcome))

    def inspect(self, cell: Cell) -> Outcome:
        try:
            return Outcome(whole=self.load(cell.method, [cell.key]).is_whole)
        except self.caught as error:
            return failure(error)

    def load(self, spec: Spec, keys: list[int]) -> Plugin:
        if spec.handle not in self.plugins:
            self.send(Starting(spec.label, keys, loading=True))
            plugin = self.importer.load(spec)
            _ = plugin.is_whole  # builds one, so that wrong parameters fail here
            self.plugins[spec.handle] = plugin
        return self.plugins[spec.handle]

    def resample_for_all(self, evaluation: Evaluation, cells: list[Cell]) -> Resampled | None:
        """Run a sampler once for all its classifiers, unless it asks for the classifier."""
        spec, keys = cells[0].method, [cell.key for cell in cells]
        method = self.load(spec, keys)
        if not method.is_sampler or method.classifier_parameter:
            return None
        self.send(Starting(spec.label, keys))
        return timed_resample(evaluation, method, None, len(cells))

    def begin(self, cell: Cell) -> Plugin | None:
        """Announce the cell's own step, and return its classifier."""
        classifier = self.load(cell.classifier, [cell.key]) if cell.classifier else None
        self.send(Starting(cell.label, [cell.key]))
        return classifier

    def compute(self, evaluation: Evaluation, cell: Cell, shared: Resampled | None) -> Outcome:
        method = self.plugins[cell.method.handle]
        if not method.is_sampler and cell.purpose is Purpose.SHOW:
            return Outcome()
        if not method.is_sampler:
            return self.whole_cell(evaluation, cell, method)
        resampled = shared or timed_resample(evaluation, method, self.begin(cell), cells=1)
        if cell.purpose is Purpose.SHOW:
            return Outcome(placement=placement(evaluation, resampled.training))
        return self.sampler_cell(evaluation, cell, method, resampled)

    def whole_cell(self, evaluation: Evaluation, cell: Cell, method: Plugin) -> Outcome:
        classifier = self.begin(cell)
        began = time.perf_counter()
        scores, answers = evaluation.score_whole(method, classifier)
        work = {"rows_added": 0, "seconds": time.perf_counter() - began}
        columns = {**scores, **work, **evaluation.settings[method]}
        return Outcome(columns=columns, digest=digest_of(answers))

    def sampler_cell(
        self, evaluation: Evaluation, cell: Cell, method: Plugin, resampled: Resampled
    ) -> Outcome:
        training = resampled.training
        is_baseline = method.builtin and method.name == "none"
        is_unchanged = training.digest == evaluation.original.digest
        status = ADDED_NOTHING if is_unchanged and not is_baseline else OK
        returned = [training.X, training.y]

        # A classifier of ours is known by its code, so stored scores spare us fitting it.
        has_our_classifier = cell.specs[-1].builtin is not None
        if has_our_classifier and cell.stored_digests:
            digest = digest_of(returned)
            if digest in cell.stored_digests:
                return Outcome(status, digest=digest)

        classifier = self.begin(cell)
        assert classifier
        began = time.perf_counter()
        scores, answers = evaluation.score(training, classifier)
        if not has_our_classifier:
            returned += answers
        digest = digest_of(returned) if cell.purpose is Purpose.CHECK else 0
        columns: dict[str, object] = {**scores, **evaluation.describe(training)}
        columns |= evaluation.settings[method]
        columns["rows_added"] = len(training.y) - len(evaluation.original.y)
        columns["rows_asked"] = evaluation.rows_asked
        columns["seconds"] = time.perf_counter() - began + resampled.seconds / resampled.cells
        columns["sampler_seconds"] = resampled.seconds
        return Outcome(status, columns=columns, digest=digest)

    def repeats(self, unit: Unit, cell: Cell, outcome: Outcome) -> bool:
        """Tell whether the cell's plug-ins still return what they did on the checked split.

        They are run again once in each process, and then now and again.
        """
        expected = cell.expected
        is_new_digest = outcome.status == OK and outcome.digest not in cell.stored_digests
        if cell.purpose is Purpose.CHECK and is_new_digest:
            expected = Expected(unit.seed, unit.fold, outcome.digest)
        began = time.monotonic()
        if expected is None or began < self.next_repeat:
            return True

        evaluation = Evaluation(unit.task, unit.k, expected.seed, expected.fold, unit.protocol)
        again = cell._replace(purpose=Purpose.CHECK, stored_digests=frozenset([expected.digest]))
        repeated = self.compute(evaluation, again, self.resample_for_all(evaluation, [again]))
        if repeated.digest != expected.digest:
            return False
        self.next_repeat = began + (time.monotonic() - began) / SHARE_OF_TIME_REPEATING
        return True


def not_repeated(cell: Cell) -> Outcome:
    reason = (
        f"{cell.label} no longer does what it did when the command began. It keeps state between "
        "calls, or something that it reads has changed or differs on this worker."
    )
    return Outcome(FAILED, reason, repeatable=False)


def top_level_modules() -> set[str]:
    return {name.partition(".")[0] for name in list(sys.modules)}


def timed_resample(
    evaluation: Evaluation, method: Plugin, classifier: Plugin | None, cells: int
) -> Resampled:
    began = time.perf_counter()
    training = evaluation.resample(method, classifier)
    return Resampled(training, time.perf_counter() - began, cells)


def placement(evaluation: Evaluation, training: TrainingSet) -> Placement:
    """Return the rows for a picture of the rarest class against the rest."""
    original = evaluation.original
    rarest = evaluation.target.rarest
    held_out = evaluation.X_test[evaluation.test_target.y == rarest]
    added = is_added(original.X, training.X)
    share = evaluation.target.shares(training.y)[:, rarest]
    shown = ~added | (share > 0) | (not evaluation.target.is_multiclass)
    resampled = training.X[shown], share[shown], added[shown]
    return Placement((original.X, original.y == rarest), held_out, resampled)


def failure(error: BaseException) -> Outcome:
    message = plain_lines(str(error))
    if isinstance(error, Skip):
        return Outcome(SKIPPED, plain(message))
    if isinstance(error, ContractError):
        return Outcome(FAILED, message)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((*HARNESS, "<frozen", *WRAPPERS))
        and "importlib" not in frame.filename
    ]
    notes = [plain(note) for note in getattr(error, "__notes__", [])]
    reason = "\n".join([f"{type(error).__name__}: {message}", *notes])
    return Outcome(FAILED, reason, "".join(traceback.format_list(frames)))
