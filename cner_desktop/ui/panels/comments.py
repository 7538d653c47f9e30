"""The comments on the open note, and the replies to them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from cner_desktop.app.review.comments import Comments
from cner_desktop.phrasing import local_time
from cner_desktop.project.review.comments import Comment
from cner_desktop.ui.widgets.controls import button, line_edit, named
from cner_desktop.ui.widgets.layouts import column, row


class CommentsPanel(QWidget):
    def __init__(self, comments: Comments) -> None:
        super().__init__()
        self._comments = comments
        self._draft = line_edit("New comment")
        self.setFocusProxy(self._draft)
        self._listed = named(QListWidget(), "Comments")
        self._listed.setWordWrap(True)
        self._listed.setSpacing(4)
        self._listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._delete = button("Delete", self._delete_selected)
        self._reply = button("", self._address)
        column(self._draft, self._listed, row(self._reply, None, self._delete), on=self, margin=10)
        self._draft.textChanged.connect(comments.set_draft)
        # Also on leaving the box, so that what was typed is never lost.
        self._draft.editingFinished.connect(comments.keep_draft)
        self._listed.itemSelectionChanged.connect(self._allow)
        comments.changed.connect(self._refresh)
        comments.draft_changed.connect(self._show_draft)
        self._refresh()
        self._show_draft()

    def _show_draft(self) -> None:
        to = self._comments.addressee
        what = f"Reply to {to}" if to else "Write a comment"
        self._draft.setPlaceholderText(f"{what}, and press Enter")
        self._allow()
        if self._draft.text() != self._comments.draft:
            self._draft.setText(self._comments.draft)

    def _refresh(self) -> None:
        listed = self._comments.listed
        self._draft.setEnabled(self._comments.may_write)
        self._listed.clear()
        self._listed.addItems([f"{c.text}\n{c.byline}, {local_time(c.at)}" for c in listed])
        self.setWindowTitle(f"Comments {len(listed) or ''}".strip())
        self._allow()

    def _selected(self) -> list[Comment]:
        rows = map(self._listed.row, self._listed.selectedItems())
        return [each for row in rows for each in self._comments.listed[row : row + 1]]

    def _to_answer(self) -> str | None:
        """The selected comment's thread, or else the latest's."""
        comments = self._selected() or self._comments.listed[::-1]
        return next((each.thread for each in filter(self._comments.may_answer, comments)), None)

    def _address(self) -> None:
        person = self._to_answer()
        self._comments.address(None if person == self._comments.addressee else person)
        self._draft.setFocus()

    def _allow(self) -> None:
        person, now = self._to_answer(), self._comments.addressee
        self._reply.setVisible(bool(person or now))
        self._reply.setText("Reply" if person and person != now else "Stop replying")
        self._delete.setEnabled(any(map(self._comments.may_delete, self._selected())))

    def _delete_selected(self) -> None:
        for comment in self._selected():
            self._comments.delete(comment)
