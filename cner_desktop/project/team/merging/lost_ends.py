"""Relations that were made in one copy, to a span that another copy had deleted."""

from collections.abc import Iterator
from functools import partial

from sqlalchemy import select

from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team.merging.conflict import ACTION, Conflict

_ENDS = ("source_id", "target_id")
_relations, _entities = tables.relations.c, tables.entities.c


def lost_ends(project: Project) -> Iterator[Conflict]:
    """In finished work. A span that went with its label took its relations knowingly."""
    finished = select(tables.reviews).filter_by(
        note_id=_relations.note_id, annotator=_relations.annotator, status=Status.FINISHED
    )
    gone = (
        select(_entities.id).join(tables.labels).where(_entities.deleted, ~tables.labels.c.deleted)
    )
    query = select(tables.relations, tables.notes.c.name).join(tables.notes)
    query = query.where(~_relations.deleted, ~tables.notes.c.removed, finished.exists())
    query = query.where(_relations.source_id.in_(gone) | _relations.target_id.in_(gone))
    with project.read() as connection:
        rows = [dict(row) for row in connection.execute(query.order_by(_relations.id)).mappings()]
    for row in rows:
        yield Conflict(
            f"Note {row['name']}: {row['annotator']}'s relation {row['type_id']} ends at a span "
            "that was deleted, or merged into another.",
            {
                "Keep the relation": partial(_settle, project, row, keep=True),
                "Delete the relation": partial(_settle, project, row, keep=False),
            },
        )


def bring_back_relations(edit: Edit, deletion: Row) -> None:
    """Those that went in the same edit as this deleted version of an entity."""
    query = select(_relations.id).filter_by(
        note_id=deletion["note_id"], deleted=True, changed_at=deletion["changed_at"]
    )
    query = query.where(
        (_relations.source_id == deletion["id"]) | (_relations.target_id == deletion["id"])
    )
    ids = edit.connection.scalars(query).all()
    edit.put_all(tables.relations, ({"id": id, "deleted": False} for id in ids))


def _settle(project: Project, relation: Row, *, keep: bool) -> None:
    with project.edit(ACTION, Place(relation["note_id"])) as edit:
        if keep:
            ends = {end: _living(edit, relation[end]) for end in _ENDS}
            edit.put(tables.relations, relation["id"], **ends)
        else:
            edit.delete_all(tables.relations, [relation["id"]])


def _living(edit: Edit, entity_id: str) -> str:
    """The entity that now stands in this one's place, or else itself, brought back."""
    old = rows_by_id(edit.connection, tables.entities, [entity_id])[entity_id]
    same = {name: old[name] for name in ("note_id", "annotator", "start", "end", "label_id")}
    heir = edit.connection.scalar(select(_entities.id).filter_by(deleted=False, **same))
    if old["deleted"] and heir:
        return str(heir)
    edit.put(tables.entities, entity_id, deleted=False)
    return entity_id
