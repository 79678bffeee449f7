"""Build a catalogue task from its file, downloading the file if need be."""

import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from mixboost.data.download import Downloader, keep
from mixboost.data.entry import Entry, mirrors
from mixboost.data.openml import description_url, download_openml
from mixboost.data.reading.formats import arrow_file, read_sheet
from mixboost.data.reading.labels import (
    choose_minority,
    class_codes,
    class_names,
    find_target,
    sorted_classes,
)
from mixboost.data.reading.sheet import Sheet, frame_sheet
from mixboost.data.task import Task
from mixboost.errors import MixboostError
from mixboost.inputs.cells import Column


def named_task(entry: Entry, folder: Path, downloader: Downloader) -> Task:
    """Raises ``MixboostError`` with why the task cannot be had, and how to get it."""
    path = entry.path(folder)
    if entry.packaged:
        return _build(entry, _read_headless(entry, path) if entry.separator else read_sheet(path))
    if entry.at_hand(folder):
        try:
            return _build(entry, _read_plain_csv(path))
        except MixboostError as error:
            raise MixboostError(
                f"{str(error).rstrip('.')}. Delete the file and run `mixboost datasets --fetch`."
            ) from error
    failures = []
    for url in addresses(entry):
        try:
            return _downloaded_task(entry, url, downloader, folder)
        except MixboostError as error:
            failures.append(str(error).rstrip("."))
    when = "later" if downloader.reached_a_host() else "when online"
    raise MixboostError(
        f"Not downloaded: {'; '.join(dict.fromkeys(failures))}. Run `mixboost datasets --fetch` "
        f"{when}, or point MIXBOOST_DATA at a folder that has the file."
    )


def addresses(entry: Entry) -> list[str]:
    """Where the download of an entry can start, in the order to try."""
    if entry.url is None:
        return [description_url(_openml_id(entry))]
    return [entry.url, *mirrors().get(entry.url, [])]


def _openml_id(entry: Entry) -> str:
    return entry.origin.removeprefix("OpenML ")


def _downloaded_task(entry: Entry, url: str, downloader: Downloader, folder: Path) -> Task:
    # Only a table that passes the catalogue's checks may reach the data folder.
    with TemporaryDirectory() as scratch:
        download = Path(scratch, entry.file)
        notes = _download(entry, url, downloader, download)
        task = _build_download(entry, download)
        return replace(task, notes=(*notes, *task.notes, *keep([download], folder)))


def _download(entry: Entry, url: str, downloader: Downloader, path: Path) -> list[str]:
    """Write the entry's table to ``path`` as CSV, with a header and the label last.

    Returns the notes on it, which that file cannot hold.
    """
    if entry.url is None:
        check_copy = partial(_check_copy, entry, path)
        sheet = download_openml(_openml_id(entry), downloader, path.parent, check_copy)
        _write_plain_csv(sheet, path)
        return [f"{entry.title}: {note}" for note in sheet.notes]
    if entry.gzip_rows:
        packed = path.with_suffix(".gz")
        downloader.get(url, packed)
        try:
            frame = pd.read_csv(packed, compression="gzip", header=None, nrows=entry.gzip_rows)
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise MixboostError(f"{url} did not send a compressed table") from error
        frame.to_csv(path, index=False)
    else:
        downloader.get(url, path)
    return []


def _check_copy(entry: Entry, path: Path, sheet: Sheet) -> None:
    """No checksum vouches for OpenML's Parquet copy, so its values must be the catalogue's."""
    _write_plain_csv(sheet, path)
    if _build_download(entry, path).content_hash != entry.content_hash:
        raise MixboostError("its values are not those behind the reference scores")


def _build_download(entry: Entry, path: Path) -> Task:
    return _build(entry, replace(_read_plain_csv(path), name="the download"))


def _write_plain_csv(sheet: Sheet, path: Path) -> None:
    target = find_target(sheet, None)
    columns = sorted(sheet.columns, key=lambda column: column is target)
    cells = pa.table([c.cells for c in columns], names=[c.name for c in columns])
    with arrow_file(path, "w") as file:
        pyarrow.csv.write_csv(cells, file)


def _read_plain_csv(path: Path) -> Sheet:
    # These files have one known layout, and Arrow reads it ten times faster than read_sheet.
    try:
        with arrow_file(path) as file:
            cells = pyarrow.csv.read_csv(file, pyarrow.csv.ReadOptions(use_threads=False))
        *features, labels = (column.combine_chunks() for column in cells.columns)
        arrays = [*(column.cast(pa.float64()) for column in features), labels.cast(pa.string())]
        columns = list(map(Column, cells.column_names, arrays, strict=True))
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise MixboostError(f"{path} is not the expected table ({str(error)[:100]!r})") from error
    return Sheet(str(path), columns, range(2, len(cells) + 2))


def _read_headless(entry: Entry, path: Path) -> Sheet:
    frame = pd.read_csv(path, sep=entry.separator, header=None)
    return frame_sheet(str(path), frame.iloc[:, -entry.features - 1 :])


def _build(entry: Entry, sheet: Sheet) -> Task:
    *features, target = sheet.columns
    _check(sheet, "features", len(features), entry.features)
    labels = class_names(sheet, target)
    rows = _spread_rows(sheet, labels, entry.per_class) if entry.per_class else slice(None)
    labels = labels[rows]
    classes = sorted_classes(entry.per_class) if entry.is_multiclass else ()
    y = class_codes(labels, classes) if classes else _minority_flags(entry, sheet, labels)

    habits = sheet.habits()
    read = [sheet.read(_coded(column, entry.codes), habits) for column in features]
    X = np.column_stack([feature.values[rows] for feature in read])
    levels = {position: feature.levels for position, feature in enumerate(read) if feature.levels}
    task = Task(entry.id, entry.title, entry.source, entry.id, X, y, levels, classes=classes)
    if entry.content_hash and task.content_hash != entry.content_hash:
        note = (
            f"This copy of {entry.title} has the right shape and class counts, but not the values "
            "behind the reference scores, so the two are not compared cell by cell."
        )
        return replace(task, notes=(note,))
    return task


def _minority_flags(entry: Entry, sheet: Sheet, labels: NDArray[np.object_]) -> NDArray[np.int8]:
    _check(sheet, "rows", len(labels), entry.majority + entry.minority)
    minority = choose_minority(sheet, sheet.columns[-1], labels, entry.minority_label)
    y = (labels == minority).astype(np.int8)
    _check(sheet, "minority rows", int(y.sum()), entry.minority)
    return y


def _check(sheet: Sheet, what: str, found: int, expected: int) -> None:
    if found != expected:
        raise MixboostError(f"{sheet.name} has {found:,} {what} instead of {expected:,}")


def _spread_rows(
    sheet: Sheet, labels: NDArray[np.object_], per_class: dict[str, int]
) -> NDArray[np.intp]:
    """The given number of rows of each class, evenly spread, in file order."""
    kept = []
    for label, count in per_class.items():
        rows = np.flatnonzero(labels == label)
        _check(sheet, f"rows of class {label}", min(len(rows), count), count)
        kept.append(rows[np.arange(count) * len(rows) // count])
    return np.sort(np.concatenate(kept))


def _coded(column: Column, codes: dict[str, list[str]]) -> Column:
    if column.name not in codes:
        return column
    positions = pc.index_in(column.cells, pa.array(codes[column.name]))
    return Column(column.name, positions.cast(pa.float64()))
