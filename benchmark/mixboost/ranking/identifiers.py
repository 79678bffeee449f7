"""The columns by which a user finds a ranked row again."""

import numpy as np
import pandas as pd

from mixboost.data.leaks.identifiers import is_identifier
from mixboost.data.leaks.screen import LeftOut
from mixboost.data.reading.sheet import Sheet
from mixboost.data.user_table import UserTable
from mixboost.inputs.cells import Column
from mixboost.ranking.new_table import counterpart

OUR_COLUMNS = ("rank", "row", "score", "false_alarm_rate", "reasons")
IDENTIFYING = (LeftOut.IDENTIFIER, LeftOut.TIME)


def identifiers(table: UserTable, sheet: Sheet, rows: np.ndarray) -> dict[str, pd.Series]:
    """Those of the table's identifiers that the sheet has, for the given rows."""
    screen, found = table.screen, {}
    for feature in screen.columns:
        why = screen.left_out.get(feature)
        identifies = why in IDENTIFYING or feature in screen.grouping.entities
        identifies |= why is LeftOut.ASKED and is_identifier(feature)
        if identifies and (column := counterpart(feature.column, table.sheet, sheet)):
            name = feature.name
            while name in OUR_COLUMNS or name in found:
                name += " (yours)"
            found[name] = as_written(column).take(rows).reset_index(drop=True)
    return found


def as_written(column: Column) -> pd.Series:
    """Whole numbers as such, to be joined on, unless that would change one, as it would 007."""
    cells = column.as_written()
    if column.declared and not column.is_text:
        return cells
    if column.is_text:
        cells = cells.mask(cells == "")
        is_whole = cells.dropna().str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all()
    else:
        is_whole = (cells.dropna() % 1 == 0).all() and not (cells.abs() > 1e18).any()
    return cells.astype("Int64") if is_whole else cells
