"""A small popup beside the selection, in which a label is found by typing part of its name."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QHeaderView, QWidget

from cner_desktop.app.scheme.finding import LabelFinder
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.records.scheme.label_set import StoredLabel
from cner_desktop.ui.note.page import NotePage
from cner_desktop.ui.widgets.controls import label, line_edit, named, swatch
from cner_desktop.ui.widgets.layouts import column
from cner_desktop.ui.widgets.lifetimes import listen
from cner_desktop.ui.widgets.tables import set_rows, table

_MOVES = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown
_WIDTH, _ROWS, _GAP = 320, 8, 6


def find_label(parent: QWidget, workspace: Workspace) -> None:
    page, edges = workspace.selection.viewport, workspace.selection.edges
    beside = QRect(parent.mapToGlobal(parent.rect().center()), QSize())
    if isinstance(page, NotePage) and edges:
        page.reveal(edges[0])
        room = QRectF(page.viewport().rect())
        if box := next(filter(room.intersects, page.places.boxes(*edges)), None):
            beside = box.toRect().translated(page.viewport().mapToGlobal(QPoint()))
    FinderPopup(parent, workspace).pop_up(beside)


class FinderPopup(QFrame):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "card")
        named(self, "Label finder")
        self._session = workspace.session
        self._finder = LabelFinder(workspace.session, workspace.reviewer)
        self._listed: list[StoredLabel] = []
        self._typed = line_edit("Find a label", "Type any part of a label's name")
        self._table = table("Labels found", ["Label", "Key"])
        header = self._table.horizontalHeader()
        header.hide()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._table.setFixedHeight(_ROWS * self._table.verticalHeader().defaultSectionSize() + 2)
        self._hint = label(role="muted", wrap=True)
        column(self._typed, self._table, self._hint, on=self, margin=8)
        self.setFixedWidth(_WIDTH)
        self._typed.installEventFilter(self)
        self._typed.textChanged.connect(self._show_matches)
        self._typed.returnPressed.connect(self._choose)
        self._table.clicked.connect(self._choose)
        listen(self, self._session.note_opened, self.close)
        listen(self, self._session.scheme_changed, self._show_matches)
        self._show_matches()

    def pop_up(self, beside: QRect) -> None:
        """Below the words, or above them where the screen ends."""
        self.adjustSize()
        room, top = self.screen().availableGeometry(), beside.bottom() + _GAP
        if top + self.height() > room.bottom():
            top = beside.top() - _GAP - self.height()
        self.move(min(beside.left(), room.right() - self.width()), max(top, room.top()))
        self.show()
        self._typed.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if is_move := isinstance(event, QKeyEvent) and event.key() in _MOVES:
            QApplication.sendEvent(self._table, event)
        return is_move

    def _show_matches(self) -> None:
        typed, finder = self._typed.text(), self._finder
        self._listed = finder.matches(typed)
        rows = [
            [each.name, "  ".join(["recent"] * (each.id in finder.recent) + [each.key or ""])]
            for each in self._listed
        ]
        set_rows(self._table, rows)
        for number, each in enumerate(self._listed):
            if (name := self._table.item(number, 0)) and (key := self._table.item(number, 1)):
                name.setIcon(swatch(each.colour))
                key.setForeground(self.palette().placeholderText())
                key.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._table.selectRow(0)
        if self._listed:
            self._hint.setText("↑ ↓ choose · Enter applies it · Esc closes")
        elif hidden := finder.matches(typed, hidden=True):
            self._hint.setText(f"{hidden[0].name} is hidden, in Edit ▸ Scheme.")
        else:
            self._hint.setText("No such label. Edit ▸ Scheme adds one.")

    def _choose(self) -> None:
        if self._listed:
            chosen = self._listed[max(self._table.currentRow(), 0)]
            self.close()
            with self._session.remarked():
                self._finder.choose(chosen.id)
