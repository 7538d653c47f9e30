"""The one gate for people's work: each edit is a transaction that records what it changed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    Table,
    delete,
    select,
    union,
)

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records import version_vectors
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import add_missing, chunks, new_id, rows_by_id, store
from cner_desktop.project.storage.tables import Row

STAMP_COLUMNS = ("lineage", "changed_at", "changed_by")
# What the history may hold. Text that a person wrote or imported is never among it.
_LOGGED = {
    "annotations": ("annotator", "start", "end", "label_id", "assertion", "origin"),
    "rejections": ("annotator", "start", "end", "label_id"),
    "reviews": ("annotator", "status", "flagged", "blind", "assigned"),
    "labels": ("name", "colour", "key", "asserted"),
}


class Topic(Enum):
    """What a view may show. A view refreshes if its topic is `in` a change."""

    SCHEME = auto()
    GUIDE = auto()
    NOTES = auto()
    # Entities, relations and rejections.
    ANNOTATIONS = auto()
    # Notes' statuses and flags.
    REVIEWS = auto()
    COMMENTS = auto()
    MODELS = auto()
    # What the file alone remembers, such as its current model and who is excused.
    STATE = auto()
    CONFLICTS = auto()


_TABLES_OF = {
    Topic.SCHEME: (tables.labels,),
    Topic.GUIDE: (tables.pages,),
    Topic.NOTES: (tables.notes,),
    Topic.ANNOTATIONS: (tables.annotations, tables.rejections),
    Topic.REVIEWS: (tables.reviews,),
    Topic.COMMENTS: (tables.comments,),
    Topic.MODELS: (tables.models,),
    Topic.STATE: (tables.state,),
    Topic.CONFLICTS: (tables.rivals, tables.removals),
}


class Mode(Enum):
    UNDOABLE = auto()
    # Nobody's step of undo, such as an import. Undo stops short of whatever it builds on.
    FINAL = auto()
    # One page of a merge, whose rows keep their versions. Its caller announces the whole.
    MERGE = auto()


class Place(NamedTuple):
    note_id: int
    start: int = 0
    end: int = 0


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


@dataclass(frozen=True)
class Change:
    """What views refresh from, and what undo reverses."""

    action: str
    rows: tuple[RowChange, ...] = ()
    place: Place | None = None
    # Notes whose suggestions were replaced.
    suggested_notes: tuple[int, ...] = ()
    # For an import or a merge, which are too large to list: anything may have changed.
    everything: bool = False

    def touches(self, *wanted: Table) -> bool:
        return self.everything or any(change.table in wanted for change in self.rows)

    def __contains__(self, topic: Topic) -> bool:
        return self.touches(*_TABLES_OF[topic])


def rivals_of(connection: Connection, table: Table, ids: Sequence[Any]) -> dict[Any, list[Row]]:
    """For each of these rows that has any, its records in `tables.rivals`."""
    query = select(tables.rivals).filter_by(table_name=table.name).order_by(tables.rivals.c.id)
    found: dict[Any, list[Row]] = {}
    for some in chunks(ids):
        for rival in connection.execute(query.where(tables.rivals.c.row_id.in_(some))).mappings():
            found.setdefault(rival["row_id"], []).append(dict(rival))
    return found


def removal_id(note_uuid: str, annotator: str) -> str:
    """The same in every copy of the project."""
    return f"{note_uuid}:{annotator}"


def people_on(connection: Connection, note_id: int) -> set[str]:
    """Everyone who has ever had the note, worked on it or commented on it."""
    reviewed = select(tables.reviews.c.annotator).filter_by(note_id=note_id)
    commented = select(tables.comments.c.author).filter_by(note_id=note_id)
    return set(connection.scalars(union(reviewed, commented)))


class Edit:
    def __init__(self, connection: Connection, user: str, action: str, place: Place | None) -> None:
        self.connection = connection
        self.action = action
        self.place = place
        self._user = user
        self._id = new_id()
        self._at = tables.now()
        self._changes: list[RowChange] = []
        self._remarks: list[str] = []
        # All that it has stored or deleted, with what undo leaves alone, such as the history.
        self.written: list[RowChange] = []
        self.added_notes: list[int] = []
        self.suggested_notes: list[int] = []
        # Whether it holds suggestions that no model could make again.
        self.has_imported_suggestions = False
        # Set by an edit that is too large for views to follow row by row.
        self.changes_everything = False
        # One connection's edits follow one another, so a count stands for all of them.
        self._writer: str = connection.info.setdefault("writer", _new_writer())

    def log(self, action: str) -> None:
        """A line of history for something that changes nobody's work."""
        self._remarks.append(action)

    def keep(self, table: Table, row: Row) -> None:
        """Adds a row as it is given, version and all, unless it is there. Undo leaves it."""
        add_missing(self.connection, table, [row])
        self.written.append(RowChange(table, None, row))

    def put(self, table: Table, id: Any, **values: Any) -> None:
        self.put_all(table, [{"id": id, **values}])

    def put_all(self, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
        """Adds rows, or changes the given columns of those that exist."""
        given = {row["id"]: row for row in rows}
        existing = rows_by_id(self.connection, table, list(given))
        blank = {column.name: getattr(column.default, "arg", None) for column in table.c}
        wanted = (
            RowChange(table, existing.get(id), {**existing.get(id, blank), **values})
            for id, values in given.items()
        )
        self._changes += self._write(table, [each for each in wanted if each.after != each.before])

    def settle(self, table: Table, id: str, values: Mapping[str, Any]) -> None:
        """Puts `values` in the place of a row and of all its rivals."""
        before = rows_by_id(self.connection, table, [id])[id]
        rivals = rivals_of(self.connection, table, [id]).get(id, [])
        self.delete_all(tables.rivals, [rival["id"] for rival in rivals])
        beaten = [rival["row"]["lineage"] for rival in rivals]
        after = before | _unstamped(values) | self._stamp(self._writer, before["lineage"], *beaten)
        self._changes += self._store(table, [RowChange(table, before, after)])

    def delete_all(self, table: Table, ids: Sequence[Any]) -> None:
        existing = rows_by_id(self.connection, table, ids)
        if table in tables.SHARED:
            erased = {"text": ""} if table is tables.comments else {}
            self.put_all(table, ({"id": id, "deleted": True, **erased} for id in existing))
            return
        for some in chunks(ids):
            self.connection.execute(delete(table).where(table.c.id.in_(some)))
        deleted = [RowChange(table, before, None) for before in existing.values()]
        self._changes += deleted
        self.written += deleted

    def reverse(self, change: Change) -> None:
        """Puts back what `change` replaced. To a merge, this is one more edit."""
        runs = groupby(reversed(change.rows), key=lambda each: (each.table, each.before is None))
        for (table, was_absent), run in runs:
            if was_absent:
                self.delete_all(table, [each.row["id"] for each in run])
            else:
                self.put_all(table, [self._restored(table, each.before or {}) for each in run])

    def finish(self) -> None:
        """Writes the history: an entry for each note that was touched."""
        self._refuse_label_twins()
        self._mark_reviews()
        self._mark_removals()
        details: dict[int | None, list[Row]] = {}
        for change in self._changes:
            if change.table is tables.rivals:
                continue
            entry = details.setdefault(change.note_id, [])
            if columns := _LOGGED.get(change.table.name):
                sides = {"before": change.before, "after": change.after}
                entry.append(
                    {"table": change.table.name}
                    | {
                        side: {name: row[name] for name in columns}
                        for side, row in sides.items()
                        if row and not row["deleted"]
                    }
                )
        lines = [(self.action, note_id, logged) for note_id, logged in details.items()]
        lines += [(remark, None, []) for remark in self._remarks]
        entries = [
            {"id": f"{self._id}-{number}", "at": self._at, "by": self._user}
            | {"action": action, "note_id": note_id, "details": logged}
            for number, (action, note_id, logged) in enumerate(lines)
        ]
        self._store(tables.history, [RowChange(tables.history, None, each) for each in entries])

    @cached_property
    def change(self) -> Change:
        """Once it is finished."""
        if self.changes_everything:
            return Change(self.action, everything=True)
        return Change(self.action, tuple(self._changes), self.place, tuple(self.suggested_notes))

    def builds_on(self, earlier: Change) -> bool:
        """Whether undoing or redoing `earlier` could now damage what this edit did."""
        if earlier.touches(tables.labels):
            return self.has_imported_suggestions or self._changes_work
        return not self._notes_changed.isdisjoint(each.note_id for each in earlier.rows)

    @cached_property
    def _changes_work(self) -> bool:
        return any(change.table in tables.SHARED for change in self._changes)

    @cached_property
    def _notes_changed(self) -> set[int | None]:
        return {change.note_id for change in self._changes} - {None}

    def _restored(self, table: Table, row: Row) -> Row:
        if table is tables.rivals:
            # With a step of its own, or the next merge would take it for settled.
            step = version_vectors.advanced(_new_writer(), row["row"]["lineage"])
            return row | {"row": row["row"] | {"lineage": step}}
        if table is tables.notes and not row["removed"]:
            namesake = select(table.c.id).filter_by(name=row["name"], removed=False)
            if self.connection.scalar(namesake) not in (None, row["id"]):
                raise EditRefusedError(
                    f"The note cannot come back while another has its id, {row['name']}."
                )
        return _unstamped(row)

    def _write(self, table: Table, changes: list[RowChange]) -> list[RowChange]:
        if table in tables.SHARED:
            old = [each.row["id"] for each in changes if each.before]
            rivals = rivals_of(self.connection, table, old)
            changes = [self._stamped(each, rivals.get(each.row["id"], [])) for each in changes]
        return self._store(table, changes)

    def _store(self, table: Table, changes: list[RowChange]) -> list[RowChange]:
        store(self.connection, table, [each.row for each in changes])
        self.written += changes
        return changes

    def _stamped(self, change: RowChange, rivals: list[Row]) -> RowChange:
        """An edit builds on the rivals that said the same as the row, and on no others."""
        before = change.before or {"lineage": ""}
        twins = [
            each for each in rivals if not version_vectors.clash(change.table, before, each["row"])
        ]
        for twin in twins:
            self.connection.execute(delete(tables.rivals).filter_by(id=twin["id"]))
        # A rival may hold this writer's later counts, which the edit must not seem to build on.
        writer = _new_writer() if rivals else self._writer
        stamp = self._stamp(writer, before["lineage"], *(each["row"]["lineage"] for each in twins))
        return change._replace(after=change.row | stamp)

    def _stamp(self, writer: str, *lineages: str) -> Row:
        step = version_vectors.advanced(writer, *lineages)
        return {"lineage": step, "changed_at": self._at, "changed_by": self._user}

    def _refuse_label_twins(self) -> None:
        """Two labels never share a name or a key, whichever edit or undo would bring that about."""
        claimed = {
            (column, after[column])
            for table, before, after in self._changes
            if table is tables.labels and after and not after["deleted"]
            for column in ("name", "key")
            if after[column]
            and (not before or before["deleted"] or before[column] != after[column])
        }
        if claimed:
            live = self.connection.execute(select(tables.labels).filter_by(deleted=False))
            uses = Counter(pair for row in live for pair in (("name", row.name), ("key", row.key)))
            for column, value in (pair for pair in claimed if uses[pair] > 1):
                raise EditRefusedError(f"Another label has the {column} {value} already.")

    def _mark_reviews(self) -> None:
        """Work on a note's spans counts as an edit to its review.

        So a merge can tell when a note was finished in one copy and changed in another.
        """
        if self.place is None:
            return
        owners: dict[Table, set[tuple[int, str]]] = {
            tables.annotations: set(),
            tables.reviews: set(),
        }
        for change in self._changes:
            if change.table in owners:
                owners[change.table].add((change.row["note_id"], change.row["annotator"]))
        for note_id, annotator in owners[tables.annotations] - owners[tables.reviews]:
            query = select(tables.reviews).filter_by(note_id=note_id, annotator=annotator)
            rows = [dict(row) for row in self.connection.execute(query).mappings()]
            self._write(tables.reviews, [RowChange(tables.reviews, row, row) for row in rows])

    def _mark_removals(self) -> None:
        """Apart from undo, which comes through here too when it brings a note back."""
        for table, before, note in self._changes:
            if table is tables.notes and before and note and before["removed"] != note["removed"]:
                id = removal_id(note["uuid"], self._user)
                old = rows_by_id(self.connection, tables.removals, [id]).get(id)
                row = {
                    "id": id,
                    "note_id": note["id"],
                    "annotator": self._user,
                    "seen": sorted(people_on(self.connection, note["id"])),
                    "deleted": not note["removed"],
                }
                self._write(tables.removals, [RowChange(tables.removals, old, row)])


def _new_writer() -> str:
    return new_id()[:12]


def _unstamped(row: Mapping[str, Any]) -> Row:
    return {name: value for name, value in row.items() if name not in STAMP_COLUMNS}
