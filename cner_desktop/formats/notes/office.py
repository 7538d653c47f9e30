"""What Word and Excel files share: each is a zip of XML."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from cner_desktop.formats.io.report import FormatError

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"


def package(data: bytes, most_unpacked: int, refusal: str) -> io.BytesIO:
    """The file, if its parts are within the limit. Call it inside `explained`."""
    if not data:
        raise FormatError("it is empty.")
    if data.startswith(_OLD_OR_LOCKED):
        raise FormatError("it has a password, or is in Office's old format. Save a plain copy.")
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        if sum(part.file_size for part in parts.infolist()) > most_unpacked:
            raise FormatError(refusal)
    return io.BytesIO(data)


@contextmanager
def explained(kind: str) -> Iterator[None]:
    """These libraries have no error of their own for a damaged file, and raise all sorts."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (FormatError, MemoryError):
        raise
    except Exception as error:
        raise FormatError(f"it is not {kind}, or is damaged.") from error
