"""Brings rows of another copy into this one, keeping the latest versions of each."""

from sqlalchemy import Connection, Table, delete

from cner_desktop.project.records import version_vectors
from cner_desktop.project.records.kinds import OF_NOTES
from cner_desktop.project.records.kinds.privacy import choices_in
from cner_desktop.project.records.rivals import rivals_of
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import delete_rows, rows_by_id, rows_of, store
from cner_desktop.project.storage.tables import Row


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


def erase_in_place(connection: Connection, note_id: int) -> None:
    """Erases what may quote a note that a merge removes, with no new version of any row.

    A new version would be a rival to the same row in the returned file.
    """
    choices = choices_in(connection)
    for kind in OF_NOTES:
        if kind.erased is None:
            continue
        rows = rows_of(connection, kind.table, [note_id])
        rivals = rivals_of(connection, kind.table, [row["id"] for row in rows])
        for row in rows:
            versions = [row, *(each["row"] for each in rivals.get(row["id"], ()))]
            erased = [(each, kind.erased(each, choices)) for each in versions]
            if any(old != new for old, new in erased):
                delete_rows(connection, tables.rivals, rivals.get(row["id"], ()))
                delete_rows(connection, kind.table, [row])
                merge_rows(connection, kind.table, [new for _, new in erased if new])
    for table in tables.SUGGESTED:
        connection.execute(delete(table).filter_by(note_id=note_id))
