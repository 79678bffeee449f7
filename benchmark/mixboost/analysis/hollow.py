"""Rivals that are no test of a newcomer: they did nothing, learned nothing, or repeat another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixboost.analysis.standings import Standings
from mixboost.scores import ADDED_NOTHING, METRICS

NEARLY_ALL = 0.9
RANKING = ("roc_auc", "average_precision")
HARDLY_ABOVE_CHANCE = 0.55


@dataclass(frozen=True)
class Hollow:
    idle_share: pd.Series  # of each method's cells
    constant_share: pd.Series  # of the cells of each method with each classifier
    idle: list[str]  # in nearly all its cells
    constant: list[str]  # in every cell that it enters with
    twins: dict[str, str]  # a method, and an earlier one with the same score on every split

    @property
    def uncounted(self) -> set[str]:
        return {*self.idle, *self.constant, *self.twins}


def hollow(found: Standings, order: Sequence[str]) -> Hollow:
    """Of twins, the first in `order` stands for the rest."""
    cells = found.cube.cells
    one_class = gives_one_class(cells)
    flat = one_class & (cells["roc_auc"] == 0.5)
    cells = cells.assign(idle=cells["status"] == ADDED_NOTHING, constant=flat)
    idle_share = cells.groupby("method", sort=False)["idle"].mean()
    idle = list(idle_share.index[idle_share >= NEARLY_ALL])
    always = found.overall(one_class if depends_on_threshold(found.metric) else flat) == 1
    always &= METRICS[found.metric].formula is not None  # new rows owe nothing to the model
    constant = [name for name in found.methods[always] if name not in idle]
    first_with: dict[bytes, str] = {}
    twins = {}
    for name in order:
        if name in found.methods and name not in idle and name not in constant:
            scores = np.nan_to_num(found.scores[found.methods.get_loc(name)])
            if (first := first_with.setdefault(scores.tobytes(), name)) != name:
                twins[name] = first
    constant_share = cells.groupby(["method", "classifier"], sort=False)["constant"].mean()
    return Hollow(idle_share, constant_share, idle, constant, twins)


def depends_on_threshold(metric: str) -> bool:
    return metric not in RANKING and not METRICS[metric].needs_probabilities


def gives_one_class(cells: pd.DataFrame) -> pd.Series:
    """Return a mask of the cells whose model predicts one class for every row."""
    return (cells["g_mean"] == 0) & (cells["mcc"] == 0)


def has_nothing_to_cut(found: Standings, method: str) -> bool:
    """Tell whether its models rank like chance, or in two steps as an unpruned tree does."""
    cells = found.cube.cells
    auc, accuracy = (
        found.overall(cells[name])[method] for name in ("roc_auc", "balanced_accuracy")
    )
    return bool(auc < HARDLY_ABOVE_CHANCE or (auc < 1 and abs(auc - accuracy) < 1e-6))
