"""The one way in for methods and classifiers: how each is built, and what it is handed."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE
from imblearn.over_sampling.base import BaseOverSampler
from imblearn.under_sampling import ClusterCentroids
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

SEED_NAMES = ("random_state", "seed")
ROW_COUNT_NAMES = ("n_samples", "n_new", "rows_to_add")
CLASSIFIER_NAMES = ("classifier", "estimator")
MOST_NEIGHBOURS = 5


class ContractError(Exception):
    """A plug-in broke the contract; the message says how to mend it."""


class Skip(Exception):
    """Raise this in a method to have its cell marked `skipped`, with the message as the reason."""


@dataclass(frozen=True)
class Plugin:
    """A class, function or object with its parameters. The built-in ones are plug-ins too."""

    name: str
    target: Any
    params: Mapping[str, Any]
    builtin: bool = False

    @cached_property
    def is_function(self) -> bool:
        """Tell a sampler `f(X, y)` from a class, an object or a function that returns one."""
        if inspect.isclass(self.target) or not callable(self.target):
            return False
        first = next(iter(parameters_of(self.target).values()), None)
        handed = (*SEED_NAMES, "rng", *ROW_COUNT_NAMES, *CLASSIFIER_NAMES, *self.params)
        takes_rows = first and first.default is first.empty and first.kind != first.VAR_KEYWORD
        return bool(first and takes_rows and first.name not in handed)

    @cached_property
    def example(self) -> Any:
        """An instance, built only to see what kind of thing this is."""
        asked = [name for name in CLASSIFIER_NAMES if self.defaults.get(name, ...) is None]
        offered = offers(seed=0, y=np.repeat([0, 1], 10), classifier=None, plugin=self)
        return self.build(offered | dict.fromkeys(asked, GaussianNB()))

    @cached_property
    def is_sampler(self) -> bool:
        if self.is_function or hasattr(self.example, "fit_resample"):
            return True
        if hasattr(self.example, "fit") and hasattr(self.example, "predict"):
            if hasattr(self.example, "predict_proba") or hasattr(self.example, "decision_function"):
                return False
            raise ContractError(
                "ROC-AUC needs a score for each row. Give it predict_proba or decision_function."
            )
        raise ContractError(
            "It is neither a sampler nor a classifier. Give it fit_resample(X, y), or fit(X, y) "
            "and predict(X), or make it a function of X and y."
        )

    @cached_property
    def classifier_parameter(self) -> str | None:
        """The parameter through which it asks for the classifier being scored, if it does."""
        # An ensemble's `estimator` is its own affair, and that of ClusterCentroids clusters.
        has_other_estimator = not self.is_sampler or isinstance(self.example, ClusterCentroids)
        for name in CLASSIFIER_NAMES[:1] if has_other_estimator else CLASSIFIER_NAMES:
            if name not in self.params and self.defaults.get(name, ...) is None:
                return name
        return None

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Every parameter it names, with None for those that have no default."""
        functions = [getattr(self.target, "fit_resample", None), self.target]
        named = {
            name: None if parameter.default is parameter.empty else parameter.default
            for function in filter(callable, functions)
            for name, parameter in parameters_of(function).items()
        }
        return named if callable(self.target) else named | settings_of(self.target)

    @property
    def is_whole_classifier(self) -> bool:
        return not self.is_sampler and self.classifier_parameter is None

    def build(self, offered: Mapping[str, Any]) -> Any:
        """Return a fresh instance, or the function with its arguments bound."""
        if callable(self.target):
            arguments = accepted(self.target, offered) | dict(self.params)
            if self.is_function:
                inspect.signature(self.target).bind(None, None, **arguments)
                return partial(self.target, **arguments)
            built, settings = self.target(**arguments), {}
        else:
            built = clone(self.target, safe=False)
            settings = {name: offered[name] for name in left_unset(built) if name in offered}
            settings |= self.params
        settings |= {
            name: offered["random_state"]
            for name, value in settings_of(built).items()
            if name.endswith("random_state") and value is None and name not in settings
        }
        if hasattr(built, "set_params"):
            return built.set_params(**settings) if settings else built
        for name, value in settings.items():
            setattr(built, name, value)
        return built

    def resample(self, X: np.ndarray, y: np.ndarray, offered: Mapping[str, Any]) -> tuple[Any, Any]:
        """Return the sampler and what it made of its own copies of X and y."""
        sampler = self.build(offered)
        if self.is_function:
            return sampler, sampler(X.copy(), y.copy())
        extra = accepted(type(sampler).fit_resample, offered)
        return sampler, sampler.fit_resample(X.copy(), y.copy(), **extra)


def offers(seed: int, y: np.ndarray, classifier: Any, plugin: Plugin) -> dict[str, Any]:
    """Return what a plug-in may take, each under the parameter names that ask for it."""
    minority, rows = int(y.sum()), len(y)
    offered: dict[str, Any] = dict.fromkeys(SEED_NAMES, seed) | dict.fromkeys(ROW_COUNT_NAMES, rows)
    offered["rng"] = np.random.default_rng(seed)
    if classifier is not None:
        offered[str(plugin.classifier_parameter)] = classifier

    kind = plugin.target if inspect.isclass(plugin.target) else type(plugin.target)
    if issubclass(kind, BaseOverSampler):
        offered["sampling_strategy"] = {1: minority + rows}
        neighbours = "n_neighbors" if issubclass(kind, ADASYN) else "k_neighbors"
        if neighbours in plugin.defaults:
            offered[neighbours] = minority_neighbours(y)
    elif issubclass(kind, SMOTETomek | SMOTEENN):
        # Their neighbour count can be set only through a SMOTE, whose settings then prevail.
        offered["smote"] = SMOTE(
            sampling_strategy={1: minority + rows},
            k_neighbors=minority_neighbours(y),
            random_state=seed,
        )
    elif kind.__module__.startswith("smote_variants."):
        # It adds int(proportion * (majority - minority)) rows.
        offered["proportion"] = (rows + 0.5) / max(rows - 2 * minority, 1)
    return offered


def minority_neighbours(y: np.ndarray) -> int:
    if y.sum() < 2:
        raise Skip("it interpolates between minority rows, and there is only one")
    return min(MOST_NEIGHBOURS, int(y.sum()) - 1)


def accepted(function: Callable, offered: Mapping[str, Any]) -> dict[str, Any]:
    return {name: offered[name] for name in parameters_of(function) if name in offered}


def settings_of(instance: Any) -> dict[str, Any]:
    return instance.get_params() if hasattr(instance, "set_params") else dict(vars(instance))


def left_unset(instance: Any) -> list[str]:
    """Name the settings of an instance that are None or still at their default."""
    parameters = inspect.signature(type(instance)).parameters
    defaults = {name: repr(parameter.default) for name, parameter in parameters.items()}
    settings = settings_of(instance).items()
    return [name for name, value in settings if repr(value) in ("None", defaults.get(name))]


@cache
def parameters_of(function: Callable) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters
