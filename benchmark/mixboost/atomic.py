"""Write files so that a crash, a full disk or a second run never leaves half of one."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

from mixboost.errors import MixboostError


def write_atomically(path: Path, content: bytes | str) -> Path:
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with explaining_write_errors(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
            with temporary.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            return temporary.replace(path)
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


@contextlib.contextmanager
def explaining_write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MixboostError(
            f"Cannot write to {folder}: {error.strerror}. The cells stored so far are safe: "
            "put this right and run the same command again."
        ) from None
