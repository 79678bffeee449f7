"""Teach an ordinary scikit-learn classifier to learn from soft labels."""

import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from mixboost.classifiers.base import SoftBinaryClassifier
from mixboost.classifiers.neighbours import NeighbourMean
from mixboost.classifiers.rbf import FastRBF


class SoftLabelClassifier(SoftBinaryClassifier):
    """Fit any two-class classifier on labels between 0 and 1.

    A row with label t is given twice, with weights t and 1 - t. Nearest neighbours average their
    labels instead, and a Gini tree is grown as a regression tree, which is the same criterion.

    Parameters
    ----------
    estimator : classifier or Pipeline
        For soft labels, its `fit` must take `sample_weight`, unless it is one of the above.
    round_labels : bool, default=False
        Round soft labels to the nearer class, for an estimator that does not read them itself.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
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

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on X of shape (n_rows, n_features); y holds two labels, or floats in [0, 1]."""
        rows, targets, weights = self._read_training_set(X, y, sample_weight)
        continues = hasattr(self, "estimator_") and any(
            reads_soft_labels(part) and getattr(part, "warm_start", False)
            for part in self.get_params().values()
        )
        model = self.estimator_ if continues else fresh_copy(self.estimator)
        self.estimator_ = self._fit(model, rows, targets, weights)
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params(deep=False) | {"estimator": fresh_copy(self.estimator)})

    def _fit(self, model: Any, X: np.ndarray, t: np.ndarray, weights: np.ndarray | None) -> Any:
        if isinstance(model, Pipeline) and not any(hasattr(s, "fit_resample") for s in model):
            if len(model) > 1:
                X = model[:-1].fit_transform(X, (t >= 0.5).astype(int))
            name, last = model.steps[-1]
            model.steps[-1] = name, self._fit(last, X, t, weights)
            return model
        if reads_soft_labels(model):
            return model.fit(X, t, sample_weight=weights)
        if self.round_labels:
            t = (t >= 0.5).astype(np.float64)
        if type(model) is KNeighborsClassifier:
            return NeighbourMean(model, X, t, weights)
        if is_plain_gini_tree(model):
            settings = model.get_params() | {"criterion": "squared_error"}
            del settings["class_weight"]
            return DecisionTreeRegressor(**settings).fit(X, t, sample_weight=weights)
        if isinstance(model, SVC) and model.gamma == "scale":
            # SVC would take the variance after doubling, and without the weights.
            model.set_params(gamma=1 / (X.shape[1] * X.var()) if X.var() else 1.0)
        index, labels, weights = doubled(t, weights)
        if FastRBF.supports(model):
            return FastRBF(model, X, index, labels, weights)
        if weights is None:
            return model.fit(X, labels)
        if not has_fit_parameter(model, "sample_weight"):
            raise ValueError(
                f"{type(model).__name__} cannot learn from soft or weighted labels: its fit takes "
                "no sample_weight. Add that argument, or use a sampler that gives hard labels."
            )
        return model.fit(X[index], labels, sample_weight=weights)

    def _evaluate(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return decision_and_probability(self.estimator_, X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return a label per row, by the estimator's own threshold."""
        check_is_fitted(self, "classes_")
        last = self.estimator_[-1] if isinstance(self.estimator_, Pipeline) else self.estimator_
        if isinstance(last, NeighbourMean | DecisionTreeRegressor | FastRBF):
            return super().predict(X)
        said = self.estimator_.predict(validate_data(self, X, dtype=np.float64, reset=False))
        return self.classes_[(np.ravel(said) > 0.5).astype(int)]


def fresh_copy(estimator: Any) -> Any:
    """Copy an estimator whole, unless it would then go on from what it was fitted on."""
    settings = estimator.get_params() if isinstance(estimator, BaseEstimator) else {}
    if any(name.endswith("warm_start") and value for name, value in settings.items()):
        return clone(estimator)
    try:
        return copy.deepcopy(estimator)
    except TypeError:  # it holds a module or a lock, say, which its constructor can make again
        return clone(estimator)


def reads_soft_labels(model: Any) -> bool:
    return isinstance(model, SoftBinaryClassifier)


def is_plain_gini_tree(model: Any) -> bool:
    """Tell whether a regression tree with the same settings would make the same splits."""
    return (
        type(model) is DecisionTreeClassifier
        and (model.criterion, model.class_weight) == ("gini", None)
        and not (model.ccp_alpha or model.min_impurity_decrease)
    )


def doubled(
    t: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Return row numbers, hard labels and weights that together mean what the soft labels do."""
    if weights is None and not ((t > 0) & (t < 1)).any():
        return np.arange(len(t)), t.astype(int), None
    shares = np.column_stack([1 - t, t]) * (1.0 if weights is None else weights[:, None])
    # Rows of zero weight are left out: they corrupt SVC's list of support vectors.
    index, labels = np.nonzero(shares)
    return index, labels, shares[index, labels]


def decision_and_probability(model: Any, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the least saturated score a model fitted on 0 and 1 has, and its probability of 1."""
    if isinstance(model, Pipeline):
        for _, step in model.steps[:-1]:
            X = step.transform(X) if hasattr(step, "transform") else X  # a sampler only fits
        return decision_and_probability(model[-1], X)
    if reads_soft_labels(model):
        return model.decision_and_probability(X)
    if type(model) is GaussianNB:
        log_odds = np.diff(model.predict_joint_log_proba(X))[:, 0]
        return log_odds, expit(log_odds)
    probability = None
    if hasattr(model, "predict_proba"):
        probability = np.asarray(model.predict_proba(X))
        probability = probability[:, -1] if probability.ndim == 2 else probability
    if hasattr(model, "decision_function"):
        decision = model.decision_function(X)
        return decision, expit(decision) if probability is None else probability
    probability = model.predict(X) if probability is None else probability
    return probability - 0.5, np.clip(probability, 0.0, 1.0)
