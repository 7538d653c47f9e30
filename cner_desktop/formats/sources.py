"""The files of one import, and their text."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, TextIO

from charset_normalizer import from_bytes

from cner_desktop.formats import limits
from cner_desktop.formats.report import FormatError, Report

_SAMPLE_BYTES = 1_000_000
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_NOT_TEXT = "it is not a text file, or is in an encoding other than UTF-8, UTF-16 or Windows-1252."


@dataclass(eq=False)
class Source:
    """A file to read. It need not lie on disk."""

    # As the user would name it.
    path: PurePath
    open: Callable[[], IO[bytes]]
    # Whether the user named this very file, and not just its folder.
    named: bool = False
    # The id of a note that this file holds alone. The pool sets it.
    note_id: str = ""

    def __str__(self) -> str:
        return str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def text(self) -> str:
        """The whole file, which must be no larger than a note, with its line ends untouched."""
        with self.open() as file:
            data = file.read(limits.NOTE_BYTES + 1)
        if len(data) > limits.NOTE_BYTES:
            raise FormatError(limits.TOO_LONG)
        return decode(data)

    @contextmanager
    def stream(self, newline: str = "") -> Iterator[TextIO]:
        """The text of a file of any size, in the encoding of its first lines."""
        with self.open() as file:
            sample = file.read(_SAMPLE_BYTES)
        if len(sample) == _SAMPLE_BYTES:
            # Ends between characters, in UTF-8 and UTF-16 alike.
            sample = sample[: (max(sample.rfind(b"\n"), sample.rfind(b" ")) + 1) // 2 * 2]
        with io.TextIOWrapper(self.open(), _encoding(sample), newline=newline) as text:
            yield text

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each line that is not blank, after its place. Only a line feed ends a line."""
        with self.stream("\n") as text:
            for number, line in enumerate(iter(partial(text.readline, limits.NOTE_BYTES), ""), 1):
                if len(line) == limits.NOTE_BYTES:
                    raise FormatError(f"line {number}: {limits.TOO_LONG}")
                if line.strip():
                    yield f"{self}, line {number}", line


def decode(data: bytes) -> str:
    """Text less its byte-order mark."""
    return data.decode(_encoding(data))


def _encoding(data: bytes) -> str:
    # Unrestricted, it misreads short notes; and clinical shorthand passes its default for "mess".
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    text = "" if best is None else str(best)
    if best is None or "\0" in text or len(_CONTROL.findall(text)) > 2 + len(text) // 20:
        raise FormatError(_NOT_TEXT)
    return "utf_8_sig" if best.encoding == "utf_8" else best.encoding


def is_hidden(name: str) -> bool:
    """Files that systems and editors leave about, and a project's own folder."""
    return (
        name.startswith((".", "~$"))
        or name.endswith(".cner-files")
        or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")
    )


def find_sources(paths: Iterable[Path], report: Report) -> list[Source]:
    """The named files and all that lie in the named folders, each once."""
    found: dict[Path, Source] = {}
    for path in paths:
        with report.guard(path):
            files = list(_files_in(path, report)) if path.is_dir() else [path]
            if not files:
                raise FormatError("the folder is empty.")
            for file in files:
                if file.is_file():
                    source = Source(file, partial(file.open, "rb"), named=file == path)
                    found.setdefault(file.resolve(), source)
                else:
                    report.refuse(file, "there is no such file or folder.")
    return list(found.values())


def _files_in(folder: Path, report: Report) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=_natural_order):
        if is_hidden(path.name):
            continue
        if not path.is_dir():
            yield path
        elif path.is_symlink():
            report.notice("Links to folders not followed", path)
        else:
            with report.guard(path):
                yield from _files_in(path, report)


def _natural_order(path: Path) -> str:
    """note2 before note10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold())


class Pool:
    """The files that no format has taken yet."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._left = dict.fromkeys(sources)
        self._by_name: dict[str, list[Source]] = defaultdict(list)
        for source in sources:
            self._by_name[source.path.stem + source.suffix].append(source)
        for namesakes in self._by_name.values():
            _assign_ids(namesakes)

    def take(self, wanted: Callable[[Source], bool]) -> list[Source]:
        taken = [source for source in self._left if wanted(source)]
        for source in taken:
            del self._left[source]
        return taken

    def take_partner(self, source: Source, name: str) -> Source | None:
        """The file called `name` that lies nearest to `source`, such as the text of a label file.

        It may have been taken already: several people's labels can share one text.
        """
        namesakes = self._by_name.get(name, [])
        distances = [_distance(source.path, other.path) for other in namesakes]
        nearest = [o for o, far in zip(namesakes, distances, strict=True) if far == min(distances)]
        if len(nearest) > 1:
            raise FormatError(f"it could belong to {nearest[0]} or to {nearest[1]}.")
        if not nearest:
            return None
        self._left.pop(nearest[0], None)
        return nearest[0]


def _distance(first: PurePath, second: PurePath) -> int:
    """How many folders must be left and entered to get from one file to the other."""
    return len({*first.parents} ^ {*second.parents})


def _assign_ids(namesakes: Sequence[Source]) -> None:
    """The name less its extension, after as many folders as tell the namesakes apart."""
    paths = [source.path for source in namesakes]
    if len(paths) > 1:
        paths = [Path(path).absolute() for path in paths]
    for depth in range(max(len(path.parts) for path in paths)):
        ids = ["/".join([*path.parts[-1 - depth : -1], path.stem]) for path in paths]
        if len(set(ids)) == len(ids):
            break
    for source, note_id in zip(namesakes, ids, strict=True):
        # A name in another system's encoding holds surrogates, which no file or database takes.
        source.note_id = note_id.encode(errors="replace").decode()
