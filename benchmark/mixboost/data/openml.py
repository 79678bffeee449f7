"""Read an OpenML dataset by its id.

scikit-learn's ``fetch_openml`` sets no time-out, retries a silent server many times, and does not
fall back on the Parquet copy.
"""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.compute as pc

from mixboost.data.download import Downloader, keep
from mixboost.data.reading.formats import read_sheet
from mixboost.data.reading.sheet import Sheet
from mixboost.errors import MixboostError
from mixboost.inputs.cells import Column, Kind
from mixboost.wording import quoted

DESCRIPTION_URL = "https://www.openml.org/api/v1/json/data/{}"
ACTIVE = "active"
SCHEMES = ("https://", "http://")


@dataclass(frozen=True)
class _Description:
    url: str
    md5: str | None  # of the ARFF file only
    parquet_url: str | None
    status: str
    target: str | None
    ignored: list[str]


def description_url(data_id: str) -> str:
    return DESCRIPTION_URL.format(data_id)


def download_openml(
    data_id: str,
    downloader: Downloader,
    folder: Path,
    check_copy: Callable[[Sheet], None] | None = None,
) -> Sheet:
    """Put a dataset and its description in ``folder``, and read them.

    If the ARFF file cannot be had, OpenML's Parquet copy is used. It has no checksum, so
    ``check_copy`` may refuse it by raising ``MixboostError``.
    """
    description_path = _path(data_id, folder, "json")
    downloader.get(description_url(data_id), description_path)
    description = _read_description(description_path)
    try:
        downloader.get(description.url, _path(data_id, folder, "arff"), description.md5)
    except MixboostError as error:
        failures = [str(error).rstrip(".")]
    else:
        return _read_dataset(data_id, folder)

    if description.parquet_url:
        try:
            sheet = _download_copy(data_id, description.parquet_url, downloader, folder, check_copy)
        except MixboostError as error:
            failures.append(str(error).rstrip("."))
        else:
            sheet.notes.append(f"Used OpenML's Parquet copy, as {failures[0]}.")
            return sheet
    if description.status != ACTIVE:
        failures.append(f"OpenML lists the dataset as {description.status}")
    raise MixboostError("; ".join(dict.fromkeys(failures)))


def cached_openml(data_id: str, downloader: Downloader, folder: Path) -> Sheet:
    """A dataset from the data folder, downloaded first if it is not there."""
    if all(map(os.path.isfile, _files(data_id, folder))):
        return _read_dataset(data_id, folder)
    with TemporaryDirectory() as scratch:
        try:
            sheet = download_openml(data_id, downloader, Path(scratch))
        except MixboostError as error:
            why = str(error).rstrip(".")
            raise MixboostError(f"openml:{data_id} could not be fetched: {why}.") from error
        sheet.notes += keep(_files(data_id, Path(scratch)), folder)
    return sheet


def _download_copy(
    data_id: str,
    url: str,
    downloader: Downloader,
    folder: Path,
    check_copy: Callable[[Sheet], None] | None,
) -> Sheet:
    downloader.get(url, _path(data_id, folder, "parquet"))
    try:
        sheet = _read_dataset(data_id, folder)
        if check_copy:
            check_copy(sheet)
    except MixboostError as error:
        raise MixboostError(f"the copy at {url} cannot be used: {error}") from error
    return sheet


def _read_dataset(data_id: str, folder: Path) -> Sheet:
    """A downloaded dataset with OpenML's target, less the columns OpenML says to ignore."""
    data_path, description_path = _files(data_id, folder)
    description = _read_description(description_path)
    sheet = read_sheet(data_path)
    if data_path.suffix == ".parquet":
        sheet.columns = [_as_in_arff(column) for column in sheet.columns]
    sheet.name = f"openml:{data_id}"
    sheet.target = description.target
    if description.status != ACTIVE:
        sheet.notes.append(
            f"OpenML lists dataset {data_id} as {description.status}, so it may have faults."
        )
    if ignored := description.ignored:
        sheet.columns = [column for column in sheet.columns if column.name not in ignored]
        sheet.notes.append(f"Left out {quoted(ignored)}, as OpenML's description asks.")
    return sheet


def _as_in_arff(column: Column) -> Column:
    """Take text as levels, exactly as spelt: "NA" is not a gap, and "a" is not "A"."""
    if not column.is_text:
        return column
    cells = pc.if_else(pc.equal(column.cells, ""), None, column.cells)
    return replace(column, cells=cells, declared=Kind.LEVELS, verbatim=True)


def _path(data_id: str, folder: Path, extension: str) -> Path:
    return folder / f"openml-{data_id}.{extension}"


def _files(data_id: str, folder: Path) -> tuple[Path, Path]:
    """The table, which is the ARFF file if that is there, and its description."""
    data_path = _path(data_id, folder, "arff")
    if not os.path.isfile(data_path):
        data_path = _path(data_id, folder, "parquet")
    return data_path, _path(data_id, folder, "json")


def _read_description(path: Path) -> _Description:
    try:
        facts = json.loads(path.read_bytes())["data_set_description"]
        if facts["url"].startswith(SCHEMES):
            ignored: list[str] = []
            for key in ("row_id_attribute", "ignore_attribute"):
                names = facts.get(key) or []
                ignored += [names] if isinstance(names, str) else names
            # minio_url is the older name. A sparse dataset has no copy.
            parquet_url = str(facts.get("parquet_url") or facts.get("minio_url"))
            return _Description(
                url=facts["url"],
                md5=facts.get("md5_checksum"),
                parquet_url=parquet_url if parquet_url.startswith(SCHEMES) else None,
                status=(facts.get("status") or ACTIVE).replace("_", " "),
                target=facts.get("default_target_attribute"),
                ignored=ignored,
            )
    except ValueError, KeyError, TypeError, AttributeError:
        pass
    raise MixboostError(f"{path.name} is not an OpenML description of a dataset")
