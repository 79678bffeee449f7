"""Fetch one file with pooch: decide what it retries, and say why a download failed."""

import json
import ssl
from itertools import islice
from logging import LogRecord
from pathlib import Path
from urllib.parse import urljoin

import pooch
import requests

from mixboost.data import hosts
from mixboost.data.hosts import Hopeless, Hosts
from mixboost.data.reading.limits import check_bytes
from mixboost.errors import MixboostError

RETRIES = 2  # pooch waits 1 s before the first, and 2 s before the second.
SILENCE_SECONDS = 60.0
CHUNK_BYTES = 1 << 16
REFUSAL_BYTES = 10_000
REASON_CHARACTERS = 300


def transfer(url: str, path: Path, md5: str | None, known_hosts: Hosts) -> None:
    """Put the whole file at ``path``, or raise ``MixboostError`` and leave nothing there."""
    fetcher = pooch.create(
        path.parent,
        base_url="",
        registry={path.name: f"md5:{md5}" if md5 else None},
        urls={path.name: url},
        retry_if_failed=RETRIES,
    )
    attempt = _Attempt(known_hosts)
    pooch.get_logger().addFilter(_silence)
    try:
        fetcher.fetch(path.name, downloader=attempt)
    except Hopeless as error:
        raise MixboostError(str(error)) from error
    except requests.ConnectionError as error:
        raise MixboostError(str(attempt.give_up(error))) from error
    except requests.HTTPError as error:
        raise MixboostError(str(error)) from error
    except requests.RequestException as error:
        raise MixboostError(f"the download of {url} broke off") from error
    except OSError as error:
        raise MixboostError(f"the download of {url} failed ({error})") from error
    except ValueError as error:
        raise MixboostError(f"the download of {url} does not match its checksum") from error
    finally:
        pooch.get_logger().removeFilter(_silence)


def _silence(record: LogRecord) -> bool:
    """pooch would report each step on stderr."""
    return False


class _Attempt:
    """A downloader for pooch. Its own has no size limit, and would have a 404 retried."""

    def __init__(self, known_hosts: Hosts) -> None:
        self._hosts = known_hosts
        self._url = ""  # Follows redirects, so that the right host is blamed.

    def __call__(self, url: str, output_file: str, fetcher: pooch.Pooch | None) -> None:
        self._turn_to(url)
        try:
            self._save(url, Path(output_file))
        except (requests.Timeout, requests.ConnectionError) as error:
            lasting = isinstance(error, requests.Timeout | requests.exceptions.ProxyError)
            if lasting or isinstance(_cause(error), TimeoutError | ssl.SSLCertVerificationError):
                raise self.give_up(error) from error
            raise
        except MixboostError as error:  # The size limit.
            raise Hopeless(str(error)) from error
        except (ValueError, requests.TooManyRedirects) as error:
            raise Hopeless(f"{url} cannot be fetched ({error})") from error

    def give_up(self, error: OSError) -> Hopeless:
        return self._hosts.give_up(self._url, str(_cause(error)))

    def _turn_to(self, url: str) -> None:
        self._url = url
        self._hosts.require(url)

    def _save(self, url: str, path: Path) -> None:
        timeout = hosts.CONNECT_SECONDS, SILENCE_SECONDS
        with (
            requests.get(
                url, stream=True, timeout=timeout, hooks={"response": self._vet}
            ) as answer,
            path.open("wb") as file,
        ):
            for chunk in answer.iter_content(CHUNK_BYTES):
                file.write(chunk)
                check_bytes(url, file.tell())

    def _vet(self, answer: requests.Response, **options: object) -> None:
        """Look at each answer, a redirect's too, before its body is read."""
        status = answer.status_code
        if not answer.ok:
            with answer:
                refusal = f"{answer.url} answered {status} {answer.reason}{_reason(answer)}"
            if status in (408, 429) or status >= 500:
                raise requests.HTTPError(refusal, response=answer)
            raise Hopeless(refusal)
        if (length := answer.headers.get("Content-Length", "")).isdecimal():
            check_bytes(answer.url, int(length))
        if answer.is_redirect:
            self._turn_to(urljoin(answer.url, answer.headers["Location"]))


def _reason(answer: requests.Response) -> str:
    """What OpenML puts in the body of a refusal, as a remark in brackets."""
    try:
        body = b"".join(islice(answer.iter_content(1), REFUSAL_BYTES))
        error = json.loads(body)["error"]
        parts = error["message"], error.get("additional_information")
        return f" ({': '.join(filter(None, parts))[:REASON_CHARACTERS]})"
    except ValueError, KeyError, TypeError, requests.RequestException:
        return ""


def _cause(error: OSError) -> BaseException:
    """The system's own error, from under the layers of requests and urllib3."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, OSError) and not isinstance(cause, requests.RequestException):
            return cause
        cause = cause.__cause__ or cause.__context__
    return error
