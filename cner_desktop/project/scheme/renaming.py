"""New names for attributes, their values and relation types, which people's work then follows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from sqlalchemy import select

from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.scheme.known import attribute_id, ids_in, relation_id, stored_form
from cner_desktop.project.records.scheme.stored import put_part
from cner_desktop.project.scheme.uses import Value
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id


@dataclass(frozen=True)
class Renames:
    """Each is looked up by its old name. Two values that are given one name become one."""

    attributes: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[Value, str] = field(default_factory=dict)
    relations: Mapping[str, str] = field(default_factory=dict)

    def attribute(self, name: str) -> str:
        return self.attributes.get(name, name)

    def value(self, name: str, value: str) -> Value:
        return self.attribute(name), self.values.get((name, value), value)

    def relation(self, name: str) -> str:
        return self.relations.get(name, name)


NO_RENAMES = Renames()


def carry_over(edit: Edit, renames: Renames) -> None:
    """Each renamed part gets a row in its old one's place. The old one is left with no uses."""
    for table, names in (
        (tables.attributes, renames.attributes),
        (tables.relation_types, renames.relations),
    ):
        for old, row in rows_by_id(edit.connection, table, list(names)).items():
            own = [
                name for name in ("definition", "sources", "targets", "attributes") if name in row
            ]
            put_part(edit, table, names[old], **{name: row[name] for name in own})
            edit.put(table, names[old], position=row["position"])
    if renames.attributes or renames.values:
        _rename_values(edit, renames)
    for table in (tables.relations, tables.relation_rejections):
        for old, new in renames.relations.items():
            ids = edit.connection.scalars(select(table.c.id).filter_by(type_id=old, deleted=False))
            edit.put_all(table, [{"id": id, "type_id": new} for id in ids])
    if renames.attributes or renames.relations:
        _rename_known(edit, renames)


def _rename_values(edit: Edit, renames: Renames) -> None:
    for table in (tables.entities, tables.relations):
        query = select(table.c.id, table.c.attributes).where(table.c.attributes.is_not(None))
        edit.put_all(
            table,
            [
                {"id": id, "attributes": renamed}
                for id, held in edit.connection.execute(query.where(~table.c.deleted))
                if (renamed := dict(renames.value(*pair) for pair in held.items())) != held
            ],
        )


def _rename_known(edit: Edit, renames: Renames) -> None:
    """A note that was finished under the old name is not silent on the new one."""
    new_ids = {attribute_id(old): attribute_id(new) for old, new in renames.attributes.items()}
    new_ids |= {relation_id(old): relation_id(new) for old, new in renames.relations.items()}

    @cache
    def renamed(stored: tuple[str, ...]) -> list[str]:
        ids = ids_in(edit.connection, stored)
        if ids.isdisjoint(new_ids):
            return list(stored)
        return stored_form(edit, {new_ids.get(each, each) for each in ids})

    reviews = tables.reviews.c
    query = select(reviews.id, reviews.known).where(reviews.known.is_not(None), ~reviews.deleted)
    rows = edit.connection.execute(query).all()
    edit.put_all(tables.reviews, [{"id": id, "known": renamed(tuple(known))} for id, known in rows])
