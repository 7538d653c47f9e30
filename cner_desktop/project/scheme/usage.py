"""How much of everyone's work, and of the suggestions, rests on each part of the scheme."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import Column, Connection, Table, Text, func, select, type_coerce

from cner_desktop.project.project import Project
from cner_desktop.project.records.scheme.label_set import LabelSet
from cner_desktop.project.scheme.uses import Value
from cner_desktop.project.storage import tables


@dataclass
class Tally:
    """Of one kind of annotation. A taker is a label's name, or a relation type's."""

    by_taker: Counter[str] = field(default_factory=Counter)
    # By taker, attribute and value.
    values: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    def add(self, taker: str, attributes: str | None, count: int) -> None:
        self.by_taker[taker] += count
        for name, value in json.loads(attributes or "{}").items():
            self.values[taker, name, value] += count


@dataclass
class Usage:
    spans: Tally = field(default_factory=Tally)
    relations: Tally = field(default_factory=Tally)
    # Confirmed relations, by their type and the labels at their ends.
    links: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    suggested_spans: Tally = field(default_factory=Tally)
    suggested_relations: Tally = field(default_factory=Tally)
    finished_notes: int = 0

    @property
    def values(self) -> Counter[Value]:
        return _values_in(self.spans, self.relations)

    @property
    def suggested_values(self) -> Counter[Value]:
        return _values_in(self.suggested_spans, self.suggested_relations)


def read_usage(project: Project) -> Usage:
    usage = Usage()
    with project.read() as connection:
        labels = LabelSet.read(connection)
        for table, tally in (
            (tables.entities, usage.spans),
            (tables.suggestions, usage.suggested_spans),
        ):
            for label_id, attributes, count in _counted(connection, table, table.c.label_id):
                if name := labels.name_shown(label_id):
                    tally.add(name, attributes, count)
        table = tables.suggested_relations
        for type, attributes, count in _counted(connection, table, table.c.type_id):
            usage.suggested_relations.add(type, attributes, count)
        _count_relations(connection, labels, usage)
        reviews = select(func.count(tables.reviews.c.note_id.distinct())).join(tables.notes)
        finished = (tables.reviews.c.status == "finished") & ~tables.reviews.c.deleted
        query = reviews.where(finished, ~tables.notes.c.removed)
        usage.finished_notes = connection.scalar(query) or 0
    return usage


def _counted(
    connection: Connection, table: Table, taker: Column[str]
) -> Iterator[tuple[str, str | None, int]]:
    as_text = type_coerce(table.c.attributes, Text)
    query = select(taker, as_text, func.count()).select_from(table.join(tables.notes))
    if "deleted" in table.c:
        query = query.where(~table.c.deleted)
    query = query.where(~tables.notes.c.removed).group_by(taker, as_text)
    return ((row[0], row[1], row[2]) for row in connection.execute(query))


def _count_relations(connection: Connection, labels: LabelSet, usage: Usage) -> None:
    relations, source, target = tables.relations, tables.entities.alias(), tables.entities.alias()
    as_text = type_coerce(relations.c.attributes, Text)
    kinds = relations.c.type_id, as_text, source.c.label_id, target.c.label_id
    query = (
        select(*kinds, func.count())
        .select_from(relations.join(tables.notes))
        .join(source, source.c.id == relations.c.source_id)
        .join(target, target.c.id == relations.c.target_id)
        .where(~relations.c.deleted, ~source.c.deleted, ~target.c.deleted, ~tables.notes.c.removed)
        .group_by(*kinds)
    )
    for type, attributes, source_id, target_id, count in connection.execute(query):
        usage.relations.add(type, attributes, count)
        first, second = labels.name_shown(source_id), labels.name_shown(target_id)
        if first and second:
            usage.links[type, first, second] += count


def _values_in(*tallies: Tally) -> Counter[Value]:
    total: Counter[Value] = Counter()
    for tally in tallies:
        for (_, name, value), count in tally.values.items():
            total[name, value] += count
    return total
