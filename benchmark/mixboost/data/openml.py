"""Read an OpenML dataset by its id.

scikit-learn's ``fetch_openml`` makes the same two requests, but sets no time-out and retries a
silent server many times.
"""

import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mixboost.data.download import Downloader, keep
from mixboost.data.reading.formats import read_sheet
from mixboost.data.reading.sheet import Sheet, listing
from mixboost.errors import MixboostError

DESCRIPTION_URL = "https://www.openml.org/api/v1/json/data/{}"


def download_openml(data_id: str, downloader: Downloader, folder: Path) -> None:
    """Put a dataset and its description in ``folder``."""
    data_path, description_path = _paths(data_id, folder)
    description_path.write_bytes(downloader.get(DESCRIPTION_URL.format(data_id)))
    description = _read_description(description_path)
    content = downloader.get(description["url"])
    checksum = hashlib.md5(content, usedforsecurity=False).hexdigest()
    if description.get("md5_checksum", checksum) != checksum:
        raise MixboostError("the download does not match OpenML's checksum")
    data_path.write_bytes(content)


def read_openml(data_id: str, folder: Path) -> Sheet:
    """A downloaded dataset with OpenML's target, less the columns OpenML says to ignore."""
    data_path, description_path = _paths(data_id, folder)
    description = _read_description(description_path)
    sheet = read_sheet(data_path)
    sheet.name = f"openml:{data_id}"
    sheet.target = description.get("default_target_attribute")
    ignored: list[str] = []
    for key in ("row_id_attribute", "ignore_attribute"):
        names = description.get(key) or []
        ignored += [names] if isinstance(names, str) else names
    if ignored:
        sheet.columns = [column for column in sheet.columns if column.name not in ignored]
        sheet.notes.append(f"Left out {listing(ignored)}, as OpenML's description asks.")
    return sheet


def cached_openml(data_id: str, downloader: Downloader, folder: Path) -> Sheet:
    """A dataset from the data folder, downloaded first if it is not there."""
    if all(path.is_file() for path in _paths(data_id, folder)):
        return read_openml(data_id, folder)
    with TemporaryDirectory() as scratch:
        try:
            download_openml(data_id, downloader, Path(scratch))
        except MixboostError as error:
            raise MixboostError(f"openml:{data_id} could not be fetched: {error}.") from error
        sheet = read_openml(data_id, Path(scratch))
        data, description = _paths(data_id, Path(scratch))
        sheet.notes += keep(data, folder / data.name) or keep(
            description, folder / description.name
        )
    return sheet


def _paths(data_id: str, folder: Path) -> tuple[Path, Path]:
    return folder / f"openml-{data_id}.arff", folder / f"openml-{data_id}.json"


def _read_description(path: Path) -> dict[str, Any]:
    try:
        description = json.loads(path.read_bytes())["data_set_description"]
        if description["url"].startswith(("https://", "http://")):
            return description
    except (ValueError, KeyError, TypeError):
        pass
    raise MixboostError(f"{path.name} is not an OpenML description of a dataset")
