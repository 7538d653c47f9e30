"""What follows from an edit's rows, whichever command or undo wrote them."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, select

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.names import GOLD
from cner_desktop.project.records.changes import RowChange
from cner_desktop.project.records.kinds import KINDS, own_id
from cner_desktop.project.records.rivals import people_on
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id
from cner_model.annotations.schemes import UNDECIDED

_OF_VERSIONS = {kind.table for kind in KINDS if kind.is_version}


def refuse_label_twins(connection: Connection, changes: Sequence[RowChange]) -> None:
    """Two labels never share a name or a key."""
    claimed = {
        (column, after[column])
        for table, before, after in changes
        if table is tables.labels and after and not after["deleted"]
        for column in ("name", "key")
        if after[column] and (not before or before["deleted"] or before[column] != after[column])
    }
    if claimed:
        live = connection.execute(select(tables.labels).filter_by(deleted=False))
        uses = Counter(pair for row in live for pair in (("name", row.name), ("key", row.key)))
        for column, value in (pair for pair in claimed if uses[pair] > 1):
            raise EditRefusedError(f"Another label has the {column} {value} already.")


def refuse_undecided_gold(connection: Connection, changes: Sequence[RowChange]) -> None:
    """An adjudicated note is never finished while one of its attributes is in dispute."""
    for table, _, review in changes:
        if table is not tables.reviews or not review or review["deleted"]:
            continue
        if (review["annotator"], review["status"]) == (GOLD, "finished") and (
            names := _undecided_attributes(connection, review["note_id"])
        ):
            raise EditRefusedError(
                f"The annotators differ on {' and '.join(sorted(names))} in this note. "
                "Decide that first: Team ▸ Disputes ▸ Next dispute leads to it."
            )


def _undecided_attributes(connection: Connection, note_id: int) -> set[str]:
    spans, links = (
        connection.execute(
            select(table).filter_by(note_id=note_id, annotator=GOLD, deleted=False)
        ).all()
        for table in (tables.entities, tables.relations)
    )
    live = {row.id for row in spans}
    rows = [*spans, *(row for row in links if {row.source_id, row.target_id} <= live)]
    return {
        name for row in rows for name, value in (row.attributes or {}).items() if value == UNDECIDED
    }


def reviews_worked_on(connection: Connection, changes: Sequence[RowChange]) -> list[RowChange]:
    """Work on a note gives its review a new version, though no column of that changes.

    So a merge can tell when a note was finished in one copy and changed in another.
    """
    worked, written = set[tuple[int, str]](), set[tuple[int, str]]()
    for change in (each for each in changes if each.table in _OF_VERSIONS):
        owners = written if change.table is tables.reviews else worked
        owners.add((change.row["note_id"], change.row["annotator"]))
    return [
        RowChange(tables.reviews, dict(row), dict(row))
        for note_id, annotator in worked - written
        for row in connection.execute(
            select(tables.reviews).filter_by(note_id=note_id, annotator=annotator)
        ).mappings()
    ]


def removals_by(user: str, connection: Connection, changes: Sequence[RowChange]) -> list[RowChange]:
    """The record that a note was removed or brought back, by which other copies follow suit."""
    removals = []
    for table, before, note in changes:
        if table is tables.notes and before and note and before["removed"] != note["removed"]:
            id = own_id(note["uuid"], user)
            row = {
                "id": id,
                "note_id": note["id"],
                "annotator": user,
                "seen": sorted(people_on(connection, note["id"])),
                "deleted": not note["removed"],
            }
            old = rows_by_id(connection, tables.removals, [id]).get(id)
            removals.append(RowChange(tables.removals, old, row))
    return removals
