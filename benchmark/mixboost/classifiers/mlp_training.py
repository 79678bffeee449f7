"""Every epoch of an MLP's training as one XLA program.

XLA compiles once per input shape, so rows and columns are padded to a few sizes and the true
counts are passed as tensors. A batch is summed over chunks, so a short one costs less.
Activations are held as units by rows: XLA's products are fastest where the last axis fills whole
vector registers, which a chunk's size can be made to do and a layer's cannot.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple, Self

import numpy as np

try:
    import tensorflow as tf
except ModuleNotFoundError as error:
    if error.name != "tensorflow":  # a broken installation has a better message of its own
        raise
    raise ImportError(
        "Training the MLP needs TensorFlow, which is not installed. It has no wheel for some "
        "machines, such as Intel Macs; elsewhere, run `pip install tensorflow`. The other "
        "classifiers and SWIM work without it, and so does MixBoost with another guide, as in "
        "MixBoost(classifier=GaussianNB()), or with selection='random'.",
        name="tensorflow",
    ) from error

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7
CHUNK_ROWS, TAIL_ROWS, DROPOUT_CHUNK_ROWS = 256, 64, 250
SMALLEST_PADDED_ROWS = 4096
VECTOR = 16  # float32 values in the widest registers

Tensors = list[tf.Tensor]


class State(NamedTuple):
    """The weights, with Adam's two moments and its step count."""

    weights: list[np.ndarray]
    first_moments: list[np.ndarray]
    second_moments: list[np.ndarray]
    steps: int

    @classmethod
    def start(cls, weights: list[np.ndarray]) -> Self:
        zeros = [np.zeros_like(array) for array in weights]
        return cls(weights, zeros, zeros, 0)


class Shuffle(NamedTuple):
    """Every epoch's row order, in memory that does not grow with rows times epochs.

    Epoch e visits `order[(strides[e] * i + offsets[e]) % n]` for i = 0..n-1. As `order` is
    uniformly random and each stride is coprime to n, so is each epoch's permutation.
    """

    order: np.ndarray
    strides: np.ndarray
    offsets: np.ndarray
    dropout_seed: int

    @classmethod
    def draw(cls, rows: int, epochs: int, rng: np.random.Generator) -> Self:
        coprime = np.flatnonzero(np.gcd(np.arange(rows), rows) == 1)
        return cls(
            rng.permutation(rows),
            rng.choice(coprime, epochs),
            rng.integers(rows, size=epochs),
            int(rng.integers(2**31)),
        )


def train(
    state: State,
    X: np.ndarray,
    targets: np.ndarray,
    row_weights: np.ndarray,
    shuffle: Shuffle,
    *,
    activation: str,
    dropout: float,
    learning_rate: float,
    batch_size: int,
) -> State:
    """Run Adam from `state` for as many epochs as `shuffle` holds."""
    rows, features = X.shape
    padded_rows = max(SMALLEST_PADDED_ROWS, 2 ** math.ceil(math.log2(rows)))
    padded_columns = padded_width(features)

    # A column of ones turns the first bias into one more row of the first kernel.
    inputs = np.zeros((padded_rows, padded_columns), np.float32)
    inputs[:rows, :features], inputs[:rows, features] = X[shuffle.order], 1
    labels = np.zeros((2, padded_rows), np.float32)
    labels[:, :rows] = targets[shuffle.order], row_weights[shuffle.order]

    def pack(arrays: list[np.ndarray]) -> list[np.ndarray]:
        padding = np.zeros((padded_columns - features - 1, len(arrays[1])), np.float32)
        return [np.vstack([arrays[0], arrays[1], padding]).T, *arrays[2:]]

    def unpack(tensors: Tensors) -> list[np.ndarray]:
        first, *rest = (tensor.numpy() for tensor in tensors)
        return [first.T[:features], first.T[features], *rest]

    packed = [pack(arrays) for arrays in state[:3]]
    shapes = tuple(array.shape for array in packed[0])
    loop = compiled_loop(activation, dropout, batch_size, padded_rows, len(shuffle.strides), shapes)
    *trained, steps = loop(
        inputs,
        labels,
        packed,
        np.stack([shuffle.strides, shuffle.offsets], axis=1),
        np.array([rows, state.steps, shuffle.dropout_seed]),
        np.float32(learning_rate),
    )
    weights, first_moments, second_moments = map(unpack, trained)
    return State(weights, first_moments, second_moments, int(steps))


def round_up(size: int, step: int) -> int:
    return math.ceil(size / step) * step


def padded_width(features: int) -> int:
    # On wide tables, a part-filled register costs more than the zeros that would fill it.
    return round_up(features + 1, 4 if features < 3 * VECTOR else VECTOR)


def chunk_sizes(batch_size: int, dropout: float) -> list[int]:
    """Return the size of the chunks that cover most of a batch, then of any for the rest."""
    most = DROPOUT_CHUNK_ROWS if dropout else CHUNK_ROWS
    even = math.ceil(batch_size / math.ceil(batch_size / most))
    if dropout:  # masks are drawn chunk by chunk, so other sizes would give another model
        return [even]
    return [round_up(even, VECTOR), TAIL_ROWS] if even > TAIL_ROWS else [even]


@cache
def compiled_loop(
    activation: str,
    dropout: float,
    batch_size: int,
    padded_rows: int,
    epoch_count: int,
    weight_shapes: tuple[tuple[int, int], ...],
) -> Callable:
    sizes = chunk_sizes(batch_size, dropout)

    def log_odds(weights: Tensors, x: tf.Tensor, seed: tf.Tensor) -> tf.Tensor:
        z = tf.matmul(weights[0], x, transpose_b=True)
        for layer, (kernel, bias) in enumerate(zip(weights[1::2], weights[2::2], strict=True)):
            units = getattr(tf.nn, activation)(z)
            if dropout:
                kept = random_bits(units.shape, seed + layer) >= int(dropout * 2**32)
                units *= tf.where(kept, 1 / (1 - dropout), 0.0)
            z = tf.matmul(kernel, units, transpose_a=True) + bias[:, None]
        return z[0] if z.shape[0] == 1 else z[1] - z[0]

    def loop(
        inputs: tf.Tensor,
        labels: tf.Tensor,
        start: list[Tensors],
        epochs: tf.Tensor,
        counts: tf.Tensor,
        learning_rate: tf.Tensor,
    ) -> list:
        rows, first_step, dropout_seed = tf.unstack(counts)
        targets, row_weights = tf.unstack(labels)
        batches = (rows + batch_size - 1) // batch_size

        def gradients(weights: Tensors, step: tf.Tensor) -> Tensors:
            stride, offset = tf.unstack(tf.gather(epochs, (step - first_step) // batches))
            begin = (step - first_step) % batches * batch_size
            end = tf.minimum(begin + batch_size, rows)

            def add_chunk(size: int, at: tf.Tensor, totals: Tensors) -> tuple:
                positions = at + tf.range(size, dtype=tf.int64)
                picked = tf.cast(tf.truncatemod(stride * positions + offset, rows), tf.int32)
                share = tf.where(positions < end, tf.gather(row_weights, picked), 0.0)
                with tf.GradientTape() as tape:
                    tape.watch(weights)
                    seed = dropout_seed + (step * batch_size + at - begin) * len(weights)
                    z = log_odds(weights, tf.gather(inputs, picked), seed)
                # The derivative of each row's cross-entropy with respect to its log-odds.
                slope = (tf.sigmoid(z) - tf.gather(targets, picked)) * share
                parts = tape.gradient(z, weights, slope)
                return at + size, [a + b for a, b in zip(totals, parts, strict=True)]

            def fits(size: int, at: tf.Tensor, _: Tensors) -> tf.Tensor:
                """Tell whether this size wastes no more rows than the smallest would."""
                return end - at > size - sizes[-1]

            now = begin, [tf.zeros_like(array) for array in weights]
            for size in sizes:
                now = tf.while_loop(partial(fits, size), partial(add_chunk, size), now)
            return [total / tf.cast(end - begin, tf.float32) for total in now[1]]

        def adam_step(weights: Tensors, first: Tensors, second: Tensors, step: tf.Tensor) -> list:
            slopes = gradients(weights, step)
            t = tf.cast(step + 1, tf.float32)
            rate = learning_rate * tf.sqrt(1 - BETA_2**t) / (1 - BETA_1**t)
            first = [m + (g - m) * (1 - BETA_1) for m, g in zip(first, slopes, strict=True)]
            second = [v + (g * g - v) * (1 - BETA_2) for v, g in zip(second, slopes, strict=True)]
            weights = [
                w - rate * m / (square_root(v) + EPSILON)
                for w, m, v in zip(weights, first, second, strict=True)
            ]
            return [weights, first, second, step + 1]

        last_step = first_step + batches * epochs.shape[0]
        return tf.while_loop(lambda *now: now[-1] < last_step, adam_step, [*start, first_step])

    return tf.function(loop, jit_compile=True, autograph=False).get_concrete_function(
        tf.TensorSpec([padded_rows, weight_shapes[0][1]]),
        tf.TensorSpec([2, padded_rows]),
        [[tf.TensorSpec(shape) for shape in weight_shapes]] * 3,
        tf.TensorSpec([epoch_count, 2], tf.int64),
        tf.TensorSpec([3], tf.int64),
        tf.TensorSpec([]),
    )


def square_root(values: tf.Tensor) -> tf.Tensor:
    """On narrow tables, tf.sqrt would take a tenth of the whole fit."""
    return values * tf.math.rsqrt(values + 1e-36)


def random_bits(shape: tf.TensorShape, seed: tf.Tensor) -> tf.Tensor:
    """Return uniform uint32 values. TensorFlow's own generators would triple a fit's time."""

    def scramble(bits: tf.Tensor) -> tf.Tensor:
        for shift, multiplier in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):  # MurmurHash3's
            bits = (bits ^ tf.bitwise.right_shift(bits, shift)) * multiplier
        return bits

    counters = np.arange(shape.num_elements(), dtype=np.uint32).reshape(shape, order="F")
    return scramble(scramble(tf.cast(seed, tf.uint32)) + counters)
