"""What an edit changed: views refresh from it, and undo reverses it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import Table

from cner_desktop.project.records.kinds import KINDS, Topic
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row

# The row of `state` that lists them, which views read with the scheme.
HIDDEN_LABELS = "hidden_labels"
_TOPIC_OF = {kind.table: kind.topic for kind in KINDS} | {
    tables.notes: Topic.NOTES,
    tables.models: Topic.MODELS,
    tables.state: Topic.STATE,
    tables.rivals: Topic.CONFLICTS,
}


class Place(NamedTuple):
    note_id: int
    start: int = 0
    end: int = 0


class Standing(NamedTuple):
    note_id: int
    annotator: str
    status: str


class RowChange(NamedTuple):
    table: Table
    before: Row | None
    after: Row | None

    @property
    def row(self) -> Row:
        return self.after or self.before or {}

    @property
    def note_id(self) -> int | None:
        is_note = self.table in (tables.notes, tables.note_texts)
        return self.row.get("id" if is_note else "note_id")


class Verbatim(RowChange):
    """A change that is no new version of the row, and that undo takes back just as it was made."""


@dataclass(frozen=True)
class Change:
    action: str
    rows: tuple[RowChange, ...] = ()
    place: Place | None = None
    # Notes whose suggestions were replaced.
    suggested_notes: tuple[int, ...] = ()
    # For an import or a merge, which are too large to list: anything may have changed.
    everything: bool = False

    def __contains__(self, topic: Topic) -> bool:
        return self.everything or topic in self._topics

    @property
    def standings(self) -> list[Standing]:
        """One for each review that it wrote."""
        reviews = (each.row for each in self.rows if each.table is tables.reviews)
        return [
            Standing(row["note_id"], row["annotator"], "new" if row["deleted"] else row["status"])
            for row in reviews
        ]

    @cached_property
    def _topics(self) -> set[Topic | None]:
        topics = {_TOPIC_OF.get(each.table) for each in self.rows}
        if Topic.STATE in topics and any(e.row.get("id") == HIDDEN_LABELS for e in self.rows):
            topics.add(Topic.SCHEME)
        return topics
