"""The one gate for writes: each edit is a transaction that records what it changed."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Table, select

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records import consequences, version_vectors
from cner_desktop.project.records.changes import Change, Place, RowChange, Verbatim
from cner_desktop.project.records.history import details_by_note
from cner_desktop.project.records.kinds import KIND_OF, Topic
from cner_desktop.project.records.rivals import clash, rivals_of
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.database import purge_search_index
from cner_desktop.project.storage.rows import add_missing, delete_rows, new_id, rows_by_id, store
from cner_desktop.project.storage.tables import Row

_STAMP_COLUMNS = ("version_vector", "changed_at", "changed_by")


class Mode(Enum):
    UNDOABLE = auto()
    # No step of undo, such as an import. Earlier steps on the same notes cannot then be undone.
    FINAL = auto()
    # One page of a merge, whose rows keep their versions. Its caller announces the whole.
    MERGE = auto()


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
        # One connection's edits follow one another, so they share a name in version vectors.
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
        given = {row["id"]: _unstamped(row) if "changed_at" in row else row for row in rows}
        if not given:
            return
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
        self.drop(tables.rivals, rivals)
        stamp = self._stamp(self._writer, before, *(rival["row"] for rival in rivals))
        self._changes += self._store(
            table, [RowChange(table, before, {**before, **values, **stamp})]
        )

    def delete_all(self, table: Table, ids: Sequence[Any]) -> None:
        """A row that merges stays, marked as deleted, so that its deletion merges too."""
        existing = rows_by_id(self.connection, table, ids)
        if table in KIND_OF:
            gone = {"deleted": True, **KIND_OF[table].cleared}
            self.put_all(table, ({"id": id, **gone} for id in existing))
        else:
            self.drop(table, list(existing.values()))

    def drop(self, table: Table, rows: Sequence[Row]) -> None:
        """Deletes whole rows of a table that does not merge."""
        delete_rows(self.connection, table, rows)
        dropped = [RowChange(table, row, None) for row in rows]
        self._changes += dropped
        self.written += dropped

    def overwrite(self, table: Table, pairs: Sequence[tuple[Row | None, Row | None]]) -> None:
        """Puts the second of each pair, or nothing, in place of the first, in this copy alone."""
        delete_rows(self.connection, table, [old for old, new in pairs if old and not new])
        store(self.connection, table, [new for _, new in pairs if new])
        changes = [Verbatim(table, *pair) for pair in pairs]
        self._changes += changes
        self.written += changes

    def reverse(self, change: Change) -> None:
        """Puts back what `change` replaced. To a merge, this is one more edit."""
        for (table, was_absent, is_verbatim), run in groupby(reversed(change.rows), key=_manner):
            changes = list(run)
            rows = [each.before or each.row for each in changes]
            if is_verbatim:
                self.overwrite(table, [(each.after, each.before) for each in changes])
            elif was_absent:
                self.delete_all(table, [row["id"] for row in rows])
            else:
                self.put_all(table, [self._restored(table, row) for row in rows])

    def finish(self) -> None:
        """Writes what follows from the edit, and a line of history for each note touched."""
        connection = self.connection
        changes = [each for each in self._changes if not isinstance(each, Verbatim)]
        if any(each.table is tables.note_texts and not each.after for each in changes):
            purge_search_index(connection)
        consequences.refuse_label_twins(connection, changes)
        consequences.refuse_undecided_gold(connection, changes)
        if self.place is not None:
            self._write(tables.reviews, consequences.reviews_worked_on(connection, changes))
        self._write(tables.removals, consequences.removals_by(self._user, connection, changes))
        details = details_by_note(connection, changes)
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
        if Topic.SCHEME in earlier:
            return self.has_imported_suggestions or self._changes_work
        return not self._notes_changed.isdisjoint(each.note_id for each in earlier.rows)

    @cached_property
    def _changes_work(self) -> bool:
        return any(change.table in KIND_OF for change in self._changes)

    @cached_property
    def _notes_changed(self) -> set[int | None]:
        return {change.note_id for change in self._changes} - {None}

    def _restored(self, table: Table, row: Row) -> Row:
        if table is tables.rivals:
            # The edit that settled it is a later version than it was, and would beat it in a merge.
            newer = version_vectors.advanced(_new_writer(), row["row"]["version_vector"])
            return row | {"row": row["row"] | {"version_vector": newer}}
        if table is tables.notes and not row["removed"]:
            namesake = select(table.c.id).filter_by(name=row["name"], removed=False)
            if self.connection.scalar(namesake) not in (None, row["id"]):
                raise EditRefusedError(
                    f"The note cannot come back while another has its id, {row['name']}."
                )
        return row

    def _write(self, table: Table, changes: list[RowChange]) -> list[RowChange]:
        if table in KIND_OF and changes:
            old = [each.row["id"] for each in changes if each.before]
            rivals = rivals_of(self.connection, table, old)
            changes = [self._stamped(each, rivals.get(each.row["id"], [])) for each in changes]
        return self._store(table, changes)

    def _store(self, table: Table, changes: list[RowChange]) -> list[RowChange]:
        store(self.connection, table, [each.row for each in changes])
        self.written += changes
        return changes

    def _stamped(self, change: RowChange, rivals: list[Row]) -> RowChange:
        """The new version replaces the row, and any rival that said the same as it.

        A rival that differs stays, for a person to settle.
        """
        before = change.before or {"version_vector": ""}
        alike = [each for each in rivals if not clash(KIND_OF[change.table], before, each["row"])]
        delete_rows(self.connection, tables.rivals, alike)
        # A rival may hold a higher count of this writer's, and must not seem older than the edit.
        writer = _new_writer() if rivals else self._writer
        stamp = self._stamp(writer, before, *(each["row"] for each in alike))
        return change._replace(after=change.row | stamp)

    def _stamp(self, writer: str, *replaced: Row) -> Row:
        vector = version_vectors.advanced(writer, *(row["version_vector"] for row in replaced))
        return {"version_vector": vector, "changed_at": self._at, "changed_by": self._user}


def _manner(change: RowChange) -> tuple[Table, bool, bool]:
    return change.table, change.before is None, isinstance(change, Verbatim)


def _new_writer() -> str:
    return new_id()[:12]


def _unstamped(row: Mapping[str, Any]) -> Row:
    return {name: value for name, value in row.items() if name not in _STAMP_COLUMNS}
