"""Work through a unit step by step, turning a plug-in's exception into its cells' reason."""

import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from mixboost.experiment.cells import Evaluation
from mixboost.experiment.contract import ContractError, Plugin, Skip
from mixboost.plugins.importer import Importer
from mixboost.plugins.specs import Spec
from mixboost.workers.unit import Cell, Finished, Row, Starting, Unit, unscored

HARNESS = str(Path(__file__).parent)


class Steps:
    """Computes units; with `catch=False` an exception reaches the caller, for a debugger."""

    def __init__(self, *, catch: bool = True) -> None:
        self.importer = Importer()
        self.caught = (Exception, SystemExit) if catch else (Skip,)

    def run(self, unit: Unit) -> Iterator[Starting | Finished]:
        evaluation = Evaluation(unit.task, unit.k, unit.seed, unit.protocol)
        for _, group in groupby(unit.cells, key=lambda cell: cell.method.fingerprint):
            cells = list(group)
            spec, keys = cells[0].method, [cell.key for cell in cells]
            yield Starting(spec.label, keys, loading=True)
            method = self.attempt(partial(self.load, spec))
            if not isinstance(method, Plugin):
                yield from (Finished(key, method) for key in keys)
            elif unit.purpose == "inspect":
                kind = {"whole": method.is_whole_classifier, "sampler": method.is_sampler}
                yield from (Finished(key, {"status": "ok"} | kind) for key in keys)
            else:
                yield from self.run_method(evaluation, method, cells, unit.purpose)

    def run_method(
        self, evaluation: Evaluation, method: Plugin, cells: list[Cell], purpose: str
    ) -> Iterator[Starting | Finished]:
        spec, shared, shared_seconds = cells[0].method, None, 0.0
        if method.is_sampler and method.classifier_parameter is None:
            yield Starting(spec.label, [cell.key for cell in cells])
            began = time.perf_counter()
            shared = self.attempt(partial(evaluation.resample, method))
            shared_seconds = (time.perf_counter() - began) / len(cells)

        def compute(classifier: Plugin | None) -> Row:
            if not method.is_sampler:
                if purpose == "show":
                    return {"status": "ok"}
                return {"status": "ok"} | evaluation.score_model(method, classifier)
            training = shared or evaluation.resample(method, classifier)
            if purpose == "show":
                original = evaluation.original[:2]
                return {"status": "ok", "X": training.X, "y": training.y, "original": original}
            assert classifier is not None
            row = evaluation.score(training, classifier)
            idle = row.pop("unchanged") and spec.name != "none"
            return {"status": "added-nothing" if idle else "ok"} | row

        for cell in cells:
            if isinstance(shared, dict):
                yield Finished(cell.key, shared)
                continue
            classifier, culprit = None, spec.label
            if cell.classifier:
                yield Starting(cell.classifier.label, [cell.key], loading=True)
                classifier = self.attempt(partial(self.load, cell.classifier))
                if isinstance(classifier, dict):
                    yield Finished(cell.key, classifier)
                    continue
                culprit = f"{spec.label} with {cell.classifier.label}"
            yield Starting(culprit, [cell.key])
            began = time.perf_counter()
            row = self.attempt(partial(compute, classifier))
            yield Finished(
                cell.key, row | {"seconds": time.perf_counter() - began + shared_seconds}
            )

    def load(self, spec: Spec) -> Plugin:
        plugin = self.importer.load(spec)
        # Settle now what kind it is, so that wrong parameters fail here.
        _ = plugin.classifier_parameter, plugin.example
        if spec.module == "mixboost.classifiers.mlp":
            # Importing TensorFlow takes seconds that are no part of any cell's time limit.
            import mixboost.classifiers.mlp_training  # noqa: F401
        return plugin

    def attempt(self, step: Callable[[], Any]) -> Any:
        """Return the step's result, or the row that says why there is none."""
        try:
            result = step()
            self.importer.refuse_strays()
            return result
        except self.caught as error:
            if isinstance(error, Skip):
                return unscored("skipped", str(error))
            if isinstance(error, ContractError):
                return unscored("failed", str(error))
            return unscored("failed", f"{type(error).__name__}: {error}") | {
                "traceback": own_traceback(error)
            }


def own_traceback(error: BaseException) -> str:
    """Format a traceback without the harness's frames."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((HARNESS, "<frozen")) and "importlib" not in frame.filename
    ]
    return "".join(traceback.format_list(frames))
