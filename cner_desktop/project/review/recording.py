"""Writes a person's decisions on a note as rows. The corrections are made of these."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from sqlalchemy import select

from cner_desktop.project.records.annotation_rows import (
    attribute_columns,
    entity_columns,
    place_columns,
)
from cner_desktop.project.records.changes import Place
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.kinds import own_id
from cner_desktop.project.review.open_relations import placing
from cner_desktop.project.review.review import Origin, Review, Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import new_id, rows_by_id
from cner_desktop.project.storage.tables import Row
from cner_model import Entity, Relation
from cner_model.annotations.entities import Key


class Recorder:
    """For one edit to one review, which it sees as it was before that edit."""

    def __init__(self, edit: Edit, review: Review) -> None:
        self.edit, self._review = edit, review
        self._owner = {"note_id": review.note_id, "annotator": review.annotator}
        # The row that each suggestion has become.
        self._accepted: dict[Key, str] = {}

    def put_review(self, **values: Any) -> None:
        row = self._owner | {"deleted": False, "flagged": self._review.flagged} | values
        self.edit.put(tables.reviews, self._review.review_id, **row)

    def add(self, entity: Entity, origin: Origin, suggestion: Entity | None = None) -> str:
        """Returns the new row's id."""
        row = self._entity_row(entity, origin, suggestion)
        self.edit.put_all(tables.entities, [row])
        return str(row["id"])

    def confirm(self, suggestions: Iterable[Entity], origin: Origin) -> None:
        fresh = {each.key: each for each in suggestions if each.key not in self._accepted}
        for mark in (mark for key in list(fresh) for mark in self._review.confirmed_as(key)):
            if mark.id:
                self._accepted[mark.key] = mark.id
                fresh.pop(mark.key, None)
        rows = {key: self._entity_row(each, origin, each) for key, each in fresh.items()}
        self.edit.put_all(tables.entities, rows.values())
        self._accepted |= {key: row["id"] for key, row in rows.items()}

    def replace(self, old: Entity, new: Entity) -> str:
        """Correcting a suggestion confirms it. Returns the row's id."""
        if not (old.is_confirmed and old.id):
            return self.add(new, Origin.ACCEPTED if new == old else Origin.MARKED, old)
        self.edit.put(
            tables.entities, old.id, origin=Origin.MARKED, **entity_columns(new, new.label)
        )
        return old.id

    def drop(self, target: Entity) -> None:
        """With its relations. Its range is barred, and so are those of the suggestions beneath."""
        refused: dict[tuple[int, int], Row] = {}
        if target.is_confirmed:
            links = self._review.relation_rows_of(target)
            self.edit.delete_all(tables.relations, [row["id"] for row in links])
            self.edit.delete_all(tables.entities, [target.id])
            refused[target[:2]] = self._rejection_row(target, None)
        for suggestion in self._review.hidden_by(target) if target.is_confirmed else [target]:
            refused[suggestion[:2]] = self._rejection_row(suggestion, suggestion)
        self.edit.put_all(tables.rejections, refused.values())

    def add_relations(self, relations: Sequence[Relation], origin: Origin) -> None:
        """An end that is still a suggestion is confirmed with them."""
        ends = (end for each in relations for end in (each.source, each.target))
        if open_ends := [end for end in ends if not end.is_confirmed]:
            self.confirm(open_ends, Origin.ACCEPTED if origin is Origin.MARKED else origin)
        self.edit.put_all(
            tables.relations, [self._relation_row(each, origin) for each in relations]
        )

    def bar_relation(self, relation: Relation) -> None:
        """Where it stands now, and wherever it was suggested."""
        alike = [relation, *self._review.followed_relations.get(relation.key, ())]
        self.edit.put_all(
            tables.relation_rejections,
            (
                self._new_row(type_id=type, source=list(source), target=list(target))
                for type, source, target in dict.fromkeys(map(placing, alike))
            ),
        )

    def _new_row(self, **values: Any) -> Row:
        return {"id": new_id(), **self._owner, **values}

    def _entity_row(self, entity: Entity, origin: Origin, suggestion: Entity | None) -> Row:
        row = self._new_row(origin=origin, **entity_columns(entity, entity.label))
        if suggestion is None:
            return row
        if lapsed := self._review.lapsed_id(suggestion.key):
            row |= {"id": lapsed, "deleted": False}
        suggested = None if origin is Origin.AGREED else _as_suggested(suggestion)
        return row | {"suggested": suggested, "file_id": self._file_id(suggestion)}

    def _rejection_row(self, entity: Entity, suggestion: Entity | None) -> Row:
        suggested = suggestion and _as_suggested(suggestion)
        return self._new_row(suggested=suggested, **place_columns(entity, entity.label))

    def _relation_row(self, relation: Relation, origin: Origin) -> Row:
        source, target = (
            end.id if end.is_confirmed else self._accepted[end.key]
            for end in (relation.source, relation.target)
        )
        makers = {"model_id": relation.model, "score": relation.score}
        return self._new_row(
            type_id=relation.type,
            source_id=source,
            target_id=target,
            origin=origin,
            file_id=self._file_id(relation),
            suggested=makers if relation.model else None,
            **attribute_columns(relation),
        )

    def _file_id(self, suggestion: Entity | Relation) -> str | None:
        return suggestion.id if suggestion.id and self._shares_the_suggested_file else None

    @cached_property
    def _shares_the_suggested_file(self) -> bool:
        """Whether the suggestions' ids may become the person's, which needs the file that has them.

        The first suggestion that a person accepts makes that file theirs, unless they have ids from
        another.
        """
        connection, review = self.edit.connection, self._review
        id, suggested = (
            own_id(review.note_uuid, review.annotator),
            review.suggested_file(connection),
        )
        own = rows_by_id(connection, tables.kept_files, [id]).get(id)
        if own and not own["deleted"]:
            return bool(own["content"] == suggested)
        named = select(tables.entities).filter_by(deleted=False, **self._owner)
        if suggested and connection.scalar(named.where(tables.entities.c.file_id.is_not(None))):
            return False
        if suggested:
            self.edit.put(tables.kept_files, id, content=suggested, deleted=False, **self._owner)
        return True


@contextmanager
def recording(review: Review, action: str, at: Entity) -> Iterator[Recorder]:
    """One step of undo. Editing a finished note reopens it."""
    with review.project.edit(action, Place(review.note_id, at.start, at.end)) as edit:
        yield (recorder := Recorder(edit, review))
        if review.status is not Status.STARTED:
            recorder.put_review(status=Status.STARTED)


def _as_suggested(suggestion: Entity) -> Row:
    makers = {"model_id": suggestion.model, "score": suggestion.score}
    columns = place_columns(suggestion, suggestion.label) | attribute_columns(suggestion)
    return {name: value for name, value in columns.items() if value is not None} | makers
