"""The text widget: a page that takes keys and the mouse."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.note.keyboard import Keyboard
from cner_desktop.ui.note.mouse import Mouse
from cner_desktop.ui.note.page import NotePage


class NoteView(NotePage):
    # The mouse has just selected some text.
    text_picked = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.selection, workspace.session.preferences.text_points)
        self._keyboard = Keyboard(self, workspace.selection)
        self._mouse = Mouse(self, workspace, self.text_picked.emit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._keyboard.handle(event):
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mouse.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._mouse.release(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._mouse.double_click(event)
