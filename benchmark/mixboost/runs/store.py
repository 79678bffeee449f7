"""Scores on disk: Parquet parts that are written whole or not at all, and never edited."""

import contextlib
import os
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixboost.atomic import write_atomically
from mixboost.errors import MixboostError
from mixboost.scores import BROKEN, CELL, COUNTS, OUTCOME, RECALLS, ROW_COUNTS, SERIES, SETTINGS

FORMAT_VERSION = 2
FORMAT_FIELD = b"mixboost_format"
PLACE = ["key", "digest", "seed", "fold"]
RECORD = [*OUTCOME, *SETTINGS, "is_checked", "provenance"]
TYPES = {
    **dict.fromkeys([*PLACE, *ROW_COUNTS, *COUNTS], pa.int64()),
    **dict.fromkeys([*SERIES, "status", "reason", RECALLS, *SETTINGS, "provenance"], pa.string()),
    "is_checked": pa.bool_(),
}
SCHEMA = pa.schema(
    [(name, TYPES.get(name, pa.float64())) for name in ["key", "digest", *CELL, *RECORD]],
    metadata={FORMAT_FIELD: str(FORMAT_VERSION)},
)
READ = pa.schema([SCHEMA.field(name) for name in [*PLACE, *RECORD]])
BATCH_ROWS = 16_384
SMALL_PART_ROWS = 2000
MOST_SMALL_PARTS = 32


class Damaged(Exception):
    """A part is truncated or corrupt."""


class Part(NamedTuple):
    """All that is kept in memory of a part."""

    keys: np.ndarray
    rows: int


class Store:
    """Several runs may share one: each writes parts under names of its own."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self.folder = folder
        self.warn = warn
        self.parts: dict[Path, Part] = {}

    def read(self, keys: Collection[int] | None = None) -> pd.DataFrame:
        """Return one row per cell of these keys, less the broken ones, which a rerun tries again.

        A column that a part lacks is empty, and one that this version does not know is left out.
        """
        wanted = None if keys is None else np.fromiter(keys, np.int64)
        batches, damaged = [], []
        listed = self._list()
        self.parts = {path: part for path, part in self.parts.items() if path in listed}
        for path in sorted(listed):
            try:
                batches += self._read_part(path, wanted)
            except FileNotFoundError:  # another run has just merged it into a new part
                return self.read(keys)
            except Damaged:
                damaged.append(path)
        # Only now, when no part has proved to be of a newer format, may anything be touched.
        for path in damaged:
            aside = path.with_name(f"_{path.stem}.damaged")  # pyarrow passes over a leading _
            with contextlib.suppress(OSError):
                path.rename(aside)
            self.warn(f"{path} is damaged. It is kept as {aside.name}; its cells count as missing.")
        rows = as_frame(pa.Table.from_batches(batches, READ))
        return rows[~rows["status"].isin(BROKEN)].drop_duplicates(PLACE)

    def append(self, rows: Sequence[Mapping[str, object]]) -> None:
        if rows:
            self._write(pa.Table.from_pylist(rows, SCHEMA))

    def tidy(self) -> None:
        """Merge small parts, of which a run writes one a second, so that reading stays quick."""
        small = [
            path
            for path, part in self.parts.items()
            if part.rows < SMALL_PART_ROWS and path.name.startswith(prefix())
        ]
        if len(small) <= MOST_SMALL_PARTS:
            return
        tables = {}
        for path in small:
            del self.parts[path]
            with contextlib.suppress(FileNotFoundError, Damaged), opened(path) as file:
                if file.schema_arrow.equals(SCHEMA):
                    tables[path] = file.read(use_threads=False)
        if tables:
            self._write(pa.concat_tables(tables.values()))
        for path in tables:
            path.unlink(missing_ok=True)

    def _write(self, table: pa.Table) -> None:
        buffer = pa.BufferOutputStream()
        pq.write_table(table, buffer, compression="zstd", write_page_checksum=True)
        path = self.folder / f"{prefix()}{uuid.uuid4().hex}.parquet"
        write_atomically(path, buffer.getvalue().to_pybytes())
        self.parts[path] = Part(table["key"].unique().to_numpy(), len(table))

    def _list(self) -> set[Path]:
        try:
            return {path for path in self.folder.iterdir() if path.suffix == ".parquet"}
        except FileNotFoundError:
            return set()
        except OSError as error:
            raise unreadable(self.folder, error) from None

    def _read_part(self, path: Path, wanted: np.ndarray | None) -> list[pa.RecordBatch]:
        if path not in self.parts:
            with opened(path) as file:
                keys = file.read(["key"], use_threads=False)["key"]
                self.parts[path] = Part(keys.unique().to_numpy(), len(keys))
        if wanted is not None and not np.isin(self.parts[path].keys, wanted).any():
            return []
        found = []
        with opened(path) as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=READ.names, use_threads=False):
                if wanted is not None:
                    batch = batch.filter(np.isin(batch["key"].to_numpy(), wanted))
                found.append(completed(batch))
        return found


def prefix() -> str:
    """pandas takes a folder's columns from its first file, so a part with more sorts earlier."""
    return f"0-{9999 - len(SCHEMA)}-"


@contextlib.contextmanager
def opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        file = path.open("rb")
    except OSError as error:
        if not os.path.lexists(path):
            raise
        raise unreadable(path, error) from None
    try:
        with file, pq.ParquetFile(file, page_checksum_verification=True) as part:
            check_format(part.schema_arrow, path)
            yield part
    except (pa.ArrowException, OSError, KeyError) as error:
        raise Damaged from error


def unreadable(path: Path, error: OSError) -> MixboostError:
    return MixboostError(
        f"{path} cannot be read: {error.strerror}. Put that right, or give another --out."
    )


def check_format(schema: pa.Schema, path: Path) -> None:
    version = (schema.metadata or {}).get(FORMAT_FIELD, b"").decode()
    if not version.isdigit():
        raise MixboostError(f"{path} is not part of a mixboost store. Move it elsewhere.")
    if int(version) > FORMAT_VERSION:
        raise MixboostError(
            f"{path} has store format {version}, and this mixboost reads up to {FORMAT_VERSION}. "
            "Upgrade mixboost, or give another --out. Nothing was changed."
        )


def completed(batch: pa.RecordBatch) -> pa.RecordBatch:
    present = set(batch.schema.names)
    columns = {
        field.name: batch[field.name] if field.name in present else pa.nulls(len(batch), field.type)
        for field in READ
    }
    columns["fold"] = columns["fold"].fill_null(0)  # format 1 had one split per seed
    columns["digest"] = columns["digest"].fill_null(0)  # as for a cell without a plug-in
    columns["is_checked"] = columns["is_checked"].fill_null(False)
    return pa.RecordBatch.from_pydict(columns, READ)


def as_frame(table: pa.Table) -> pd.DataFrame:
    return table.select(READ.names).to_pandas(categories=[*SETTINGS, "provenance"])
