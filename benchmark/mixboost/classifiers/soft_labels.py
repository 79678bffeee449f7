"""Teach an ordinary scikit-learn classifier to learn from soft labels."""

import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from mixboost.classifiers.answers import has_probabilities, last_step, scores_of
from mixboost.classifiers.base import SoftClassifier, by_class, taken
from mixboost.classifiers.neighbours import NeighbourMean
from mixboost.classifiers.rbf import FastRBF
from mixboost.inputs.classes import one_hot
from mixboost.inputs.containers import Container
from mixboost.inputs.encoding import dense

# The ends of the names of settings that hold a value for each label, or one label.
BY_LABEL = ("class_weight", "sampling_strategy")
A_LABEL = ("minority_label", "pos_label")


class SoftLabelClassifier(SoftClassifier):
    """Fit any classifier on soft labels: a float per row, or a frame with a column per class.

    A row is given once for each of its classes, weighted by its share. Nearest neighbours average
    their labels instead, and a Gini tree is grown as a regression tree, the same criterion.

    Parameters
    ----------
    estimator : classifier or Pipeline
        For soft labels, its `fit` must take `sample_weight`, unless it is one of the above.
        It gets a frame encoded as numbers, unless it starts with a `ColumnTransformer` or a
        transformer of skrub's.
    round_labels : bool, default=False
        Round soft labels to the nearer class, for an estimator that does not read them itself.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    estimator_ : the fitted model

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, soft_labels = [[-2.0], [-1.0], [1.0], [2.0]], [0.0, 0.2, 0.8, 1.0]
    >>> SoftLabelClassifier(GaussianNB()).fit(X, soft_labels).predict([[-2], [2]])
    array([0, 1])
    """

    estimator_: Any

    def __init__(self, estimator: Any, *, round_labels: bool = False) -> None:
        self.estimator = estimator
        self.round_labels = round_labels

    def fit(self, X: Container, y: Container, sample_weight: ArrayLike | None = None) -> Self:
        """Train on X of shape (n_rows, n_features), and hard or soft labels."""
        require_instance(self.estimator)
        rows, targets, weights = self._read_training_set(X, y, sample_weight)
        continues = hasattr(self, "estimator_") and any(
            isinstance(part, SoftClassifier) and getattr(part, "warm_start", False)
            for part in self.get_params().values()
        )
        if continues:
            model = self.estimator_
        else:
            model = for_class_codes(fresh_copy(self.estimator), self.classes_.tolist())
        self.estimator_ = self._fit(model, rows, targets, weights)
        return self

    @property
    def has_probabilities(self) -> bool:
        """False where `predict_proba` is only the logistic of the estimator's decision value."""
        fitted = getattr(self, "estimator_", None)
        return has_probabilities(fitted if isinstance(fitted, SoftClassifier) else self.estimator)

    def __sklearn_clone__(self) -> Self:
        # The estimator need not be one that scikit-learn can clone.
        wrapper = copy.copy(self)
        wrapper.estimator = None
        cloned = BaseEstimator.__sklearn_clone__(wrapper)
        cloned.estimator = fresh_copy(self.estimator)
        return cloned

    def _read_rows(self, X: Container, *, reset: bool = False) -> Container:
        if hasattr(X, "columns") and reads_frames(self.estimator):
            if not reset:
                check_is_fitted(self, "classes_")
            return validate_data(self, X, skip_check_array=True, reset=reset)
        rows = super()._read_rows(X, reset=reset)
        return rows if sparse.issparse(rows) and reads_sparse(self.estimator) else dense(rows)

    def _fit(self, model: Any, X: Container, t: np.ndarray, weights: np.ndarray | None) -> Any:
        if isinstance(model, Pipeline) and not any(hasattr(s, "fit_resample") for s in model):
            if len(model) > 1:
                X = model[:-1].fit_transform(X, nearest_class(t))
            name, last = model.steps[-1]
            model.steps[-1] = name, self._fit(last, X, t, weights)
            return model
        if isinstance(model, SoftClassifier):
            return model.fit(X, t, sample_weight=weights)
        if self.round_labels:
            t = 1.0 * nearest_class(t) if t.ndim == 1 else one_hot(nearest_class(t), t.shape[1])
        if type(model) is KNeighborsClassifier:
            return NeighbourMean(model, X, t, weights)
        if t.ndim == 1 and is_plain_gini_tree(model):
            settings = model.get_params() | {"criterion": "squared_error"}
            del settings["class_weight"]
            return DecisionTreeRegressor(**settings).fit(X, t, sample_weight=weights)
        if isinstance(model, SVC) and t.ndim == 2:
            model.set_params(decision_function_shape="ovr")  # a column per class, not per pair
        if isinstance(model, SVC) and model.gamma == "scale":
            # SVC would take the variance after repeating rows, and without the weights.
            spread = (
                X.power(2).mean() - X.mean() ** 2 if sparse.issparse(X) else np.asarray(X).var()
            )
            model.set_params(gamma=1 / (X.shape[1] * spread) if spread else 1.0)
        index, labels, weights = repeated(t, weights)
        if t.ndim == 1 and isinstance(X, np.ndarray) and FastRBF.supports(model):
            return FastRBF(model, X, index, labels, weights)
        if weights is None:
            return model.fit(X, labels)
        if not has_fit_parameter(model, "sample_weight"):
            raise ValueError(
                f"{type(model).__name__} cannot learn from soft or weighted labels: its fit takes "
                "no sample_weight by name. Use a sampler that gives hard labels, or in a class of "
                "yours, add that argument."
            )
        rows = X.tocsr() if sparse.issparse(X) else X
        return model.fit(taken(rows, index), labels, sample_weight=weights)

    def _evaluate(self, X: Container) -> tuple[np.ndarray, np.ndarray]:
        return scores_of(self.estimator_, X, len(self.classes_))

    def predict(self, X: Container) -> np.ndarray:
        """Return a label per row, by the estimator's own threshold."""
        rows = self._read_rows(X)
        model, rows = last_step(self.estimator_, rows)
        if isinstance(model, NeighbourMean | DecisionTreeRegressor | FastRBF):
            return super().predict(X)
        return self.classes_[np.ravel(model.predict(rows)).round().astype(int)]


def reads_frames(model: Any) -> bool:
    while isinstance(model, Pipeline):
        model = model[0]
    return isinstance(model, ColumnTransformer) or type(model).__module__.startswith("skrub.")


def reads_sparse(model: Any) -> bool:
    return hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse


def nearest_class(t: np.ndarray) -> np.ndarray:
    return (t >= 0.5).astype(int) if t.ndim == 1 else t.argmax(axis=1)


def require_instance(estimator: object) -> None:
    if isinstance(estimator, type):
        name = estimator.__name__
        raise TypeError(f"{name} is a class. Give an instance of it, as in {name}().")


def for_class_codes(model: Any, classes: list[object]) -> Any:
    """Make the settings that name labels name their positions in `classes`, which it will learn."""
    codes = {label: code for code, label in enumerate(classes)}
    if classes == list(codes.values()) or not isinstance(model, BaseEstimator):
        return model

    def coded(name: str, value: Any) -> Any:
        if isinstance(value, list) and name.endswith(("param_grid", *BY_LABEL, *A_LABEL)):
            return [coded(name, each) for each in value]
        if isinstance(value, dict) and name.endswith(("param_grid", "param_distributions")):
            return {setting: coded(setting, values) for setting, values in value.items()}
        if isinstance(value, dict) and name.endswith(BY_LABEL):
            if unknown := [label for label in value if label not in codes]:
                raise ValueError(f"{name} has {unknown}, but the labels are {classes}.")
            return {codes[label]: each for label, each in value.items()}
        return codes.get(value, value) if name.endswith(A_LABEL) else value

    for name, value in model.get_params().items():
        if (changed := coded(name, value)) is not value:
            model.set_params(**{name: changed})
    return model


def fresh_copy(estimator: Any) -> Any:
    """Copy an estimator whole, unless it would then go on from what it was fitted on."""
    require_instance(estimator)
    settings = estimator.get_params() if isinstance(estimator, BaseEstimator) else {}
    if any(name.endswith("warm_start") and value for name, value in settings.items()):
        return clone(estimator)
    try:
        # An unseeded sampler of smote_variants holds that module, and cannot be cloned.
        return copy.deepcopy(estimator, {id(np.random): np.random})
    except TypeError:  # it holds a module or a lock, say, which its constructor can make again
        return clone(estimator)


def seeded_copy(estimator: Any, seed: int) -> Any:
    """Return a fresh copy, in which every `random_state` that was None is the seed."""
    fresh = fresh_copy(estimator)
    settings = fresh.get_params() if isinstance(fresh, BaseEstimator) else {}
    unset = [name for name in settings if name.endswith("random_state") and settings[name] is None]
    return fresh.set_params(**dict.fromkeys(unset, seed)) if unset else fresh


def is_plain_gini_tree(model: Any) -> bool:
    """Tell whether a regression tree with the same settings would make the same splits."""
    return (
        type(model) is DecisionTreeClassifier
        and (model.criterion, model.class_weight) == ("gini", None)
        and not (model.ccp_alpha or model.min_impurity_decrease)
    )


def repeated(
    t: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Return row numbers, hard labels and weights that together mean what the soft labels do."""
    if weights is None and not ((t > 0) & (t < 1)).any():
        return np.arange(len(t)), nearest_class(t), None
    shares = by_class(t) * (1.0 if weights is None else weights[:, None])
    # Rows of zero weight are left out: they corrupt SVC's list of support vectors.
    index, labels = np.nonzero(shares)
    return index, labels, shares[index, labels]
