"""Shows the project's labelling guide, and lets a team rewrite it."""

from PySide6.QtCore import QSignalBlocker, QUrl
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextEdit, QTextBrowser, QWidget

from cner_desktop.app.review.guide import Guide
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.widgets.controls import button, label, named
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.lifetimes import listen

_MARKDOWN = QTextDocument.MarkdownFeature


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> bytes:
        """A guide may come from anyone, and a picture's address could be a network share."""
        return b""


def show_guide(parent: QWidget, workspace: Workspace) -> None:
    dialog = parent.findChild(GuideDialog) or GuideDialog(parent, workspace.guide)
    dialog.show_beside()
    dialog.activateWindow()


class GuideDialog(Dialog):
    def __init__(self, parent: QWidget, guide: Guide) -> None:
        super().__init__(parent, "Labelling guide")
        self._guide = guide
        self._page = named(_Page(openLinks=False), "Labelling guide")
        self._page.document().setDocumentMargin(18)
        self._source = named(QPlainTextEdit(), "The guide, in Markdown")
        self._hint = label("In Markdown. Leave it empty to bring back the standard guide.", "muted")
        self._edit = button("Edit", self._start_editing)
        self._edit.setEnabled(guide.may_edit)
        self._save = button("Save", guide.save, primary=True)
        answers = row(self._hint, self.buttons(self._edit, self._save))
        column(self._page, self._source, answers, on=self, margin=12)
        self.resize(720, 640)
        self._source.textChanged.connect(self._keep_draft)
        listen(self, guide.settled, self._show_page)
        listen(self, guide.outdated, self._follow_scheme)
        if guide.draft is None:
            self._show_page()
        else:
            self._start_editing()

    def reject(self) -> None:
        if self._guide.may_discard():
            super().reject()

    def _follow_scheme(self) -> None:
        if self._page.isVisible():
            self._show_page()

    def _show_page(self) -> None:
        features = _MARKDOWN.MarkdownDialectGitHub | _MARKDOWN.MarkdownNoHTML
        self._page.document().setMarkdown(self._guide.text, features)
        self._page.moveCursor(QTextCursor.MoveOperation.Start)
        self._set_editing(False)

    def _start_editing(self) -> None:
        draft = self._guide.draft
        with QSignalBlocker(self._source):
            self._source.setPlainText(self._guide.text if draft is None else draft)
        self._set_editing(True)

    def _keep_draft(self) -> None:
        self._guide.draft = self._source.toPlainText()

    def _set_editing(self, editing: bool) -> None:
        for part in (self._source, self._save, self._hint):
            part.setVisible(editing)
        for other in (self._page, self._edit):
            other.setVisible(not editing)
        (self._source if editing else self._page).setFocus()
