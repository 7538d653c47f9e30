"""Adjudication is a review whose suggestions are whatever the annotators differ on."""

from collections.abc import Container, Iterator

from sqlalchemy import Connection, select

from cner_desktop.project.corpus.versions import (
    finished_note_ids,
    keeper_of,
    note_versions,
    read_page,
)
from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.annotation_rows import (
    Annotations,
    attribute_columns,
    entity_columns,
    entity_in,
)
from cner_desktop.project.records.changes import Place
from cner_desktop.project.records.edits import Mode
from cner_desktop.project.review.marks import MarkIndex
from cner_desktop.project.review.recording import Recorder
from cner_desktop.project.review.review import Origin, Review, Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row
from cner_model import Entity, Relation
from cner_model.annotations.consensus import Consensus
from cner_model.annotations.entities import Key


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
        lapsed = select(tables.entities).filter_by(deleted=True, **self._taken_as_agreed)
        self._lapsed_ids = {
            entity_in(r).key: r["id"] for r in connection.execute(lapsed).mappings()
        }
        # For each entity and relation that anyone marked: who did, and how.
        self.claims, self.relation_claims = consensus.entities, consensus.relations
        self._agreed = {key for key, claims in self.claims.items() if consensus.is_agreed(claims)}
        self._agreed_relations = {
            key for key, claims in self.relation_claims.items() if consensus.is_agreed(claims)
        }
        self._offer(
            Annotations(
                [
                    consensus.commonest(each, ids_of=keeper.annotator)
                    for each in self.claims.values()
                ],
                [
                    consensus.commonest(each, ids_of=keeper.annotator)
                    for each in self.relation_claims.values()
                ],
            )
        )

    def suggested_file(self, connection: Connection) -> Row | None:
        return self._kept or None

    def makers_of(self, relation: Relation) -> list[str]:
        """Who marked a relation on show, wherever its ends were in their versions."""
        suggested = self.followed_relations.get(relation.key, ())
        return sorted({who for each in suggested for who in self.relation_claims[each.key]})

    def lapsed_id(self, key: Key) -> str | None:
        return self._lapsed_ids.get(key)

    def _bars_relations(self, end: Entity) -> bool:
        """If one person's edges are refused for another's, their relations are still open."""
        return False

    def _undecided(self, suggestions: list[Entity], confirmed: list[Entity]) -> list[Entity]:
        """A rejection bars one label only, and an agreed span settles nothing that it touches."""
        decided = {mark.key for mark in (*confirmed, *self._rejections.values())}
        touching = MarkIndex(mark for mark in confirmed if mark.key not in self._agreed).touching
        undecided = (each for each in suggestions if each.key not in decided)
        return [s for s in undecided if not any(self.settles(m, s) for m in touching(*s[:2]))]

    def _nested_with(self, suggestion: Entity) -> list[Entity]:
        makers, near = self.claims[suggestion.key].keys(), super()._nested_with(suggestion)
        return [other for other in near if not makers.isdisjoint(self.claims[other.key])]

    @property
    def _taken_as_agreed(self) -> Row:
        return {"note_id": self.note_id, "annotator": GOLD, "origin": Origin.AGREED}

    def _take_what_is_agreed(self) -> None:
        """No step of undo: it is nobody's decision, and follows the versions as they arrive."""
        with self.project.read() as connection:
            untouched = {
                id
                for table in (tables.entities, tables.relations)
                for id in connection.scalars(select(table.c.id).filter_by(**self._taken_as_agreed))
            }
        entities = list(self._entities_revised(untouched))
        lapsed = {row["id"] for row in entities if row.get("deleted")}
        relations = list(self._relations_revised(untouched, lapsed))
        standing = [mark for mark in self.annotations if mark.id not in lapsed]
        agreed = [m for m in self._undecided(self.suggestions, standing) if m.key in self._agreed]
        links = [
            each
            for each in self.open_relations
            if each.key in self._agreed_relations
            and self._agreed >= {each.source.key, each.target.key}
        ]
        if not (entities or relations or agreed or links or self.status is Status.NEW):
            return
        with self.project.edit("Begin adjudication", Place(self.note_id), mode=Mode.FINAL) as edit:
            edit.put_all(tables.relations, relations)
            edit.put_all(tables.entities, entities)
            record = Recorder(edit, self)
            record.confirm(agreed, Origin.AGREED)
            record.add_relations(links, Origin.AGREED)
            record.put_review(status=Status.STARTED)
        self.reload()

    def _entities_revised(self, untouched: Container[str | None]) -> Iterator[Row]:
        """Changes to those that were taken as agreed, where later versions say otherwise."""
        offered = {each.key: each for each in self.suggestions if each.key in self._agreed}
        for mark in (each for each in self.annotations if each.id in untouched):
            if (now := offered.get(mark.key)) is None:
                yield {"id": mark.id, "deleted": True}
            elif (now.attributes, now.codes) != (mark.attributes, mark.codes):
                yield {"id": mark.id} | entity_columns(now, now.label)

    def _relations_revised(
        self, untouched: Container[str | None], lapsed: Container[str | None]
    ) -> Iterator[Row]:
        """The same for relations. One whose end the adjudicator has edited may match nobody's."""
        for relation in (each for each in self.confirmed_relations if each.id in untouched):
            claimed = self.followed_relations.get(relation.key, ())
            now = next((each for each in claimed if each.key in self._agreed_relations), None)
            ends = relation.source.id, relation.target.id
            is_disputed = now is None and (claimed or all(end in untouched for end in ends))
            if is_disputed or any(end in lapsed for end in ends):
                yield {"id": relation.id, "deleted": True}
            elif now is not None and now.attributes != relation.attributes:
                yield {"id": relation.id} | attribute_columns(now)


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
