"""Fit few-shot's network to some lessons."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf
from few_shot.lessons import IS_MINORITY, TESTED, Lesson
from scipy.optimize import minimize_scalar

from mixboost.classifiers.few_shot.network import Network

HIDDEN_UNITS, HINGES = 16, 12
STEPS, BATCH, RATE, DECAY = 8_000, 128, 0.01, 7e-4


def log_odds(network: Network, lessons: Sequence[Lesson]) -> np.ndarray:
    return np.array([network.blend(each.context)(each.views) for each in lessons])


def loss(matrices: list[tf.Variable], contexts: tf.Tensor, views: tf.Tensor) -> tf.Tensor:
    """`Network` for a batch of lessons, then 0.3 × log loss less a g-mean with smoothed steps."""
    hidden, output, bends = matrices
    found = tf.tanh(contexts @ hidden[:-1] + hidden[-1]) @ output[:-1] + output[-1]
    sizes = [bends.shape[0], 1, bends.shape[1], bends.shape[1]]
    weights, intercept, offsets, gains = tf.split(found[:, None], sizes, axis=2)
    hinges = tf.nn.relu(views @ bends + offsets)
    z = tf.reduce_sum(tf.concat([views * weights, hinges * gains], 2), 2) + intercept[:, 0]

    called = tf.sigmoid(2 * z)
    specificity = 1.02 - tf.reduce_mean(called[:, :TESTED], 1)
    recall = 0.02 + tf.reduce_mean(called[:, TESTED:], 1)
    log_loss = tf.reduce_mean(tf.nn.softplus(z) - IS_MINORITY * z)
    size = sum(map(tf.nn.l2_loss, (hidden[:-1], output[:-1], bends / 2)))
    return 0.3 * log_loss - tf.reduce_mean(tf.sqrt(specificity * recall)) + DECAY * size


def learn(lessons: Sequence[Lesson], hinges: int = HINGES) -> Network:
    rng = np.random.default_rng(0)
    contexts = np.array([each.context for each in lessons])
    views = np.array([each.views for each in lessons])
    centre, spread = contexts.mean(axis=0), contexts.std(axis=0) + 1e-6
    inputs = ((contexts - centre) / spread).astype(np.float32)

    count = views.shape[2]
    start = [
        rng.normal(0, 0.5 / np.sqrt(inputs.shape[1]), (inputs.shape[1] + 1, HIDDEN_UNITS)),
        np.zeros((HIDDEN_UNITS + 1, count + 1 + 2 * hinges)),
        rng.normal(0, 1 / np.sqrt(count), (count, hinges)),
    ]
    matrices = [tf.Variable(matrix, dtype=tf.float32) for matrix in start]
    rate = tf.keras.optimizers.schedules.CosineDecay(
        0.0, STEPS, warmup_target=RATE, warmup_steps=50
    )
    adam = tf.keras.optimizers.Adam(rate, beta_2=0.99)
    adam.build(matrices)

    @tf.function(jit_compile=True)
    def step(contexts: tf.Tensor, views: tf.Tensor) -> None:
        with tf.GradientTape() as tape:
            value = loss(matrices, contexts, views)
        adam.apply(tape.gradient(value, matrices))

    for batch in rng.choice(len(lessons), (STEPS, BATCH)):
        step(inputs[batch], views[batch])

    # Fold the standardising of the context into the first layer.
    hidden, output, bends = (matrix.numpy().astype(np.float64) for matrix in matrices)
    hidden[:-1] /= spread[:, None]
    hidden[-1] -= centre @ hidden[:-1]
    # The g-mean rewards overconfidence. One factor undoes it and changes no prediction.
    margins = log_odds(Network(hidden, output, bends), lessons) * (2 * IS_MINORITY - 1)
    best = minimize_scalar(lambda factor: np.logaddexp(0, -factor * margins).mean(), bounds=(0, 2))
    is_offset = np.repeat([False, True, False], [count + 1, hinges, hinges])
    return Network(hidden, output * np.where(is_offset, 1, best.x), bends)
