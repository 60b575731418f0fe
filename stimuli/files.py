"""Files that are whole or absent, their hashes, and their text."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stimuli.errors import LimitError, VoxjuryError

PARTIAL_SUFFIX = ".partial"


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        # A full disk names no file, and the scratch name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def file_sha256(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_text(path: Path, *, max_bytes: int, error: type[VoxjuryError]) -> str:
    """A UTF-8 file's text, with any byte-order mark dropped and line ends made `\\n`."""
    try:
        if path.stat().st_size > max_bytes:
            raise LimitError(f"{path} is larger than the limit of {max_bytes / 1e6:g} MB.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise error(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as cause:
        raise error(f"{path} cannot be read: {cause.strerror}. Check the path.") from None
