"""One warm MLP fit, ours against `keras.Model.fit` with the same settings."""

import timeit

import keras
import numpy as np

from mixboost.classifiers import MLP

ROWS, FEATURES = 1290, 37  # PC4 once it is oversampled

rng = np.random.default_rng(0)
X, y = rng.normal(size=(ROWS, FEATURES)), rng.random(ROWS)
layers = [
    keras.Input([FEATURES]),
    keras.layers.Dense(100, "relu"),
    keras.layers.Dense(1, "sigmoid"),
]
model = keras.Sequential(layers)
model.compile(keras.optimizers.Adam(1e-4), "binary_crossentropy")
model.fit(X, y, batch_size=500, epochs=2, verbose=0)
MLP().fit(X, y)

theirs = timeit.timeit(lambda: model.fit(X, y, batch_size=500, epochs=300, verbose=0), number=1)
ours = timeit.timeit(lambda: MLP().fit(X, y), number=10) / 10
print(
    f"Warm MLP fit on {ROWS} x {FEATURES}: keras.Model.fit {theirs:.2f} s, "
    f"mixboost {ours:.3f} s, {theirs / ours:.0f} times faster"
)
