"""Streams GloVe and Word2vec files, text or binary, and keeps only the words that are wanted."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Container, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cner_model.errors import TrainingError

Vector = NDArray[np.float32]
_LONGEST_LINE = 1_000_000
# A header's width sizes each read, so it is not taken on trust.
_WIDEST = 50_000
_NUMBER_BYTES = frozenset(b"0123456789+-.eE \t\r\n")


def read_vectors(path: Path, wanted: Container[str], commonest: int) -> dict[str, Vector]:
    """The wanted words, and the file's first words, which are its commonest."""
    found: dict[str, Vector] = {}
    number = 0
    try:
        with ExitStack() as stack:
            for number, (spelt, values, width) in enumerate(_entries(_opened(path, stack))):
                word = spelt.decode(errors="replace")
                if (number < commonest or word in wanted) and word not in found:
                    found[word] = _vector(values, width)
    except OSError as error:
        raise TrainingError(f"{path} cannot be read: {error.strerror or error}.") from error
    # What zipfile raises for a password, or for the Deflate64 that Windows uses on large files.
    except RuntimeError as error:
        raise TrainingError(f"{path} cannot be read: {error}. Unpack it first.") from error
    except (ValueError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise TrainingError(
            f"{path} is not a whole GloVe or Word2vec file, near entry {number + 1:,}: {error}."
        ) from error
    if not found:
        raise TrainingError(f"{path} holds no vectors for these notes.")
    return found


def _opened(path: Path, stack: ExitStack) -> io.BufferedIOBase:
    if path.suffix != ".zip":
        return stack.enter_context(gzip.open(path) if path.suffix == ".gz" else path.open("rb"))
    archive = stack.enter_context(zipfile.ZipFile(path))
    if len(names := archive.namelist()) != 1:
        raise TrainingError(f"{path} holds {', '.join(names)}. Unpack the one that you want.")
    member = stack.enter_context(archive.open(names[0]))
    assert isinstance(member, io.BufferedIOBase)
    return member


def _entries(file: io.BufferedIOBase) -> Iterator[tuple[bytes, bytes | Vector, int]]:
    """Each word with its values, which in a text file are not parsed yet."""
    first = file.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    has_header = len(fields) == 2 and all(map(bytes.isdigit, fields))
    width = int(fields[1]) if has_header else len(fields) - 1
    if width < 1:
        raise ValueError("its first line has no vector")
    if width > _WIDEST:
        raise ValueError(f"a vector may have at most {_WIDEST:,} numbers")
    if has_header:
        start = file.tell()
        sample = file.read(1000 + 4 * width).partition(b" ")[2][: 2 * width - 1]
        file.seek(start)
        if not _NUMBER_BYTES.issuperset(sample):
            yield from _binary_entries(file, int(fields[0]), width)
            return
    for line in chain([] if has_header else [first], file):
        # A few of GloVe's words hold spaces, so the values are counted from the right.
        if line := line.replace(b"\t", b" ").rstrip():
            word = b" ".join(line.split(b" ", max(line.count(b" ") - width + 1, 1))[:-1])
            yield word, line[len(word) :], width


def _binary_entries(
    file: io.BufferedIOBase, count: int, width: int
) -> Iterator[tuple[bytes, Vector, int]]:
    for _ in range(count):
        word = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            word += byte
        if len(values := file.read(4 * width)) < 4 * width:
            raise EOFError("it is cut short")
        yield bytes(word.lstrip(b"\n")), np.frombuffer(values, "<f4"), width


def _vector(values: bytes | Vector, width: int) -> Vector:
    vector = np.array(values.split() if isinstance(values, bytes) else values, dtype=np.float32)
    if len(vector) != width or not np.isfinite(vector).all():
        raise ValueError(f"it does not have {width} numbers")
    return vector
