"""Entities and relations as rows, and back."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Table, Text, select, type_coerce

from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row
from cner_model import Code, Entity, Relation
from cner_model.annotations.entities import NOTHING, Frozen, Key, Range


class Annotations(NamedTuple):
    entities: list[Entity]
    relations: list[Relation]


def place_columns(entity: Entity, label_id: str) -> Row:
    gaps = [list(gap) for gap in entity.gaps] or None
    return {"start": entity.start, "end": entity.end, "gaps": gaps, "label_id": label_id}


def entity_columns(entity: Entity, label_id: str) -> Row:
    codes = [list(code) for code in entity.codes] or None
    return place_columns(entity, label_id) | {"codes": codes} | attribute_columns(entity)


def attribute_columns(annotation: Entity | Relation) -> Row:
    return {"attributes": dict(annotation.attributes) or None}


def entity_in(row: Mapping[Any, Any]) -> Entity:
    """From a row of entities or rejections. It has the row's id, and its label's id."""
    suggested = row["suggested"] or NOTHING
    return Entity(
        row["start"],
        row["end"],
        row["label_id"],
        row.get("attributes") or NOTHING,
        _gaps(row["gaps"]),
        _codes(row.get("codes")),
        row["id"],
        row["annotator"],
        suggested.get("model_id"),
        suggested.get("score"),
    )


def entity_for_files(row: Mapping[Any, Any], label: str) -> Entity:
    """With its file's id, and no score, with which it would come back as a model's output."""
    gaps, codes, suggested = row["gaps"], row.get("codes"), row["suggested"]
    return Entity(
        row["start"],
        row["end"],
        label,
        row.get("attributes") or NOTHING,
        _gaps(gaps) if gaps else (),
        _codes(codes) if codes else (),
        row.get("file_id"),
        row["annotator"],
        suggested["model_id"] if suggested else None,
    )


def relation_in(row: Mapping[Any, Any], source: Entity, target: Entity) -> Relation:
    suggested = row["suggested"] or NOTHING
    makers = row["annotator"], suggested.get("model_id"), suggested.get("score")
    return Relation(row["type_id"], source, target, row["attributes"] or {}, row["id"], *makers)


def suggestion_rows(
    note_id: int, model_id: str, found: Annotations, label_ids: Mapping[str, str]
) -> dict[Table, list[Row]]:
    def row(number: int, annotation: Entity | Relation) -> Row:
        return {
            "note_id": note_id,
            "number": number,
            "file_id": annotation.id,
            "score": annotation.score,
            "scores": dict(annotation.scores) or None,
            "model_id": model_id,
        }

    numbers: dict[Key, int] = {}
    if found.relations:
        numbers = {entity.key: number for number, entity in enumerate(found.entities)}
    return {
        tables.suggestions: [
            row(number, each) | entity_columns(each, label_ids[each.label])
            for number, each in enumerate(found.entities)
        ],
        tables.suggested_relations: [
            row(number, each)
            | attribute_columns(each)
            | {"type_id": each.type}
            | {"source": numbers[each.source.key], "target": numbers[each.target.key]}
            for number, each in enumerate(found.relations)
        ],
    }


def read_suggestions(
    connection: Connection, note_id: int, label_for: Callable[[str], str | None]
) -> Annotations:
    """Each has the id that its file gave it, if any. One that gets no label is left out."""
    entities = {
        number: _entity_of(
            (
                start,
                end,
                label,
                _parsed(attributes) if attributes else NOTHING,
                _gaps(json.loads(gaps)) if gaps else (),
                _codes(json.loads(codes)) if codes else (),
                id,
                None,
                model,
                score,
                _parsed(scores) if scores else NOTHING,
            )
        )
        for number, start, end, label_id, id, model, score, attributes, gaps, codes, scores in (
            connection.execute(_SUGGESTIONS.filter_by(note_id=note_id)).all()
        )
        if (label := label_for(label_id))
    }
    relations = [
        Relation(
            row.type_id,
            entities[row.source],
            entities[row.target],
            row.attributes or {},
            row.file_id,
            model=row.model_id,
            score=row.score,
            scores=row.scores or {},
        )
        for row in connection.execute(select(tables.suggested_relations).filter_by(note_id=note_id))
        if row.source in entities and row.target in entities
    ]
    return Annotations(list(entities.values()), relations)


# Twice as quick as calling the class, which tells on opening a long note.
_entity_of: Callable[[tuple[Any, ...]], Entity] = partial(tuple.__new__, Entity)
_columns = tables.suggestions.c
# JSON comes as text: a long note has thousands of suggestions, and few distinct attributes.
_SUGGESTIONS: Select[*tuple[Any, ...]] = select(
    *_columns["number", "start", "end", "label_id", "file_id", "model_id", "score"],
    *(type_coerce(each, Text) for each in _columns["attributes", "gaps", "codes", "scores"]),
)


@lru_cache(maxsize=256)
def _parsed(stored: str) -> Frozen:
    return Frozen(json.loads(stored))


def _gaps(stored: Sequence[Sequence[int]] | None) -> tuple[Range, ...]:
    return tuple((start, end) for start, end in stored) if stored else ()


def _codes(stored: Sequence[Sequence[str]] | None) -> tuple[Code, ...]:
    return tuple(map(Code._make, stored)) if stored else ()
