"""Turn the names of tasks, suites and files into tasks."""

import os
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import count
from pathlib import Path

import pandas as pd

from mixboost.data.download import Downloader
from mixboost.data.entry import Entry, data_folder, suites
from mixboost.data.named import addresses, named_task
from mixboost.data.openml import cached_openml
from mixboost.data.options import NO_OPTIONS, TableOptions
from mixboost.data.reading.formats import read_sheet, unpacked
from mixboost.data.reading.sheet import Sheet, frame_sheet
from mixboost.data.task import Task
from mixboost.errors import MixboostError
from mixboost.inputs.containers import as_pandas_frame
from mixboost.wording import plain

__all__ = ["Entry", "Loaded", "data_folder", "entries", "load_tasks", "open_table"]

type DatasetName = str | Path | pd.DataFrame
# An int is an OpenML id.
type _Dataset = Entry | Path | int | pd.DataFrame


class Loaded(list[Task]):
    """The tasks at hand. ``missing`` maps each other task's id to why, and how to get it."""

    def __init__(self) -> None:
        super().__init__()
        self.missing: dict[str, str] = {}


def entries(suite: str) -> list[Entry]:
    """The catalogue's entries for a suite; those of ``paper`` are in Table II's order."""
    if suite not in suites():
        raise MixboostError(f"There is no suite {suite!r}. The suites are {', '.join(suites())}.")
    return list(suites()[suite])


def load_tasks(
    names: Sequence[DatasetName],
    options: TableOptions = NO_OPTIONS,
    *,
    folder: Path | None = None,
    offline: bool | None = None,
) -> Loaded:
    """Load tasks in the order named, each once.

    Parameters
    ----------
    names : sequence of str, Path or DataFrame
        Task ids, suites, files, ``openml:ID``, or frames (named by ``frame.attrs["name"]``).
    options : TableOptions, optional
        How to read data from outside the catalogue.
    folder : Path, optional
        Where downloads are kept. By default $MIXBOOST_DATA, or else the user's cache folder.
    offline : bool, optional
        Whether downloads are forbidden. By default $MIXBOOST_OFFLINE decides.

    Returns
    -------
    Loaded
        A catalogue task that cannot be had is listed in ``missing``; any other problem raises
        ``MixboostError``.
    """
    offline = _is_offline() if offline is None else offline
    # Names come from files, frames and servers, so all text is made plain here, on its way out.
    try:
        loaded = _load(names, options, data_folder(folder), offline)
    except MixboostError as error:
        error.args = (plain(str(error)),)
        raise
    loaded[:] = [replace(task, notes=tuple(map(plain, task.notes))) for task in loaded]
    loaded.missing = {task_id: plain(why) for task_id, why in loaded.missing.items()}
    return loaded


def open_table(name: DatasetName) -> tuple[str, Sheet]:
    """A user's file, frame or ``openml:ID``: its name, and its columns as they are written."""
    dataset = next(_resolve(name, _known()))
    if isinstance(dataset, Entry):
        raise MixboostError(
            f"{name!r} is in the catalogue, and fully labelled. Give a table of yours."
        )
    return _open(dataset, Downloader(_is_offline(), []), data_folder())


def _is_offline() -> bool:
    return os.environ.get("MIXBOOST_OFFLINE", "").lower() not in ("", "0", "false", "no")


def _known() -> dict[str, tuple[Entry, ...]]:
    return {entry.id: (entry,) for suite in suites().values() for entry in suite} | suites()


def _load(
    names: Sequence[DatasetName],
    options: TableOptions,
    folder: Path,
    offline: bool,
) -> Loaded:
    known = _known()
    # Every name is resolved first, so that a typo is reported before any download.
    datasets = {_identity(dataset): dataset for name in names for dataset in _resolve(name, known)}
    downloader = Downloader(offline, _expected_urls(datasets.values(), folder))

    loaded, taken = Loaded(), set(known)
    for dataset in datasets.values():
        if isinstance(dataset, Entry):
            try:
                loaded.append(named_task(dataset, folder, downloader))
            except MixboostError as error:
                loaded.missing[dataset.id] = str(error)
        else:
            # It brings in SciPy, which the catalogue's tasks are spared.
            from mixboost.data.user_table import check_encoded_size, user_table

            stem, sheet = _open(dataset, downloader, folder)
            task_id = _unused(plain(stem), taken)
            taken.add(task_id)
            task = user_table(task_id, sheet, options).task
            check_encoded_size(sheet.name, task)
            loaded.append(task)
    return loaded


def _expected_urls(datasets: Iterable[_Dataset], folder: Path) -> list[str]:
    downloadable = (d for d in datasets if isinstance(d, Entry) and not d.packaged)
    return [url for entry in downloadable if not entry.at_hand(folder) for url in addresses(entry)]


def _resolve(name: DatasetName, known: dict[str, tuple[Entry, ...]]) -> Iterator[_Dataset]:
    if (frame := as_pandas_frame(name)) is not None:
        yield frame
    elif not isinstance(name, str | os.PathLike):
        raise MixboostError(f"A dataset is a name, a path or a data frame, not {type(name)}.")
    elif isinstance(name, str) and name in known:
        yield from known[name]
    elif isinstance(name, str) and name.lower().startswith("openml:"):
        if not re.fullmatch(r"(?i)openml:[0-9]+", name):
            raise MixboostError(f"{name!r}: give OpenML's number for the dataset, as in openml:44.")
        yield int(name.partition(":")[2])
    elif os.path.exists(path := os.path.expanduser(name)):
        yield Path(path)
    else:
        raise _unknown(Path(path), list(known))


def _unknown(path: Path, known: list[str]) -> MixboostError:
    neighbours = [str(file) for file in path.parent.glob("*.*")]
    close = get_close_matches(str(path).lower(), known + neighbours, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else "`mixboost datasets` lists the tasks."
    return MixboostError(f"There is no task, suite or file {str(path)!r}. {hint}")


def _identity(dataset: _Dataset) -> object:
    if isinstance(dataset, pd.DataFrame):
        return id(dataset)
    return dataset.resolve() if isinstance(dataset, Path) else dataset


def _open(
    dataset: Path | int | pd.DataFrame, downloader: Downloader, folder: Path
) -> tuple[str, Sheet]:
    if isinstance(dataset, Path):
        return unpacked(Path(os.path.abspath(dataset))).stem, read_sheet(dataset)
    if isinstance(dataset, int):
        return f"openml-{dataset}", cached_openml(str(dataset), downloader, folder)
    name = str(dataset.attrs.get("name", "data"))
    return name, frame_sheet(f"frame {name!r}", dataset)


def _unused(stem: str, taken: Container[str]) -> str:
    if stem not in taken:
        return stem
    return next(f"{stem}-{n}" for n in count(2) if f"{stem}-{n}" not in taken)
