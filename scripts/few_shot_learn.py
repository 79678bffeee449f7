"""Learn FewShotClassifier's combiner on synthetic tables, and write few_shot/weights.py.

python scripts/few_shot_learn.py
"""

import textwrap
from pathlib import Path

import numpy as np
from few_shot.synthetic import log_uniform, some, synthetic_split
from scipy.optimize import minimize_scalar
from scipy.special import expit

from mixboost.classifiers.few_shot import weights as few_shot_weights
from mixboost.classifiers.few_shot.classifier import MAJORITY_ROWS, combine
from mixboost.classifiers.few_shot.views import Views

TABLES = 12_000
TINY_TABLES = 500  # with fewer than ten majority rows
EASY_TABLES = 1_000  # with the minority moved far away in some columns
TESTED = 48  # test rows of each class in each table
MINORITY_ROWS = (1, 2, 2, 3, 3, 4, 4, 4, 4, 5, 7, 7, 10, 10, 20, None)  # None: 20 to 150
IS_MINORITY = np.repeat([0.0, 1.0], TESTED)
HIDDEN_UNITS, STEPS, BATCH, RATE, DECAY = 16, 8_000, 128, 0.01, 3e-4


def lesson(table: int) -> tuple[np.ndarray, np.ndarray]:
    """Return one table's context, and the views of its test rows."""
    rng = np.random.default_rng([0, table])
    k = MINORITY_ROWS[table % len(MINORITY_ROWS)] or int(log_uniform(rng, 20, 150))
    n = log_uniform(rng, 10, 80) if rng.random() < 0.1 else log_uniform(rng, 80, MAJORITY_ROWS)
    if TABLES <= table < TABLES + TINY_TABLES:
        n = log_uniform(rng, 1, 10)
        k = min(k, int(n))
    majority, minority, X_test = synthetic_split(rng, max(int(n), k), k, TESTED)
    if table >= TABLES + TINY_TABLES:
        d = majority.shape[1]
        gap = log_uniform(rng, 3, 30) * rng.normal(size=d) * some(rng, d) * X_test.std(axis=0)
        minority, X_test = minority + gap, X_test + np.outer(IS_MINORITY, gap)
    views = Views(majority, minority)
    return views.context, views(X_test)


def lessons() -> tuple[np.ndarray, np.ndarray]:
    contexts, scores = zip(*map(lesson, range(TABLES + TINY_TABLES + EASY_TABLES)), strict=True)
    return np.array(contexts), np.array(scores)


def with_ones(array: np.ndarray) -> np.ndarray:
    return np.concatenate([array, np.ones((*array.shape[:-1], 1))], axis=-1)


def loss_gradient(log_odds: np.ndarray) -> np.ndarray:
    """Differentiate 0.3 × log loss - 2 × g-mean, with the g-mean's steps smoothed."""
    called = expit(2 * log_odds)
    specificity = 1.02 - called[:, :TESTED].mean(axis=1, keepdims=True)
    recall = 0.02 + called[:, TESTED:].mean(axis=1, keepdims=True)
    balance = np.sqrt(specificity / recall)
    g_mean = 2 * called * (1 - called) * np.where(IS_MINORITY, balance, -1 / balance)
    return (0.3 * (expit(log_odds) - IS_MINORITY) - 2 * g_mean) / log_odds.size


def learn(contexts: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit the two matrices that `combine` takes, with Adam."""
    rng = np.random.default_rng(0)
    centre, spread = contexts.mean(axis=0), contexts.std(axis=0)
    inputs, scores = with_ones((contexts - centre) / spread), with_ones(scores)
    hidden = rng.normal(0, 0.5 / np.sqrt(inputs.shape[1]), (inputs.shape[1], HIDDEN_UNITS))
    output = np.zeros((HIDDEN_UNITS + 1, scores.shape[2]))
    moments = [np.zeros((2, *matrix.shape)) for matrix in (hidden, output)]
    for step in range(1, STEPS + 1):
        batch = rng.integers(len(inputs), size=BATCH)
        units, views = with_ones(np.tanh(inputs[batch] @ hidden)), scores[batch]
        log_odds = (views @ (units @ output)[:, :, None])[:, :, 0]
        by_weight = (loss_gradient(log_odds)[:, None] @ views)[:, 0]
        by_unit = (by_weight @ output.T * (1 - units**2))[:, :-1]
        gradients = inputs[batch].T @ by_unit, units.T @ by_weight
        rate = RATE * min(step / 50, 1 - step / STEPS)
        for matrix, gradient, moment in zip((hidden, output), gradients, moments, strict=True):
            gradient[:-1] += DECAY * matrix[:-1]
            moment[0] += 0.1 * (gradient - moment[0])
            moment[1] += 0.01 * (gradient**2 - moment[1])
            matrix -= rate * moment[0] / (np.sqrt(moment[1] / (1 - 0.99**step)) + 1e-8)

    # Fold the standardising of the context into the first layer.
    hidden[:-1] /= spread[:, None]
    hidden[-1] -= centre @ hidden[:-1]
    # The g-mean rewards overconfidence. One factor undoes it and changes no prediction.
    margins = np.einsum("trv,tv->tr", scores, combine(contexts, hidden, output))
    margins *= 2 * IS_MINORITY - 1
    best = minimize_scalar(lambda factor: np.logaddexp(0, -factor * margins).mean(), bounds=(0, 2))
    return hidden, output * best.x


def write(hidden: np.ndarray, output: np.ndarray) -> None:
    lines = [
        '"""The combiner of FewShotClassifier. Written by scripts/few_shot_learn.py."""\n',
        "import numpy as np\n",
        "# fmt: off",
    ]
    for name, matrix in (("HIDDEN", hidden), ("OUTPUT", output)):
        lines.append(f"{name} = np.array([")
        for row in matrix:
            numbers = ", ".join(f"{number:.4f}" for number in row)
            lines += textwrap.wrap(
                f"[{numbers}],", 84, initial_indent=" " * 4, subsequent_indent=" " * 5
            )
        lines.append("])")
    Path(few_shot_weights.__file__).write_text("\n".join([*lines, "# fmt: on\n"]))


if __name__ == "__main__":
    write(*learn(*lessons()))
