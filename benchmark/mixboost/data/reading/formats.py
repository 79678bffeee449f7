"""Open a file of any supported format as a table."""

import csv
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from mixboost.data.reading.arff import is_arff, read_arff
from mixboost.data.reading.layout import SAMPLE_ROWS, find_separator, grid_sheet
from mixboost.data.reading.limits import check_bytes, check_shape
from mixboost.data.reading.sheet import Line, Sheet, frame_sheet, no_rows
from mixboost.errors import MixboostError

SAMPLE_CHARACTERS = 1_000_000


def read_sheet(path: Path) -> Sheet:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        suffixes = ", ".join(filter(None, _READERS))
        raise MixboostError(f"{path} is not in a format that can be read. Use one of {suffixes}.")
    try:
        size = path.stat().st_size
        if size == 0:
            raise no_rows(str(path))
        check_bytes(str(path), size, workbook=reader is _read_workbook)
        return reader(path)
    except OSError as error:
        raise MixboostError(f"{path} cannot be read: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        raise MixboostError(
            f"{path} is not UTF-8 text. Save it again as UTF-8 (in Excel: 'CSV UTF-8')."
        ) from error


def arrow_file(path: Path, mode: str = "r") -> pa.NativeFile:
    """Open a file for Arrow, which takes a name that is not UTF-8 only as bytes."""
    return pa.OSFile(os.fsencode(path), mode)


def _read_text(path: Path) -> Sheet:
    name, line_count = str(path), _count_lines(path)
    with path.open(encoding="utf-8-sig") as text:
        sample = "".join(islice(filter(str.strip, text.readlines(SAMPLE_CHARACTERS)), SAMPLE_ROWS))
        text.seek(0)
        if path.suffix.lower() == ".arff" or is_arff(sample):
            return read_arff(name, text, line_count)
        separator = find_separator(sample)
        return grid_sheet(name, _csv_rows(name, text, separator, line_count), "line", separator)


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))


def _csv_rows(name: str, text: Iterable[str], separator: str, line_count: int) -> Iterator[Line]:
    # Strict, since a stray quote would otherwise swallow the rows after it.
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if line <= SAMPLE_ROWS:
                check_shape(name, line_count - 1, len(cells))
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise MixboostError(
            f"{name}, line {line}: a quoted cell is not closed properly ({error})."
        ) from error


def _read_workbook(path: Path) -> Sheet:
    # openpyxl warns about styles and extensions, none of which bear on the values.
    with _reporting_damage(path, "an Excel workbook"), warnings.catch_warnings(action="ignore"):
        name, rows = _first_tab_of_data(path)
    # A sheet does not store the empty cells that end a row.
    width = max((len(cells) for _, cells in rows), default=0)
    check_shape(name, len(rows), width)
    padded = ((number, cells + [""] * (width - len(cells))) for number, cells in rows)
    return grid_sheet(name, padded, "row")


def _first_tab_of_data(path: Path) -> tuple[str, list[Line]]:
    """The name for messages, and the rows, of the first sheet that is more than a cover page."""
    from openpyxl import load_workbook

    with closing(load_workbook(path, read_only=True, data_only=True)) as workbook:
        tabs = [tab for tab in workbook.worksheets if tab.sheet_state == "visible"]
        for tab in tabs:
            tab.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
            rows = [
                (number, ["" if value is None else str(value) for value in values])
                for number, values in enumerate(tab.values, start=1)
                if any(value is not None for value in values)
            ]
            if any(sum(map(bool, cells)) > 1 for _, cells in rows):
                return f"{path} (sheet {tab.title!r})" if len(tabs) > 1 else str(path), rows
    raise MixboostError(f"{path} is empty: no sheet has two columns of data.")


def _read_parquet(path: Path) -> Sheet:
    from pyarrow import parquet

    with _reporting_damage(path, "a Parquet file"), arrow_file(path) as file:
        metadata = parquet.read_metadata(file)
        check_shape(str(path), metadata.num_rows, metadata.num_columns)
        return frame_sheet(str(path), pd.read_parquet(file))


@contextmanager
def _reporting_damage(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (MixboostError, OSError, ImportError, MemoryError):
        raise
    except Exception as error:  # The zip, XML, JSON and Arrow layers each raise their own.
        raise MixboostError(f"{path} is not {kind}, or is damaged ({error}).") from error


_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".data", ".arff", ".dat", ""), _read_text),
    **dict.fromkeys((".xlsx", ".xlsm"), _read_workbook),
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
}
