"""Adjudication is a review whose suggestions are the spans on which the annotators differ."""

from collections import Counter

from sqlalchemy import Connection, select

from cner_desktop.project.corpus.versions import (
    common_spans,
    finished_note_ids,
    note_versions,
    read_page,
)
from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Mode, Place
from cner_desktop.project.review.corrections import annotation_row, put_review
from cner_desktop.project.review.review import MarkIndex, Origin, Review, Status
from cner_desktop.project.storage import tables
from cner_model import Entity
from cner_model.annotations.entities import ASSERTION, Key


class Adjudication(Review):
    """Taking one person's span settles the others' that stand in its place."""

    def __init__(self, project: Project, note_id: int) -> None:
        super().__init__(project, note_id, annotator=GOLD)
        if self.status is not Status.FINISHED and self.people and not project.read_only:
            self._take_what_is_agreed()

    def _load_suggestions(self, connection: Connection) -> None:
        note = read_page(connection, [self.note_id])[self.note_id]
        versions = list(note.people.values())
        self.people = [version.annotator for version in versions]
        self.awaited = sorted(note.awaited - {GOLD})
        # For each span that anyone marked: who did, and with which assertion.
        self.claims: dict[Key, dict[str, Entity]] = {}
        for version in versions:
            for span in version.spans:
                if label := self.labels.named(span.label):
                    claim = self.claims.setdefault((span.start, span.end, label.id, ()), {})
                    claim[version.annotator] = span
        self._agreed = {
            (span.start, span.end, label.id, ())
            for span in common_spans(versions)
            if (label := self.labels.named(span.label))
        }
        self._offer(
            [
                Entity(*key[:3]).with_attribute(ASSERTION, _commonest(claim))
                for key, claim in self.claims.items()
            ]
        )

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
        taken = select(*tables.annotations.c["id", "start", "end", "label_id"]).filter_by(
            note_id=self.note_id, annotator=GOLD, origin=Origin.AGREED, deleted=False
        )
        with self.project.read() as connection:
            lapsed = [
                id for id, *key in connection.execute(taken) if (*key, ()) not in self._agreed
            ]
        standing = [mark for mark in self.annotations if mark.id not in lapsed]
        agreed = [m for m in self._undecided(self.suggestions, standing) if m.key in self._agreed]
        if not (lapsed or agreed or self.status is Status.NEW):
            return
        with self.project.edit("Begin adjudication", Place(self.note_id), mode=Mode.FINAL) as edit:
            edit.delete_all(tables.annotations, lapsed)
            edit.put_all(
                tables.annotations, [annotation_row(self, m, Origin.AGREED) for m in agreed]
            )
            put_review(edit, self, status=Status.STARTED)
        self.apply(edit.change)


def _commonest(claim: dict[str, Entity]) -> str | None:
    stated = Counter(filter(None, (each.assertion for each in claim.values())))
    return max(stated, key=stated.__getitem__, default=None)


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
