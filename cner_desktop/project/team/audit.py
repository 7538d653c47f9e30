"""Who did what and when."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, literal_column, select, tuple_

from cner_desktop.project.project import Project
from cner_desktop.project.records.history import worded
from cner_desktop.project.records.kinds.wording import Context
from cner_desktop.project.storage import tables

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
    context = Context(lambda label_id: labels[label_id].name)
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
            details = "; ".join(filter(None, (worded(each, context) for each in row.details)))
            yield Entry(row.at, row.by, note, row.action, details)
        if len(rows) < _PAGE:
            return
        page = query.where(tuple_(history.at, written) < tuple_(rows[-1].at, rows[-1].written))
