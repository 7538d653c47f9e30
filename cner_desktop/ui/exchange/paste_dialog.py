"""Takes one note from the clipboard."""

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.widgets.controls import line_edit, named
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column


def paste_note(parent: QWidget, workspace: Workspace) -> None:
    dialog = Dialog(parent, "Paste a note")
    name = line_edit("The note's id", "An id for the note (optional)")
    text = named(QPlainTextEdit(QApplication.clipboard().text()), "The note's text")
    text.setTabChangesFocus(True)

    def add() -> None:
        """The dialog stays open until the note is safely in the project."""
        # Unlike the plain text, the raw text keeps no-break spaces.
        typed = text.document().toRawText().replace("\u2029", "\n")
        if workspace.intake.add_pasted(typed, name.text()):
            dialog.accept()

    column(name, text, dialog.answers("Add the note", add), on=dialog, margin=16)
    dialog.resize(640, 460)
    dialog.run_modal()
