"""The application's questions and messages, as Qt's dialogs."""

from contextlib import AbstractContextManager
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox, QWidget

from cner_desktop.app.host.prompts import APP_TITLE, Prompts


class DialogPrompts(Prompts):
    def __init__(self, parent: QWidget) -> None:
        self._parent = parent

    def ask(
        self,
        question: str,
        explanation: str,
        *answers: str,
        cancel: str = "Cancel",
        details: str = "",
        wary: bool = False,
    ) -> str | None:
        box = QMessageBox(self._parent)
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
        box.exec()
        box.deleteLater()
        clicked = box.clickedButton()
        return next((answer for each, answer in buttons.items() if each is clicked), None)

    def ask_text(self, title: str, prompt: str, text: str = "") -> str | None:
        typed, agreed = QInputDialog.getText(self._parent, title, prompt, text=text)
        return typed if agreed else None

    def choose_files(self, title: str, start: Path, kinds: str) -> list[Path]:
        names, _ = QFileDialog.getOpenFileNames(self._parent, title, str(start), kinds)
        return [Path(name) for name in names]

    def choose_file(self, title: str, start: Path, kinds: str) -> Path | None:
        return _path(QFileDialog.getOpenFileName(self._parent, title, str(start), kinds)[0])

    def choose_folder(self, title: str, start: Path) -> Path | None:
        return _path(QFileDialog.getExistingDirectory(self._parent, title, str(start)))

    def choose_target(self, title: str, suggested: Path, kinds: str = "") -> Path | None:
        option = QFileDialog.Option.DontConfirmOverwrite
        name, _ = QFileDialog.getSaveFileName(
            self._parent, title, str(suggested), kinds, "", option
        )
        return _path(name)

    def copy(self, text: str) -> None:
        QApplication.clipboard().setText(text)

    @property
    def is_asking(self) -> bool:
        return QApplication.activeModalWidget() is not None


def explained(parent: QWidget) -> AbstractContextManager[None]:
    """Shows an expected failure over this widget's window."""
    return DialogPrompts(parent).explained()


def _path(name: str) -> Path | None:
    return Path(name) if name else None
