"""Brings rows of another copy into this one, keeping the latest versions of each."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, Table, delete, literal_column, select

from cner_desktop.project.records import version_vectors
from cner_desktop.project.records.edits import rivals_of
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id, store
from cner_desktop.project.storage.tables import Row


def history_of(connection: Connection, note_ids: Sequence[int] | None) -> list[Row]:
    """In the order written: that of these notes, or with None, that of no note."""
    note = tables.history.c.note_id
    written: ColumnElement[int] = literal_column("rowid")
    query = select(tables.history).where(note.is_(None) if note_ids is None else note.in_(note_ids))
    return [dict(row) for row in connection.execute(query.order_by(written)).mappings()]


def merge_rows(connection: Connection, table: Table, incoming: list[Row]) -> list[Row]:
    """Keeps each row's latest versions. Returns the row in force wherever that changed anything."""
    offered: dict[str, list[Row]] = {}
    for row in incoming:
        offered.setdefault(row["id"], []).append(row)
    in_force = rows_by_id(connection, table, list(offered))
    rivals = rivals_of(connection, table, list(in_force))
    winners, losers = [], []
    for id, versions in offered.items():
        held = (
            [in_force[id], *(each["row"] for each in rivals.get(id, ()))] if id in in_force else []
        )
        if all(version in held for version in versions):
            continue
        kept = version_vectors.latest([*held, *versions]) if held or len(versions) > 1 else versions
        if all(version in held for version in kept):
            continue
        if id in rivals:
            connection.execute(delete(tables.rivals).filter_by(table_name=table.name, row_id=id))
        winners.append(kept[0])
        losers += [
            {"id": f"{table.name}:{id}:{n}", "table_name": table.name, "row_id": id, "row": row}
            for n, row in enumerate(kept[1:])
        ]
    store(connection, table, winners)
    store(connection, tables.rivals, losers)
    return winners
