"""The text widget: a page that takes keys and the mouse, with its relations drawn over it."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent

from cner_desktop.app.workspace import Workspace
from cner_desktop.project.review.marks import MarkIndex
from cner_desktop.ui.note.arc_layer import ArcLayer
from cner_desktop.ui.note.highlights import Look
from cner_desktop.ui.note.keyboard import Keyboard
from cner_desktop.ui.note.mouse import Mouse
from cner_desktop.ui.note.page import NotePage
from cner_model import Entity

# In pixels over each line: while only the selection's arcs are drawn, and while all are.
_ROOM_FOR_FEW, _ROOM_FOR_ALL = 9, 24


class NoteView(NotePage):
    # The mouse has just selected some text.
    text_picked = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.selection, workspace.session.preferences.text_points)
        self._session = workspace.session
        self.arcs = ArcLayer(self, workspace)
        self._keyboard = Keyboard(self, workspace.selection)
        self._mouse = Mouse(self, self.arcs, workspace, self.text_picked.emit)
        workspace.selection.changed.connect(self._show_arcs)
        workspace.session.scheme_changed.connect(self._leave_room_for_arcs)
        self.verticalScrollBar().valueChanged.connect(self._follow_scrolling)
        self._leave_room_for_arcs()

    def show_entities(self, index: MarkIndex, look_of: Callable[[Entity], Look]) -> None:
        super().show_entities(index, look_of)
        self.arcs.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.arcs.paint(QRectF(event.rect()).translated(self.scrolled))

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

    def _show_arcs(self) -> None:
        self._leave_room_for_arcs()
        self.arcs.refresh()

    def _leave_room_for_arcs(self) -> None:
        room = _ROOM_FOR_ALL if self._selection.shows_all_arcs else _ROOM_FOR_FEW
        self.set_arc_room(room if self._session.scheme.relations else 0)

    def _follow_scrolling(self) -> None:
        """An arc changes its shape as one of its ends comes into view."""
        if self.arc_room:
            self.viewport().update()
