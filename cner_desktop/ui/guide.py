"""Shows the project's labelling guide, and lets a team rewrite it."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextEdit, QTextBrowser, QWidget

from cner_desktop.project.scheme.guide import read_guide, write_guide
from cner_desktop.ui import dialogs
from cner_desktop.ui.session import Session
from cner_desktop.ui.widgets import Dialog, button, column, label, named, row

_MARKDOWN = QTextDocument.MarkdownFeature


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> bytes:
        """A guide may come from anyone, and a picture's address could be a network share."""
        return b""


class GuideDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Labelling guide")
        self._project = session.project
        self.page = named(_Page(openLinks=False), "Labelling guide")
        self.page.document().setDocumentMargin(18)
        self.source = named(QPlainTextEdit(), "The guide, in Markdown")
        self._hint = label("In Markdown. Leave it empty to bring back the standard guide.", "muted")
        self._edit = button("Edit", self._start_editing)
        self._edit.setEnabled(not self._project.read_only)
        self._save = button("Save", self._keep, primary=True)
        answers = row(self._hint, None, self._edit, self._save, button("Close", self.reject))
        column(self.page, self.source, answers, on=self, margin=12)
        self.resize(720, 640)
        self._show_page()

    @property
    def draft(self) -> str | None:
        """What has been typed and not saved."""
        return self.source.toPlainText() if self.source.document().isModified() else None

    def go_on_with(self, draft: str) -> None:
        self.source.setPlainText(draft)
        self.source.document().setModified(True)
        self._set_editing(True)

    def reject(self) -> None:
        if self.draft is None or dialogs.ask(
            self, "Your changes to the guide are not saved.", "", "Discard them"
        ):
            super().reject()

    def _show_page(self) -> None:
        features = _MARKDOWN.MarkdownDialectGitHub | _MARKDOWN.MarkdownNoHTML
        self.page.document().setMarkdown(read_guide(self._project), features)
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self._set_editing(False)

    def _start_editing(self) -> None:
        self.source.setPlainText(read_guide(self._project))
        self._set_editing(True)

    def _keep(self) -> None:
        write_guide(self._project, self.source.toPlainText())
        self.source.document().setModified(False)
        self._show_page()

    def _set_editing(self, editing: bool) -> None:
        for part in (self.source, self._save, self._hint):
            part.setVisible(editing)
        for other in (self.page, self._edit):
            other.setVisible(not editing)
        (self.source if editing else self.page).setFocus()
