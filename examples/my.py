import numpy as np


class MySampler:
    """Scatter new rows around the minority rows, as widely as the majority is spread."""

    def __init__(self, n_samples, random_state, width=0.5):
        self.n_samples, self.random_state, self.width = n_samples, random_state, width

    def fit_resample(self, X, y):
        rng = np.random.default_rng(self.random_state)
        centres = rng.choice(X[y == 1], self.n_samples)
        new = rng.normal(centres, self.width * X[y == 0].std(axis=0))
        return np.vstack([X, new]), np.append(y, np.ones(self.n_samples))
