"""Prodigy's JSON lines: our own spans, with tokens, an answer, and relations between tokens."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cner_desktop.formats.annotations.common.json_annotations import (
    relation_fields,
    relation_in,
    span_fields,
    statement_in,
)
from cner_desktop.formats.annotations.common.offsets import Statement, verified
from cner_desktop.formats.annotations.common.pieces import unbroken
from cner_desktop.formats.annotations.common.tokenising import token_lines
from cner_desktop.formats.annotations.jsonl import (
    doubt_offsets,
    has_text,
    note_fields,
    note_in,
    read_record,
)
from cner_desktop.formats.base import Format, OneFile, ReadOptions, Record, RecordReader
from cner_desktop.formats.intake.json_files import as_text, shaped, write_lines
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.losses import Detail
from cner_model import Document, Entity
from cner_model.annotations.entities import Range, Relation

_ANSWERS = ("accept", "reject", "ignore")
_ENDS = {"from": "head", "to": "child"}
_LINK_KEYS = ("label", "head", "child", "head_span", "child_span", "color")
# The label of a relation's end that is in no span.
_BARE = "token"


def _recognises(fields: Mapping[str, Any]) -> bool:
    has_marks = fields.get("answer") in _ANSWERS or "_task_hash" in fields
    return has_text(fields) and (has_marks or isinstance(fields.get("tokens"), list))


def _read(record: Record, options: ReadOptions, report: Report) -> Iterator[Document]:
    theirs, answer = ("answer", "tokens"), record.fields.get("answer")
    fields = {k: v for k, v in record.fields.items() if k not in theirs and not k.startswith("_")}
    links = fields.pop("relations", None) or []
    links = links if isinstance(links, list) else [links]
    if answer == "accept":
        fields = {"spans": [], "finished": True} | fields
        fields.setdefault("annotator", record.fields.get("_annotator_id"))
    elif answer in _ANSWERS:
        report.notice("Rejected or ignored tasks, taken without their spans", record.place)
        fields.pop("spans", None)
        links = []
    elif ("spans" in fields or links) and "_task_hash" in record.fields:
        fields.setdefault("finished", False)
    if options.ignore_labels or not links:
        yield from read_record(replace(record, fields=fields), options, report)
    else:
        spans = shaped(fields.pop("spans", None) or [], list[Any], "a note with a list of spans")
        note = note_in(fields, record, options, report)
        yield _Task(record, spans, report).on(note, links)


class _Task:
    """Spans, to which a relation points by their offsets or by one of their tokens."""

    def __init__(self, record: Record, spans: list[Any], report: Report) -> None:
        self._record, self._spans, self._report = record, spans, report
        self._statements: dict[str, Statement] = {}
        self._at: dict[Range, list[str]] = defaultdict(list)
        for number, item in enumerate(spans, 1):
            with report.guard(place := f"{record.place}, span {number}"):
                self._add(f"span {number}", statement_in(item, place, report))

    def on(self, note: Document, links: list[Any]) -> Document:
        report, stated = self._report, {}
        for number, item in enumerate(links, 1):
            with report.guard(place := f"{self._record.place}, relation {number}"):
                stated[place] = self._as_ours(shaped(item, dict[str, Any], "a relation"), place)
        if any(each.quote is None for each in self._statements.values()):
            doubt_offsets(self._record, note, report)
        entities = verified(note.text, self._statements, report)
        ends: dict[str | int, Entity] = {each.id: each for each in entities.values() if each.id}
        ends.update(entities.items())
        relations = []
        for place, fields in stated.items():
            with report.guard(place):
                relations.append(relation_in(fields, ends, report))
        return replace(note, entities=tuple(entities.values()), relations=tuple(relations))

    def _add(self, name: str, statement: Statement) -> str:
        self._statements[name] = statement
        self._at[statement.entity.start, statement.entity.end].append(name)
        return name

    def _as_ours(self, fields: dict[str, Any], place: str) -> dict[str, Any]:
        # Our own JSON lines pass for Prodigy's once they have been given tokens.
        if "from" in fields:
            return fields
        if not fields.get("label"):
            raise FormatError("it has no label.")
        ends = {ours: self._end(fields, side, place) for ours, side in _ENDS.items()}
        others = {key: value for key, value in fields.items() if key not in _LINK_KEYS}
        return others | ends | {"type": fields["label"]}

    def _end(self, fields: Mapping[str, Any], side: str, place: str) -> str:
        """The name of its span, which is made if the task lists none there."""
        span = shaped(fields.get(f"{side}_span") or {}, dict[str, Any], "a relation")
        label = as_text(span.get("label"))
        if span.get("start") is not None:
            edges = _edges(span, f"a relation whose {side}_span has offsets")
            names = self._at[edges]
        else:
            token = shaped(fields.get(side), int, f"a relation with a {side}")
            if not (names := self._spans_over(token)):
                edges = self._token(token)
                names = self._covering(edges)
        # A span may be stated twice, and is still one.
        found = {self._statements[name].entity.key: name for name in names}
        alike = [name for (_, _, its, _), name in found.items() if its == label] or [
            *found.values()
        ]
        if len(alike) > 1:
            raise FormatError(f"its {side} could be {alike[0]} or {alike[1]}.")
        if alike:
            return alike[0]
        what = f'Ends of relations in no span, taken as spans labelled "{label or _BARE}"'
        self._report.notice(what, place)
        return self._add(f"{edges[0]}-{edges[1]}", Statement(place, Entity(*edges, label or _BARE)))

    def _spans_over(self, token: int) -> list[str]:
        """By the spans' own count, which serves where the task lists no tokens."""
        return [
            name
            for number, span in enumerate(self._spans, 1)
            if (name := f"span {number}") in self._statements
            and isinstance(first := span.get("token_start"), int)
            and isinstance(last := span.get("token_end"), int)
            and first <= token <= last
        ]

    def _covering(self, edges: Range) -> list[str]:
        around = (at for at in self._at if at[0] <= edges[0] and edges[1] <= at[1])
        return [name for at in around for name in self._at[at]]

    def _token(self, index: int) -> Range:
        tokens = self._record.fields.get("tokens")
        if not (isinstance(tokens, list) and 0 <= index < len(tokens)):
            raise FormatError(f'it names token {index}, which is not among the task\'s "tokens".')
        what = "a relation between tokens that have offsets"
        return _edges(shaped(tokens[index], dict[str, Any], what), what)


def _edges(fields: Mapping[str, Any], what: str) -> Range:
    return shaped([fields.get("start"), fields.get("end")], tuple[int, int], what)


def _fields_of(note: Document) -> dict[str, Any]:
    """Prodigy refuses a span that does not lie on whole tokens, so it is given ours."""
    edges = [token for line in token_lines(note) for token in line]
    firsts, lasts = ({token[side]: n for n, token in enumerate(edges)} for side in (0, 1))

    def on_tokens(span: Entity) -> dict[str, int]:
        return {"token_start": firsts[span.start], "token_end": lasts[span.end]}

    def relation(each: Relation) -> dict[str, Any]:
        fields = relation_fields(each, dict.fromkeys((each.source.key, each.target.key)))
        fields["label"] = fields.pop("type")
        for (ours, side), end in zip(_ENDS.items(), (each.source, each.target), strict=True):
            del fields[ours]
            place = {"start": end.start, "end": end.end, **on_tokens(end)}
            fields[side] = lasts[end.end]
            fields[f"{side}_span"] = place | {"label": None if end in bare else end.label}
        return fields

    bare = {end for end in _bare_ends(note) if firsts[end.start] == lasts[end.end]}
    spans = [
        span_fields(span) | on_tokens(span) for span in note.entities or () if span not in bare
    ]
    tokens = [
        {"text": note.text[start:end], "start": start, "end": end, "id": n, "ws": end not in firsts}
        for n, (start, end) in enumerate(edges)
    ]
    fields = note_fields(note, spans=spans, relations=[*map(relation, note.relations)] or None)
    answer = {"answer": "accept"} if note.entities is not None and note.is_finished else {}
    return fields | {"tokens": tokens} | answer


def _bare_ends(note: Document) -> Iterator[Entity]:
    """The entities that need no span, as reading their relations makes them again."""
    ends = (end for each in note.relations for end in (each.source, each.target))
    if plain := {end for end in ends if end == Entity(end.start, end.end, _BARE)}:
        uses = Counter((each.start, each.end) for each in note.entities or ())
        yield from (end for end in plain if uses[end.start, end.end] == 1)


def _write(documents: Iterable[Document], path: Path, report: Report) -> None:
    write_lines((_fields_of(unbroken(note, report)) for note in documents), path)


FORMAT = Format(
    name="prodigy",
    title="Prodigy JSON lines",
    records=RecordReader(_recognises, _read),
    writer=OneFile(".jsonl", _write),
    loses=(Detail.FRAGMENTS, Detail.KEPT),
)
