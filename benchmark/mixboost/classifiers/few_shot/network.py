"""The small network that turns a row's views into log-odds, in a way that suits the task."""

from typing import NamedTuple

import numpy as np


class Blend(NamedTuple):
    """A weighted sum of the views, plus a few hinges, with which one strong view can be enough."""

    weights: np.ndarray
    intercept: np.ndarray
    bends: np.ndarray
    offsets: np.ndarray
    gains: np.ndarray

    def __call__(self, views: np.ndarray) -> np.ndarray:
        hinges = np.maximum(views @ self.bends + self.offsets, 0)
        return views @ self.weights + self.intercept + hinges @ self.gains


class Network(NamedTuple):
    """One hidden layer from a task's context to its blend. A layer's last row is its bias."""

    hidden: np.ndarray
    output: np.ndarray
    bends: np.ndarray  # the direction of each hinge among the views, the same for every task

    def blend(self, context: np.ndarray) -> Blend:
        units = np.tanh(context @ self.hidden[:-1] + self.hidden[-1])
        found = units @ self.output[:-1] + self.output[-1]
        views, hinges = self.bends.shape
        weights, intercept, offsets, gains = np.split(found, np.cumsum([views, 1, hinges]))
        return Blend(weights, intercept, self.bends, offsets, gains)
