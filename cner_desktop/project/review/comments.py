"""Comments on notes, and replies to them.

A person's thread on a note is what they wrote there, and what was written to them.
"""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import func, select

from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import new_id

_comments = tables.comments.c
# In whose thread a comment is.
THREAD = func.coalesce(_comments.addressee, _comments.author)


class Comment(NamedTuple):
    id: str
    author: str
    at: str
    text: str
    # Whom it answers, if it is a reply.
    addressee: str | None = None

    @property
    def thread(self) -> str:
        return self.addressee or self.author

    @property
    def byline(self) -> str:
        return f"{self.author} to {self.addressee}" if self.addressee else self.author


def comments_on(
    project: Project, note_id: int, *, everyone: bool = False, also: Collection[str] = ()
) -> list[Comment]:
    """The user's own and those to them. Others' may give away their spans, so are asked for."""
    query = select(*_comments["id", "author", "changed_at", "text", "addressee"])
    query = query.filter_by(note_id=note_id, deleted=False).order_by(_comments.changed_at)
    if not everyone:
        query = query.where(THREAD.in_([project.user, *also]) | (_comments.author == project.user))
    with project.read() as connection:
        return [Comment(*row) for row in connection.execute(query)]


def add_comment(project: Project, note_id: int, comment: str, *, to: str | None = None) -> None:
    if comment.strip():
        with project.edit("Reply" if to else "Comment on a note", Place(note_id)) as edit:
            put_comment(edit, note_id, project.user, comment, to)


def put_comment(edit: Edit, note_id: int, author: str, text: str, to: str | None) -> None:
    values = {"author": author, "addressee": None if to == author else to, "text": text.strip()}
    edit.put(tables.comments, new_id(), note_id=note_id, **values)


def delete_comment(project: Project, note_id: int, comment_id: str) -> None:
    with project.edit("Delete a comment", Place(note_id)) as edit:
        edit.delete_all(tables.comments, [comment_id])
