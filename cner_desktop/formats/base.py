"""The one interface of every format, and the checks that all readers share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from cner_desktop.formats import limits
from cner_desktop.formats.report import FormatError, Report
from cner_desktop.formats.sources import Pool
from cner_model import Document, Span
from cner_model.spans import ASSERTIONS, in_order, trim


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    # Labels to rename, from the file's spelling to ours.
    label_map: Mapping[str, str] = field(default_factory=dict)
    # Whether only the texts are wanted, so that a fault in the labels is none.
    ignore_labels: bool = False


# Takes the files that it recognises from the pool, and yields their notes through `checked`.
Reader = Callable[[Pool, ReadOptions, Report], Iterator[Document]]


@dataclass(frozen=True)
class OneFile:
    """Writes all notes to the given file."""

    suffix: str
    write: Callable[[Iterable[Document], Path, Report], None]


@dataclass(frozen=True)
class FilesPerNote:
    """Gives one note's files, as their text by suffix. Naming and saving them is done for it."""

    suffixes: tuple[str, ...]
    render: Callable[[Document, Report], Mapping[str, str]]


@dataclass(frozen=True, kw_only=True)
class Format:
    # As typed after --format.
    name: str
    # As shown in the window.
    title: str
    # For the window's file picker.
    patterns: tuple[str, ...] = ()
    read: Reader | None = None
    writer: OneFile | FilesPerNote | None = None


def checked(document: Document, place: object, options: ReadOptions, report: Report) -> Document:
    """The note less any span that does not fit it. Raises `FormatError` if the note is unusable."""
    text = document.text
    if len(text) > limits.NOTE_CHARACTERS:
        raise FormatError(limits.TOO_LONG)
    if trim(text, 0, len(text)) is None:
        raise FormatError("it is empty: there is no text.")
    if document.spans is None or options.ignore_labels:
        return replace(document, spans=None)
    kept: dict[tuple[int, int, str], Span] = {}
    for span in document.spans:
        with report.guard(f"{place}, span {span.start}-{span.end}"):
            fitted = _fitted(span, text)
            if (fitted.start, fitted.end) != (span.start, span.end):
                report.notice("Spans trimmed of white space at their edges", place)
            if kept.setdefault(fitted.key, fitted) is not fitted:
                report.notice("Repeated spans kept once", place)
    return replace(document, spans=in_order(kept.values()))


def _fitted(span: Span, text: str) -> Span:
    if span.start >= span.end:
        raise FormatError("its end does not come after its start.")
    if span.start < 0 or span.end > len(text):
        raise FormatError(f"it lies outside the text, which has {len(text):,} characters.")
    if not span.label.strip():
        raise FormatError("it has no label.")
    if span.score is not None and not 0 <= span.score <= 1:
        raise FormatError(f"its score, {span.score}, is not between 0 and 1.")
    edges = trim(text, span.start, span.end)
    if edges is None:
        raise FormatError("it holds only white space.")
    label = " ".join(span.label.split())
    return Span(*edges, label, assertion_named(span.assertion), span.score)


def assertion_named(spelling: str | None) -> str | None:
    """One of the six, however it is cased or spaced."""
    name = "_".join((spelling or "").lower().split())
    if name and name not in ASSERTIONS:
        raise FormatError(f"{spelling!r} is not an assertion. Use one of: {', '.join(ASSERTIONS)}.")
    return name or None
