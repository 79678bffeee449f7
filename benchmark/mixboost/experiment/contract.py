"""The one way in for methods and classifiers: what kind each is, and how it is built."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping
from dataclasses import FrozenInstanceError, dataclass, fields, is_dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTENC
from imblearn.under_sampling import ClusterCentroids
from sklearn.naive_bayes import GaussianNB

from mixboost.classifiers.soft_labels import fresh_copy
from mixboost.data.target import SeveralClasses, Target, TwoClasses
from mixboost.errors import ContractError, Skip
from mixboost.experiment import offers
from mixboost.experiment.multiclass import fits, is_multiclass
from mixboost.experiment.offers import (
    BY_CLASS,
    CATEGORIES,
    CLASSIFIER_NAMES,
    ROW_COUNT_NAMES,
    SEED_NAMES,
    Occasion,
)

Settings = Mapping[str, object]
TRIAL_ROWS = 20  # of each class
NEITHER = (
    "It is neither a sampler nor a classifier. Give it fit_resample(X, y), or fit(X, y) and "
    "predict(X), or make it a function of X and y."
)


@dataclass(frozen=True, eq=False)
class Plugin:
    """A class, function or object with its parameters. The built-in ones are plug-ins too."""

    name: str
    target: Any
    params: Settings
    builtin: bool = False

    @cached_property
    def is_instance(self) -> bool:
        fits = hasattr(self.target, "fit_resample") or hasattr(self.target, "fit")
        return not callable(self.target) or (fits and not inspect.isclass(self.target))

    @cached_property
    def is_function(self) -> bool:
        """Tell a sampler `f(X, y)` from a class, an object or a function that returns one."""
        if self.is_instance or inspect.isclass(self.target):
            return False
        first = next(iter(parameters_of(self.target).values()), None)
        handed = (*SEED_NAMES, "rng", *ROW_COUNT_NAMES, BY_CLASS, *CLASSIFIER_NAMES, *self.params)
        takes_rows = first and first.default is first.empty and first.kind != first.VAR_KEYWORD
        return bool(first and takes_rows and first.name not in handed)

    @cached_property
    def kind(self) -> type:
        target = self.target.func if isinstance(self.target, partial) else self.target
        return target if inspect.isclass(target) else type(target)

    @cached_property
    def chosen(self) -> dict[str, object]:
        """The settings that the user made, which no offer replaces."""
        preset: Settings = {}
        if isinstance(self.target, partial):
            preset = self.target.keywords
        elif self.is_instance:
            settings = settings_of(self.target).items()
            preset = {n: value for n, value in settings if not offers.is_unset(self.kind, n, value)}
        return {**preset, **self.params}

    @cached_property
    def defaults(self) -> dict[str, object]:
        """Every parameter it names, with None for those that have no default."""
        functions = [getattr(self.kind, "fit_resample", None)]
        if not self.is_instance:
            functions.append(self.target)
        named = {
            name: None if parameter.default is parameter.empty else parameter.default
            for function in filter(None, functions)
            for name, parameter in parameters_of(function).items()
        }
        return named | settings_of(self.target) if self.is_instance else named

    @cached_property
    def example(self) -> object:
        """An instance, built only to see what kind of thing this is."""
        self._check_params()
        return self._example_for(TwoClasses(np.repeat([0, 1], 20)))

    @cached_property
    def is_multiclass(self) -> bool:
        three_classes = SeveralClasses.of(np.repeat([0, 1, 2], [40, 20, 20]), ("a", "b", "c"))
        return is_multiclass(self._example_for(three_classes))

    def misreads(self, target: Target, columns: int) -> bool:
        """Tell whether it must be given each class against the rest, instead of this target."""
        if not target.is_multiclass:
            return False
        if not self.is_multiclass:
            return True
        says_so = hasattr(self.example, "multiclass")
        is_as_shipped = self.builtin and not self.params
        if says_so or is_as_shipped or not self.is_whole:
            return False
        return fits_two_classes_only(self, len(target.names), columns)

    def _example_for(self, target: Target) -> object:
        guides = {name: GaussianNB() for name in CLASSIFIER_NAMES if self._asks_for(name)}
        occasion = Occasion.of(0, target)
        if not self._declines_categories:
            occasion = replace(occasion, categories=lambda _: [0])
        return self._built(self._offers(occasion) | guides, occasion)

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
        raise ContractError(NEITHER)

    @cached_property
    def classifier_parameter(self) -> str | None:
        """The parameter through which it asks for the classifier being scored, if it does."""
        # An ensemble's `estimator` is its own affair, and that of ClusterCentroids clusters.
        has_other_estimator = isinstance(self.example, ClusterCentroids) or not self.is_sampler
        names = CLASSIFIER_NAMES[:1] if has_other_estimator else CLASSIFIER_NAMES
        return next(filter(self._asks_for, names), None)

    @cached_property
    def asks_for_categories(self) -> bool:
        if self._declines_categories:
            return False
        settings = settings_of(self.example)
        has_smotenc = any(isinstance(part, SMOTENC) for part in settings.values())
        return has_smotenc or CATEGORIES in self.defaults or CATEGORIES in settings

    @property
    def _declines_categories(self) -> bool:
        return CATEGORIES in self.chosen and self.chosen[CATEGORIES] is None

    @property
    def is_whole(self) -> bool:
        return self.classifier_parameter is None and not self.is_sampler

    def _check_params(self) -> None:
        if not (
            callable(self.target)
            or hasattr(self.target, "fit_resample")
            or hasattr(self.target, "fit")
        ):
            raise ContractError(NEITHER)
        parameters = {} if self.is_instance else parameters_of(self.target)
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        if not takes_any and (unknown := sorted(self.params.keys() - self.defaults.keys())):
            names = ", ".join(name for name in self.defaults if name not in ("self", "X", "y"))
            raise ContractError(f"It has no parameter {unknown[0]}. It has: {names or 'none'}.")

    def _asks_for(self, name: str) -> bool:
        return name not in self.chosen and name in self.defaults and self.defaults[name] is None

    def _offers(self, occasion: Occasion) -> dict[str, object]:
        """Return the value of each parameter that the harness fills in: the user's, if chosen."""
        offered = offers.offers_to_any(occasion)
        offered |= offers.offers_to_library(self.kind, self.defaults, self.chosen, occasion)
        if occasion.classifier is not None:
            offered[str(self.classifier_parameter)] = occasion.classifier
        offered = {name: self.chosen.get(name, value) for name, value in offered.items()}
        if occasion.categories and CATEGORIES in self.defaults:
            offered[CATEGORIES] = occasion.categories(self.chosen.get(CATEGORIES))
            if issubclass(self.kind, SMOTENC) and not offered[CATEGORIES]:
                raise Skip("it needs a categorical column, and there is none")
        return offered

    def build(self, occasion: Occasion) -> Any:
        """Return a fresh instance, or the function with its arguments bound."""
        return self._built(self._offers(occasion), occasion)

    def _built(self, offered: Settings, occasion: Occasion) -> Any:
        if self.is_function:
            arguments = {**self.params, **self._handed(self.target, offered, occasion)}
            signature_of(self.target).bind(None, None, **arguments)
            return partial(self.target, **arguments)
        if self.is_instance:
            built = fresh_copy(self.target)
            unset = settings_of(built).keys() - self.chosen.keys()
            settings = {name: offered[name] for name in offered if name in (*unset, CATEGORIES)}
            settings = self._params_for_building | settings
        else:
            handed = self._handed(self.target, offered, occasion)
            built = self.target(**{**self._params_for_building, **handed})
            settings = {}
        for name, value in settings_of(built).items():
            if name == CATEGORIES and name not in offered and occasion.categories:
                settings[name] = occasion.categories(value)
            if name.endswith("random_state") and value is None and name not in self.chosen:
                settings[name] = offered["random_state"]
        self._note_filled(settings, occasion)
        settings |= self._nested_samplers(built, offered, occasion)
        return with_settings(built, settings) if settings else built

    def _handed(self, function: Callable, offered: Settings, occasion: Occasion) -> Settings:
        """Return the offers that the function has a parameter for."""
        handed = {name: offered[name] for name in parameters_of(function) if name in offered}
        self._note_filled(handed, occasion)
        return handed

    def _note_filled(self, settings: Settings, occasion: Occasion) -> None:
        for name, value in settings.items():
            if name not in self.chosen:
                occasion.filled[name] = value

    def _nested_samplers(self, built: object, offered: Settings, occasion: Occasion) -> Settings:
        """Build each library sampler inside it as if it had been given alone."""
        found: dict[str, object] = {}
        for name, part in sorted(settings_of(built).items()):
            outer = tuple(f"{each}__" for each in (*offered, *found))
            if offers.is_library_sampler(type(part)) and not f"{name}__".startswith(outer):
                found[name] = Plugin(self.name, part, inside(name, self.params)).build(
                    replace(occasion, classifier=None)
                )
        return found

    @cached_property
    def _params_for_building(self) -> dict[str, object]:
        """The parameters in brackets, less those that only `fit_resample` takes."""
        if not hasattr(self.kind, "fit_resample"):
            return dict(self.params)
        own = settings_of(self.target) if self.is_instance else parameters_of(self.target)
        later = parameters_of(self.kind.fit_resample).keys() - own.keys()
        return {name: value for name, value in self.params.items() if name not in later}

    def resample(self, X: np.ndarray, occasion: Occasion) -> tuple[Any, object]:
        """Return the sampler and what it made of its own copies of X and y."""
        offered = self._offers(occasion)
        y = occasion.target.y
        sampler = self._built(offered, occasion)
        if self.is_function:
            return sampler, sampler(X.copy(), y.copy())
        extra = self._handed(type(sampler).fit_resample, {**self.params, **offered}, occasion)
        return sampler, sampler.fit_resample(X.copy(), y.copy(), **extra)


@cache
def fits_two_classes_only(plugin: Plugin, classes: int, columns: int) -> bool:
    """Tell by trial whether a classifier has a setting for two classes, as `scoring="f1"` is."""
    y = np.tile(np.arange(classes), TRIAL_ROWS)
    X = np.random.default_rng(0).normal(size=(len(y), columns)) + y[:, None]
    several = SeveralClasses.of(y, tuple(map(str, range(classes))))
    two = TwoClasses(y % 2)
    if fits(plugin.build(Occasion.of(0, several)), X, several.y):
        return False
    return fits(plugin.build(Occasion.of(0, two)), X, two.y)


def inside(part: str, params: Settings) -> dict[str, object]:
    """Return those parameters that are written as `part__name`, by name."""
    prefix = f"{part}__"
    return {n.removeprefix(prefix): value for n, value in params.items() if n.startswith(prefix)}


def settings_of(instance: Any) -> dict[str, object]:
    if hasattr(instance, "set_params"):
        return instance.get_params()
    if is_dataclass(instance):
        return {
            field.name: getattr(instance, field.name) for field in fields(instance) if field.init
        }
    return dict(getattr(instance, "__dict__", {}))


def with_settings(instance: Any, settings: Settings) -> object:
    if offers.is_smote_variant(type(instance)):  # their set_params would not reseed them
        return type(instance)(**{**instance.get_params(), **settings})
    if hasattr(instance, "set_params"):
        return instance.set_params(**settings)
    try:
        for name, value in settings.items():
            setattr(instance, name, value)
    except FrozenInstanceError:
        return replace(instance, **settings)
    return instance


@cache
def parameters_of(function: Callable) -> Mapping[str, inspect.Parameter]:
    return signature_of(function).parameters


def signature_of(function: Callable) -> inspect.Signature:
    """Return it without resolving annotations, which may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)
