"""Our own format: one note a line, its text untouched. Other JSON formats build on it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from cner_desktop.formats.base import Format, OneFile, ReadOptions, Record, RecordReader
from cner_desktop.formats.columns import Columns, names_text, settled
from cner_desktop.formats.json_files import as_metadata, as_text, shaped, write_lines
from cner_desktop.formats.offsets import Claim, verified
from cner_desktop.formats.report import FormatError, Report
from cner_model import Document, Span


class _Span(msgspec.Struct):
    start: int
    end: int
    label: str
    assertion: str | None = None
    score: float | None = None
    text: str | None = None


class _Standing(msgspec.Struct):
    finished: bool | None = None
    annotator: str | int | None = None
    meta: dict[str, Any] | None = None
    tokenised: bool = False


def has_text(fields: Mapping[str, Any]) -> bool:
    return any(map(names_text, fields))


def note_in(fields: Mapping[str, Any], default_id: str, options: ReadOptions) -> Document:
    """The unlabelled note. Keys are found as a table's columns are, and the rest are metadata."""
    standing = shaped(fields, _Standing, "a note")
    rest = {key: value for key, value in fields.items() if key not in _Standing.__struct_fields__}
    # A flag meant for the tables of the same import does not apply to a record without that key.
    wishes = (options.columns.text, options.columns.id, options.columns.patient)
    chosen = (
        wish if wish in rest else key if key in rest else None
        for wish, key in zip(wishes, ("text", "id", "patient"), strict=True)
    )
    keys = settled(list(rest), [], Columns(*chosen))
    text, note_id, patient = (rest.get(key) if key else None for key in vars(keys).values())
    if not isinstance(text, str):
        raise FormatError(f'its "{keys.text}" is not a string.')
    others = {key: value for key, value in rest.items() if key not in vars(keys).values()}
    return Document(
        id=as_text(note_id) if as_text(note_id).strip() else default_id,
        text=text,
        finished=standing.finished,
        annotator=as_text(standing.annotator) or None,
        patient=as_text(patient) or None,
        meta=as_metadata(others | (standing.meta or {})),
        tokenised=standing.tokenised,
    )


def read_record(record: Record, options: ReadOptions, report: Report) -> Iterator[Document]:
    fields = dict(record.fields)
    listed = fields.pop("spans", None)
    note = note_in(fields, record.default_id, options)
    if listed is None or options.ignore_labels:
        yield note
        return
    claims = []
    for number, item in enumerate(shaped(listed, list[Any], "a note with a list of spans"), 1):
        with report.guard(place := f"{record.place}, span {number}"):
            span = shaped(item, _Span, "a span")
            pieces = [(span.start, span.end)]
            claims.append(Claim(place, pieces, span.text, span.label, span.assertion, span.score))
    yield replace(note, spans=verified(note.text, claims, report))


def span_fields(span: Span) -> dict[str, Any]:
    names = ("start", "end", "label", "assertion", "score")
    return {name: value for name in names if (value := getattr(span, name)) is not None}


def note_fields(document: Document, **labels: Any) -> dict[str, Any]:
    """A note's record, with whatever keys a format gives its labels."""
    fields = {
        "id": document.id,
        "text": document.text,
        **(labels if document.spans is not None else {}),
        "finished": document.finished,
        "annotator": document.annotator,
        "patient": document.patient,
        "meta": dict(document.meta) or None,
        "tokenised": document.tokenised or None,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _write(documents: Iterable[Document], path: Path, report: Report) -> None:
    records = (note_fields(note, spans=[*map(span_fields, note.spans or ())]) for note in documents)
    write_lines(records, path)


FORMAT = Format(
    name="jsonl",
    title="CNER JSON lines",
    patterns=("*.jsonl", "*.json"),
    records=RecordReader(has_text, read_record),
    writer=OneFile(".jsonl", _write),
)
