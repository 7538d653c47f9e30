"""What has been done since the last backup, held in memory.

A sync client or a `cp` may put another file in an open project's place, and the edits made since
that copy are then on no disk. The last backup and this journal give them back.
"""

from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Table, delete, select

from cner_desktop.formats.io.staging import scratch_in
from cner_desktop.project.records.edits import Edit, RowChange
from cner_desktop.project.storage import tables, upgrading
from cner_desktop.project.storage.backups import REPLACED, new_backup
from cner_desktop.project.storage.database import Database
from cner_desktop.project.storage.rows import add_missing, rows_by_id, store, store_state

# An edit to more notes than this does not have their texts held. An import of so many can be run
# again, and is followed by a backup.
_MOST_NOTES = 500
_MOST_IMPORTED_ROWS = 20_000
# Whose rows never change once they are written.
_FIXED = (tables.note_texts, tables.history)


class Journal:
    def __init__(self) -> None:
        # The backup that it goes on from.
        self.base: Path | None = None
        self._rows: list[RowChange] = []
        self._notes_held: set[int] = set()
        self._labels_held: set[str] = set()

    def __len__(self) -> int:
        return len(self._rows)

    def rows_of(self, edit: Edit) -> list[RowChange]:
        """What it wrote, after the notes and labels that this refers to and the base may lack."""
        if edit.changes_everything and len(self) + len(edit.written) > _MOST_IMPORTED_ROWS:
            return []
        notes = {*edit.added_notes, *(each.note_id for each in edit.written)}
        room = _MOST_NOTES - len(self._notes_held) * edit.changes_everything
        notes = notes - {None} - self._notes_held if len(notes) <= room else set()
        labels = {each.row.get("label_id") for each in edit.written} - {None} - self._labels_held
        referred = ((tables.labels, labels), (tables.notes, notes), (tables.note_texts, notes))
        return [
            RowChange(table, None, row)
            for table, ids in referred
            for row in rows_by_id(edit.connection, table, list(ids)).values()
        ] + edit.written

    def extend(self, committed: list[RowChange]) -> None:
        self._rows += committed
        self._notes_held |= {each.row["id"] for each in committed if each.table is tables.notes}
        self._labels_held |= {each.row["id"] for each in committed if each.table is tables.labels}

    def go_on_from(self, backup: Path, rows_in_it: int) -> None:
        self.base = backup
        del self._rows[:rows_in_it]
        self._notes_held, self._labels_held = set(), set()

    def save_as_backup(self, project: Path, state: dict[str, object]) -> None:
        """`state` says which project it is, for where there is no base."""
        with new_backup(project, REPLACED) as target, scratch_in(target.parent) as scratch:
            staged = scratch / target.name
            if self.base is not None and self.base.exists():
                with closing(Database(self.base, read_only=True)) as base:
                    base.copy_to(staged)
            staged.touch(mode=0o600)
            with closing(Database(staged)) as database:
                upgrading.upgrade(database)
                with database.write() as connection:
                    store_state(connection, state)
                    self._replay(connection)
            staged.rename(target)

    def _replay(self, connection: Connection) -> None:
        notes = {None, *connection.scalars(select(tables.notes.c.id))}
        for change in self._rows:
            if change.table is tables.notes:
                notes.add(change.note_id)
            if change.note_id in notes:
                _redo(connection, change.table, change)


def _redo(connection: Connection, table: Table, change: RowChange) -> None:
    if change.after is None:
        connection.execute(delete(table).filter_by(id=change.row["id"]))
    elif table in _FIXED:
        add_missing(connection, table, [change.after])
    else:
        store(connection, table, [change.after])
