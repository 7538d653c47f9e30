"""What every dialog of ours shares."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QWidget

from cner_desktop.ui.widgets.controls import button
from cner_desktop.ui.widgets.prompts import DialogPrompts

_Role = QDialogButtonBox.ButtonRole


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    @property
    def prompts(self) -> DialogPrompts:
        return DialogPrompts(self)

    def answers(self, confirm: str, run: Callable[[], object] | None = None) -> QDialogButtonBox:
        """It and Cancel. Without `run`, confirming accepts the dialog."""
        return self.buttons(button(confirm, run or self.accept, primary=True), way_out="Cancel")

    def closing(self, *others: QPushButton) -> QDialogButtonBox:
        """For a dialog that only shows something, where Enter closes it."""
        return self.buttons(*others, way_out=button("Close", self.reject, primary=True))

    def buttons(
        self,
        *answers: QPushButton,
        way_out: str | QPushButton = "Close",
        tools: Sequence[QPushButton] = (),
    ) -> QDialogButtonBox:
        """In the system's order, with `tools` apart at the left. Enter presses only a primary."""
        box = QDialogButtonBox()
        for each in answers:
            box.addButton(each, _Role.AcceptRole if each.isDefault() else _Role.ActionRole)
        leaving = button(way_out, self.reject) if isinstance(way_out, str) else way_out
        box.addButton(leaving, _Role.RejectRole)
        for each in tools:
            box.addButton(each, _Role.ResetRole)
        return box

    def run_modal(self) -> bool:
        """Its widgets can still be read until the event loop next runs."""
        accepted = self.exec() == QDialog.DialogCode.Accepted
        self.deleteLater()
        return accepted

    def show_beside(self) -> None:
        """For a view that stays open while the user works."""
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.show()
