"""Reads the work that is on show, which may be another person's or the gold."""

from collections.abc import Iterator

from sqlalchemy import Connection

from cner_desktop.project.corpus.versions import note_versions, read_page
from cner_desktop.project.names import AGREED
from cner_desktop.project.project import Project
from cner_desktop.project.records.annotation_rows import (
    Annotations,
    attribute_columns,
    entity_columns,
)
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.kinds import Topic
from cner_desktop.project.review.notes import NoteFilter, note_ids
from cner_desktop.project.review.review import Review, Status
from cner_desktop.project.storage import tables
from cner_desktop.project.view import View
from cner_model import Document


def finished_on_show(project: Project, *, latest: int = 0) -> Iterator[tuple[int, Document]]:
    """Each with its note's id."""
    view = project.view or View(project.annotator)
    finished = note_ids(project, NoteFilter(statuses=(Status.FINISHED,)))
    ids = [each for each in finished if each not in view.withheld]
    for note in note_versions(project, ids[-latest:]):
        if version := note.gold if view.person is None else note.finished.get(view.person):
            yield note.note_id, version.document


class ViewedNote(Review):
    """A note as a view has it: with no suggestions, and refusing every edit."""

    def __init__(self, project: Project, note_id: int, view: View) -> None:
        self.is_withheld = note_id in view.withheld
        self._is_of_gold = view.person is None and not self.is_withheld
        # No row is stored under AGREED, so the note starts bare.
        whose = AGREED if view.person is None or self.is_withheld else view.person
        super().__init__(project.refusing(view.refusal), note_id, annotator=whose)

    def apply(self, change: Change) -> bool:
        is_of_all = any(each in change for each in (Topic.SCHEME, Topic.STATE, Topic.CONFLICTS))
        if bears := is_of_all or any(each.note_id == self.note_id for each in change.rows):
            self.reload()
        return bears

    def recall_phrases(self) -> bool:
        return False

    def _load_suggestions(self, connection: Connection) -> None:
        self.dealt_blind = False
        if self._is_of_gold and (gold := read_page(connection, [self.note_id])[self.note_id].gold):
            self._take_gold(gold.document)
        self._offer(Annotations([], []))

    def _take_gold(self, gold: Document) -> None:
        """Where several people agree, it is nobody's rows."""
        self.status = Status.FINISHED
        labels = {label.name: label.id for label in self.labels}
        shared = {"annotator": gold.annotator, "suggested": None, "deleted": False}
        for entity in gold.entities or ():
            row = entity_columns(entity, labels[entity.label])
            self._take(tables.entities, shared | row | {"id": str(entity.key)})
        for each in gold.relations:
            row = {"id": str(each.key), "type_id": each.type, "changed_at": ""}
            ends = {"source_id": str(each.source.key), "target_id": str(each.target.key)}
            self._take(tables.relations, {**shared, **row, **ends, **attribute_columns(each)})
