"""A project's scheme as its rows hold it, and adding to it."""

from collections.abc import Iterable
from functools import cached_property

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Table, func, select

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.scheme.label_set import LabelSet
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row
from cner_model.annotations.schemes import (
    MOST_LABELS,
    Attribute,
    Known,
    Label,
    RelationType,
    Scheme,
)


class StoredScheme:
    def __init__(self, connection: Connection) -> None:
        self.labels = LabelSet.read(connection)
        self._attributes = _live(connection, tables.attributes)
        self._relation_types = _live(connection, tables.relation_types)

    @cached_property
    def scheme(self) -> Scheme:
        """Under today's names."""
        attributes = (
            replace(
                attribute_in(row),
                labels=tuple(label.name for label in self.labels if name in label.attributes),
                relations=tuple(
                    type for type, row in self._relation_types.items() if name in row["attributes"]
                ),
            )
            for name, row in self._attributes.items()
        )
        relations = (
            RelationType(name, self._names(row["sources"]), self._names(row["targets"]))
            for name, row in self._relation_types.items()
        )
        labels = tuple(Label(label.name, label.colour, label.key) for label in self.labels)
        return Scheme(labels, tuple(attributes), tuple(relations))

    @cached_property
    def known(self) -> Known:
        return self.scheme.known

    def _names(self, label_ids: Iterable[str]) -> tuple[str, ...]:
        shown = filter(None, map(self.labels.shown_as, label_ids))
        return tuple(dict.fromkeys(label.name for label in shown))


def attribute_in(row: Row) -> Attribute:
    """Less what takes it, which the labels and the relation types say."""
    return msgspec.convert(row["definition"] | {"name": row["id"]}, Attribute)


def widen_scheme(edit: Edit, wanted: Scheme) -> Known:
    """Adds whatever of `wanted` the project lacks, and returns the names of the new parts."""
    stored = StoredScheme(edit.connection)
    old = stored.scheme
    new = old.widened(wanted.relabelled(stored.labels.current_names()))
    for number in range(len(old.labels), len(new.labels)):
        stored.labels.add(edit, new.labels[number], awaited=new.labels[number + 1 :])
    if new != old:
        put_attributes_and_relations(edit, stored.labels, new, unchanged=old)
    return new.known - stored.known


def put_attributes_and_relations(
    edit: Edit, labels: LabelSet, scheme: Scheme, *, unchanged: Scheme
) -> None:
    """Stores those that differ from `unchanged`, and which labels take each attribute."""
    for what, parts in (("attributes", scheme.attributes), ("relation types", scheme.relations)):
        if len(parts) > MOST_LABELS:
            raise EditRefusedError(f"A project has at most {MOST_LABELS} {what}.")

    def ids(names: Iterable[str]) -> list[str]:
        return [label.id for label in map(labels.named, names) if label]

    def taken_by(type: str, within: Scheme) -> list[str]:
        return sorted(each.name for each in within.attributes if type in each.relations)

    for attribute in scheme.attributes:
        if attribute != unchanged.attribute(attribute.name):
            put_part(edit, tables.attributes, attribute.name, definition=_definition(attribute))
    for type in scheme.relations:
        takes = taken_by(type.name, scheme)
        if (type, takes) != (unchanged.relation(type.name), taken_by(type.name, unchanged)):
            ends = {"sources": ids(type.sources), "targets": ids(type.targets)}
            put_part(edit, tables.relation_types, type.name, attributes=takes, **ends)
    for label in list(labels):
        labels.set_attributes(edit, label.id, (a.name for a in scheme.attributes_of(label.name)))


def put_part(edit: Edit, table: Table, name: str, **values: object) -> None:
    """An attribute or a relation type. One that is new, or had been removed, comes last."""
    if not edit.connection.scalar(select(table.c.id).filter_by(id=name, deleted=False)):
        values["position"] = (edit.connection.scalar(select(func.max(table.c.position))) or 0) + 1
    edit.put(table, name, deleted=False, **values)


def _definition(attribute: Attribute) -> Row:
    bare = msgspec.json.encode(replace(attribute, labels=(), relations=()))
    fields = msgspec.json.decode(bare).items()
    return {name: value for name, value in fields if value and name != "name"}


def _live(connection: Connection, table: Table) -> dict[str, Row]:
    query = select(table).filter_by(deleted=False).order_by(table.c.position, table.c.id)
    return {row["id"]: dict(row) for row in connection.execute(query).mappings()}
