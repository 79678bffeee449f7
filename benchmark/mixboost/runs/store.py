"""Scores on disk: Parquet parts that are written whole or not at all, and never edited."""

import contextlib
import uuid
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixboost.atomic import write_atomically
from mixboost.errors import MixboostError

FORMAT_VERSION = 1
FORMAT_FIELD = b"mixboost_format"
CELL = ["dataset", "minority_rows", "seed", "method", "classifier"]
METRICS = ["g_mean", "roc_auc", "average_precision", "precision", "recall", "f1", "brier"]
OUTCOME = ["status", "reason", "rows_added", *METRICS, "seconds"]
SCORED = ["ok", "added-nothing"]
BROKEN = ["failed", "timed-out"]
TYPES = {
    **dict.fromkeys(["key", "seed", "rows_added"], pa.int64()),
    **dict.fromkeys([*METRICS, "seconds"], pa.float64()),
}
SCHEMA = pa.schema(
    [(name, TYPES.get(name, pa.string())) for name in ["key", *CELL, *OUTCOME, "provenance"]],
    metadata={FORMAT_FIELD: str(FORMAT_VERSION)},
)
SMALL_PART_ROWS = 2000
MOST_SMALL_PARTS = 32


class Store:
    """Several runs may share one: each writes parts under names of its own."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self.folder = folder
        self.warn = warn
        self.parts: dict[Path, pa.Table] = {}

    def read(self) -> pd.DataFrame:
        """Return one row per (key, seed), less the broken cells, which a rerun tries again."""
        self._refresh()
        table = pa.concat_tables([SCHEMA.empty_table(), *self.parts.values()])
        rows = table.select(["key", "seed", *OUTCOME, "provenance"]).to_pandas(
            categories=["provenance"]
        )
        return rows[~rows["status"].isin(BROKEN)].drop_duplicates(["key", "seed"])

    def append(self, rows: list[dict]) -> None:
        if rows:
            self._write(pa.Table.from_pylist(rows, SCHEMA))

    def tidy(self) -> None:
        """Merge small parts, of which a run writes one a second, so that reading stays quick."""
        small = [path for path, table in self.parts.items() if len(table) < SMALL_PART_ROWS]
        if len(small) > MOST_SMALL_PARTS:
            self._write(pa.concat_tables(self.parts[path] for path in small))
            for path in small:
                path.unlink(missing_ok=True)
                del self.parts[path]

    def _write(self, table: pa.Table) -> None:
        buffer = pa.BufferOutputStream()
        pq.write_table(table, buffer, compression="zstd", write_page_checksum=True)
        path = self.folder / f"{uuid.uuid4().hex}.parquet"
        write_atomically(path, buffer.getvalue().to_pybytes())
        self.parts[path] = table

    def _refresh(self) -> None:
        listed = set(self.folder.glob("*.parquet"))
        self.parts = {path: table for path, table in self.parts.items() if path in listed}
        damaged = []
        for path in sorted(listed - self.parts.keys()):
            try:
                content = path.read_bytes()
            except FileNotFoundError:  # another run has just merged it into a new part
                return self._refresh()
            try:
                part = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
                check_format(part.schema_arrow, path)
                self.parts[path] = part.read(use_threads=False)
            except (pa.ArrowException, OSError):
                damaged.append(path)
        # Only now, when no part has proved to be of a newer format, may anything be touched.
        for path in damaged:
            aside = path.with_name(f"_{path.stem}.damaged")  # pyarrow passes over a leading _
            with contextlib.suppress(FileNotFoundError):
                path.rename(aside)
            self.warn(f"{path} is damaged. It is kept as {aside.name}; its cells count as missing.")
        return None


def check_format(schema: pa.Schema, path: Path) -> None:
    version = (schema.metadata or {}).get(FORMAT_FIELD, b"").decode()
    if not version.isdigit():
        raise MixboostError(f"{path} is not part of a mixboost store. Move it elsewhere.")
    if int(version) > FORMAT_VERSION:
        raise MixboostError(
            f"{path} has store format {version}, and this mixboost reads up to {FORMAT_VERSION}. "
            "Upgrade mixboost, or give another --out. Nothing was changed."
        )
