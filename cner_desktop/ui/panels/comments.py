"""The annotator's comments on the open note."""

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
        self._draft = line_edit("New comment", "Write a comment, and press Enter")
        self.setFocusProxy(self._draft)
        self._listed = named(QListWidget(), "Comments")
        self._listed.setWordWrap(True)
        self._listed.setSpacing(4)
        self._listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._delete = button("Delete", self._delete_selected)
        column(self._draft, self._listed, row(None, self._delete), on=self, margin=10)
        self._draft.textChanged.connect(comments.set_draft)
        # Also on leaving the box, so that what was typed is never lost.
        self._draft.editingFinished.connect(comments.keep_draft)
        self._listed.itemSelectionChanged.connect(self._allow_deleting)
        comments.changed.connect(self._refresh)
        comments.draft_changed.connect(self._show_draft)
        self._refresh()

    def _show_draft(self) -> None:
        if self._draft.text() != self._comments.draft:
            self._draft.setText(self._comments.draft)

    def _refresh(self) -> None:
        listed = self._comments.listed
        self._draft.setEnabled(self._comments.may_write)
        self._listed.clear()
        self._listed.addItems([f"{c.text}\n{c.author}, {local_time(c.at)}" for c in listed])
        self.setWindowTitle(f"Comments {len(listed) or ''}".strip())
        self._allow_deleting()

    def _selected(self) -> list[Comment]:
        rows = map(self._listed.row, self._listed.selectedItems())
        return [each for row in rows for each in self._comments.listed[row : row + 1]]

    def _allow_deleting(self) -> None:
        self._delete.setEnabled(any(map(self._comments.may_delete, self._selected())))

    def _delete_selected(self) -> None:
        for comment in self._selected():
            self._comments.delete(comment)
