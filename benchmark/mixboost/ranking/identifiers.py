"""The columns by which a user finds a ranked row again."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mixboost.data.leaks.identifiers import ENTITY_NAME, ID_NAME, is_identifier, is_named
from mixboost.data.leaks.screen import LeftOut
from mixboost.data.reading.sheet import Sheet
from mixboost.data.user_table import UserTable
from mixboost.inputs.cells import Column
from mixboost.inputs.columns import Feature
from mixboost.ranking.candidates import counterpart

OUR_COLUMNS = ("rank", "row", "score", "false_alarm_rate", "reasons")


def identifying(table: UserTable) -> list[Feature]:
    screen = table.screen
    return [
        feature
        for feature in screen.columns
        if screen.left_out.get(feature) in (LeftOut.IDENTIFIER, LeftOut.TIME)
        or feature in screen.grouping.entities
        or (screen.left_out.get(feature) is LeftOut.ASKED and is_identifier(feature))
    ]


def row_identifiers(table: UserTable) -> list[Feature]:
    """Return the identifiers of single rows, with codes first, as numbers may be given anew."""

    def is_row_number(feature: Feature) -> bool:
        is_count = feature.is_whole and feature.present.min() in (0, 1)
        is_count = is_count and feature.present.max() <= len(feature.values)
        return is_count and not is_named(feature.name, ID_NAME)

    found = [
        feature
        for feature in identifying(table)
        if is_identifier(feature)
        and feature.distinct >= 0.9 * len(feature.values)
        and not is_row_number(feature)
        and not (is_named(feature.name, ENTITY_NAME) and feature.distinct < len(feature.values))
    ]
    return sorted(found, key=lambda each: (each.is_whole, not is_named(each.name, ID_NAME)))


def identifiers(table: UserTable, sheet: Sheet, rows: np.ndarray) -> dict[str, pd.Series]:
    """Return those of the table's identifiers that the sheet has, for the given rows."""
    found: dict[str, pd.Series] = {}
    for feature in identifying(table):
        if column := counterpart(feature.column, table.sheet, sheet):
            name = unused_name(feature.name, {*OUR_COLUMNS, *found})
            found[name] = as_written(column).take(rows).reset_index(drop=True)
    return found


def unused_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += " (yours)"
    return name


def as_written(column: Column) -> pd.Series:
    """Return whole numbers as such, to be joined on, unless that would change one, such as 007."""
    cells = column.as_written()
    if column.declared and not column.is_text:
        return cells
    if column.is_text:
        cells = cells.mask(cells == "")
        is_whole = cells.dropna().str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all()
    else:
        is_whole = (cells.dropna() % 1 == 0).all() and not (cells.abs() > 1e18).any()
    return cells.astype("Int64") if is_whole else cells
