"""The annotator's comments on the open note."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from cner_desktop.project.records.edits import Change
from cner_desktop.project.review.notes import Comment, add_comment, comments_on, delete_comment
from cner_desktop.project.storage import tables
from cner_desktop.ui.failures import explained
from cner_desktop.ui.session import Session
from cner_desktop.ui.widgets import button, column, line_edit, local_time, named, row


class CommentsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowTitle("Comments")
        self._session = session
        self._comments: list[Comment] = []
        self._drafted_for: int | None = None
        self.draft = line_edit("New comment", "Write a comment, and press Enter")
        self.setFocusProxy(self.draft)
        self.listed = named(QListWidget(), "Comments")
        self.listed.setWordWrap(True)
        self.listed.setSpacing(4)
        self.listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._delete = button("Delete", self._delete_selected)
        column(self.draft, self.listed, row(None, self._delete), on=self, margin=10)
        # Also on leaving the box, so that what was typed is never lost.
        self.draft.editingFinished.connect(self.keep_draft)
        self.listed.itemSelectionChanged.connect(self._allow_deleting)
        session.note_opened.connect(self._change_note)
        session.changed.connect(self._follow)
        self._change_note()

    def keep_draft(self) -> None:
        if self._drafted_for is not None and self.draft.text().strip():
            with explained(self):
                add_comment(self._session.project, self._drafted_for, self.draft.text())
                self.draft.clear()

    def _change_note(self) -> None:
        self.keep_draft()
        review = self._session.review
        self._drafted_for = review.note_id if review else None
        self.draft.setEnabled(review is not None and not self._session.project.read_only)
        self._refresh()

    def _follow(self, change: Change) -> None:
        if change.touches(tables.comments):
            self._refresh()

    def _refresh(self) -> None:
        review = self._session.review
        project, everyone = self._session.project, self._session.is_adjudicating
        self._comments = comments_on(project, review.note_id, everyone=everyone) if review else []
        self.listed.clear()
        self.listed.addItems(
            [f"{each.text}\n{each.author}, {local_time(each.at)}" for each in self._comments]
        )
        self.setWindowTitle(f"Comments {len(self._comments) or ''}".strip())
        self._allow_deleting()

    def _allow_deleting(self) -> None:
        authors = [
            self._comments[self.listed.row(each)].author for each in self.listed.selectedItems()
        ]
        self._delete.setEnabled(self.draft.isEnabled() and authors == [self._session.project.user])

    def _delete_selected(self) -> None:
        comment = self._comments[self.listed.currentRow()]
        delete_comment(self._session.project, self._session.note.note_id, comment.id)
