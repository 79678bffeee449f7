"""Read another file as the table was read, and find its rows that the models may have seen."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixboost.data.leaks.groups import equal_rows, groups_of, joined
from mixboost.data.reading.sheet import Sheet, no_rows
from mixboost.data.task import Task
from mixboost.data.user_table import UserTable, matrix
from mixboost.errors import MixboostError
from mixboost.inputs.cells import Column, Kind
from mixboost.inputs.columns import ColumnReader, Feature
from mixboost.ranking.committee import ALL_POSITIVES, Rows, Seating
from mixboost.wording import quoted


class NewTable(NamedTuple):
    sheet: Sheet
    features: list[Feature]
    task: Task  # the table's, with the new categories, and with groups that new rows link joined
    groups: np.ndarray  # each new row's group in that task, or -1
    notes: list[str]

    def seated(self, seating: Seating) -> Rows:
        """A row of no known group gets parts by its values, so that its place does not matter."""
        X, known = matrix(self.features), self.groups >= 0
        hashes = pd.util.hash_pandas_object(pd.DataFrame(X), index=False).to_numpy()
        rounds = np.arange(seating.rows.parts.shape[1], dtype=np.uint64)
        parts = ((hashes[:, None] >> 16 * rounds) % seating.part_count).astype(int)
        committee = np.full(len(X), ALL_POSITIVES)
        mates = np.unique(self.task.row_groups, return_index=True)[1][self.groups[known]]
        parts[known], committee[known] = seating.rows.parts[mates], seating.rows.committee[mates]
        return Rows(X, parts, committee)


def new_table(sheet: Sheet, table: UserTable) -> NewTable:
    if not sheet.row_numbers:
        raise no_rows(sheet.name)
    grouping, known = table.screen.grouping, table.features
    for needed, option in ((known, "give it to --drop"), (grouping.entities, "give --group none")):
        if lacking := [feature.name for feature in needed if not sheet.named(feature.name)]:
            raise MixboostError(
                f"{sheet.name} lacks {quoted(lacking)}, which {table.sheet.name} has. "
                f"Add what is missing, or {option}."
            )
    features = [_read_like(feature, sheet, table.sheet) for feature in known]
    levels = {at: feature.levels for at, feature in enumerate(features) if feature.levels}
    notes = [f"{sheet.name}: {note}" for note in sheet.notes]
    for old, new in zip(known, features, strict=True):
        if not len(new.present) and len(old.present) > len(old.values) / 2:
            notes.append(f"{old.name!r} has no values in {sheet.name}, so it cannot help.")
        if old.kind is Kind.LEVELS and (unseen := new.levels[len(old.levels) :]):
            notes.append(f"New categories in {old.name!r}: {quoted(unseen)}.")

    rows = len(table.task.y)
    groups = np.append(
        grouping.groups, grouping.groups.max() + 1 + np.arange(len(sheet.row_numbers))
    )
    keys = [groups_of(_both_names(each, sheet, table.sheet)) for each in grouping.entities]
    if compared := grouping.compared:
        pairs = zip(known, features, strict=True)
        keys.append(
            equal_rows([np.append(old.values, new.values) for old, new in pairs if old in compared])
        )
    for key in keys:
        if (both := joined(groups, key)) is None:
            raise MixboostError(
                f"The rows of {sheet.name} link most groups of {table.sheet.name} into one, which "
                "every model would have seen. Name one column with --group."
            )
        groups = both
    groups = pd.factorize(groups)[0]
    task = replace(table.task, levels=levels, groups=groups[:rows])
    of_new = np.where(groups[rows:] <= groups[:rows].max(), groups[rows:], -1)
    return NewTable(sheet, features, task, of_new, notes)


def counterpart(column: Column, old: Sheet, new: Sheet) -> Column | None:
    """The new sheet's column of the same name; of several, the one in the same turn."""
    namesakes, found = old.named(column.name), new.named(column.name)
    turn = namesakes.index(column)
    return found[turn] if turn < len(found) else None


def _read_like(known: Feature, sheet: Sheet, old: Sheet) -> Feature:
    column = counterpart(known.column, old, sheet)
    if column is None:
        raise MixboostError(f"{sheet.name} has fewer columns {known.name!r} than {old.name}.")
    with sheet.locating(column):
        return known.reader.transform(column)


def _both_names(entity: Feature, sheet: Sheet, old: Sheet) -> np.ndarray:
    """Return the entities of the table's rows and then of the new rows, as numbers."""
    if entity.is_whole:  # a new one may be A17
        entity = ColumnReader().fit_levels(entity.column)
    return np.append(entity.values, _read_like(entity, sheet, old).values)
