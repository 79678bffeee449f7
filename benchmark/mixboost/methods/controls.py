"""The simple remedies for imbalance that a new oversampler has to beat."""

from typing import Self

import numpy as np
from imblearn.ensemble import EasyEnsembleClassifier, RUSBoostClassifier
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import AdaBoostClassifier, IsolationForest
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from mixboost.classifiers.answers import has_probabilities
from mixboost.errors import Skip

RUSBOOST_ATTEMPTS = 50


def majority_noise(
    X: np.ndarray,
    y: np.ndarray,
    rows_by_class: dict[int, int],
    rng: np.random.Generator,
    spread: float = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Add rows scattered around the majority, as minority. It reads no minority row."""
    majority = X[~np.isin(y, list(rows_by_class))]
    labels = np.repeat(list(rows_by_class), list(rows_by_class.values()))
    centres = rng.choice(majority, len(labels))
    new = rng.normal(centres, spread * majority.std(axis=0))
    return np.vstack([X, new]), np.append(y, labels)


class Control(ClassifierMixin, BaseEstimator):
    """Answers as its fitted `model_` does."""

    model_: BaseEstimator

    @property
    def has_probabilities(self) -> bool:
        return has_probabilities(self.model_)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.model_.decision_function(X)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)


class ClassWeights(Control):
    """Give every class the same total weight. With the SVM this is the cost-sensitive SVM."""

    def __init__(self, classifier: BaseEstimator | None = None) -> None:
        self.classifier = classifier

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        weights = compute_sample_weight("balanced", y)
        self.model_ = clone(self.classifier).fit(X, y, sample_weight=weights)
        return self


class RUSBoost(Control):
    """imbalanced-learn's RUSBoost, drawn again while its first stump is worse than chance.

    With a handful of minority rows that happens often, and the library then refuses to fit.
    If every draw fails, boosting cannot start, and the model is one stump on balanced classes.
    """

    multiclass = False  # among several classes, boosting stops at its first few stumps

    def __init__(self, n_estimators: int = 50, random_state: int = 0) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        for attempt in range(RUSBOOST_ATTEMPTS):
            seed = self.random_state + attempt
            self.model_ = RUSBoostClassifier(n_estimators=self.n_estimators, random_state=seed)
            try:
                self.model_.fit(X, y)
                return self
            except ValueError as error:
                if "worse than random" not in str(error):
                    raise
        weights = compute_sample_weight("balanced", y)
        stump = AdaBoostClassifier(n_estimators=1, random_state=self.random_state)
        self.model_ = stump.fit(X, y, sample_weight=weights)
        return self


class StableStump(DecisionTreeClassifier):
    """A tree that rounds its weights, so that every processor grows the same one.

    On a few rows many splits tie, and the last bit of AdaBoost's `exp` would choose among them.
    """

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> Self:
        return super().fit(X, y, sample_weight=sample_weight.astype(np.float32))


def easy_ensemble(random_state: int, **params: object) -> EasyEnsembleClassifier:
    """Return imbalanced-learn's EasyEnsemble, with stumps that do not depend on the processor."""
    settings = {"estimator": AdaBoostClassifier(StableStump(max_depth=1))} | params
    return EasyEnsembleClassifier(random_state=random_state, **settings)


class MajorityOnly(ClassifierMixin, BaseEstimator):
    """An isolation forest that never sees the minority, and flags what is unlike the majority."""

    def __init__(self, false_alarms: float = 0.25, random_state: int | None = None) -> None:
        self.false_alarms = false_alarms
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        if y.max() > 1:
            raise Skip("an anomaly detector cannot tell one rare class from another")
        forest = IsolationForest(contamination=self.false_alarms, random_state=self.random_state)
        self.model_ = forest.fit(X[y == 0])
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return -self.model_.decision_function(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (self.decision_function(X) > 0).astype(int)
