"""An entity or a relation as an object of our JSON lines."""

from collections.abc import Mapping
from typing import Any

from cner_desktop.formats.annotations.common.attributes import assertion_named
from cner_desktop.formats.annotations.common.offsets import Statement, linked
from cner_desktop.formats.intake.json_files import as_text, shaped
from cner_desktop.formats.io.report import FormatError, Report
from cner_model import Entity
from cner_model.annotations.built_in import ASSERTIONS
from cner_model.annotations.entities import ASSERTION, Code, Key, Relation

_Scalar = str | bool | int | float
# Each key's type, and what an error calls it.
_SHAPES: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("start", "end"), (int, "a whole number")),
    **dict.fromkeys(("label", "type", "text", ASSERTION, "name"), (str, "a string")),
    **dict.fromkeys(("id", "from", "to", "system", "code"), (str | int, "a string")),
    "score": (float, "a number"),
    "scores": (dict[str, float], 'like {"use": 0.9}'),
    "attributes": (dict[str, _Scalar | None], 'like {"use": "stopped"}'),
    "codes": (list[dict[str, Any]], 'like [{"system": "RxNorm", "code": "11289"}]'),
    "fragments": (list[tuple[int, int]], "like [[17, 18], [19, 21]]"),
}
_SHARED = {"id", "attributes", "score", "scores"}
_SPAN_KEYS = {"start", "end", "label", "text", ASSERTION, "codes", "fragments", *_SHARED}
_RELATION_KEYS = {"type", "from", "to", *_SHARED}
_CODE_KEYS = {"system", "code", "name"}
# Prodigy's bookkeeping, which says nothing of the text.
_IDLE_KEYS = {"token_start", "token_end", "source", "input_hash", "pattern", "priority", "rank"}


def statement_in(item: Any, place: str, report: Report) -> Statement:
    fields = _typed(item, "a span", _SPAN_KEYS, ("start", "end", "label"), report)
    start, end, shared = fields["start"], fields["end"], _shared_in(fields)
    if assertion := assertion_named(fields.get(ASSERTION)):
        others = shared.get("attributes", {})
        if others.get(ASSERTION, assertion) != assertion:
            raise FormatError('its "assertion" and its "attributes" give different assertions.')
        shared["attributes"] = {ASSERTION: assertion} | others
    codes = tuple(_code_in(each, report) for each in fields["codes"]) if "codes" in fields else ()
    entity = Entity(start, end, fields["label"], codes=codes, **shared)
    if not (fragments := fields.get("fragments")):
        return Statement(place, entity, fields.get("text"))
    if any(first >= last for first, last in fragments):
        raise FormatError("one of its fragments does not end after it starts.")
    entity = entity.at(fragments)
    if (entity.start, entity.end) != (start, end):
        raise FormatError(
            f'its fragments run from {entity.start} to {entity.end}, but its "start" and "end" '
            f"are {start} and {end}."
        )
    return Statement(place, entity, fields.get("text"), [(start, end)])


def relation_in(item: Any, entities: Mapping[str | int, Entity], report: Report) -> Relation:
    fields = _typed(item, "a relation", _RELATION_KEYS, ("type", "from", "to"), report)
    ends = as_text(fields["from"]), as_text(fields["to"])
    return linked(fields["type"], *ends, entities)._replace(**_shared_in(fields))


def span_fields(entity: Entity) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": entity.id} if entity.id else {}
    fields |= {"start": entity.start, "end": entity.end, "label": entity.label}
    attributes = dict(entity.attributes)
    if entity.gaps:
        fields["fragments"] = entity.fragments
    if entity.assertion in ASSERTIONS:
        fields[ASSERTION] = attributes.pop(ASSERTION)
    if attributes:
        fields["attributes"] = attributes
    if entity.codes:
        fields["codes"] = [
            {key: value for key, value in code._asdict().items() if value} for code in entity.codes
        ]
    return fields | _score_fields(entity)


def relation_fields(relation: Relation, ids: Mapping[Key, str | None]) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": relation.id} if relation.id else {}
    source, target = ids[relation.source.key], ids[relation.target.key]
    fields |= {"type": relation.type, "from": source, "to": target}
    if relation.attributes:
        fields["attributes"] = dict(relation.attributes)
    return fields | _score_fields(relation)


def _score_fields(annotation: Entity | Relation) -> dict[str, Any]:
    fields: dict[str, Any] = {} if annotation.score is None else {"score": annotation.score}
    return fields | {"scores": dict(annotation.scores)} if annotation.scores else fields


def _typed(
    item: Any, what: str, known: set[str], needed: tuple[str, ...], report: Report
) -> dict[str, Any]:
    """The known keys, each in its type. Others are counted, and a null is as good as no key."""
    if not isinstance(item, dict):
        raise FormatError(f"it is not {what}, which is a JSON object.")
    fields = {}
    for key, value in item.items():
        if value is None:
            continue
        if key in known:
            shape, wanted = _SHAPES[key]
            try:
                fields[key] = value if type(value) is shape else shaped(value, shape, wanted)
            except FormatError as error:
                raise FormatError(f'it is not {what}: its "{key}" is not {wanted}.') from error
        elif not (key in _IDLE_KEYS or (key, value) == ("answer", "accept")):
            report.notice("Unknown keys of spans, relations or codes left out", key)
    for key in needed:
        if key not in fields:
            raise FormatError(f'it is not {what}: it has no "{key}".')
    return fields


def _shared_in(fields: Mapping[str, Any]) -> dict[str, Any]:
    if _SHARED.isdisjoint(fields):
        return {}
    stated = fields.get("attributes", {})
    return {
        "id": as_text(fields.get("id")).strip() or None,
        "attributes": {name: text for name in stated if (text := as_text(stated[name])).strip()},
        "score": fields.get("score"),
        "scores": fields.get("scores", {}),
    }


def _code_in(item: Any, report: Report) -> Code:
    fields = _typed(item, "a span with usable codes", _CODE_KEYS, ("system", "code"), report)
    return Code(as_text(fields["system"]), as_text(fields["code"]), fields.get("name", ""))
