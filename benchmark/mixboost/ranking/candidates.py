"""The rows that can be ranked or reviewed: those of the table, and after them a new file's."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mixboost.data.leaks.groups import equal_rows, groups_of, joined
from mixboost.data.reading.sheet import Sheet, no_rows
from mixboost.data.user_table import UserTable, matrix
from mixboost.errors import MixboostError
from mixboost.inputs.cells import Column, Kind
from mixboost.inputs.columns import ColumnReader, Feature
from mixboost.wording import quoted


@dataclass(frozen=True)
class Candidates:
    """Rows are numbered from 0 through both files. Without a new file, the table's are listed."""

    table: UserTable
    sheet: Sheet  # whose rows are listed
    features: list[Feature]  # of that sheet, with the table's levels and then its own
    groups: np.ndarray  # of all rows
    notes: list[str] = field(default_factory=list)

    @property
    def has_new(self) -> bool:
        return self.sheet is not self.table.sheet

    @property
    def table_rows(self) -> int:
        return len(self.table.task.y)

    @property
    def first_listed(self) -> int:
        return self.table_rows if self.has_new else 0

    @cached_property
    def X(self) -> np.ndarray:
        X = self.table.task.X
        return np.vstack([X, matrix(self.features)]) if self.has_new else X

    def names(self, identifier: Feature) -> np.ndarray:
        """Return a number for each row's identifier, or NaN if the row has none."""
        if not self.has_new:
            return identifier.values
        if not counterpart(identifier.column, self.table.sheet, self.sheet):
            return np.append(identifier.values, np.full(len(self.sheet.row_numbers), np.nan))
        return _both_names(identifier, self.sheet, self.table.sheet)


def candidates_of(table: UserTable, new: Sheet | None) -> Candidates:
    if new is None:
        return Candidates(table, table.sheet, table.features, table.task.row_groups)
    if not new.row_numbers:
        raise no_rows(new.name)
    entities = table.screen.grouping.entities
    for needed, option in ((table.features, "give it to --drop"), (entities, "give --group none")):
        if lacking := [feature.name for feature in needed if not new.named(feature.name)]:
            raise MixboostError(
                f"{new.name} lacks {quoted(lacking)}, which {table.sheet.name} has. "
                f"Add what is missing, or {option}."
            )
    features = [_read_like(feature, new, table.sheet) for feature in table.features]
    notes = [f"{new.name}: {note}" for note in new.notes]
    for old, feature in zip(table.features, features, strict=True):
        if not len(feature.present) and len(old.present) > len(old.values) / 2:
            notes.append(f"{old.name!r} has no values in {new.name}, so it cannot help.")
        if old.kind is Kind.LEVELS and (unseen := feature.levels[len(old.levels) :]):
            notes.append(f"New categories in {old.name!r}: {quoted(unseen)}.")
    return Candidates(table, new, features, _both_groups(table, new, features), notes)


def counterpart(column: Column, old: Sheet, new: Sheet) -> Column | None:
    """Return the new sheet's column of the same name; of several, the one in the same turn."""
    found = new.named(column.name)
    turn = old.named(column.name).index(column)
    return found[turn] if turn < len(found) else None


def _read_like(known: Feature, sheet: Sheet, old: Sheet) -> Feature:
    column = counterpart(known.column, old, sheet)
    if column is None:
        raise MixboostError(f"{sheet.name} has fewer columns {known.name!r} than {old.name}.")
    with sheet.locating(column):
        return known.reader.transform(column)


def _both_groups(table: UserTable, new: Sheet, features: list[Feature]) -> np.ndarray:
    """Return the groups of both files' rows, so that no model scores a new row that it knows."""
    grouping = table.screen.grouping
    groups = np.append(grouping.groups, grouping.groups.max() + 1 + np.arange(len(new.row_numbers)))
    keys = [groups_of(_both_names(entity, new, table.sheet)) for entity in grouping.entities]
    if compared := grouping.compared:
        pairs = zip(table.features, features, strict=True)
        values = [np.append(old.values, each.values) for old, each in pairs if old in compared]
        keys.append(equal_rows(values))
    for key in keys:
        if (both := joined(groups, key)) is None:
            raise MixboostError(
                f"The rows of {new.name} link most groups of {table.sheet.name} into one, which "
                "every model would have seen. Name one column with --group."
            )
        groups = both
    return pd.factorize(groups)[0]


def _both_names(identifier: Feature, sheet: Sheet, old: Sheet) -> np.ndarray:
    if identifier.is_whole:  # a new one may be A17
        identifier = ColumnReader().fit_levels(identifier.column)
    return np.append(identifier.values, _read_like(identifier, sheet, old).values)
