"""Our own format: one note a line, its text untouched."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from cner_desktop.formats.base import Format, OneFile, ReadOptions, checked
from cner_desktop.formats.report import FormatError, Report
from cner_desktop.formats.sources import Pool, Source
from cner_model import Document, Span


class _Span(msgspec.Struct, omit_defaults=True):
    start: int
    end: int
    label: str
    assertion: str | None = None
    score: float | None = None


class _Note(msgspec.Struct, omit_defaults=True, kw_only=True):
    id: str | int | None = None
    text: str
    spans: list[_Span] | None = None
    finished: bool | None = None
    annotator: str | None = None
    patient: str | int | None = None
    meta: dict[str, Any] | None = None
    tokenised: bool = False


def _read(pool: Pool, options: ReadOptions, report: Report) -> Iterator[Document]:
    for source in pool.take(lambda source: source.suffix == ".jsonl"):
        with report.guard(source):
            yield from _read_file(source, options, report)


def _read_file(source: Source, options: ReadOptions, report: Report) -> Iterator[Document]:
    row = 0
    for row, (place, line) in enumerate(source.lines(), 1):
        with report.guard(place):
            yield checked(_parse(line, f"{source.note_id}-{row}"), place, options, report)
    if not row:
        raise FormatError("it is empty.")


def _parse(line: str, default_id: str) -> Document:
    try:
        note = msgspec.json.decode(line, type=_Note)
    except msgspec.ValidationError as error:
        raise FormatError(f"it is not a note: {error}.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise FormatError(f"it is not one whole JSON object: {error}.") from error
    spans = (Span(*msgspec.structs.astuple(span)) for span in note.spans or ())
    return Document(
        id=default_id if note.id in (None, "") else str(note.id),
        text=note.text,
        spans=None if note.spans is None else tuple(spans),
        finished=note.finished,
        annotator=note.annotator,
        patient=None if note.patient is None else str(note.patient),
        meta={
            key: value if isinstance(value, str) else msgspec.json.encode(value).decode()
            for key, value in (note.meta or {}).items()
        },
        tokenised=note.tokenised,
    )


def _write(documents: Iterable[Document], path: Path, report: Report) -> None:
    with path.open("wb") as file:
        for document in documents:
            spans = [
                _Span(span.start, span.end, span.label, span.assertion, span.score)
                for span in document.spans or ()
            ]
            note = _Note(
                id=document.id,
                text=document.text,
                spans=None if document.spans is None else spans,
                finished=document.finished,
                annotator=document.annotator,
                patient=document.patient,
                meta=dict(document.meta) or None,
                tokenised=document.tokenised,
            )
            line = msgspec.json.encode(note)
            # Some readers take these for line ends.
            for separator in "\x85\u2028\u2029":
                line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
            file.write(line + b"\n")


FORMAT = Format(
    name="jsonl",
    title="CNER JSON lines",
    patterns=("*.jsonl",),
    read=_read,
    writer=OneFile(".jsonl", _write),
)
