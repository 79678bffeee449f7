"""Open a file of any supported format as a table."""

import _csv
import bz2
import csv
import gzip
import lzma
import os
import re
import warnings
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixboost.data.reading import limits
from mixboost.data.reading.arff import is_arff, read_arff
from mixboost.data.reading.layout import SAMPLE_ROWS, find_separator, grid_sheet
from mixboost.data.reading.limits import check_bytes, check_shape
from mixboost.data.reading.sheet import Line, Sheet, frame_sheet, no_rows
from mixboost.errors import MixboostError
from mixboost.inputs.cells import EXACT_TYPES
from mixboost.wording import quoted

SAMPLE_CHARACTERS = 1_000_000
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def read_sheet(path: Path) -> Sheet:
    is_folder = os.path.isdir(path)
    reader = _read_parquet if is_folder else _READERS.get(unpacked(path).suffix.lower())
    if reader is None or (unpacked(path) != path and reader is not _read_text):
        suffixes = ", ".join(filter(None, _READERS))
        raise MixboostError(
            f"{path} is not in a format that can be read. Use one of {suffixes}; "
            f"text may be packed as {', '.join(_UNPACKERS)}."
        )
    try:
        size = sum(file.stat().st_size for file in _parts(path))
        if size == 0:
            raise no_rows(str(path))
        check_bytes(str(path), size, workbook=reader is _read_workbook)
        return reader(path)
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        raise MixboostError(f"{path} is damaged ({error}).") from error
    except OSError as error:
        raise MixboostError(f"{path} cannot be read: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        raise MixboostError(
            f"{path} is not UTF-8 text. Save it again as UTF-8 (in Excel: 'CSV UTF-8')."
        ) from error


def arrow_file(path: Path, mode: str = "r") -> pa.NativeFile:
    """Open a file for Arrow, which takes a name that is not UTF-8 only as bytes."""
    return pa.OSFile(os.fsencode(path), mode)


def unpacked(path: Path) -> Path:
    """The name of a file without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in _UNPACKERS else path


def _parts(path: Path) -> list[Path]:
    """The file itself, or a folder's Parquet files with part-2 before part-10."""
    if not path.is_dir():
        return [path]
    parts = [
        file
        for file in path.rglob("*")
        if _READERS.get(file.suffix.lower()) is _read_parquet
        and not any(name.startswith(("_", ".")) for name in file.relative_to(path).parts)
        and file.is_file()
    ]
    if not parts:
        raise MixboostError(f"{str(path)!r} is a folder without Parquet files. Name a file in it.")
    return sorted(parts, key=lambda file: re.sub(r"\d+", lambda run: run[0].zfill(20), str(file)))


def _read_text(path: Path) -> Sheet:
    opened = partial(_UNPACKERS.get(path.suffix.lower(), open), path)
    with opened("rb") as file:
        name, line_count = str(path), _count_lines(str(path), file)
    with opened("rt", encoding="utf-8-sig") as text:
        sample = "".join(islice(filter(str.strip, text.readlines(SAMPLE_CHARACTERS)), SAMPLE_ROWS))
        text.seek(0)
        if unpacked(path).suffix.lower() == ".arff" or is_arff(sample):
            return read_arff(name, text, line_count)
        separator = find_separator(sample)
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FILE_BYTES))
        # A TSV need not know of quotes: `"Big" screen` is then a cell like any other.
        is_unquoted = separator == "\t" and _has_text_after_quote(text)
        text.seek(0)
        # Strict, since a stray quote would otherwise swallow the rows after it.
        reader = csv.reader(
            text,
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
            quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
        )
        return grid_sheet(name, _csv_rows(name, reader, line_count), "line", separator)


def _has_text_after_quote(lines: Iterable[str]) -> bool:
    try:
        deque(csv.reader(lines, delimiter="\t", skipinitialspace=True, strict=True), maxlen=0)
    except csv.Error as error:
        return "expected after" in str(error)
    return False


def _count_lines(name: str, file: BinaryIO) -> int:
    count = 0
    while block := file.read(1 << 20):
        count += block.count(b"\n")
        check_bytes(name, file.tell())  # a packed file's own size says little
    return count


def _csv_rows(name: str, reader: _csv.Reader, line_count: int) -> Iterator[Line]:
    line = 1
    try:
        for cells in reader:
            if line <= SAMPLE_ROWS:
                check_shape(name, line_count - 1, len(cells))
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise MixboostError(
            f"{name}, line {line}: a quoted cell is not closed, or has text after its closing "
            f"quote ({error}). Put quotes around the whole cell, and double those within it."
        ) from error


def read_sheets(path: Path) -> list[Sheet]:
    """As `read_sheet`, but of a workbook return every sheet that has data."""
    first = read_sheet(path)
    is_workbook = _READERS.get(path.suffix.lower()) is _read_workbook
    return [first, *(_read_tabs(path, slice(1, None)) if is_workbook else [])]


def _read_workbook(path: Path) -> Sheet:
    sheets = _read_tabs(path, slice(0, 1))
    if not sheets:
        raise MixboostError(f"{path} is empty: no sheet has two columns of data.")
    return sheets[0]


def _read_tabs(path: Path, which: slice) -> list[Sheet]:
    from openpyxl import load_workbook

    # openpyxl warns about styles and extensions, none of which bear on the values.
    with (
        _reporting_damage(path, "an Excel workbook"),
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(path, read_only=True, data_only=True)) as workbook,
    ):
        tabs = list(islice(_tabs_of_data(path, workbook), which.start, which.stop))
    sheets = []
    for name, rows in tabs:
        # A sheet does not store the empty cells that end a row.
        width = max(len(cells) for _, cells in rows)
        check_shape(name, len(rows), width)
        check_bytes(name, sum(len(cell) for _, cells in rows for cell in cells))
        padded = [(number, cells + [""] * (width - len(cells))) for number, cells in rows]
        sheets.append(grid_sheet(name, padded, "row"))
    return sheets


def _tabs_of_data(path: Path, workbook: Any) -> Iterator[tuple[str, list[Line]]]:
    """Yield the name for messages, and the rows, of each sheet that is more than a cover page."""
    tabs = [tab for tab in workbook.worksheets if tab.sheet_state == "visible"]
    for tab in tabs:
        tab.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
        rows = [
            (number, ["" if value is None else str(value) for value in values])
            for number, values in enumerate(tab.values, start=1)
            if any(value is not None for value in values)
        ]
        if any(sum(map(bool, cells)) > 1 for _, cells in rows):
            yield f"{path} (sheet {tab.title!r})" if len(tabs) > 1 else str(path), rows


def _read_parquet(path: Path) -> Sheet:
    from pyarrow import parquet

    frames: list[pd.DataFrame] = []
    size = 0
    for part in _parts(path):
        with _reporting_damage(part, "a Parquet file"), arrow_file(part) as file:
            opened = parquet.ParquetFile(file)
            rows = sum(map(len, frames)) + opened.metadata.num_rows
            check_shape(str(path), rows, opened.metadata.num_columns)
            for more in _unpacked_sizes(file):
                size += more
                check_bytes(f"{path}, once unpacked,", size)
            frame = opened.read().to_pandas(types_mapper=EXACT_TYPES.get)
        # Spark and pandas keep a column's value in the name of a folder.
        folders = (unquote(name).partition("=") for name in part.relative_to(path).parts[:-1])
        for name, is_pair, value in folders:
            if is_pair:
                frame[name] = "" if value == HIVE_NULL else value
        if frames and (odd := set(frame.columns) ^ set(frames[0].columns)):
            raise MixboostError(f"{part} and the parts before it differ in {quoted(sorted(odd))}.")
        frames.append(frame)
    # Parquet itself keeps only categories of text.
    saved = (opened.schema_arrow.pandas_metadata or {}).get("columns", [])
    categories = {each["name"] for each in saved if each["pandas_type"] == "categorical"}
    frame = pd.concat(frames)
    types = {name: "category" for name in frame.columns if str(name) in categories}
    return frame_sheet(str(path), frame.astype(types))


def _unpacked_sizes(file: pa.NativeFile) -> Iterator[int]:
    """Yield the bytes that the parts of a Parquet file take in memory, without taking them."""
    from pyarrow import parquet

    metadata = parquet.ParquetFile(file).metadata
    for group in range(metadata.num_row_groups):
        chunks = [metadata.row_group(group).column(at) for at in range(metadata.num_columns)]
        yield sum(max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in chunks)
        # A text that many rows share is stored once, and copied for each when it is read.
        shared = [
            chunk.path_in_schema
            for chunk in chunks
            if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page
        ]
        opened = parquet.ParquetFile(file, metadata=metadata, read_dictionary=shared)
        for column in opened.read_row_group(group, shared).columns:
            for cells in column.chunks if pa.types.is_dictionary(column.type) else ():
                yield pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0


@contextmanager
def _reporting_damage(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except MixboostError, OSError, ImportError, MemoryError:
        raise
    except Exception as error:  # The zip, XML, JSON and Arrow layers each raise their own.
        raise MixboostError(f"{path} is not {kind}, or is damaged ({error}).") from error


_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".data", ".arff", ".dat", ""), _read_text),
    **dict.fromkeys((".xlsx", ".xlsm"), _read_workbook),
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
}
