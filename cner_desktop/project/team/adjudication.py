"""Adjudication is a review whose suggestions are whatever the annotators differ on."""

from collections.abc import Container, Iterable

from sqlalchemy import Connection, Table, select

from cner_desktop.project.corpus.versions import (
    finished_note_ids,
    keeper_of,
    note_versions,
    read_page,
)
from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.annotation_rows import Annotations
from cner_desktop.project.records.changes import Place
from cner_desktop.project.records.edits import Mode
from cner_desktop.project.review.marks import MarkIndex
from cner_desktop.project.review.recording import Recorder
from cner_desktop.project.review.review import Origin, Review, Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row
from cner_model import Entity, Relation
from cner_model.annotations.consensus import Consensus, likeliest


class Adjudication(Review):
    """Taking one person's span settles the others' that stand in its place."""

    def __init__(self, project: Project, note_id: int) -> None:
        super().__init__(project, note_id, annotator=GOLD)
        if self.status is not Status.FINISHED and self.people and not project.read_only:
            self._take_what_is_agreed()

    def _load_suggestions(self, connection: Connection) -> None:
        note = read_page(connection, [self.note_id])[self.note_id]
        ids = {label.name: label.id for label in self.labels}
        versions = [
            each.document.mapped(lambda entity: entity._replace(label=ids[entity.label]))
            for each in note.people.values()
        ]
        self.people, self.awaited = list(note.people), sorted(note.awaited - {GOLD})
        consensus, keeper = Consensus(versions), keeper_of(versions or [note.document])
        self._kept = dict(keeper.kept)
        # For each entity and relation that anyone marked: who did, and how.
        self.claims, self.relation_claims = consensus.entities, consensus.relations
        self._agreed = {key for key, claims in self.claims.items() if consensus.is_agreed(claims)}
        self._agreed_relations = {
            key for key, claims in self.relation_claims.items() if consensus.is_agreed(claims)
        }
        self._offer(
            Annotations(
                [likeliest(each, ids_of=keeper.annotator) for each in self.claims.values()],
                [
                    likeliest(each, ids_of=keeper.annotator)
                    for each in self.relation_claims.values()
                ],
            )
        )

    def suggested_file(self, connection: Connection) -> Row | None:
        return self._kept or None

    def makers_of(self, relation: Relation) -> list[str]:
        """Who marked a relation on show, wherever its ends were in their versions."""
        keys = [old.key for old, new in self.followed_relations() if new.key == relation.key]
        return sorted({who for key in keys for who in self.relation_claims[key]})

    def _undecided(self, suggestions: list[Entity], confirmed: list[Entity]) -> list[Entity]:
        """A rejection bars one label only, and an agreed span settles nothing that it touches."""
        decided = {mark.key for mark in (*confirmed, *self._rejections.values())}
        touching = MarkIndex(mark for mark in confirmed if mark.key not in self._agreed).touching
        undecided = (each for each in suggestions if each.key not in decided)
        return [s for s in undecided if not any(self.settles(m, s) for m in touching(*s[:2]))]

    def _nested_with(self, suggestion: Entity) -> list[Entity]:
        makers, near = self.claims[suggestion.key].keys(), super()._nested_with(suggestion)
        return [other for other in near if not makers.isdisjoint(self.claims[other.key])]

    def _take_what_is_agreed(self) -> None:
        """No step of undo: it is nobody's decision, and follows the versions as they arrive."""
        with self.project.read() as connection:
            lapsed = self._lapsed(connection, tables.entities, self.annotations, self._agreed)
            lapsed_relations = self._lapsed(
                connection, tables.relations, self.confirmed_relations, self._agreed_relations
            )
        standing = [mark for mark in self.annotations if mark.id not in lapsed]
        agreed = [m for m in self._undecided(self.suggestions, standing) if m.key in self._agreed]
        decided = {*(m.key for m in standing), *(m.key for m in agreed)}
        relations = [
            each
            for each in self.open_relations
            if each.key in self._agreed_relations and decided >= {each.source.key, each.target.key}
        ]
        if not (lapsed or lapsed_relations or agreed or relations or self.status is Status.NEW):
            return
        with self.project.edit("Begin adjudication", Place(self.note_id), mode=Mode.FINAL) as edit:
            edit.delete_all(tables.relations, lapsed_relations)
            edit.delete_all(tables.entities, lapsed)
            record = Recorder(edit, self)
            record.confirm(agreed, Origin.AGREED)
            record.add_relations(relations, Origin.AGREED)
            record.put_review(status=Status.STARTED)
        self.apply(edit.change)

    def _lapsed(
        self,
        connection: Connection,
        table: Table,
        confirmed: Iterable[Entity | Relation],
        agreed: Container[object],
    ) -> list[str]:
        """The ids of those that were taken as agreed, and that a later version disputes."""
        mine = {"note_id": self.note_id, "annotator": GOLD, "origin": Origin.AGREED}
        taken = set(connection.scalars(select(table.c.id).filter_by(**mine)))
        return [
            each.id for each in confirmed if each.id and each.id in taken and each.key not in agreed
        ]


def notes_to_adjudicate(project: Project) -> list[int]:
    """Those in dispute or adjudicated, and after them those that wait for someone."""
    ready, waiting = [], []
    for note in note_versions(project, finished_note_ids(project)):
        if (
            GOLD in note.finished
            or GOLD in note.awaited
            or (len(note.people) > 1 and note.is_disputed)
        ):
            ready.append(note.note_id)
        elif note.is_waiting:
            waiting.append(note.note_id)
    return ready + waiting
