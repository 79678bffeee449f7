"""Build a catalogue task from its file, downloading the file if need be."""

import io
import zlib
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from mixboost.data.cells import feature_values
from mixboost.data.download import Downloader, keep
from mixboost.data.entry import Entry
from mixboost.data.files import read_table
from mixboost.data.labels import choose_minority, class_names, find_target
from mixboost.data.openml import download_openml, read_openml
from mixboost.data.table import Column, Table
from mixboost.data.task import Task
from mixboost.errors import MixboostError


def named_task(entry: Entry, folder: Path, downloader: Downloader) -> Task:
    """Raises ``MixboostError`` with why the task cannot be had, and how to get it."""
    path = entry.path(folder)
    if entry.packaged:
        return _build(entry, read_table(path))
    if entry.at_hand(folder):
        try:
            return _build(entry, _read_plain_csv(path))
        except MixboostError as error:
            raise MixboostError(
                f"{str(error).rstrip('.')}. Delete the file and run `mixboost datasets --fetch`."
            ) from error
    try:
        with TemporaryDirectory() as scratch:
            download = Path(scratch, entry.file)
            _download(entry, downloader, download)
            task = _build(entry, replace(_read_plain_csv(download), name="the download"))
            return replace(task, notes=(*task.notes, *keep(download, path)))
    except MixboostError as error:
        raise MixboostError(
            f"Not downloaded: {str(error).rstrip('.')}. Run `mixboost datasets --fetch` when "
            "online, or point MIXBOOST_DATA at a folder that has the file."
        ) from error


def _download(entry: Entry, downloader: Downloader, path: Path) -> None:
    """Write the entry's source table to ``path`` as CSV, with a header and the label last."""
    if entry.url is None:
        data_id = entry.origin.removeprefix("OpenML ")
        download_openml(data_id, downloader, path.parent)
        table = read_openml(data_id, path.parent)
        target = find_target(table, None)
        columns = sorted(table.columns, key=lambda column: column is target)
        cells = pa.table([c.cells for c in columns], names=[c.name for c in columns])
        pyarrow.csv.write_csv(cells, path)
    elif entry.gzip_rows:
        content = io.BytesIO(downloader.get(entry.url))
        try:
            frame = pd.read_csv(content, compression="gzip", header=None, nrows=entry.gzip_rows)
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise MixboostError(f"{entry.url} did not send a compressed table") from error
        frame.to_csv(path, index=False)
    else:
        path.write_bytes(downloader.get(entry.url))


def _read_plain_csv(path: Path) -> Table:
    # These files have one known layout, and Arrow reads it ten times faster than read_table.
    try:
        cells = pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(use_threads=False))
        *features, labels = (column.combine_chunks() for column in cells.columns)
        arrays = [*(column.cast(pa.float64()) for column in features), labels.cast(pa.string())]
        columns = list(map(Column, cells.column_names, arrays))
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise MixboostError(f"{path} is not the expected table ({str(error)[:100]!r})") from error
    return Table(str(path), columns, range(2, len(cells) + 2))


def _build(entry: Entry, table: Table) -> Task:
    *features, target = table.columns
    _check(table, "features", len(features), entry.features)
    labels = class_names(table, target)
    rows = _spread_rows(table, labels, entry.per_class) if entry.per_class else slice(None)
    labels = labels[rows]
    _check(table, "rows", len(labels), entry.majority + entry.minority)
    y = (labels == choose_minority(table, target, labels, entry.minority_label)).astype(np.int8)
    _check(table, "minority rows", int(y.sum()), entry.minority)

    values, levels = zip(
        *(feature_values(table, _coded(column, entry.codes)) for column in features), strict=True
    )
    X = np.column_stack([column[rows] for column in values])
    categorical = tuple(position for position, names in enumerate(levels) if names)
    task = Task(entry.id, entry.title, entry.source, entry.id, X, y, categorical)
    if entry.content_hash and task.content_hash != entry.content_hash:
        note = (
            f"This copy of {entry.title} has the right shape and class counts, but not the values "
            "behind the reference scores, so the two are not compared cell by cell."
        )
        return replace(task, notes=(note,))
    return task


def _check(table: Table, what: str, found: int, expected: int) -> None:
    if found != expected:
        raise MixboostError(f"{table.name} has {found:,} {what} instead of {expected:,}")


def _spread_rows(
    table: Table, labels: NDArray[np.object_], per_class: dict[str, int]
) -> NDArray[np.intp]:
    """The given number of rows of each class, evenly spread, in file order."""
    kept = []
    for label, count in per_class.items():
        rows = np.flatnonzero(labels == label)
        _check(table, f"rows of class {label}", min(len(rows), count), count)
        kept.append(rows[np.arange(count) * len(rows) // count])
    return np.sort(np.concatenate(kept))


def _coded(column: Column, codes: dict[str, list[str]]) -> Column:
    if column.name not in codes:
        return column
    positions = pc.index_in(column.cells, pa.array(codes[column.name]))
    return Column(column.name, positions.cast(pa.float64()))
