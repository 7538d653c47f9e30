"""Adjudication is a review whose suggestions are the spans on which the annotators differ."""

from collections import Counter

from sqlalchemy import Connection

from cner_desktop.project import tables
from cner_desktop.project.corrections import Key, annotation_row, put_review
from cner_desktop.project.edits import Edit, Place
from cner_desktop.project.people import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.review import Mark, MarkIndex, Origin, Review, Status
from cner_desktop.project.versions import common_spans, finished_note_ids, note_versions, read_page


class Adjudication(Review):
    """Taking one person's span settles the others' that it touches."""

    def __init__(self, project: Project, note_id: int) -> None:
        super().__init__(project, note_id, annotator=GOLD)
        if self.status is Status.NEW and self.people and not project.read_only:
            self._take_what_is_agreed()

    def _load_suggestions(self, connection: Connection) -> None:
        versions = list(read_page(connection, [self.note_id])[self.note_id].people.values())
        self.people = [version.annotator for version in versions]
        # For each span that anyone marked: who did, and with which assertion.
        self.claims: dict[Key, dict[str, str | None]] = {}
        for version in versions:
            for span in version.spans:
                if label := self.labels.named(span.label):
                    claim = self.claims.setdefault((span.start, span.end, label.id), {})
                    claim[version.annotator] = span.assertion
        self._agreed = {
            (span.start, span.end, label.id)
            for span in common_spans(versions)
            if (label := self.labels.named(span.label))
        }
        self._offer([Mark(*key, _commonest(claim)) for key, claim in self.claims.items()])

    def _undecided(self, suggestions: list[Mark], confirmed: list[Mark]) -> list[Mark]:
        """A rejection bars one label only, and an agreed span settles nothing that it touches."""
        decided = {mark.key for mark in (*confirmed, *self._rejections.values())}
        is_settled = MarkIndex(mark for mark in confirmed if mark.key not in self._agreed).touches
        return [s for s in suggestions if not (s.key in decided or is_settled(s.start, s.end))]

    def _take_what_is_agreed(self) -> None:
        """No step of undo: it is nobody's decision."""
        with self.project.write() as connection:
            edit = Edit(connection, self.project.user, "Begin adjudication", Place(self.note_id))
            agreed = (mark for mark in self.suggestions if mark.key in self._agreed)
            edit.put_all(
                tables.annotations, [annotation_row(self, m, Origin.AGREED) for m in agreed]
            )
            put_review(edit, self, status=Status.STARTED)
            change = edit.finish()
        self.apply(change)
        self.project.announce(change)


def _commonest(claim: dict[str, str | None]) -> str | None:
    stated = Counter(filter(None, claim.values()))
    return max(stated, key=stated.__getitem__, default=None)


def notes_to_adjudicate(project: Project) -> list[int]:
    """Those whose finished versions differ, and those that have been adjudicated."""
    return [
        note.note_id
        for note in note_versions(project, finished_note_ids(project))
        if GOLD in note.finished or (len(note.people) > 1 and note.is_disputed)
    ]
