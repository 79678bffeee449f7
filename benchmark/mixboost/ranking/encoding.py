"""Few columns for a category of many levels, or for text, where dozens would drown the signal."""

from dataclasses import replace

import numpy as np
from scipy.special import bdtrc

from mixboost.data.task import Task
from mixboost.inputs.levels import LevelEncoder

FEW_LEVELS = 8
FALSE_LEVEL_RATE = 0.02  # the chance that any level of the table is kept by coincidence
FALSE_TEXT_RATE = 0.2
MIN_Z = 2.5
MIN_POSITIVES_TO_TEST_TEXT = 3
MAX_POSITIVES_TO_TEST_TEXT = 100
PERMUTATIONS = 200

# For the position of each column of free text: a row of numbers for each text, and one for a gap.
type Embeddings = dict[int, np.ndarray]


def embed_texts(task: Task, fitted_rows: int) -> Embeddings:
    """Embed every text once, by an encoder that knows the table's own rows and no label."""
    embeddings = {}
    for at in task.texts:
        texts = task.levels[at]
        encoder = LevelEncoder(task.X[:fitted_rows, at], texts, is_text=True)
        embeddings[at] = encoder.transform(np.append(np.arange(len(texts)), np.nan), texts)
    return embeddings


class ColumnEncoder:
    """Keeps the levels and the texts that the given positives share beyond chance.

    The other levels of a column are merged. If the positives' levels are unusually rare or common,
    how common a row's level is becomes a column.
    A level that the task lacks must not make a new row stand out. So it counts as the commonest
    of a few, and as one of the rarest of many.
    """

    def __init__(self, task: Task, positives: np.ndarray, embeddings: Embeddings) -> None:
        self.levels = dict(task.levels)
        self.recodings: dict[int, np.ndarray] = {}
        self.added: dict[int, np.ndarray] = {}  # new columns, by the code of a level
        self.embeddings: Embeddings = {}
        for at, names in task.levels.items():
            codes = level_codes(task.X[:, at], len(names))
            counts = np.bincount(codes, minlength=len(names) + 1)
            if at in embeddings:
                self._keep_levels(at, len(counts), kept=np.arange(0))
                if task.X.shape[1] == 1 or are_alike(embeddings[at], codes, positives):
                    self.embeddings[at] = self.added[at] = embeddings[at]
            elif np.count_nonzero(counts) <= FEW_LEVELS:
                known = np.where(counts > 0, np.arange(len(counts)), counts.argmax())
                self.recodings[at] = np.where(known < len(names), known, np.nan)
            else:
                kept = shared_levels(counts, codes[positives], len(task.levels))
                self._keep_levels(at, len(counts), kept)
                commonness = np.log(np.maximum(counts, counts[counts > 0].min()))
                if task.X.shape[1] == 1 or differ(commonness[codes], positives):
                    self.added[at] = commonness

    def _keep_levels(self, at: int, level_count: int, kept: np.ndarray) -> None:
        self.recodings[at] = np.zeros(level_count)
        self.recodings[at][kept] = 1 + np.arange(len(kept))
        self.levels[at] = tuple(map(str, range(1 + len(kept))))

    def transform(self, X: np.ndarray) -> np.ndarray:
        recoded = X.copy()
        added = []
        for at, recoding in self.recodings.items():
            codes = level_codes(X[:, at], len(recoding) - 1)
            recoded[:, at] = recoding[codes]
            if at in self.added:
                added.append(self.added[at][codes])
        return np.column_stack([recoded, *added])

    def part_of(self, task: Task, rows: np.ndarray) -> Task:
        return replace(
            task,
            X=self.transform(task.X[rows]),
            y=task.y[rows],
            levels=self.levels,
            groups=None if task.groups is None else task.groups[rows],
            times=None,
            texts=(),
        )


def shared_levels(counts: np.ndarray, of_positives: np.ndarray, columns: int) -> np.ndarray:
    """Return the levels that more positives have than chance explains, by a binomial test."""
    shared = np.bincount(of_positives, minlength=len(counts))
    p_values = bdtrc(shared - 1, len(of_positives), counts / counts.sum())
    best = np.argsort(p_values, kind="stable")[: FEW_LEVELS - 1]
    limit = FALSE_LEVEL_RATE / (np.count_nonzero(counts) * columns)
    return best[(shared[best] > 1) & (p_values[best] < limit)]


def differ(values: np.ndarray, positives: np.ndarray) -> bool:
    """Tell whether the positives' mean is further from that of all rows than chance explains."""
    shift = abs(values[positives].mean() - values.mean())
    return shift * np.sqrt(len(positives)) > MIN_Z * values.std()


def are_alike(embedding: np.ndarray, codes: np.ndarray, positives: np.ndarray) -> bool:
    """Tell whether the positives' texts lie to one side of the rest, by a permutation test."""
    if len(positives) < MIN_POSITIVES_TO_TEST_TEXT:
        return True
    positives = positives[:MAX_POSITIVES_TO_TEST_TEXT]
    drawn = np.random.default_rng(0).integers(len(codes), size=(PERMUTATIONS, len(positives)))
    sets = embedding[codes[np.vstack([positives, drawn])]]
    sets = (sets - sets[1:].mean(axis=(0, 1))) / (sets[1:].std(axis=(0, 1)) + 1e-9)
    # The sum over pairs of different rows, so that one odd text is no likeness.
    likeness = (sets.sum(axis=1) ** 2).sum(axis=1) - (sets**2).sum(axis=(1, 2))
    return bool((likeness[1:] >= likeness[0]).mean() < FALSE_TEXT_RATE)


def level_codes(values: np.ndarray, levels: int) -> np.ndarray:
    """Return whole numbers, with a gap as one more level."""
    return np.nan_to_num(values, nan=levels).astype(int)
