"""How much of people's work uses each attribute and relation type, and deleting that work."""

import json
from collections import Counter
from collections.abc import Callable, Collection

from sqlalchemy import Connection, Select, Table, Text, func, select, type_coerce

from cner_desktop.project.records.edits import Edit
from cner_desktop.project.storage import tables
from cner_model import Scheme

# An attribute's name, and one of its values.
Value = tuple[str, str]

_WITH_ATTRIBUTES = (tables.entities, tables.relations)


def value_uses(connection: Connection) -> Counter[Value]:
    uses: Counter[Value] = Counter()
    for table in _WITH_ATTRIBUTES:
        as_text = type_coerce(table.c.attributes, Text)
        query = _in_use(table).with_only_columns(as_text, func.count()).group_by(as_text)
        for attributes, count in connection.execute(query.where(as_text.is_not(None))):
            uses.update(dict.fromkeys(json.loads(attributes).items(), count))
    return uses


def relation_uses(connection: Connection) -> Counter[str]:
    type = tables.relations.c.type_id
    query = _in_use(tables.relations).with_only_columns(type, func.count()).group_by(type)
    return Counter(dict(connection.execute(query).all()))


def holds(scheme: Scheme) -> Callable[[str, str], bool]:
    """Whether an attribute, by its name, takes a value."""
    attributes = {each.name: each for each in scheme.attributes}
    return lambda name, value: name in attributes and attributes[name].takes(value)


def delete_values(edit: Edit, doomed: Collection[Value]) -> None:
    for table in _WITH_ATTRIBUTES if doomed else ():
        query = _in_use(table).with_only_columns(table.c.id, table.c.attributes)
        rows = edit.connection.execute(query.where(table.c.attributes.is_not(None))).all()
        edit.put_all(
            table,
            (
                {"id": id, "attributes": kept or None}
                for id, held in rows
                if (kept := dict(pair for pair in held.items() if pair not in doomed)) != held
            ),
        )


def delete_relations(edit: Edit, types: Collection[str]) -> None:
    relations = tables.relations.c
    query = select(relations.id).where(relations.type_id.in_(types), ~relations.deleted)
    edit.delete_all(tables.relations, edit.connection.scalars(query).all())


def _in_use(table: Table) -> Select[str]:
    query = select(table.c.id).select_from(table.join(tables.notes))
    if table is tables.relations:
        for end in (table.c.source_id, table.c.target_id):
            query = query.where(select(tables.entities).filter_by(id=end, deleted=False).exists())
    return query.where(~table.c.deleted, ~tables.notes.c.removed)
