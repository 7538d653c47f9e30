"""Finds what merges have left for a person to choose."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Table, select, union

from cner_desktop.project.records.kinds import KIND_OF, Kind
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks, rows_by_id
from cner_desktop.project.storage.tables import Row

_rivals = tables.rivals.c


def clash(kind: Kind, first: Row, second: Row) -> bool:
    """Whether two versions that were made apart need a person's choice."""
    if first["deleted"] or second["deleted"]:
        return bool(first["deleted"] != second["deleted"])
    # The note now holds the spans of both copies, which is not what was finished in either.
    if kind.table is tables.reviews and first["status"] == "finished":
        return True
    return any(first[name] != second[name] for name in kind.compared)


def rivals_of(connection: Connection, table: Table, ids: Sequence[Any]) -> dict[Any, list[Row]]:
    """For each of these rows that has any, its records in `tables.rivals`."""
    found: dict[Any, list[Row]] = {}
    for some in chunks(ids):
        query = select(tables.rivals).filter_by(table_name=table.name).order_by(_rivals.id)
        for rival in connection.execute(query.where(_rivals.row_id.in_(some))).mappings():
            found.setdefault(rival["row_id"], []).append(dict(rival))
    return found


def rival_rows(
    connection: Connection, note_ids: Sequence[int] | None = None
) -> dict[Table, list[Row]]:
    """The versions that are not in force, by table: those of these notes, or else all."""
    query = select(_rivals.table_name, _rivals.row).order_by(_rivals.id)
    if note_ids is not None:
        query = query.where(_rivals.row["note_id"].as_integer().in_(note_ids))
    found: dict[Table, list[Row]] = {}
    for name, row in connection.execute(query):
        found.setdefault(tables.metadata.tables[name], []).append(row)
    return found


def contested(
    connection: Connection, note_ids: Sequence[int] | None = None
) -> Iterator[tuple[Table, list[Row]]]:
    """Each row whose versions clash, with those versions, the one in force first."""
    for table, rivals in rival_rows(connection, note_ids).items():
        in_force = rows_by_id(connection, table, list({row["id"] for row in rivals}))
        versions = {id: [row] for id, row in in_force.items()}
        for rival in rivals:
            if all(clash(KIND_OF[table], other, rival) for other in versions[rival["id"]]):
                versions[rival["id"]].append(rival)
        yield from ((table, rows) for _, rows in sorted(versions.items()) if len(rows) > 1)


def people_on(connection: Connection, note_id: int) -> set[str]:
    """Everyone who has ever had the note, worked on it or commented on it."""
    reviewed = select(tables.reviews.c.annotator).filter_by(note_id=note_id)
    commented = select(tables.comments.c.author).filter_by(note_id=note_id)
    return set(connection.scalars(union(reviewed, commented)))


def removal_of(connection: Connection, note_id: int) -> tuple[list[str], list[str]]:
    """Who has removed the note, and who else has work on it that none of them could see."""
    query = select(tables.removals).filter_by(note_id=note_id, deleted=False)
    removals = connection.execute(query.order_by(tables.removals.c.annotator)).all()
    seen = {name for removal in removals for name in (removal.annotator, *removal.seen)}
    unseen = sorted(people_on(connection, note_id) - seen) if removals else []
    return [removal.annotator for removal in removals], unseen
