"""doccano's JSON lines: spans as [start, end, label], or as entities with relations."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from cner_desktop.formats.annotations.common.offsets import linked
from cner_desktop.formats.annotations.common.pieces import unbroken
from cner_desktop.formats.annotations.jsonl import doubt_offsets, has_text, note_fields, note_in
from cner_desktop.formats.base import Format, OneFile, ReadOptions, Record, RecordReader
from cner_desktop.formats.intake.json_files import as_text, shaped, write_lines
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.losses import Detail, all_but
from cner_model import Document, Entity
from cner_model.annotations.entities import Relation

_ENTITY_KEYS = ("start_offset", "end_offset", "label")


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
    links = fields.pop("relations", None) or []
    if isinstance(comments := fields.pop("Comments", None), list):
        report.notice("Comments left out", record.place, count=len(comments))
    if not has_text(fields) and not options.columns.text:
        strings = [key for key, value in fields.items() if isinstance(value, str) and key != "id"]
        if len(strings) != 1:
            raise FormatError('it has labels but no "text". Name its text with --text-column.')
        fields["text"] = fields.pop(strings[0])
    note = note_in(fields, record, options, report)
    if options.ignore_labels:
        yield note
        return
    spans: list[tuple[str, Entity]] = []
    for number, item in enumerate(listed, 1):
        with report.guard(f"{record.place}, span {number}"):
            spans.append(_span_in(item))
    if entities := tuple(entity for _, entity in spans):
        doubt_offsets(record, note, report)
        if max(note.text[: max(each.end for each in entities)], default="") > "\uffff":
            what = "Notes to check by eye, as some versions of doccano count an emoji twice"
            report.notice(what, note.id)
    relations = tuple(_relations(links, spans, record, report)) if links else ()
    yield replace(note, entities=entities, relations=relations)


def _span_in(item: Any) -> tuple[str, Entity]:
    """With its id, which is empty if it has none."""
    if not isinstance(item, dict):
        return "", Entity(*shaped(item, tuple[int, int, str], "[start, end, label]"))
    what = "an entity with a start_offset, an end_offset and a label"
    stated = shaped([item.get(key) for key in _ENTITY_KEYS], tuple[int, int, str], what)
    return as_text(item.get("id")), Entity(*stated)


def _relations(
    links: Any, spans: list[tuple[str, Entity]], record: Record, report: Report
) -> Iterator[Relation]:
    by_id, uses = dict(spans), Counter(id for id, _ in spans)
    for number, item in enumerate(links if isinstance(links, list) else [links], 1):
        with report.guard(f"{record.place}, relation {number}"):
            fields = item if isinstance(item, dict) else {}
            kind, *ends = (as_text(fields.get(key)) for key in ("type", "from_id", "to_id"))
            if not (kind and all(ends)):
                raise FormatError("it lacks a type, a from_id or a to_id.")
            if shared := [end for end in ends if uses[end] > 1]:
                raise FormatError(f"several spans have the id {shared[0]}.")
            yield linked(kind, ends[0], ends[1], by_id)


def _record(note: Document) -> dict[str, Any]:
    """In the plain form, with any relations between the spans' indexes."""
    entities = note.entities or ()
    if note.entities is not None and not note.is_finished:
        # There will be no scores to say so.
        note = replace(note, finished=False)
    indexes = {each.key: index for index, each in enumerate(entities)} if note.relations else {}
    links = [
        (indexes[each.source.key], indexes[each.target.key], each.type) for each in note.relations
    ]
    return note_fields(note, label=[each[:3] for each in entities], relations=links or None)


def _with_entities(records: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Ids run on through the file, as some versions of doccano look them up across notes."""
    entities = relations = 1
    for record in records:
        if (spans := record.pop("label", None)) is not None:
            links = record.pop("relations", [])
            record["entities"] = [
                {"id": id, **dict(zip(_ENTITY_KEYS, span, strict=True))}
                for id, span in enumerate(spans, entities)
            ]
            record["relations"] = [
                {"id": id, "from_id": entities + source, "to_id": entities + target, "type": kind}
                for id, (source, target, kind) in enumerate(links, relations)
            ]
            entities, relations = entities + len(spans), relations + len(links)
        yield record


def _write(documents: Iterable[Document], path: Path, report: Report) -> None:
    """doccano reads a file in one form, and any note may be the first to need the longer."""
    has_relations = False

    def records() -> Iterator[dict[str, Any]]:
        nonlocal has_relations
        for note in documents:
            has_relations |= bool(note.relations)
            yield _record(unbroken(note, report))

    write_lines(records(), path)
    if has_relations:
        plain = path.rename(path.with_name(f"plain-{path.name}"))
        with plain.open("rb") as lines:
            write_lines(_with_entities(map(msgspec.json.decode, lines)), path)
        plain.unlink()


FORMAT = Format(
    name="doccano",
    title="doccano JSON lines",
    records=RecordReader(
        lambda fields: "spans" not in fields and bool(_key_of_spans(fields)), _read
    ),
    writer=OneFile(".jsonl", _write),
    loses=all_but(Detail.RELATION, Detail.ANNOTATOR, Detail.PATIENT, Detail.DATE, Detail.METADATA),
)
