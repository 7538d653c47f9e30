"""The one interface of every format, and the checks that all readers share."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from cner_desktop.formats.columns import Columns
from cner_desktop.formats.io import limits
from cner_desktop.formats.io.pool import SourcePool
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source
from cner_model import Document, Entity
from cner_model.annotations.built_in import ASSERTIONS
from cner_model.annotations.documents import MadeId
from cner_model.annotations.entities import ASSERTION, Key, in_order, trim

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WITHIN_A_WORD = re.compile(r"(?<=[a-z])[a-z]")
_OTHER_SPELLINGS = {
    "negated": "absent",
    "negative": "absent",
    "affirmed": "present",
    "positive": "present",
    "uncertain": "possible",
    "someone_else": "associated_with_someone_else",
    "family": "associated_with_someone_else",
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    # Labels to rename, from the file's spelling to ours.
    label_map: Mapping[str, str] = field(default_factory=dict)
    # Whether only the texts are wanted, so that a fault in the labels is none.
    ignore_labels: bool = False
    columns: Columns = field(default_factory=Columns)


# Takes the files that it recognises from the pool, and yields their notes through `checked`.
Reader = Callable[[SourcePool, ReadOptions, Report], Iterator[Document]]


@dataclass(frozen=True)
class Record:
    """One object of a JSON or JSON-lines file."""

    fields: dict[str, Any]
    place: str
    # For a note that names no id of its own.
    default_id: str
    made_id: MadeId


@dataclass(frozen=True)
class RecordReader:
    """JSON formats share their extensions, so each record goes to the first that knows it."""

    recognises: Callable[[Mapping[str, Any]], bool]
    read: Callable[[Record, ReadOptions, Report], Iterable[Document]]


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
    # The files that the whole folder shares, by name, given the labels in it.
    shared: Callable[[Collection[str]], Mapping[str, str]] = lambda labels: {}
    # A label as its files spell it.
    spelling: Callable[[str], str] = str


class Detail(StrEnum):
    """What a note may have besides its text and the places and labels of its spans."""

    ASSERTION = "assertion"
    SCORE = "score"
    ANNOTATOR = "annotator"
    PATIENT = "patient"
    METADATA = "metadata"

    def is_in(self, document: Document) -> bool:
        if self in (Detail.ASSERTION, Detail.SCORE):
            return any(getattr(span, self) is not None for span in document.entities or ())
        return bool(document.meta if self is Detail.METADATA else getattr(document, self))


@dataclass(frozen=True, kw_only=True)
class Format:
    # As typed after --format.
    name: str
    # As shown in the window.
    title: str
    # For the window's file picker.
    patterns: tuple[str, ...] = ()
    read: Reader | None = None
    records: RecordReader | None = None
    # Where the files may lie that a named file cannot be read without.
    partners: Callable[[Path], Iterable[Path]] = lambda path: ()
    writer: OneFile | FilesPerNote | None = None
    # What its files have no place for. Writing counts the notes that lose something.
    loses: tuple[Detail, ...] = ()


def one_note_each(
    wanted: Callable[[Source], bool], text_of: Callable[[Source, Report], str]
) -> Reader:
    """The reader of a format whose file is one unlabelled note."""

    def read(pool: SourcePool, options: ReadOptions, report: Report) -> Iterator[Document]:
        for source in pool.take(wanted):
            with report.guard(source):
                document = Document(source.note_id, text_of(source, report))
                yield checked(document, source, options, report)

    return read


def checked(
    document: Document,
    place: object,
    options: ReadOptions,
    report: Report,
    *,
    lacks_spans: bool = False,
) -> Document:
    """The note less any span that does not fit it. Raises `FormatError` if the note is unusable.

    `lacks_spans` says that the reader has refused some already.
    """
    text, has_refused = document.text, report.watch()
    if isinstance(place, Source):
        document = replace(document, made_id=place.made_id())
    if len(text) > limits.NOTE_CHARACTERS:
        raise FormatError(limits.TOO_LONG)
    if trim(text, 0, len(text)) is None:
        raise FormatError("it is empty: there is no text.")
    if not text.isascii() and _SURROGATE.search(text):
        report.notice("Notes in which half a character was replaced by \ufffd", place)
        document = replace(document, text=_SURROGATE.sub("\ufffd", text))
    if document.entities is None or options.ignore_labels:
        return replace(document, entities=None)
    kept: dict[Key, Entity] = {}
    for span in document.entities:
        with report.guard(f"{place}, span {span.start}-{span.end}"):
            fitted = _fitted(span, text)
            if (fitted.start, fitted.end) != (span.start, span.end):
                report.notice("Spans trimmed of white space at their edges", place)
            if any(_WITHIN_A_WORD.match(text, edge) for edge in (fitted.start, fitted.end)):
                report.notice("Spans that cut a word, as shifted offsets would", place)
            if kept.setdefault(fitted.key, fitted) is not fitted:
                report.notice("Repeated spans kept once", place)
    document = replace(document, entities=in_order(kept.values()))
    if not (lacks_spans or has_refused()):
        return document
    if document.is_finished:
        report.notice("Notes not taken as finished, as some spans were refused", document.id)
    return replace(document, finished=False, incomplete=True)


def _fitted(span: Entity, text: str) -> Entity:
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
    return (
        span.moved(*edges)
        ._replace(label=label)
        .with_attribute(ASSERTION, assertion_named(span.assertion))
    )


def known_assertion(spelling: str | None) -> str | None:
    """One of the six, however it is cased or spaced, or None."""
    name = "_".join((spelling or "").lower().replace("-", " ").split())
    return name if name in ASSERTIONS else _OTHER_SPELLINGS.get(name)


def assertion_named(spelling: str | None) -> str | None:
    """For a field that can hold nothing but an assertion."""
    name = known_assertion(spelling)
    if name is None and (spelling or "").strip():
        raise FormatError(f"{spelling!r} is not an assertion. Use one of: {', '.join(ASSERTIONS)}.")
    return name


def assertion_among(attributes: Iterable[tuple[str, str]], report: Report) -> str | None:
    """From the attributes that another tool's users defined. Any others are counted."""
    assertion = None
    for name, value in attributes:
        found = None
        if re.search("assert|status|certain|polarity|negat", name, re.IGNORECASE):
            is_negated = "negat" in name.lower() and value.lower() in ("", "true", "yes")
            # "Negation: positive" could mean either.
            is_unclear = "negat" in name.lower() and value.lower() in ("positive", "negative")
            found = "absent" if is_negated else None if is_unclear else known_assertion(value)
        if found is None or assertion not in (None, found):
            report.notice("Attributes left out", name)
        assertion = assertion or found
    return assertion


def without_spaces(label: str, report: Report) -> str:
    """For formats whose fields are parted by spaces. An import into the project undoes it."""
    report.notice("Spans whose label has _ for its spaces", label, count=" " in label)
    return underscored(label)


def underscored(label: str) -> str:
    return label.replace(" ", "_")
