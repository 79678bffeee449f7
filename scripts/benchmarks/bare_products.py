"""The MLP fits of one seed of the Table II grid, against their bare matrix products in XLA.

A step cannot do without two products, one forward and one for the first kernel's gradient. They
are timed in the MLP's own layout, in full chunks only. Compilation is left out of both sides.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
import tensorflow as tf
from plain_grid import K, mixboost, unguided_sets

from mixboost.classifiers import MLP
from mixboost.classifiers.mlp_training import CHUNK_ROWS, padded_width
from mixboost.data.catalogue import load_tasks
from mixboost.data.task import Task
from mixboost.experiment.splits import make_split
from mixboost.over_sampling.mixboost import shares

UNITS, EPOCHS, SEED = 100, 300, 0


@tf.function(jit_compile=True, autograph=False)
def products(kernel: tf.Tensor, x: tf.Tensor, chunks: tf.Tensor) -> tf.Tensor:
    def step(done: tf.Tensor, kernel: tf.Tensor) -> tuple:
        return done + 1, tf.matmul(kernel, x, transpose_b=True) @ x

    return tf.while_loop(lambda done, _: done < chunks, step, (0, kernel))[1]


def bare_fit(X: np.ndarray, _: np.ndarray) -> None:
    width, chunks = padded_width(X.shape[1]), round(len(X) * EPOCHS / CHUNK_ROWS)
    products(tf.ones([UNITS, width]), tf.eye(CHUNK_ROWS, width), tf.constant(chunks)).numpy()


def fitted_sets(task: Task) -> list[tuple]:
    """Return each distinct training set, with those of EW-selection's rounds."""
    X, y, *_ = make_split(task, K, SEED)
    distinct = {rows.tobytes(): (rows, t) for rows, t in unguided_sets(X, y, SEED)}
    rows, t = mixboost(X, y, "nb", SEED)  # the guide changes no shape
    ends = len(X) + np.cumsum(shares(len(X), 5))
    return [*distinct.values(), *((rows[:end], t[:end]) for end in ends)]


def seconds(fit: Callable, X: np.ndarray, t: np.ndarray) -> float:
    began = time.process_time()
    fit(X, t)
    return time.process_time() - began


if __name__ == "__main__":
    fits, times = (MLP(hidden_layers=UNITS, epochs=EPOCHS).fit, bare_fit), []
    for task in load_tasks(sys.argv[1:] or ["paper"]):
        sets = fitted_sets(task)
        for fit in fits:
            fit(*sets[0])  # compiles
        times += [[seconds(fit, X, t) for fit in fits] for X, t in sets]
    ours, floor = np.sum(times, axis=0)
    print(
        f"{len(times)} MLP fits: mixboost {ours:.1f} core-seconds, their bare matrix products "
        f"{floor:.1f}, which is {floor / ours:.0%}"
    )
