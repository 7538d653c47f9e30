"""doccano's JSON lines: spans as [start, end, label], or as entities with relations."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from cner_desktop.formats.annotations.jsonl import doubt_offsets, has_text, note_fields, note_in
from cner_desktop.formats.base import Format, OneFile, ReadOptions, Record, RecordReader
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.json_files import shaped, write_lines
from cner_desktop.formats.losses import Detail
from cner_model import Document, Entity


class _Entity(Struct):
    start_offset: int
    end_offset: int
    label: str


def _key_of_spans(fields: Mapping[str, Any]) -> str | None:
    """doccano lets its users name the key. A list of strings there is a note's classes."""
    for key, value in fields.items():
        may_be = key == "entities" or key.lower().endswith(("label", "labels"))
        if (
            may_be
            and key != "known_labels"
            and isinstance(value, list)
            and not any(isinstance(v, str) for v in value)
        ):
            return key
    return None


def _read(record: Record, options: ReadOptions, report: Report) -> Iterator[Document]:
    fields = dict(record.fields)
    listed = fields.pop(_key_of_spans(fields) or "")
    for key, what in (("relations", "Relations"), ("Comments", "Comments")):
        if isinstance(others := fields.pop(key, None), list):
            report.notice(f"{what} left out", record.place, count=len(others))
    if not has_text(fields) and not options.columns.text:
        strings = [key for key, value in fields.items() if isinstance(value, str) and key != "id"]
        if len(strings) != 1:
            raise FormatError('it has labels but no "text". Name its text with --text-column.')
        fields["text"] = fields.pop(strings[0])
    note, spans = note_in(fields, record, options, report), []
    for number, item in enumerate(() if options.ignore_labels else listed, 1):
        with report.guard(f"{record.place}, span {number}"):
            if isinstance(item, dict):
                entity = shaped(item, _Entity, "an entity")
                spans.append(Entity(entity.start_offset, entity.end_offset, entity.label))
            else:
                spans.append(Entity(*shaped(item, tuple[int, int, str], "[start, end, label]")))
    if spans:
        doubt_offsets(record, note, report)
    if spans and max(note.text[: max(span.end for span in spans)], default="") > "\uffff":
        what = "Notes to check by eye, as some versions of doccano count an emoji twice"
        report.notice(what, note.id)
    yield replace(note, entities=tuple(spans))


def _write(documents: Iterable[Document], path: Path, report: Report) -> None:
    records = (note_fields(note, label=[s[:3] for s in note.entities or ()]) for note in documents)
    write_lines(records, path)


FORMAT = Format(
    name="doccano",
    title="doccano JSON lines",
    records=RecordReader(
        lambda fields: "spans" not in fields and bool(_key_of_spans(fields)), _read
    ),
    writer=OneFile(".jsonl", _write),
    loses=(Detail.ASSERTION, Detail.SCORE),
)
