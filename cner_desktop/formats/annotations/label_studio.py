"""Label Studio's JSON: a list of tasks, with people's annotations and models' predictions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from cner_desktop.formats.annotations.attributes import attributes_among
from cner_desktop.formats.annotations.jsonl import note_fields, note_in
from cner_desktop.formats.annotations.offsets import Statement, verified
from cner_desktop.formats.base import Format, OneFile, ReadOptions, Record, RecordReader
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.json_files import as_text, encoded, shaped
from cner_model import Document, Entity


class _Value(Struct):
    start: int | None = None
    end: int | None = None
    text: str | list[str] | None = None
    labels: list[str] = []
    choices: list[str] = []


class _Result(Struct):
    type: str = ""
    id: str | int | None = None
    from_name: str = ""
    value: _Value | None = None
    score: float | None = None


class _Version(Struct):
    result: list[Any] = []
    was_cancelled: bool = False
    completed_by: int | str | dict[str, Any] | None = None


class _Task(Struct):
    data: dict[str, Any]
    id: str | int | None = None
    annotations: list[_Version] = []
    completions: list[_Version] = []
    # An export may list only their ids.
    predictions: list[_Version | int] = []


def _read(record: Record, options: ReadOptions, report: Report) -> Iterator[Document]:
    task = shaped(record.fields, _Task, "a Label Studio task")
    note = note_in(task.data, record, options, report)
    if note.made_id and as_text(task.id):
        note = replace(note, id=as_text(task.id), made_id=None)
    versions = [*task.annotations, *task.completions]
    done = [version for version in versions if not version.was_cancelled]
    report.notice("Cancelled annotations left out", record.place, count=len(versions) - len(done))
    predictions = [each for each in task.predictions if isinstance(each, _Version)]
    if options.ignore_labels or not (done or predictions):
        yield note
    elif not done:
        report.notice("Earlier predictions left out", record.place, count=len(predictions) - 1)
        yield replace(note, entities=_spans(note, predictions[-1], record, report), finished=False)
    else:
        for number, version in enumerate(done, 1):
            who = version.completed_by
            name = as_text(who.get("email")) if isinstance(who, dict) else ""
            if not name and len(done) > 1:
                name = f"Label Studio user {as_text(who) or number}"
            spans = tuple(s._replace(score=None) for s in _spans(note, version, record, report))
            yield replace(note, entities=spans, annotator=name or note.annotator)


def _spans(note: Document, version: _Version, record: Record, report: Report) -> tuple[Entity, ...]:
    regions: list[tuple[object, Statement]] = []
    choices: dict[object, list[tuple[str, str]]] = defaultdict(list)
    unread: dict[object, tuple[str, str]] = {}
    for number, item in enumerate(version.result, 1):
        with report.guard(place := f"{record.place}, result {number}"):
            result = shaped(item, _Result, "a result")
            value = result.value or _Value()
            if result.type == "labels":
                if value.start is None or value.end is None or not value.labels:
                    raise FormatError("it lacks a start, an end or a label.")
                pieces = [(value.start, value.end)]
                quote = value.text if isinstance(value.text, str) else None
                for label in value.labels:
                    regions.append(
                        (result.id, Statement.of(place, pieces, label, quote, score=result.score))
                    )
            elif result.type == "choices" and value.start is not None:
                choices[result.id] += [(result.from_name, choice) for choice in value.choices]
            elif result.type == "relation":
                report.notice("Relations left out", record.place)
            elif result.type.endswith(("labels", "taxonomy")) and value.start is not None:
                unread[result.id] = place, result.type
            else:
                report.notice("Results of other kinds left out", result.type)
    for id, (place, kind) in unread.items():
        if id is not None and id in dict(regions):
            report.notice("Results of other kinds left out", kind)
        else:
            report.refuse(place, f'it is a span of the type "{kind}", and only "labels" is read.')
    statements = {
        number: each._replace(
            entity=each.entity._replace(attributes=attributes_among(choices[id], report))
        )
        for number, (id, each) in enumerate(regions)
    }
    return tuple(verified(note.text, statements, report).values())


def _results(note: Document) -> Iterator[dict[str, Any]]:
    for number, span in enumerate(note.entities or (), 1):
        region = {"id": f"span{number}", "to_name": "text"}
        place = {"start": span.start, "end": span.end, "text": note.text[span.start : span.end]}
        labelled = {
            "from_name": "label",
            "type": "labels",
            "value": place | {"labels": [span.label]},
        }
        yield region | labelled | ({} if span.score is None else {"score": span.score})
        if span.assertion:
            value = place | {"choices": [span.assertion]}
            yield region | {"from_name": "assertion", "type": "choices", "value": value}


def _task(note: Document) -> Mapping[str, Any]:
    task: dict[str, Any] = {"data": note_fields(replace(note, finished=None))}
    if note.entities is not None:
        task["annotations" if note.is_finished else "predictions"] = [{"result": [*_results(note)]}]
    return task


def _write(documents: Iterable[Document], path: Path, report: Report) -> None:
    with path.open("wb") as file:
        file.write(b"[")
        for number, note in enumerate(documents):
            file.write((b",\n" if number else b"\n") + encoded(_task(note)))
        file.write(b"\n]\n")


def _recognises(fields: Mapping[str, Any]) -> bool:
    return isinstance(fields.get("data"), dict) and "text" not in fields


FORMAT = Format(
    name="label-studio",
    title="Label Studio JSON",
    records=RecordReader(_recognises, _read),
    writer=OneFile(".json", _write),
)
