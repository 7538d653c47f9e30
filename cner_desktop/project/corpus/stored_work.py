"""Reads people's entities, relations and kept files for a page of notes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from sqlalchemy import Connection, Table, select

from cner_desktop.formats import Report
from cner_desktop.project.records.annotation_rows import entity_for_files, relation_in
from cner_desktop.project.records.scheme.stored import StoredScheme
from cner_desktop.project.scheme.uses import holds
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row
from cner_model import Document, Entity, Relation
from cner_model.annotations.consensus import Annotation

# A note's number, and an annotator.
Owner = tuple[int, str]

_NOT_READ = {"version_vector", "changed_at", "changed_by", "deleted", "origin"}


@dataclass
class StoredWork:
    """One person's live rows on one note, oldest first."""

    rows: dict[Table, list[Row]] = field(default_factory=dict)

    def of(self, table: Table) -> list[Row]:
        return self.rows.get(table, [])

    @property
    def kept(self) -> dict[str, str]:
        return next((row["content"] for row in self.of(tables.kept_files)), {})


def work_by_owner(
    connection: Connection,
    note_ids: Sequence[int],
    wanted: Sequence[Table] = (tables.entities, tables.relations, tables.kept_files),
) -> dict[Owner, StoredWork]:
    found: dict[Owner, StoredWork] = {}
    for table in wanted:
        query = select(*(column for column in table.c if column.name not in _NOT_READ))
        query = query.where(table.c.note_id.in_(note_ids), ~table.c.deleted)
        result = connection.execute(query.order_by(table.c.changed_at, table.c.id))
        names = list(result.keys())
        for row in map(dict, map(partial(zip, names), result.all())):
            if (owner := (row["note_id"], row["annotator"])) not in found:
                found[owner] = StoredWork()
            found[owner].rows.setdefault(table, []).append(row)
    return found


class WorkReader:
    """Gives work as documents have it: under today's labels, and with its file's ids."""

    def __init__(self, stored: StoredScheme) -> None:
        self.stored = stored
        self.label_name = cache(lambda id: stored.labels.name_shown(id) or stored.labels[id].name)
        self._holds = holds(stored.scheme)

    def entity(self, row: Row) -> Entity:
        return entity_for_files(row, self.label_name(row["label_id"]))

    def on(self, note: Document, work: StoredWork) -> Document:
        entities = {row["id"]: self.entity(row) for row in work.of(tables.entities)}
        relations = [
            relation_in(row, entities[row["source_id"]], entities[row["target_id"]])._replace(
                id=row["file_id"], score=None
            )
            for row in work.of(tables.relations)
            if row["source_id"] in entities and row["target_id"] in entities
        ]
        # One person may have marked the same words in two copies. The later stands.
        marked = replace(
            note,
            entities=tuple(reversed(entities.values())),
            relations=tuple(reversed(relations)),
            kept=work.kept,
            scheme=self.stored.scheme,
        )
        return marked.mapped(lambda entity: entity)

    def in_scheme(self, note: Document) -> Document:
        """Less the parts that were proposed, declined or removed. Itself, if it has none."""
        known, entities = self.stored.known, note.entities or ()
        relations = tuple(
            self._held(each) for each in note.relations if each.type in known.relations
        )
        if relations == note.relations and all(
            each.label in known.labels and (not each.attributes or self._held(each) is each)
            for each in entities
        ):
            return note
        return replace(note, relations=relations).mapped(
            lambda entity: self._held(entity) if entity.label in known.labels else None
        )

    def _held(self, annotation: Annotation) -> Annotation:
        held = {name: v for name, v in annotation.attributes.items() if self._holds(name, v)}
        is_whole = len(held) == len(annotation.attributes)
        return annotation if is_whole else annotation._replace(attributes=held)


def count_outside(whole: Document, inside: Document, report: Report) -> None:
    """What `WorkReader.in_scheme` left out."""
    if whole is inside:
        return
    entities = {each.key: each for each in inside.entities or ()}
    relations = {each.key: each for each in inside.relations}
    pairs: list[tuple[Entity | Relation, Entity | Relation | None]] = [
        *((each, entities.get(each.key)) for each in whole.entities or ()),
        *((each, relations.get(each.key)) for each in whole.relations),
    ]
    for marked, held in pairs:
        if held is not None:
            for name in marked.attributes.keys() - held.attributes.keys():
                report.notice("Attributes left out, as their value is not in the scheme", name)
        elif isinstance(marked, Entity):
            report.notice("Spans left out, as their label is not in the scheme", marked.label)
        else:
            report.notice(
                "Relations left out, as their type or an end is not in the scheme", marked.type
            )
