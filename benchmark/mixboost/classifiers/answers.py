"""The decision values and probabilities of any fitted model, whichever of them it has."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline

from mixboost.inputs.containers import Container

LEAST_PROBABILITY = 1e-300


def last_step(model: Any, X: Container) -> tuple[Any, Container]:
    """Return the model that ends a pipeline, and the rows as it gets them."""
    while isinstance(model, Pipeline):
        for _, step in model.steps[:-1]:
            X = step.transform(X) if hasattr(step, "transform") else X  # a sampler only fits
        model = model[-1]
    return model, X


def has_probabilities(model: Any) -> bool:
    """Tell a model's own probabilities from those that we derive from its decision values."""
    while isinstance(model, Pipeline):
        model = model[-1]
    return getattr(model, "has_probabilities", hasattr(model, "predict_proba"))


def decision_and_probability(model: Any, X: Container) -> tuple[np.ndarray, np.ndarray]:
    """Return the least saturated score a model fitted on 0 and 1 has, and its probability of 1."""
    model, X = last_step(model, X)
    if hasattr(model, "decision_and_probability"):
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


def scores_of(model: Any, X: Container, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a model's decision values and probabilities: a column a class, or one for two.

    Where a model of several classes has probabilities, their logarithms are its decision values.
    """
    if classes == 2:
        return decision_and_probability(model, X)
    model, X = last_step(model, X)
    if hasattr(model, "decision_and_probability"):
        return model.decision_and_probability(X)
    if hasattr(model, "predict_proba") and has_probabilities(model):
        probability = every_class(model, model.predict_proba(X), classes, absent=0.0)
    elif hasattr(model, "decision_function"):
        decision = np.asarray(model.decision_function(X))
        if len(getattr(model, "classes_", [])) == 2:
            decision = np.outer(decision, [0, 1])
        decision = every_class(model, decision, classes, absent=np.log(LEAST_PROBABILITY))
        return decision, softmax(decision, axis=-1)
    else:
        probability = 1.0 * (np.reshape(model.predict(X), (-1, 1)) == np.arange(classes))
    return np.log(np.maximum(probability, LEAST_PROBABILITY)), probability


def every_class(model: Any, scores: np.ndarray, classes: int, absent: float) -> np.ndarray:
    """Return the scores with a column for each class code, also one that the model never saw."""
    seen = getattr(model, "classes_", range(classes))
    if len(seen) == classes:
        return np.asarray(scores)
    whole = np.full((len(scores), classes), absent)
    whole[:, seen] = scores
    return whole
