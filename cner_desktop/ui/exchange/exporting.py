"""Asks what to export and where, and writes it."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from cner_desktop.formats import Report, write_documents
from cner_desktop.formats.base import OneFile
from cner_desktop.formats.io.outputs import OutputExistsError, check_output
from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.ui import dialogs
from cner_desktop.ui.background import behind_dialog
from cner_desktop.ui.exchange.export_dialog import ExportDialog
from cner_desktop.ui.failures import show_outcome
from cner_model import CnerError, Document

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

_JOINING = (
    "Files of an earlier export are renewed. Any other file that is in the way, or that was "
    "changed since, is moved to a subfolder."
)


def export(window: "MainWindow") -> None:
    project, report, cancelled = window.session.project, Report(), Event()
    dialog = ExportDialog(window, window.session)
    if not dialogs.run_modal(dialog):
        return
    format, concepts = dialog.chosen_format, dialog.concept_filter()
    documents = export_documents(
        project,
        report,
        suggestions=dialog.everything.isChecked(),
        annotator=dialog.whose.currentData(),
    )
    suffix = format.writer.suffix if isinstance(format.writer, OneFile) else ""
    suggested = project.path.with_name(project.path.stem + (suffix or f"-{format.name}"))
    if (out := choose_output(window, suggested, suffix)) is None:
        return
    window.session.remember("export_format", format.name)

    def write() -> int:
        wanted = map(concepts.applied, _until(cancelled, documents))
        return write_documents(wanted, out, format, report, force=True, inputs=[project.path])

    def conclude(count: int) -> None:
        nothing = "No note is finished, so nothing was written."
        show_outcome(
            window, f"Wrote {plural(count, 'note')} to {out}." if count else nothing, report
        )

    behind_dialog(window, "Exporting…", write, conclude, cancel=cancelled.set)


def choose_output(parent: QWidget, suggested: Path, suffix: str) -> Path | None:
    """A file, or with no suffix a folder, that is free or that the user has agreed to replace."""
    title = "Save to a file" if suffix else "Name a folder for the exported files"
    out = dialogs.choose_target(parent, title, suggested, f"*{suffix}")
    if out is None:
        return None
    if suffix and not out.suffix:
        out = out.with_name(out.name + suffix)
    try:
        check_output(out, is_folder=not suffix, force=False)
    except OutputExistsError:
        outcome = ("It will be replaced.", "Replace") if suffix else (_JOINING, "Export into it")
        return out if dialogs.ask(parent, f"{out.name} exists already.", *outcome) else None
    return out


def _until(cancelled: Event, documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        if cancelled.is_set():
            raise CnerError("The export was cancelled, and nothing was written.")
        yield document
