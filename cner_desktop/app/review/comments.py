"""The comments on the open note, and the one that is being typed."""

from cner_desktop.app.events import Event
from cner_desktop.app.session import Session
from cner_desktop.project.names import GOLD
from cner_desktop.project.people import handed_to
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.kinds import Topic
from cner_desktop.project.review.comments import Comment, add_comment, comments_on, delete_comment
from cner_desktop.project.team.progress import blind_notes


class Comments:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.listed: list[Comment] = []
        self.draft = ""
        # Whom the draft answers. With nobody, it stays in the user's own thread.
        self.addressee: str | None = None
        self._note_id: int | None = None
        # Whose threads on the open note were asked for, from the inbox.
        self._asked_for: set[str] = set()
        self._is_hand_out = bool(handed_to(session.project))
        self.changed = Event[()]()
        self.draft_changed = Event[()]()
        session.note_opened.connect(self._change_note)
        session.changed.connect(self._follow)

    @property
    def may_write(self) -> bool:
        return self._note_id is not None and not self._session.project.read_only

    def may_delete(self, comment: Comment) -> bool:
        return self.may_write and comment.author == self._session.project.user

    def may_answer(self, comment: Comment) -> bool:
        """In a hand-out, every comment goes to the lead."""
        is_others = comment.thread != self._session.project.user
        return self.may_write and is_others and not self._is_hand_out

    def address(self, person: str | None) -> None:
        self.addressee = None if person in (self._session.project.user, GOLD) else person
        self.draft_changed.emit()

    def show_thread_of(self, person: str) -> None:
        """Until another note is opened."""
        self.keep_draft()
        self._asked_for.add(person)
        self._refresh()
        self.address(person)

    def set_draft(self, draft: str) -> None:
        self.draft = draft
        self.draft_changed.emit()

    def keep_draft(self) -> None:
        if self._note_id is not None and self.draft.strip():
            with self._session.host.explained():
                add_comment(self._session.project, self._note_id, self.draft, to=self.addressee)
                self.set_draft("")

    def delete(self, comment: Comment) -> None:
        delete_comment(self._session.project, self._session.note.note_id, comment.id)

    def _change_note(self) -> None:
        """What was typed stays with the note that it was typed for."""
        self.keep_draft()
        review = self._session.review
        self._note_id = review.note_id if review else None
        self._asked_for.clear()
        self.address(None)
        self._refresh()

    def _follow(self, change: Change) -> None:
        if Topic.COMMENTS in change:
            self._refresh()

    def _refresh(self) -> None:
        review = self._session.review
        project, view = self._session.project, self._session.project.view
        everyone, also = self._session.is_adjudicating, {*self._asked_for}
        if review and view and review.note_id not in view.withheld:
            everyone, also = view.person is None, also | {view.person or project.user}
        if also and review and review.note_id in blind_notes(project):
            also = set()
        self.listed = (
            comments_on(project, review.note_id, everyone=everyone, also=also) if review else []
        )
        self.changed.emit()
