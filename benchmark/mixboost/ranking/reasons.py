"""Why a row ranks high, in the user's own columns."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.special import bdtrc

from mixboost.inputs.cells import Kind
from mixboost.inputs.columns import Feature
from mixboost.inputs.levels import WORD
from mixboost.ranking.candidates import Candidates
from mixboost.ranking.committee import Rows
from mixboost.ranking.ranker import Ranker
from mixboost.wording import shortened

MAX_COLUMNS_TRIED = 40
MAX_REASONS = 3
MIN_SHARE = 0.2  # of the strongest reason's effect
CELLS_AT_ONCE = 1_000_000
MAX_WORDS = 3
SAMPLE_TEXTS = 5_000
MAX_WORD_P_VALUE = 0.1


class Reasons:
    """Explains the `top` rows, whose places in their own file are `places`.

    A column's effect is the mean of two changes of the score: from giving the row the usual
    value there, and from giving the usual row this row's value.

    Attributes
    ----------
    lines : list of str
        For each row, its strongest columns.
    column_shares : dict of Feature to float
        Each column's share of all the effects that raise those rows, largest first.
    """

    def __init__(
        self, candidates: Candidates, ranker: Ranker, top: Rows, places: np.ndarray
    ) -> None:
        self.features = candidates.table.features
        self.written = candidates.features
        self.ranker = ranker
        self.y = ranker.task.y[: candidates.table_rows]
        self.usual_rows = [usual_row(feature, self.y) for feature in self.features]
        self.words = {}
        of_table = ranker.ordinary[ranker.ordinary < candidates.table_rows]
        for at in ranker.task.texts:
            # Texts seldom repeat, so the usual one is that of a row in the middle of the list.
            self.usual_rows[at] = of_table[len(of_table) // 2]
            self.words[at] = word_p_values(ranker.task.X[:, at], self.written[at], ranker.task.y)
        self.usual = ranker.task.X[self.usual_rows, np.arange(len(self.features))]

        self.lines: list[str] = []
        totals = np.zeros(len(self.features))
        tried = self._columns_to_try(top.X)
        step = CELLS_AT_ONCE // (tried.shape[1] * len(self.features)) + 1
        for start in range(0, len(places), step):
            batch = np.arange(len(places))[start : start + step]
            columns = tried[batch]
            effects = self._effects(top.take(batch), columns)
            np.add.at(totals, columns, effects.clip(min=0))
            self.lines += map(self._line, places[batch], columns, effects, strict=True)
        self.column_shares = {
            self.features[at]: totals[at] / totals.sum()
            for at in np.argsort(-totals, kind="stable")
            if totals[at] > 0
        }

    def _columns_to_try(self, X: np.ndarray) -> np.ndarray:
        """Of a wide table, return the columns in which a row is most like the positives."""
        if len(self.features) <= MAX_COLUMNS_TRIED:
            return np.tile(np.arange(X.shape[1]), (len(X), 1))
        promise = np.empty(X.shape)
        for at, feature in enumerate(self.features):
            of_positives = rarity(feature, self.y, feature.values[self.y == 1]).mean()
            promise[:, at] = rarity(feature, self.y, X[:, at]) * (1 + of_positives)
        return np.argsort(-promise, axis=1, kind="stable")[:, :MAX_COLUMNS_TRIED]

    def _effects(self, rows: Rows, columns: np.ndarray) -> np.ndarray:
        row_count, tried = columns.shape
        # For each row: with no column changed, and then with each in turn.
        changed = np.zeros((row_count, 1 + tried, len(self.features)), bool)
        np.put_along_axis(changed[:, 1:], columns[:, :, None], True, axis=2)
        own = rows.X[:, None]
        trials = np.hstack([np.where(changed, self.usual, own), np.where(changed, own, self.usual)])
        repeated = rows.take(np.arange(row_count).repeat(trials.shape[1]))
        scores = self.ranker.scores(repeated._replace(X=trials.reshape(repeated.X.shape)))
        removed, added = np.hsplit(scores.reshape(row_count, -1), 2)
        effects = (removed[:, :1] - removed[:, 1:] + added[:, 1:] - added[:, :1]) / 2
        is_usual = (self.usual == rows.X) | (np.isnan(rows.X) & np.isnan(self.usual))
        return np.where(np.take_along_axis(is_usual, columns, axis=1), 0, effects)

    def _line(self, row: int, columns: np.ndarray, effects: np.ndarray) -> str:
        strongest = np.argsort(-effects, kind="stable")[:MAX_REASONS]
        is_reason = effects[strongest] > max(MIN_SHARE * effects.max(), 0)
        reasons = [self._reason(at, row) for at in columns[strongest[is_reason]]]
        return "; ".join(reasons) or "no single column"

    def _reason(self, at: int, row: int) -> str:
        name = self.features[at].name
        written = self.written[at]
        if at not in self.words:
            usual = cell_text(self.features[at], self.usual_rows[at])
            return f"{name} = {cell_text(written, row)} (usually {usual})"
        p_values = self.words[at]
        words = [word for word in words_in(written, written.values[row]) if word in p_values]
        if not words:
            return f"{name} = {cell_text(written, row)}"
        best = sorted(words, key=p_values.__getitem__)[:MAX_WORDS]
        return f"{name} has {', '.join(repr(shortened(word)) for word in words if word in best)}"


def words_in(text: Feature, code: float) -> list[str]:
    return [] if np.isnan(code) else list(dict.fromkeys(re.findall(WORD, text.levels[int(code)])))


def word_p_values(codes: np.ndarray, text: Feature, y: np.ndarray) -> dict[str, float]:
    """Return the words that the positives use more than other rows, with a binomial p-value."""
    positives = codes[y == 1][:SAMPLE_TEXTS]
    others = np.random.default_rng(0).permutation(codes[y == 0])[:SAMPLE_TEXTS]
    in_positives = Counter(word for code in positives for word in words_in(text, code))
    in_others = Counter(word for code in others for word in words_in(text, code))
    p_values = {
        word: bdtrc(count - 1, len(positives), (in_others[word] + 1) / (len(others) + 1))
        for word, count in in_positives.items()
    }
    return {word: p_value for word, p_value in p_values.items() if p_value < MAX_WORD_P_VALUE}


def usual_row(feature: Feature, y: np.ndarray) -> int:
    """An ordinary row with the commonest category or the median; or with a gap, if most have."""
    ordinary = np.flatnonzero(y == 0)
    values = feature.values[ordinary]
    gaps = np.isnan(values)
    if gaps.mean() > 0.5:
        return int(ordinary[gaps.argmax()])
    if feature.levels:
        usual = float(np.bincount(values[~gaps].astype(int)).argmax())
    else:
        usual = np.quantile(values[~gaps], 0.5, method="lower")
    return int(ordinary[(values == usual).argmax()])


def rarity(feature: Feature, y: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Minus the log of the share of ordinary rows with each value, or with one as extreme."""
    ordinary = np.sort(feature.values[y == 0])
    below, up_to = ordinary.searchsorted(values), ordinary.searchsorted(values, "right")
    counts = np.minimum(up_to, len(ordinary) - below)
    counts = np.where(np.isnan(values) | bool(feature.levels), up_to - below, counts)
    return -np.log((counts + 1) / (len(ordinary) + 1))


def cell_text(feature: Feature, row: int) -> str:
    """A cell as the user wrote it."""
    value = feature.values[row]
    if np.isnan(value):
        return "empty"
    if feature.column.declared and not feature.column.is_text:
        one_cell = replace(feature.column, cells=feature.column.cells[row : row + 1])
        return str(one_cell.as_written()[0]).removesuffix(" 00:00:00")
    cell = feature.column.cells[int(row)].as_py()
    is_computed = not feature.column.is_text or (feature.kind is Kind.NUMBERS and len(cell) > 15)
    if is_computed:
        return f"{value:.0f}" if 1e5 <= abs(value) < 1e16 else f"{value:.6g}"
    return shortened(cell)
