"""Our own format: one note a line, its text untouched. Other JSON formats build on it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from cner_desktop.formats.annotations.offsets import Claim, verified
from cner_desktop.formats.base import Format, OneFile, ReadOptions, Record, RecordReader
from cner_desktop.formats.columns import Columns, guessed, meant_by, names_text, settled
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.json_files import as_metadata, as_text, shaped, write_lines
from cner_desktop.formats.other_texts import without_texts
from cner_model import Document, Entity
from cner_model.annotations.schemes import Known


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
    known_labels: list[str] | None = None


def has_text(fields: Mapping[str, Any]) -> bool:
    return any(map(names_text, fields))


def note_in(
    fields: Mapping[str, Any], record: Record, options: ReadOptions, report: Report
) -> Document:
    """The unlabelled note. Keys are found as a table's columns are, and the rest are metadata."""
    standing = shaped(fields, _Standing, "a note")
    rest = {key: value for key, value in fields.items() if key not in _Standing.__struct_fields__}
    keys = settled(list(rest), [], _wishes(list(rest), options.columns))
    report.columns_found.update(role for role, key in vars(keys).items() if key)
    text, note_id, patient = (rest.get(key) if key else None for key in vars(keys).values())
    if not isinstance(text, str):
        raise FormatError(f'its "{keys.text}" is not a string.')
    others = {key: value for key, value in rest.items() if key not in vars(keys).values()}
    declared = as_metadata(standing.meta or {})
    if options.columns.text:
        declared = without_texts(declared, text, report)
    has_id, known = as_text(note_id).strip(), standing.known_labels
    return Document(
        id=as_text(note_id) if has_id else record.default_id,
        text=text,
        finished=standing.finished,
        annotator=as_text(standing.annotator) or None,
        patient=as_text(patient) or None,
        meta=without_texts(as_metadata(others), text, report) | declared,
        tokenised=standing.tokenised,
        known=None if known is None else Known(frozenset(known)),
        made_id=None if has_id else record.made_id,
    )


def _wishes(keys: list[str], named: Columns) -> Columns:
    """Our own keys, where the user named no others. A record may simply have no id or patient."""
    wishes = dict(vars(named))
    for role, wish in vars(named).items():
        if wish is None:
            is_free = role in keys and not meant_by(role, [*filter(None, vars(named).values())])
            wishes[role] = role if is_free else None
        elif wish and not meant_by(wish, keys) and getattr(guessed(keys, []), role) == "":
            wishes[role] = ""
    return Columns(**wishes)


def read_record(record: Record, options: ReadOptions, report: Report) -> Iterator[Document]:
    fields = dict(record.fields)
    listed = fields.pop("spans", None)
    note = note_in(fields, record, options, report)
    if listed is None or options.ignore_labels:
        yield note
        return
    claims = []
    for number, item in enumerate(shaped(listed, list[Any], "a note with a list of spans"), 1):
        with report.guard(place := f"{record.place}, span {number}"):
            span = shaped(item, _Span, "a span")
            pieces = [(span.start, span.end)]
            claims.append(Claim(place, pieces, span.text, span.label, span.assertion, span.score))
    if any(claim.quote is None for claim in claims):
        doubt_offsets(record, note, report)
    yield replace(note, entities=verified(note.text, claims, report))


def doubt_offsets(record: Record, note: Document, report: Report) -> None:
    """For spans that quote no words, in a record whose own text was passed over for another."""
    own = record.fields.get("text")
    if isinstance(own, str) and len(own) != len(note.text):
        report.refuse(
            record.place,
            'its spans may count in its "text", and not in the one chosen. If they do not, '
            'remove the "text".',
        )


def span_fields(span: Entity) -> dict[str, Any]:
    names = ("start", "end", "label", "assertion", "score")
    return {name: value for name in names if (value := getattr(span, name)) is not None}


def note_fields(document: Document, **labels: Any) -> dict[str, Any]:
    """A note's record, with whatever keys a format gives its labels."""
    fields = {
        "id": document.id,
        "text": document.text,
        **(labels if document.entities is not None else {}),
        "finished": document.finished,
        "known_labels": sorted(document.known.labels) if document.known else None,
        "annotator": document.annotator,
        "patient": document.patient,
        "meta": dict(document.meta) or None,
        "tokenised": document.tokenised or None,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _write(documents: Iterable[Document], path: Path, report: Report) -> None:
    records = (
        note_fields(note, spans=[*map(span_fields, note.entities or ())]) for note in documents
    )
    write_lines(records, path)


FORMAT = Format(
    name="jsonl",
    title="CNER JSON lines",
    patterns=("*.jsonl", "*.json"),
    records=RecordReader(has_text, read_record),
    writer=OneFile(".jsonl", _write),
)
