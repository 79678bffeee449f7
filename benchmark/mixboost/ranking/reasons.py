"""Why a row ranks high, in the user's own columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mixboost.inputs.cells import Kind
from mixboost.inputs.columns import Feature
from mixboost.ranking.committee import Committees, Rows
from mixboost.wording import shortened

MOST_TRIED, MOST_GIVEN = 40, 3
LEAST_SHARE = 0.2  # of the strongest reason's effect
ROWS_AT_ONCE = 200


class Reasons:
    """A column's effect is the mean of two changes of the score: from giving the row the usual
    value there, and from giving the usual row this row's value.
    """

    def __init__(self, features: Sequence[Feature], y: np.ndarray) -> None:
        self.features = features
        self.usual_rows = [usual_row(feature, y) for feature in features]
        self.usual = np.array([f.values[r] for f, r in zip(features, self.usual_rows, strict=True)])
        self.tried = min(len(features), MOST_TRIED)
        self.y = y

    @property
    def trials_per_row(self) -> int:
        return 2 * (self.tried + 1)

    def given(
        self, committees: Committees, rows: Rows, top: np.ndarray, written: Sequence[Feature]
    ) -> list[str]:
        """A line for each of the `top` rows, whose cells are those of `written`."""
        lines = []
        for batch in np.split(top, range(ROWS_AT_ONCE, len(top), ROWS_AT_ONCE)):
            columns = self._candidates(rows.X[batch])
            effects = self._effects(committees, rows.take(batch), columns)
            for row, its_columns, its_effects in zip(batch, columns, effects, strict=True):
                strongest = np.argsort(-its_effects, kind="stable")[:MOST_GIVEN]
                is_reason = its_effects[strongest] > max(LEAST_SHARE * its_effects.max(), 0)
                named = [
                    self._named(at, written[at], row) for at in its_columns[strongest[is_reason]]
                ]
                lines.append("; ".join(named) or "no single column")
        return lines

    def _candidates(self, X: np.ndarray) -> np.ndarray:
        """Of a wide table, the columns in which a row is most like the known positives."""
        if len(self.features) <= MOST_TRIED:
            return np.tile(np.arange(X.shape[1]), (len(X), 1))
        telling = np.column_stack(
            [
                rarity(f, self.y, values) * (1 + rarity(f, self.y, f.values[self.y == 1]).mean())
                for f, values in zip(self.features, X.T, strict=True)
            ]
        )
        return np.argsort(-telling, axis=1, kind="stable")[:, :MOST_TRIED]

    def _effects(self, committees: Committees, rows: Rows, columns: np.ndarray) -> np.ndarray:
        # For each row: with no column changed, and then with each in turn.
        changed = np.zeros((len(columns), 1 + self.tried, len(self.features)), bool)
        np.put_along_axis(changed[:, 1:], columns[:, :, None], True, axis=2)
        own = rows.X[:, None]
        trials = np.hstack([np.where(changed, self.usual, own), np.where(changed, own, self.usual)])
        seated = rows.take(np.arange(len(columns)).repeat(self.trials_per_row))
        scores = committees.scores(seated._replace(X=trials.reshape(seated.X.shape)))
        removed, added = np.hsplit(scores.reshape(len(columns), -1), 2)
        effects = (removed[:, :1] - removed[:, 1:] + added[:, 1:] - added[:, :1]) / 2
        is_usual = (self.usual == rows.X) | (np.isnan(rows.X) & np.isnan(self.usual))
        return np.where(np.take_along_axis(is_usual, columns, axis=1), 0, effects)

    def _named(self, at: int, written: Feature, row: int) -> str:
        usual = cell_text(self.features[at], self.usual_rows[at])
        return f"{self.features[at].name} = {cell_text(written, row)} (usually {usual})"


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
