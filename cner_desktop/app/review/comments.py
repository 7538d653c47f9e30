"""The comments on the open note, and the one that is being typed."""

from cner_desktop.app.events import Event
from cner_desktop.app.session import Session
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.kinds import Topic
from cner_desktop.project.review.comments import Comment, add_comment, comments_on, delete_comment


class Comments:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.listed: list[Comment] = []
        self.draft = ""
        self._note_id: int | None = None
        self.changed = Event[()]()
        self.draft_changed = Event[()]()
        session.note_opened.connect(self._change_note)
        session.changed.connect(self._follow)

    @property
    def may_write(self) -> bool:
        return self._note_id is not None and not self._session.project.read_only

    def may_delete(self, comment: Comment) -> bool:
        return self.may_write and comment.author == self._session.project.user

    def set_draft(self, draft: str) -> None:
        self.draft = draft
        self.draft_changed.emit()

    def keep_draft(self) -> None:
        if self._note_id is not None and self.draft.strip():
            with self._session.host.explained():
                add_comment(self._session.project, self._note_id, self.draft)
                self.set_draft("")

    def delete(self, comment: Comment) -> None:
        delete_comment(self._session.project, self._session.note.note_id, comment.id)

    def _change_note(self) -> None:
        """What was typed stays with the note that it was typed for."""
        self.keep_draft()
        review = self._session.review
        self._note_id = review.note_id if review else None
        self._refresh()

    def _follow(self, change: Change) -> None:
        if Topic.COMMENTS in change:
            self._refresh()

    def _refresh(self) -> None:
        review = self._session.review
        project, everyone = self._session.project, self._session.is_adjudicating
        self.listed = comments_on(project, review.note_id, everyone=everyone) if review else []
        self.changed.emit()
