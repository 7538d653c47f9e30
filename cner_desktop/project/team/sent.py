"""What has been sent to a hand-out, as rows of `state`.

The hand-out keeps the lead's last version of each part of the scheme and of the guide: whatever
differs from that base is its owner's proposal. The lead keeps the notes that were dealt by update,
until a returned file shows that they have arrived.
"""

from sqlalchemy import Connection, Table, select

from cner_desktop.project.records import version_vectors
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import store_state
from cner_desktop.project.storage.tables import Row

# Stands for the writer, in the version of a row that an update has joined to its owner's changes.
UPDATE = "update"
ON_THE_WAY = "on_the_way:"
# Of the rows that say what of an item in the inbox has been dealt with.
DEALT_WITH = "dealt_with:"
_BASE = "base:"


def base_id(table: Table, row_id: str) -> str:
    return f"{_BASE}{table.name}:{row_id}"


def bases_in(connection: Connection) -> dict[str, Row]:
    """Each has the lead's `row`, and the owner's version that the lead has `settled`."""
    query = select(tables.state).where(tables.state.c.id.startswith(_BASE))
    return dict(connection.execute(query).all())


def store_base(connection: Connection, table: Table, row: Row, settled: str = "") -> None:
    store_state(connection, {base_id(table, row["id"]): {"row": row, "settled": settled}})


def merge_bases(ours: Connection, theirs: Connection) -> None:
    """Of two copies of one hand-out, one may have taken a later update."""

    def lateness(base: Row) -> tuple[int, ...]:
        return tuple(map(version_vectors.length, (base["row"]["version_vector"], base["settled"])))

    own, arriving = bases_in(ours), bases_in(theirs).items()
    store_state(
        ours, {id: b for id, b in arriving if id not in own or lateness(b) > lateness(own[id])}
    )


def writers_of(row: Row) -> set[str]:
    return {part.partition(":")[0] for part in row["version_vector"].split()}


def own_edits(row: Row, base: Row | None) -> set[str]:
    """The part of its version that the hand-out's owner made."""
    others = {UPDATE, *(writers_of(base) if base else ())}
    return {part for part in row["version_vector"].split() if part.partition(":")[0] not in others}
