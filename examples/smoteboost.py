"""SMOTEBoost (Chawla, Lazarevic, Hall and Bowyer, 2003) as a whole-classifier plug-in.

Each round of boosting sees fresh SMOTE rows; only the real rows carry weights between rounds.
This version boosts stumps with AdaBoost.M1, where the original uses AdaBoost.M2.
"""

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.tree import DecisionTreeClassifier


class SMOTEBoost:
    def __init__(self, n_samples, random_state, rounds=20):
        self.n_samples, self.random_state, self.rounds = n_samples, random_state, rounds

    def fit(self, X, y):
        rng, k = np.random.RandomState(self.random_state), y.sum()
        smote = SMOTE(
            sampling_strategy={1: k + self.n_samples}, k_neighbors=min(5, k - 1), random_state=rng
        )
        weights, self.voters_ = np.ones(len(y)), []
        for _ in range(self.rounds):
            stump = DecisionTreeClassifier(max_depth=1, random_state=rng)
            stump.fit(*smote.fit_resample(X, y), np.append(weights, np.ones(self.n_samples)))
            wrong = stump.predict(X) != y
            error = np.clip(np.average(wrong, weights=weights), 1e-6, 0.499)
            self.voters_.append((np.log((1 - error) / error), stump))
            weights = np.where(wrong, weights * (1 - error) / error, weights)
            weights /= weights.mean()
        return self

    def decision_function(self, X):
        return sum(say * (2 * stump.predict(X) - 1) for say, stump in self.voters_)

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)
