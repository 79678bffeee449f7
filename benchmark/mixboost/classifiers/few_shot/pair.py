"""FewShotClassifier for two classes: the mean over several draws of a large majority."""

import math

import numpy as np
from scipy import sparse

from mixboost.classifiers.few_shot import weights
from mixboost.classifiers.few_shot.network import Network
from mixboost.classifiers.few_shot.views import Views
from mixboost.inputs.encoding import Matrix, dense

# One draw takes no more of a class than this, as its time grows with their square.
MAJORITY_ROWS = 1500
MINORITY_ROWS = 200
MOST_SPARSE_COLUMNS = 2000
MOST_COLUMNS_OF_ALL_DRAWS = 3000  # a wide table gets fewer draws
FIRST_DRAWS = 2  # which score every row
REFINED_SHARE = 0.05  # of the majority score high enough for the other draws too
BATCH_CELLS = 400_000  # of the widest array that scoring makes


class Draw:
    """The views and their blend, on one sample of each class."""

    def __init__(self, majority: Matrix, minority: Matrix) -> None:
        self.columns = telling_columns(majority, minority)
        if len(self.columns):
            self.views = Views(self._dense(majority), self._dense(minority))
            network = Network(weights.HIDDEN, weights.OUTPUT, weights.BENDS)
            self.blend = network.blend(self.views.context)

    def _dense(self, rows: Matrix) -> np.ndarray:
        return np.ascontiguousarray(dense(rows[:, self.columns]), dtype=np.float64)

    def log_odds(self, X: Matrix) -> np.ndarray:
        scores = np.zeros(X.shape[0])  # even odds, if all training rows are the same
        if len(self.columns):
            step = BATCH_CELLS // max(400, len(self.columns)) + 1
            for start in range(0, len(scores), step):
                batch = slice(start, start + step)
                scores[batch] = self.blend(self.views(self._dense(X[batch])))
        return scores


class Pair:
    """Gives the log-odds of the minority against the majority, each given by its row numbers."""

    def __init__(
        self,
        X: Matrix,
        majority: np.ndarray,
        minority: np.ndarray,
        most_draws: int,
        rng: np.random.RandomState,
    ) -> None:
        affordable = max(MOST_COLUMNS_OF_ALL_DRAWS // X.shape[1], 1)
        count = min(max(round(len(majority) / MAJORITY_ROWS), 1), most_draws, affordable)
        majority, minority = rng.permutation(majority), rng.permutation(minority)
        self.draws = [
            Draw(X[sample(majority, MAJORITY_ROWS, n)], X[sample(minority, MINORITY_ROWS, n)])
            for n in range(count)
        ]
        self.high = math.inf
        if count > FIRST_DRAWS:
            usual = mean_log_odds(self.draws[:FIRST_DRAWS], X[majority[-MAJORITY_ROWS:]])
            self.high = np.quantile(usual, 1 - REFINED_SHARE)

    def log_odds(self, X: Matrix) -> np.ndarray:
        """The order matters most among the highest scores, so those get every draw."""
        scores = mean_log_odds(self.draws[:FIRST_DRAWS], X)
        if len(high := np.flatnonzero(scores > self.high)):
            others = mean_log_odds(self.draws[FIRST_DRAWS:], X[high])
            scores[high] += (others - scores[high]) * (1 - FIRST_DRAWS / len(self.draws))
        return scores


def mean_log_odds(draws: list[Draw], X: Matrix) -> np.ndarray:
    return np.mean([draw.log_odds(X) for draw in draws], axis=0)


def sample(shuffled: np.ndarray, size: int, number: int) -> np.ndarray:
    """Return the next rows in turn, sorted so that a class which fits does not depend on a seed."""
    size = min(size, len(shuffled))
    return np.sort(shuffled.take(np.arange(size) + number * size, mode="wrap"))


def telling_columns(majority: Matrix, minority: Matrix) -> np.ndarray:
    """Return the columns that vary; of a wide sparse table, the minority's and the commonest."""
    if isinstance(majority, np.ndarray):
        return np.flatnonzero((np.vstack([majority, minority]) != majority[0]).any(axis=0))
    both = sparse.vstack([majority, minority], "csc")
    varying = np.flatnonzero((both.max(axis=0) != both.min(axis=0)).toarray())
    used = (minority != 0).mean(axis=0) + (majority != 0).mean(axis=0)
    return np.sort(varying[np.argsort(-used[varying], kind="stable")[:MOST_SPARSE_COLUMNS]])
