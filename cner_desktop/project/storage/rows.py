"""Reads and writes whole rows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar
from uuid import uuid4

from sqlalchemy import (
    Connection,
    Executable,
    Insert,
    Table,
    bindparam,
    delete,
    insert,
    select,
)
from sqlalchemy.dialects.sqlite import insert as upsert

from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row

Item = TypeVar("Item")


def new_id() -> str:
    return uuid4().hex


def chunks(items: Sequence[Item], size: int = 500) -> Iterator[Sequence[Item]]:
    """Within SQLite's limit on the parameters of a statement."""
    return (items[start : start + size] for start in range(0, len(items), size))


def rows_by_id(connection: Connection, table: Table, ids: Sequence[Any]) -> dict[Any, Row]:
    return {
        row["id"]: dict(row)
        for some in chunks(ids)
        for row in connection.execute(_select_by_ids(table), {"ids": some}).mappings()
    }


def rows_of(
    connection: Connection, table: Table, note_ids: Sequence[int] | None = None
) -> list[Row]:
    """Those of these notes, or else all."""
    query = select(table)
    if note_ids is not None:
        query = query.where(table.c.note_id.in_(note_ids))
    return [dict(row) for row in connection.execute(query).mappings()]


def store(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Inserts whole rows, or replaces those with the same key."""
    if rows:
        connection.execute(_upsert(table), list(rows))


def add_missing(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Inserts whole rows, less those whose key is taken."""
    if rows:
        connection.execute(insert(table).prefix_with("OR IGNORE"), list(rows))


def delete_rows(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Those with the same keys as these."""
    if rows:
        key = table.primary_key.columns
        statement = delete(table).where(*(column == bindparam(column.name) for column in key))
        connection.execute(statement, [{c.name: row[c.name] for c in key} for row in rows])


def store_state(connection: Connection, values: Mapping[str, Any]) -> None:
    store(connection, tables.state, [{"id": id, "value": value} for id, value in values.items()])


# Made once, as making a statement takes longer than running it.
@cache
def _upsert(table: Table) -> Insert:
    statement = upsert(table)
    replaced = {c.name: statement.excluded[c.name] for c in table.c if not c.primary_key}
    return statement.on_conflict_do_update(table.primary_key.columns, set_=replaced)


@cache
def _select_by_ids(table: Table) -> Executable:
    return select(table).where(table.c.id.in_(bindparam("ids", expanding=True)))
