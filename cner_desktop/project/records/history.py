"""Who changed what: offsets, labels and choices, and never text that a person wrote or imported."""

from collections.abc import Iterable, Sequence

from sqlalchemy import JSON, ColumnElement, Connection, literal_column, select

from cner_desktop.project.records.changes import RowChange
from cner_desktop.project.records.kinds import KIND_NAMED, KIND_OF, Kind
from cner_desktop.project.records.kinds.privacy import choices_in
from cner_desktop.project.records.kinds.wording import Context
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id
from cner_desktop.project.storage.tables import Row

_NOT_SHOWN = "…"


def details_by_note(
    connection: Connection, changes: Sequence[RowChange]
) -> dict[int | None, list[Row]]:
    """For each note that was touched, the logged columns of its rows, before and after."""
    details: dict[int | None, list[Row]] = {}
    sides: dict[Kind, list[Row]] = {}
    for change in changes:
        if change.table is tables.rivals:
            continue
        entry = details.setdefault(change.note_id, [])
        if (kind := KIND_OF.get(change.table)) and kind.logged:
            logged = {
                side: _logged(kind, row)
                for side, row in (("before", change.before), ("after", change.after))
                if row and not row["deleted"]
            }
            entry.append({"table": change.table.name, **logged})
            sides.setdefault(kind, []).extend(logged.values())
    for kind, rows in sides.items():
        put_offsets_for_ids(connection, kind, rows)
        _hide_free_text(connection, kind, rows)
    return details


def put_offsets_for_ids(connection: Connection, kind: Kind, rows: Sequence[Row]) -> None:
    """Where the rows refer to entities, whose ids mean nothing to a reader."""
    for column in (name for name, table in kind.refers_to.items() if table is tables.entities):
        ends = rows_by_id(connection, tables.entities, [row[column] for row in rows])
        for row in rows:
            end = ends.get(row[column], {})
            row[column] = [end.get("start", 0), end.get("end", 0)]


def worded(detail: Row, context: Context) -> str:
    """Empty where nothing that the history holds was changed."""
    kind = KIND_NAMED[detail["table"]]
    before, after = (
        kind.worded(detail[side], context) if side in detail else "" for side in ("before", "after")
    )
    if before and after:
        return "" if before == after else f"{before} → {after}"
    return f"removed {before}" if before else after


def history_of(connection: Connection, note_ids: Sequence[int] | None) -> list[Row]:
    """In the order written: that of these notes, or with None, that of no note."""
    note = tables.history.c.note_id
    written: ColumnElement[int] = literal_column("rowid")
    query = select(tables.history).where(note.is_(None) if note_ids is None else note.in_(note_ids))
    return [dict(row) for row in connection.execute(query.order_by(written)).mappings()]


# An entity seldom has gaps or codes, and the history is the larger part of a project.
_LEFT_OUT_IF_NULL = {
    kind: {column.name for column in kind.table.c if isinstance(column.type, JSON)}
    for kind in KIND_OF.values()
}


def _logged(kind: Kind, row: Row) -> Row:
    optional = _LEFT_OUT_IF_NULL[kind]
    return {n: row[n] for n in kind.logged if row[n] is not None or n not in optional}


def _hide_free_text(connection: Connection, kind: Kind, rows: Iterable[Row]) -> None:
    if kind.erased and (holders := [row for row in rows if "attributes" in row or "codes" in row]):
        choices = choices_in(connection)
        for row in holders:
            names = dict.fromkeys(row.get("attributes", ()), _NOT_SHOWN)
            row |= kind.erased(row, choices) or {}
            if names:
                row["attributes"] = names | (row["attributes"] or {})
