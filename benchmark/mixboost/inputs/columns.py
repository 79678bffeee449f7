"""Encode one column of a frame that is not plain numbers, as what it was in training."""

import contextlib
from enum import Enum

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype
from sklearn.preprocessing import OneHotEncoder

MOST_LEVELS = 40
EPOCH = pd.Timestamp(0, tz="UTC")


class Kind(Enum):
    NUMBERS = "numbers or booleans"
    DATES = "dates"
    DURATIONS = "durations"
    LEVELS = "categories or text"


# By what pandas infers a column's values to be.
KINDS = {
    **dict.fromkeys(
        ["boolean", "integer", "floating", "mixed-integer-float", "decimal"], Kind.NUMBERS
    ),
    **dict.fromkeys(["date", "datetime", "datetime64"], Kind.DATES),
    **dict.fromkeys(["timedelta", "timedelta64"], Kind.DURATIONS),
}


class ColumnEncoder:
    """Text that is all numbers or all dates is read as those. Another kind is refused later."""

    def fit_transform(self, column: pd.Series) -> np.ndarray:
        import skrub  # takes a second, which tables of numbers are spared

        column = plain_column(column)
        inferred, self.date_format = infer_dtype(column), "ISO8601"
        self.kind = KINDS.get(inferred, Kind.LEVELS)
        if inferred == "string" and column.notna().any():
            with contextlib.suppress(ValueError):
                dates = skrub.ToDatetime().fit(column.astype("str"))
                pd.to_datetime(column, format=dates.format_, utc=True)
                self.kind, self.date_format = Kind.DATES, dates.format_
            with contextlib.suppress(ValueError):
                pd.to_numeric(column)
                self.kind = Kind.NUMBERS
        if self.kind is not Kind.LEVELS:
            return self.transform(column)
        names = level_names(column)
        if names.nunique() <= MOST_LEVELS:
            self.levels = OneHotEncoder(sparse_output=False, handle_unknown="ignore")
        else:
            self.levels = skrub.StringEncoder(random_state=0)
        return np.asarray(self.levels.fit_transform(self._shaped(names)), np.float64)

    def transform(self, column: pd.Series) -> np.ndarray:
        column = plain_column(column)
        if self.kind is Kind.LEVELS:
            return np.asarray(self.levels.transform(self._shaped(level_names(column))), np.float64)
        if column.isna().all():
            return np.full((len(column), 1), np.nan)
        try:
            return self._numbers(column).to_numpy(np.float64, na_value=np.nan)[:, None]
        except (TypeError, ValueError) as error:
            cause = str(error).partition("You might")[0].strip()
            raise ValueError(f"it held {self.kind.value} in training. {cause}") from None

    def _shaped(self, names: pd.Series) -> pd.Series | pd.DataFrame:
        return names.to_frame() if isinstance(self.levels, OneHotEncoder) else names

    def _numbers(self, column: pd.Series) -> pd.Series:
        found = KINDS.get(infer_dtype(column), self.kind)
        if found is not self.kind:
            raise ValueError(f"Now it holds {found.value}.")
        if self.kind is Kind.DATES:
            column = pd.to_datetime(column, format=self.date_format, utc=True) - EPOCH
        if self.kind is Kind.NUMBERS:
            return pd.to_numeric(column)
        return pd.to_timedelta(column).dt.total_seconds()


def plain_column(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.array(column).to_pandas()
    return column.reset_index(drop=True).rename("column")


def level_names(column: pd.Series) -> pd.Series:
    """Name each value as text. One gap turns whole numbers into floats, so 5.0 is 5."""

    def name(value: object) -> str:
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)

    return column.astype(object).map(name, na_action="ignore").fillna("").astype("str")
