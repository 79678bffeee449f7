"""The training rows for a sampler that asks for categories, such as SMOTENC."""

import numpy as np

from mixboost.data.task import Task
from mixboost.errors import ContractError
from mixboost.inputs.encoding import Encoder

MOST_VALUES = 50  # of a column of numbers that is named as a category


class Categories:
    """Has the features in the table's order, numbers scaled and categories as codes.

    The flags for gaps follow them, and are categories too.
    """

    def __init__(self, task: Task, rows: np.ndarray, encoder: Encoder, X: np.ndarray) -> None:
        self.task, self.encoder, self.X = task, encoder, X
        self.width = self.task.X.shape[1]
        flags_start = X.shape[1] - len(encoder.gappy)
        features = np.nan_to_num(self.task.X[rows], nan=-1)
        features[:, self.encoder.numeric] = X[:, : len(self.encoder.numeric)]
        self.coded = np.hstack([features, X[:, flags_start:]])

    def positions(self, chosen: object) -> list[int]:
        """Every categorical column, and those that the user chose by name, index or mask."""
        found = {*self.task.categorical, *range(self.width, self.coded.shape[1])}
        columns = self.task.columns or tuple((str(at), at) for at in range(self.width))
        named = [] if str(chosen) in ("None", "auto") else list(np.array(chosen, object).flat)
        if all(isinstance(each, bool | np.bool_) for each in named):
            named = [at for at, is_chosen in enumerate(named) if is_chosen]
        for each in named:
            matches = [c for at, c in enumerate(columns) if each in (c[0], at)]
            if not matches:
                raise ContractError(f"categorical_features has {each!r}, and no column is that.")
            name, position = matches[0]
            if position is None or position in found:
                continue
            if len(np.unique(self.coded[:, position])) > MOST_VALUES:
                raise ContractError(
                    f"categorical_features has {each!r}, which is the column {name!r} of "
                    "measurements. Count the table's columns from 0, without the target; or "
                    "leave the parameter out, to have it filled in."
                )
            found.add(position)
        return sorted(found)

    def encoded(self, coded: np.ndarray) -> np.ndarray:
        """Give each code the columns that a training row with it has."""
        parts = [coded[:, self.encoder.numeric]]
        for block in self.encoder.blocks:
            codes, rows = np.unique(self.coded[:, block.position], return_index=True)
            if not np.isin(coded[:, block.position], codes).all():
                raise ContractError(
                    f"It returned a new value in column {block.position}, which is categorical. "
                    "In the columns of categorical_features, use the values that X has there."
                )
            parts.append(self.X[rows[codes.searchsorted(coded[:, block.position])], block.outputs])
        return np.hstack([*parts, coded[:, self.width :]])
