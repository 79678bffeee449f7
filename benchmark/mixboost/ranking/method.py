"""The method that ranks: any that `run` takes, here in the caller's own process."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from mixboost.classifiers.answers import decision_and_probability
from mixboost.data.task import Task
from mixboost.defaults import RANKING_METHOD
from mixboost.errors import MixboostError
from mixboost.experiment import outputs
from mixboost.experiment.training import Trainer
from mixboost.methods import registry
from mixboost.plugins.importer import Importer
from mixboost.plugins.naming import resolve
from mixboost.plugins.spec import Spec
from mixboost.workers.steps import failure

DEFAULT_CLASSIFIER = "logistic"
MAX_THREADS = 8
Scorer = Callable[[np.ndarray], np.ndarray]


def specs_of(method: object, classifier: object) -> tuple[Spec, Spec | None]:
    methods = resolve([method], registry.METHODS)
    classifiers = resolve([] if classifier is None else [classifier], registry.CLASSIFIERS)
    if len(methods) > 1 or len(classifiers) > 1:
        raise MixboostError("rank takes one method, not a sweep. `mixboost compare` chooses one.")
    return methods[0], next(iter(classifiers), None)


class Method:
    """A whole classifier, or a sampler and the classifier after it."""

    def __init__(self, spec: Spec, classifier: Spec | None) -> None:
        self.label = spec.label
        self.is_default = spec.label == RANKING_METHOD
        importer = Importer()
        with self._explaining_failure():
            self.plugin = importer.load(spec)
            self.classifier = None
            if not self.plugin.is_whole:
                classifier = classifier or resolve([DEFAULT_CLASSIFIER], registry.CLASSIFIERS)[0]
                self.label += f" with {classifier.label}"
                self.classifier = importer.load(classifier)
            elif classifier:
                raise MixboostError(
                    f"{spec.label} is a classifier itself. To rank with {classifier.label}, give "
                    "a sampler as the --method, such as none or smote."
                )
        if not importer.texts:
            sys.meta_path.remove(importer)

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """In threads for few-shot: other code may use global generators or warning filters."""
        threads = -1 if self.is_default else 1
        threads = min(effective_n_jobs(threads), MAX_THREADS)
        return Parallel(threads, backend="threading")(map(delayed(function), items))

    def fit(self, task: Task, names: tuple[object, ...]) -> Scorer:
        """Train on all the task's rows, with seeds that derive from `names`."""
        trainer = Trainer(task, np.arange(len(task.y)), ("rank", *names), balance=True)
        prepared = trainer.prepared  # so that the training rows are not held on to
        model: outputs.Model
        with self._explaining_failure():
            if self.classifier and self.plugin.is_sampler:
                guide = self.classifier if self.plugin.classifier_parameter else None
                model = trainer.fit(trainer.resample(self.plugin, guide), self.classifier)
            else:
                model = trainer.fit_whole(self.plugin, self.classifier)

        def scores(X: np.ndarray) -> np.ndarray:
            with self._explaining_failure():
                decision, _ = decision_and_probability(model, prepared(X))
                return outputs.scores(decision, (len(X),), "scores")

        return scores

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except MixboostError:
            raise
        except Exception as error:  # a plug-in may raise anything
            outcome = failure(error)
            problem = f"{outcome.traceback}{outcome.reason}"
            raise MixboostError(f"{self.label} cannot rank this table:\n{problem}") from error
