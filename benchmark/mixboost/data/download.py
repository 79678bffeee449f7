"""Fetch files without ever hanging, and store them whole or not at all."""

import shutil
from concurrent.futures import Future
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from threading import Thread
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen
from uuid import uuid4

from mixboost.data.reading.limits import check_bytes
from mixboost.errors import MixboostError

FIRST_ANSWER_SECONDS = 6.0
# Once any server has answered there is a network, and a slow one is worth waiting for.
SILENCE_SECONDS = 60.0


class Downloader:
    """Downloads until the network first fails, and from then on refuses at once."""

    def __init__(self, offline: bool) -> None:
        self._refusal = "offline mode is on" if offline else None
        self._answered = False

    def get(self, url: str) -> bytes:
        if self._refusal:
            raise MixboostError(self._refusal)
        try:
            with self._open(url) as response:
                check_bytes(url, response.length or 0)
                return response.read()
        except HTTPError as error:
            self._answered = True
            error.close()
            raise MixboostError(f"{url} answered {error.code} {error.reason}") from error
        except HTTPException as error:
            raise MixboostError(f"the download of {url} broke off") from error
        except OSError as error:
            reason = str(getattr(error, "reason", error)) or "timed out"
            self._refusal = f"{urlsplit(url).hostname} cannot be reached ({reason})"
            raise MixboostError(self._refusal) from error

    def _open(self, url: str) -> HTTPResponse:
        # A socket's time-out does not cover the DNS look-up, so a thread that can be left
        # behind makes the connection.
        answer: Future[HTTPResponse] = Future()

        def connect() -> None:
            try:
                answer.set_result(urlopen(url, timeout=SILENCE_SECONDS))
            except Exception as error:
                answer.set_exception(error)

        Thread(target=connect, daemon=True).start()
        response = answer.result(SILENCE_SECONDS if self._answered else FIRST_ANSWER_SECONDS)
        self._answered = True
        return response


def keep(source: Path, destination: Path) -> list[str]:
    """Copy a download into the data folder atomically; if that fails, return a note saying so."""
    partial = destination.with_name(f".{destination.name}.{uuid4().hex}.part")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, partial)
        partial.replace(destination)
    except OSError as error:
        return [
            f"The download could not be saved in {destination.parent} ({error.strerror}), and "
            "will be repeated next time. Point MIXBOOST_DATA at a folder you can write to."
        ]
    finally:
        with suppress(OSError):
            partial.unlink()
    return []
