"""Who did what and when."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, literal_column, select, tuple_

from cner_desktop.project.project import Project
from cner_desktop.project.records.label_set import LabelSet
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row

HEADER = ("Time", "Person", "Note", "Action", "Details")
_PAGE = 1000


class Entry(NamedTuple):
    at: str
    by: str
    note: str
    action: str
    # Offsets and labels, and never a note's words.
    details: str


def audit_trail(project: Project, note_id: int | None = None) -> Iterator[Entry]:
    """Newest first."""
    history, labels = tables.history.c, project.labels()
    written: ColumnElement[int] = literal_column("history.rowid")
    query = select(tables.history, written.label("written"), tables.notes.c.name)
    query = query.outerjoin(tables.notes).order_by(history.at.desc(), written.desc()).limit(_PAGE)
    if note_id is not None:
        query = query.where(history.note_id == note_id)
    page = query
    while True:
        with project.read() as connection:
            rows = connection.execute(page).all()
        for row in rows:
            note = "(removed)" if row.name == "" else row.name or ""
            details = "; ".join(filter(None, (_change(each, labels) for each in row.details)))
            yield Entry(row.at, row.by, note, row.action, details)
        if len(rows) < _PAGE:
            return
        page = query.where(tuple_(history.at, written) < tuple_(rows[-1].at, rows[-1].written))


def _change(logged: Row, labels: LabelSet) -> str:
    before, after = (
        _state(logged["table"], logged.get(side), labels) for side in ("before", "after")
    )
    if before and after:
        return "" if before == after else f"{before} → {after}"
    return f"removed {before}" if before else after


def _state(table: str, row: Any, labels: LabelSet) -> str:
    if row is None:
        return ""
    if table == "labels":
        return f"label {row['name']} ({row['colour']}, key {row['key'] or 'none'})"
    if table == "reviews":
        marks = [name for name in ("assigned", "blind", "flagged") if row[name]]
        return f"{row['annotator']}: {', '.join([row['status'], *marks])}"
    span = f"{labels[row['label_id']].name} {row['start']}-{row['end']}"
    if table == "rejections":
        return f"rejected {span}"
    return " ".join(filter(None, (span, row["assertion"], f"({row['origin']})")))
