"""Whose rows the lists, search, checks and dashboard go by."""

from sqlalchemy import ColumnElement, Table

from cner_desktop.project.project import Project


def is_shown(table: Table, project: Project) -> ColumnElement[bool]:
    """For a table of people's work, such as entities or reviews: its live rows that are on show."""
    return (table.c.annotator == project.annotator) & ~table.c.deleted
