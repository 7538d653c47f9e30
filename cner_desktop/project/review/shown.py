"""Whose rows the lists, search, checks and dashboard go by."""

import json

from sqlalchemy import ColumnElement, Table, false, func, or_, select

from cner_desktop.project.project import Project
from cner_desktop.project.storage import tables


def is_shown(table: Table, project: Project) -> ColumnElement[bool]:
    """For a table of people's work, such as entities or reviews: its live rows that are on show.

    On any one note, they are all one annotator's.
    """
    view, rows = project.view, table.c
    if view is None:
        return (rows.annotator == project.annotator) & ~rows.deleted
    if view.person is None:
        parts = ((rows.annotator == who) & _among(table, ids) for who, ids in view.gold.items())
        shown = or_(false(), *parts) & ~rows.deleted
    else:
        shown = (rows.annotator == view.person) & ~rows.deleted
    # That someone has finished a note gives none of their marks away.
    if view.withheld and table is not tables.reviews:
        shown &= ~_among(table, json.dumps(sorted(view.withheld)))
    return shown


def is_flagged(project: Project) -> ColumnElement[bool]:
    """For the table of notes. The gold has everyone's flags, even where there is no gold yet."""
    reviews = tables.reviews
    is_of_gold = project.view is not None and project.view.person is None
    whose = ~reviews.c.deleted if is_of_gold else is_shown(reviews, project)
    flagged = select(reviews.c.note_id).where(whose, reviews.c.flagged).correlate(None)
    return tables.notes.c.id.in_(flagged)


def _among(table: Table, note_ids: str) -> ColumnElement[bool]:
    """From a JSON array, as there may be more than SQLite takes parameters."""
    return table.c.note_id.in_(select(func.json_each(note_ids).table_valued("value").c.value))
