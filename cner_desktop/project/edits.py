"""The one gate for people's work: each edit is a transaction that records what it changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from sqlalchemy import Connection, Table, delete, insert, select
from sqlalchemy.dialects.sqlite import insert as upsert

from cner_desktop.project import tables
from cner_desktop.project.tables import Row

Item = TypeVar("Item")
STAMP_COLUMNS = ("lineage", "changed_at", "changed_by")
# What the history may hold. Text that a person wrote or imported is never among it.
_LOGGED = {
    "annotations": ("annotator", "start", "end", "label_id", "assertion", "origin"),
    "rejections": ("annotator", "start", "end", "label_id"),
    "reviews": ("annotator", "status", "flagged", "blind", "assigned"),
    "labels": ("name", "colour", "key", "asserted"),
}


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


def new_id() -> str:
    return uuid4().hex


def chunks(items: Sequence[Item], size: int = 500) -> Iterator[Sequence[Item]]:
    """Within SQLite's limit on the parameters of a statement."""
    return (items[start : start + size] for start in range(0, len(items), size))


def rows_by_id(connection: Connection, table: Table, ids: Sequence[Any]) -> dict[Any, Row]:
    return {
        row["id"]: dict(row)
        for some in chunks(ids)
        for row in connection.execute(select(table).where(table.c.id.in_(some))).mappings()
    }


def store(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Inserts whole rows, or replaces those with the same key."""
    if rows:
        statement = upsert(table)
        replaced = {c.name: statement.excluded[c.name] for c in table.c if not c.primary_key}
        keys = table.primary_key.columns
        connection.execute(statement.on_conflict_do_update(keys, set_=replaced), list(rows))


def log(connection: Connection, user: str, action: str) -> None:
    """A line of history for something that changes nobody's work."""
    entry = {"id": new_id(), "at": tables.now(), "by": user, "action": action, "details": []}
    connection.execute(insert(tables.history), [entry])


class Edit:
    def __init__(self, connection: Connection, user: str, action: str, place: Place | None) -> None:
        self.connection = connection
        self.action = action
        self.place = place
        self._user = user
        self._id = new_id()
        self._at = tables.now()
        self._changes: list[RowChange] = []

    def put(self, table: Table, id: Any, **values: Any) -> None:
        self.put_all(table, [{"id": id, **values}])

    def put_all(self, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
        """Adds rows, or changes the given columns of those that exist."""
        given = {row["id"]: row for row in rows}
        existing = rows_by_id(self.connection, table, list(given))
        blank = {column.name: getattr(column.default, "arg", None) for column in table.c}
        changes = []
        for id, values in given.items():
            before = existing.get(id)
            after = {**(before or blank), **values}
            if after != before:
                changes.append(RowChange(table, before, self._stamped(table, after)))
        store(self.connection, table, [change.row for change in changes])
        self._changes += changes

    def delete_all(self, table: Table, ids: Sequence[Any]) -> None:
        if table in tables.SHARED:
            erased = {"text": ""} if table is tables.comments else {}
            self.put_all(table, ({"id": id, "deleted": True, **erased} for id in ids))
            return
        existing = rows_by_id(self.connection, table, ids)
        for some in chunks(ids):
            self.connection.execute(delete(table).where(table.c.id.in_(some)))
        self._changes += [RowChange(table, before, None) for before in existing.values()]

    def reverse(self, change: Change) -> None:
        """Puts back what `change` replaced. To a merge, this is one more edit."""
        runs = groupby(reversed(change.rows), key=lambda each: (each.table, each.before is None))
        for (table, was_absent), run in runs:
            if was_absent:
                self.delete_all(table, [each.row["id"] for each in run])
            else:
                self.put_all(table, (_unstamped(each.before or {}) for each in run))

    def finish(self) -> Change:
        """Writes the history: an entry for each note that was touched."""
        details: dict[int | None, list[Row]] = {}
        for change in self._changes:
            is_note = change.table in (tables.notes, tables.note_texts)
            entry = details.setdefault(change.row.get("id" if is_note else "note_id"), [])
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
        stamp = {"at": self._at, "by": self._user, "action": self.action}
        entries = [
            {"id": f"{self._id}-{number}", "note_id": note_id, "details": logged, **stamp}
            for number, (note_id, logged) in enumerate(details.items())
        ]
        if entries:
            self.connection.execute(insert(tables.history), entries)
        return Change(self.action, tuple(self._changes), self.place)

    def _stamped(self, table: Table, row: Row) -> Row:
        if table not in tables.SHARED:
            return row
        lineage = " ".join(dict.fromkeys([*(row["lineage"] or "").split(), self._id[:12]]))
        return row | {"lineage": lineage, "changed_at": self._at, "changed_by": self._user}


def _unstamped(row: Row) -> Row:
    return {name: value for name, value in row.items() if name not in STAMP_COLUMNS}
