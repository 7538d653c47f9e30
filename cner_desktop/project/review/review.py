"""One note as one annotator sees it: their spans, and the suggestions that are still open."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from itertools import accumulate
from operator import gt, itemgetter
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from sqlalchemy import Connection, select

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Change
from cner_desktop.project.records.label_set import LabelSet
from cner_desktop.project.storage import tables
from cner_model import Entity
from cner_model.annotations.entities import ASSERTION, with_value


class Status(StrEnum):
    NEW = "new"
    STARTED = "started"
    FINISHED = "finished"


class Origin(StrEnum):
    """How an annotation came to be."""

    MARKED = "marked"
    ACCEPTED = "accepted"
    BULK = "bulk"
    PROPAGATED = "propagated"
    IMPORTED = "imported"
    AGREED = "agreed"


reading_order = itemgetter(0, 1, 2, 4)
_start = itemgetter(0)
_edges = itemgetter(0, 1)


def review_id(note_uuid: str, annotator: str) -> str:
    """The same in every copy of the project."""
    return uuid5(NAMESPACE_URL, f"cner:review:{note_uuid}:{annotator}").hex


class MarkIndex:
    """Finds the marks at a place without looking at them all."""

    def __init__(self, marks: Iterable[Entity], *, in_order: bool = False) -> None:
        self.marks = list(marks) if in_order else sorted(marks, key=reading_order)
        # How far the first so many marks reach.
        self._reach = [0, *map(itemgetter(1), self.marks)]
        if self._reach != sorted(self._reach):
            self._reach = list(accumulate(self._reach, max))

    @cached_property
    def has_overlaps(self) -> bool:
        return any(map(gt, self._reach, map(_start, self.marks)))

    def touches(self, start: int, end: int) -> bool:
        return self._reach[bisect_left(self.marks, end, key=_start)] > start

    def touching(self, start: int, end: int) -> list[Entity]:
        """Those that share a character with the range, in reading order."""
        first = max(0, bisect_right(self._reach, start) - 1)
        near = self.marks[first : bisect_left(self.marks, end, key=_start)]
        return [mark for mark in near if mark.end > start]


class Review:
    """Read once, then kept in step by `apply`, so that an edit to a long note reads nothing."""

    def __init__(self, project: Project, note_id: int, *, annotator: str | None = None) -> None:
        self.project = project
        self.note_id = note_id
        self.annotator = annotator or project.annotator
        # In a blind review, what is marked owes nothing to a suggestion that lies unseen beneath.
        self.hides_suggestions = False
        self._marks: list[Entity] | None = None
        self.reload()

    def reload(self) -> None:
        with self.project.read() as connection:
            self._load(connection)

    def _load(self, connection: Connection) -> None:
        note = connection.execute(
            select(tables.notes, tables.note_texts.c.text)
            .join(tables.note_texts)
            .where(tables.notes.c.id == self.note_id)
        ).first()
        if note is None:
            raise EditRefusedError("That note has been removed.")
        self.name: str = note.name
        self.text: str = note.text
        self.patient: str | None = note.patient
        self.meta: dict[str, str] = note.meta
        self.review_id = review_id(note.uuid, self.annotator)
        self.labels = LabelSet.read(connection)
        self.scheme = self.labels.scheme
        self.status, self.flagged, self.dealt_blind = Status.NEW, False, False
        self._annotations: dict[str, Entity] = {}
        self._rejections: dict[str, Entity] = {}
        mine = {"note_id": self.note_id, "annotator": self.annotator, "deleted": False}
        for table in (tables.annotations, tables.rejections, tables.reviews):
            for row in connection.execute(select(table).filter_by(**mine)).mappings():
                self._take(table.name, row)
        self._load_suggestions(connection)

    def _load_suggestions(self, connection: Connection) -> None:
        columns = tables.suggestions.c
        query = select(*columns["start", "end", "label_id", "assertion", "score", "model_id"])
        rows = connection.execute(query.filter_by(note_id=self.note_id)).all()
        shown = {each: self.labels.shown_as(each) for each in {row[2] for row in rows}}
        suggested = [
            Entity(
                start,
                end,
                label.id,
                with_value({}, ASSERTION, assertion if label.asserted else None),
                score=score,
                model=model,
            )
            for start, end, label_id, assertion, score, model in rows
            if (label := shown[label_id])
        ]
        self._offer(suggested)

    def _offer(self, suggestions: list[Entity]) -> None:
        self._suggested = MarkIndex(suggestions)
        self.suggestions = self._suggested.marks
        self._marks = None

    def apply(self, change: Change) -> bool:
        """Follows a committed change, and says whether it bears on this note."""
        if change.touches(tables.labels):
            self.reload()
            return True
        if self.note_id in change.suggested_notes:
            with self.project.read() as connection:
                self._load_suggestions(connection)
            return True
        mine = [
            each
            for each in change.rows
            if (each.row.get("note_id"), each.row.get("annotator"))
            == (self.note_id, self.annotator)
        ]
        was_finished = self.status is Status.FINISHED
        for each in mine:
            self._take(each.table.name, each.row)
        spans = [row for each in mine for row in each[1:] if row and "start" in row]
        if was_finished != (self.status is Status.FINISHED):
            self._marks = None
        elif spans:
            self._renew(min(row["start"] for row in spans), max(row["end"] for row in spans))
        return bool(mine)

    def _renew(self, start: int, end: int) -> None:
        """Works out again only the marks that touch this range."""
        if self._marks is not None:
            confirmed = list(self._annotations.values())
            near = self._suggested.touching(start, end)
            fresh = [] if self.status is Status.FINISHED else self._undecided(near, confirmed)
            fresh += [mark for mark in confirmed if mark.start < end and start < mark.end]
            self._marks = [mark for mark in self._marks if mark[0] >= end or mark[1] <= start]
            for mark in fresh:
                insort(self._marks, mark, key=reading_order)

    def _take(self, table: str, row: Any) -> None:
        if table == "reviews":
            live = not row["deleted"]
            self.status = Status(row["status"]) if live else Status.NEW
            self.flagged = live and row["flagged"]
            self.dealt_blind = live and row["assigned"] and row["blind"]
            return
        marks = self._annotations if table == "annotations" else self._rejections
        if row["deleted"]:
            marks.pop(row["id"], None)
            return
        source = row["suggested"] or {}
        marks[row["id"]] = Entity(
            row["start"],
            row["end"],
            row["label_id"],
            with_value({}, ASSERTION, row.get("assertion")),
            score=source.get("score"),
            id=row["id"],
            person=self.annotator,
            model=source.get("model_id"),
        )

    @property
    def annotations(self) -> list[Entity]:
        return sorted(self._annotations.values(), key=reading_order)

    @property
    def rejected_ranges(self) -> set[tuple[int, int]]:
        return {(mark.start, mark.end) for mark in self._rejections.values()}

    @property
    def used_suggestions(self) -> bool:
        decided = (*self._annotations.values(), *self._rejections.values())
        return any(mark.model for mark in decided)

    @property
    def marks(self) -> list[Entity]:
        """Annotations and open suggestions, in reading order."""
        if self._marks is None:
            confirmed = list(self._annotations.values())
            self._marks = sorted([*confirmed, *self._open(confirmed)], key=reading_order)
        return self._marks

    @property
    def open_suggestions(self) -> list[Entity]:
        return [] if self.hides_suggestions else [mark for mark in self.marks if mark.id is None]

    def hidden_by(self, annotation: Entity) -> list[Entity]:
        """The suggestions that would be open, were it not for this annotation."""
        near = [] if self.hides_suggestions else self._suggested.touching(*annotation[:2])
        others = [mark for mark in self._annotations.values() if mark.id != annotation.id]
        return self._undecided(near, others) if near else []

    def _open(self, confirmed: list[Entity]) -> list[Entity]:
        return (
            [] if self.status is Status.FINISHED else self._undecided(self.suggestions, confirmed)
        )

    def _undecided(self, suggestions: list[Entity], confirmed: list[Entity]) -> list[Entity]:
        """A person's span settles the suggestions that it touches. A rejection bars its range."""
        rejected = self.rejected_ranges
        offered = [each for each in suggestions if each[:2] not in rejected]
        if self._suggested.has_overlaps:
            touching = MarkIndex(confirmed).touching
            return [s for s in offered if not any(self.settles(m, s) for m in touching(*s[:2]))]
        covered = bytearray(len(self.text))
        for start, end in map(_edges, confirmed):
            covered[start:end] = b"\1" * (end - start)
        find = covered.find
        return [each for each in offered if find(1, each[0], each[1]) < 0]

    def settles(self, confirmed: Entity, suggestion: Entity) -> bool:
        """Of spans that one source nests, a person's span stands for the likest alone."""
        own = _likeness(confirmed, suggestion)
        return all(_likeness(confirmed, other) <= own for other in self._nested_with(suggestion))

    def _nested_with(self, suggestion: Entity) -> list[Entity]:
        return self._suggested.touching(*suggestion[:2])


def _likeness(first: Entity, second: Entity) -> tuple[float, bool]:
    shared = min(first.end, second.end) - max(first.start, second.start)
    whole = max(first.end, second.end) - min(first.start, second.start)
    return shared / whole, first.label == second.label
