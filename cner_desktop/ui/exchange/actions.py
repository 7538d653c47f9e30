"""The File menu's ways in and out."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QPlainTextEdit

from cner_desktop.formats import READABLE_PATTERNS, Report
from cner_desktop.formats.notes.text import pasted
from cner_desktop.project.corpus.importing import Importer, ImportOptions
from cner_desktop.project.review.notes import note_ids
from cner_desktop.ui import dialogs
from cner_desktop.ui.actions import Action, Needs
from cner_desktop.ui.exchange.exporting import export
from cner_desktop.ui.failures import show_outcome
from cner_desktop.ui.opening import last_folder
from cner_desktop.ui.widgets import Dialog, column, line_edit, named

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow


def _import_files(window: "MainWindow") -> None:
    kinds = f"Notes and annotations ({' '.join(READABLE_PATTERNS)});;All files (*)"
    if paths := dialogs.choose_files(window, "Import notes", last_folder(window), kinds):
        window.workspace.intake.add(paths)


def _import_folder(window: "MainWindow") -> None:
    if folder := dialogs.choose_folder(window, "Import a folder of notes", last_folder(window)):
        window.workspace.intake.add([folder])


def _paste(window: "MainWindow") -> None:
    session, dialog = window.session, Dialog(window, "Paste a note")
    name = line_edit("The note's id", "An id for the note (optional)")
    text = named(QPlainTextEdit(QApplication.clipboard().text()), "The note's text")
    text.setTabChangesFocus(True)

    def add() -> None:
        """The dialog stays open until the note is safely in the project."""
        report = Report()
        importer = Importer(session.project, report, ImportOptions(keep_both=True))
        # Unlike the plain text, the raw text keeps no-break spaces.
        typed = text.document().toRawText().replace("\u2029", "\n")
        if (document := pasted(typed, name.text(), report)) is None:
            show_outcome(dialog, "The note was not added.", report)
            return
        importer.run([document])
        dialog.accept()
        session.said.emit(
            "The note is added." if importer.has_stored else "That note is here already."
        )
        if importer.has_stored:
            session.open_note(note_ids(session.project)[-1])

    column(name, text, dialog.answers("Add the note", add), on=dialog, margin=16)
    dialog.resize(640, 460)
    dialogs.run_modal(dialog)


ACTIONS = (
    Action(
        "import",
        "&Import files…",
        "&File",
        _import_files,
        ("Ctrl+I",),
        Needs.WRITING,
        starts_group=True,
    ),
    Action("import-folder", "Import a &folder…", "&File", _import_folder, needs=Needs.WRITING),
    Action("paste", "&Paste a note…", "&File", _paste, ("Ctrl+V",), Needs.WRITING),
    Action("export", "&Export…", "&File", export, ("Ctrl+E",)),
)
