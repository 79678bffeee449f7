"""The paper's multi-layer perceptron, as a scikit-learn classifier."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, softmax
from sklearn.base import clone
from sklearn.utils import check_random_state

from mixboost.classifiers.base import SoftClassifier
from mixboost.inputs.containers import Container
from mixboost.inputs.encoding import Matrix, dense

ACTIVATIONS = {"relu": lambda z: np.maximum(z, 0), "tanh": np.tanh, "sigmoid": expit}
OUTPUT_UNITS = {"sigmoid": 1, "softmax": 2}
PREDICTION_BLOCK = 4096


class MLP(SoftClassifier):
    """A perceptron trained by Adam on cross-entropy, with hard or soft labels.

    The whole training loop is one XLA program. TensorFlow is imported on the first `fit`;
    predicting needs NumPy alone. Where it is not installed, `fit` raises an ImportError.
    The defaults are the paper's where it gives them.

    Parameters
    ----------
    hidden_layers : int or sequence of int, default=(100,)
        Units in each hidden layer.
    activation : {"relu", "tanh", "sigmoid"}, default="relu"
    dropout : float, default=0.0
        Share of hidden units dropped in training.
    output : {"sigmoid", "softmax"}, default="sigmoid"
        One sigmoid unit, or two softmax units.
    learning_rate : float, default=1e-4
    batch_size : int, default=500
        Rows are reshuffled each epoch, and its last batch may be short.
    epochs : int, default=300
    warm_start : bool, default=False
        Continue from the weights and Adam moments of the previous `fit`.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    weights_ : list of ndarray
        Each layer's kernel, of shape (n_inputs, n_units), then its bias. For two classes.
    members_ : list of MLP
        For more classes: one for each against the rest.

    Examples
    --------
    >>> X, soft_labels = [[-2.0], [-1.0], [1.0], [2.0]], [0.0, 0.2, 0.8, 1.0]
    >>> MLP(learning_rate=0.01, random_state=0).fit(X, soft_labels).predict([[-3], [3]])
    array([0, 1])
    """

    def __init__(
        self,
        *,
        hidden_layers: int | Sequence[int] = (100,),
        activation: str = "relu",
        dropout: float = 0.0,
        output: str = "sigmoid",
        learning_rate: float = 1e-4,
        batch_size: int = 500,
        epochs: int = 300,
        warm_start: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden_layers = hidden_layers
        self.activation = activation
        self.dropout = dropout
        self.output = output
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.epochs = epochs
        self.warm_start = warm_start
        self.random_state = random_state

    def fit(self, X: Container, y: Container, sample_weight: ArrayLike | None = None) -> Self:
        """Train on X of shape (n_rows, n_features), and hard or soft labels."""
        self._check_parameters()
        rows, targets, row_weights = self._read_training_set(X, y, sample_weight)
        rows = dense(rows)
        if targets.ndim == 2:
            if not (self.warm_start and hasattr(self, "members_")):
                self.members_ = [clone(self) for _ in self.classes_]
            for member, shares in zip(self.members_, targets.T, strict=True):
                member.fit(rows, shares, row_weights)
            return self

        from mixboost.classifiers import mlp_training  # imports TensorFlow, which takes seconds

        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        if not (self.warm_start and hasattr(self, "state_")):
            sizes = [rows.shape[1], *np.atleast_1d(self.hidden_layers), OUTPUT_UNITS[self.output]]
            self.state_ = mlp_training.State.start(glorot_weights(sizes, rng))
        self.state_ = mlp_training.train(
            self.state_,
            rows,
            targets,
            np.ones(len(rows)) if row_weights is None else row_weights,
            mlp_training.Shuffle.draw(len(rows), self.epochs, rng),
            activation=self.activation,
            dropout=float(self.dropout),
            learning_rate=float(self.learning_rate),
            batch_size=int(self.batch_size),
        )
        if not all(np.isfinite(array).all() for arrays in self.state_[:3] for array in arrays):
            del self.state_, self.classes_
            raise ValueError(
                f"Training overflowed: X holds values up to {np.abs(rows).max():.3g}. Scale its "
                "columns, such as with StandardScaler, or lower the learning_rate."
            )
        self.weights_ = self.state_.weights
        return self

    def _check_parameters(self) -> None:
        sizes = np.atleast_1d(self.hidden_layers)
        rules = {
            "hidden_layers": (
                "positive whole numbers",
                sizes.dtype.kind == "i" and sizes.min() > 0,
            ),
            "activation": (f"one of {list(ACTIVATIONS)}", self.activation in ACTIVATIONS),
            "output": (f"one of {list(OUTPUT_UNITS)}", self.output in OUTPUT_UNITS),
            "dropout": ("at least 0 and below 1", 0 <= self.dropout < 1),
            "learning_rate": ("positive", self.learning_rate > 0),
            "batch_size": ("at least 1", self.batch_size >= 1),
            "epochs": ("at least 1", self.epochs >= 1),
        }
        for name, (rule, holds) in rules.items():
            if not holds:
                raise ValueError(f"{name} must be {rule}, not {getattr(self, name)!r}.")

    def _evaluate(self, X: Matrix) -> tuple[np.ndarray, np.ndarray]:
        if len(self.classes_) > 2:
            log_odds = np.column_stack([member.decision_function(X) for member in self.members_])
            return log_odds, softmax(log_expit(log_odds), axis=1)
        starts = range(0, X.shape[0], PREDICTION_BLOCK)
        log_odds = np.concatenate([self._log_odds(X[at : at + PREDICTION_BLOCK]) for at in starts])
        return log_odds, expit(log_odds)

    def _log_odds(self, units: np.ndarray) -> np.ndarray:
        *hidden, kernel, bias = self.weights_
        for hidden_kernel, hidden_bias in zip(hidden[::2], hidden[1::2], strict=True):
            units = ACTIVATIONS[self.activation](units @ hidden_kernel + hidden_bias)
        logits = units @ kernel + bias
        return logits[:, 0] if self.output == "sigmoid" else logits[:, 1] - logits[:, 0]


def glorot_weights(sizes: Sequence[int], rng: np.random.Generator) -> list[np.ndarray]:
    """Return Glorot-uniform kernels and zero biases, in Keras's order."""
    weights = []
    for inputs, units in pairwise(sizes):
        limit = np.sqrt(6 / (inputs + units))
        weights += [rng.uniform(-limit, limit, (inputs, units)), np.zeros(units)]
    return [array.astype(np.float32) for array in weights]
