"""Opens zip, tar and gzip files in place. Nothing is extracted, so no name can lead outside."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import IO, cast

from cner_desktop.formats.io import limits
from cner_desktop.formats.io.progress import Meter
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import (
    DAMAGED,
    UNPACKING_ERRORS,
    Source,
    is_hidden,
    natural_order,
)

_TAR_ENDINGS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
PATTERNS = tuple(f"*{ending}" for ending in (".zip", ".gz", *_TAR_ENDINGS))
# A small file is held in memory: a compressed tar can only be read from its start, and a folder
# of many archives would use up the system's file handles.
_SMALL_BYTES = 1_000_000
_MOST_HELD_BYTES = 200_000_000

# A member's name, its size, and how to open it.
_Member = tuple[str, int, Callable[[], IO[bytes]]]


class _PastLimitError(FormatError):
    """Refuses the outermost archive, and not just the part in which the limit was passed."""


def unpacked(sources: Iterable[Source], closing: ExitStack, report: Report) -> list[Source]:
    """With each archive's files in its place. They can be read until `closing` closes."""
    files = []
    for source in sources:
        try:
            files += list(_Unpacker(closing, report).files_in(source, 0))
        except _PastLimitError as error:
            report.refuse(source, str(error))
    return files


@dataclass
class _Unpacker:
    """Counts one archive, and all that is nested in it, against the limits."""

    closing: ExitStack
    report: Report
    size: int = 0
    files: int = 0
    held: int = 0

    def files_in(self, source: Source, depth: int) -> Iterator[Source]:
        is_tar = source.path.name.lower().endswith(_TAR_ENDINGS)
        if not is_tar and source.suffix not in (".zip", ".gz"):
            yield source
            return
        if depth == limits.ARCHIVE_DEPTH:
            raise _PastLimitError(f"it nests archives past the limit of {depth} deep.")
        try:
            inner = self._members(source, is_tar, depth)
        except _PastLimitError:
            raise
        except (FormatError, OSError):
            with self.report.guard(source):
                raise
            return
        for member in inner:
            yield from self.files_in(member, depth + 1)

    def _members(self, source: Source, is_tar: bool, depth: int) -> list[Source]:
        if source.suffix == ".gz" and not is_tar:
            return [gunzipped(source)]
        if depth or source.meter.size <= _SMALL_BYTES:
            file: IO[bytes] = io.BytesIO(source.data())
        else:
            file = self.closing.enter_context(source.open())
        try:
            listed = list(self._tar(file, source) if is_tar else self._zip(file))
        except (*UNPACKING_ERRORS, NotImplementedError, ValueError) as error:
            raise FormatError(f"it is not an archive, or {DAMAGED}") from error
        members = []
        for name, size, opener in sorted(listed, key=lambda member: natural_order(member[0])):
            parts = [part for part in name.replace("\\", "/").split("/") if part.strip(".")]
            if parts and not any(map(is_hidden, parts)):
                members.append(
                    Source(PurePath("/".join([str(source), *parts])), opener, Meter(size))
                )
        if not members:
            raise FormatError("the archive is empty.")
        return members

    def _zip(self, file: IO[bytes]) -> Iterator[_Member]:
        archive = self.closing.enter_context(zipfile.ZipFile(file))
        for member in archive.infolist():
            self._count(member.file_size)
            if member.flag_bits & 1:
                raise FormatError("it needs a password. Unpack it, and import its files.")
            if not member.filename.endswith(("/", "\\")):
                yield member.filename, member.file_size, partial(_open_zipped, archive, member)

    def _tar(self, file: IO[bytes], source: Source) -> Iterator[_Member]:
        archive = self.closing.enter_context(tarfile.TarFile.open(fileobj=file))
        for member in archive:
            self._count(member.size)
            if member.isfile():
                opener = cast("Callable[[], IO[bytes]]", partial(archive.extractfile, member))
                if member.size <= _SMALL_BYTES and self.held < _MOST_HELD_BYTES:
                    kept = zlib.compress(opener().read(), 1)
                    self.held += len(kept)
                    opener = partial(_open_held, kept)
                yield member.name, member.size, opener
            elif not member.isdir():
                self.report.notice("Links in archives not followed", f"{source}/{member.name}")

    def _count(self, size: int) -> None:
        self.size += size
        self.files += 1
        if self.size > limits.UNPACKED_BYTES:
            raise _PastLimitError(limits.UNPACKS_TOO_LARGE)
        if self.files > limits.ARCHIVE_FILES:
            raise _PastLimitError(
                f"it holds more than the limit of {limits.ARCHIVE_FILES:,} files."
            )


def gunzipped(source: Source) -> Source:
    def opener() -> IO[bytes]:
        return cast("IO[bytes]", _Gunzipped(source.open()))

    return Source(source.path.with_suffix(""), opener, source.meter, source.named, packed=source)


class _Gunzipped(gzip.GzipFile):
    """Closes the file that it reads, which GzipFile leaves open."""

    def __init__(self, packed: IO[bytes]) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self._packed = packed

    def close(self) -> None:
        super().close()
        self._packed.close()


def _open_zipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except NotImplementedError as error:
        raise FormatError("CNER cannot undo its compression. Unpack the archive first.") from error
    except (*UNPACKING_ERRORS, ValueError) as error:
        raise FormatError(DAMAGED) from error


def _open_held(kept: bytes) -> IO[bytes]:
    return io.BytesIO(zlib.decompress(kept))
