"""Questions and messages. Whatever they show is plain text."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

APP_TITLE = "CNER Desktop"


def ask(
    parent: QWidget | None,
    question: str,
    explanation: str,
    *answers: str,
    cancel: str = "Cancel",
    details: str = "",
    wary: bool = False,
) -> str | None:
    """The chosen answer, or None. Escape cancels. Enter gives the first answer, unless `wary`."""
    box = QMessageBox(parent)
    box.setWindowTitle(APP_TITLE)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    box.setInformativeText(explanation)
    box.setDetailedText(details)
    box.setStyleSheet("#qt_msgbox_label { font-weight: 600; min-width: 420px; }")
    buttons = {box.addButton(each, QMessageBox.ButtonRole.AcceptRole): each for each in answers}
    way_out = box.addButton(cancel, QMessageBox.ButtonRole.RejectRole)
    default = way_out if wary else next(iter(buttons), way_out)
    default.setProperty("role", "primary")
    default.style().polish(default)
    box.setDefaultButton(default)
    box.setEscapeButton(way_out)
    run_modal(box)
    return next((answer for each, answer in buttons.items() if each is box.clickedButton()), None)


def tell(parent: QWidget | None, message: str, explanation: str = "", *, details: str = "") -> None:
    ask(parent, message, explanation, cancel="OK", details=details)


def ask_text(parent: QWidget, title: str, prompt: str, text: str = "") -> str | None:
    """`prompt` may be read as markup, so it must hold nothing that a user wrote."""
    typed, agreed = QInputDialog.getText(parent, title, prompt, text=text)
    return typed if agreed else None


def run_modal(dialog: QDialog) -> bool:
    """Its widgets can still be read until the event loop next runs."""
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted


def show_beside(dialog: QDialog) -> None:
    """For a view that stays open while the user works."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.show()


def choose_files(parent: QWidget, title: str, start: Path, kinds: str) -> list[Path]:
    return [
        Path(name) for name in QFileDialog.getOpenFileNames(parent, title, str(start), kinds)[0]
    ]


def choose_file(parent: QWidget, title: str, start: Path, kinds: str) -> Path | None:
    return _path(QFileDialog.getOpenFileName(parent, title, str(start), kinds)[0])


def choose_folder(parent: QWidget, title: str, start: Path) -> Path | None:
    return _path(QFileDialog.getExistingDirectory(parent, title, str(start)))


def choose_target(parent: QWidget, title: str, suggested: Path, kinds: str = "") -> Path | None:
    """A name for a new file or folder. It may exist: the caller asks about that."""
    option = QFileDialog.Option.DontConfirmOverwrite
    return _path(QFileDialog.getSaveFileName(parent, title, str(suggested), kinds, "", option)[0])


def _path(name: str) -> Path | None:
    return Path(name) if name else None
