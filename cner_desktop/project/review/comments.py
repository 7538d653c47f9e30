"""Comments on notes."""

from typing import NamedTuple

from sqlalchemy import (
    select,
)

from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import new_id


class Comment(NamedTuple):
    id: str
    author: str
    at: str
    text: str


def comments_on(project: Project, note_id: int, *, everyone: bool = False) -> list[Comment]:
    """Others' comments may give away their spans, so they wait for adjudication."""
    columns = tables.comments.c
    query = select(*columns["id", "author", "changed_at", "text"])
    query = query.filter_by(note_id=note_id, deleted=False).order_by(columns.changed_at)
    with project.read() as connection:
        rows = connection.execute(query if everyone else query.filter_by(author=project.user))
        return [Comment(*row) for row in rows]


def add_comment(project: Project, note_id: int, comment: str) -> None:
    if comment.strip():
        with project.edit("Comment on a note", Place(note_id)) as edit:
            values = {"note_id": note_id, "author": project.user, "text": comment.strip()}
            edit.put(tables.comments, new_id(), **values)


def delete_comment(project: Project, note_id: int, comment_id: str) -> None:
    with project.edit("Delete a comment", Place(note_id)) as edit:
        edit.delete_all(tables.comments, [comment_id])
