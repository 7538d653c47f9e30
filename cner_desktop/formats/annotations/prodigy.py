"""Prodigy's JSON lines: our own, with tokens and an answer."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cner_desktop.formats.annotations.json_annotations import span_fields
from cner_desktop.formats.annotations.jsonl import has_text, note_fields, read_record
from cner_desktop.formats.annotations.tokenising import token_lines
from cner_desktop.formats.base import Format, OneFile, ReadOptions, Record, RecordReader
from cner_desktop.formats.io.report import Report
from cner_desktop.formats.json_files import write_lines
from cner_model import Document

_ANSWERS = ("accept", "reject", "ignore")


def _recognises(fields: Mapping[str, Any]) -> bool:
    has_marks = fields.get("answer") in _ANSWERS or "_task_hash" in fields
    return has_text(fields) and (has_marks or isinstance(fields.get("tokens"), list))


def _read(record: Record, options: ReadOptions, report: Report) -> Iterator[Document]:
    theirs, answer = ("answer", "tokens", "relations"), record.fields.get("answer")
    fields = {k: v for k, v in record.fields.items() if k not in theirs and not k.startswith("_")}
    if isinstance(relations := record.fields.get("relations"), list):
        report.notice("Relations left out", record.place, count=len(relations))
    if answer == "accept":
        fields = {"spans": [], "finished": True} | fields
        fields.setdefault("annotator", record.fields.get("_annotator_id"))
    elif answer in _ANSWERS:
        report.notice("Rejected or ignored tasks, taken without their spans", record.place)
        fields.pop("spans", None)
    elif "spans" in fields and "_task_hash" in record.fields:
        fields.setdefault("finished", False)
    yield from read_record(replace(record, fields=fields), options, report)


def _task(note: Document) -> dict[str, Any]:
    """Prodigy refuses a span that does not lie on whole tokens, so it is given ours."""
    edges = [token for line in token_lines(note) for token in line]
    firsts, lasts = ({token[side]: n for n, token in enumerate(edges)} for side in (0, 1))
    spans = [
        span_fields(span) | {"token_start": firsts[span.start], "token_end": lasts[span.end]}
        for span in note.entities or ()
    ]
    tokens = [
        {"text": note.text[start:end], "start": start, "end": end, "id": n, "ws": end not in firsts}
        for n, (start, end) in enumerate(edges)
    ]
    answer = {"answer": "accept"} if note.entities is not None and note.is_finished else {}
    return note_fields(note, spans=spans) | {"tokens": tokens} | answer


def _write(documents: Iterable[Document], path: Path, report: Report) -> None:
    write_lines(map(_task, documents), path)


FORMAT = Format(
    name="prodigy",
    title="Prodigy JSON lines",
    records=RecordReader(_recognises, _read),
    writer=OneFile(".jsonl", _write),
)
