"""The rows of the note list: read a page at a time, and drawn on two lines."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import NoteRow, note_rows
from cner_desktop.project.review.review import Status
from cner_desktop.ui.hits import Index
from cner_desktop.ui.theme import current_colours, legible

_PAGE = 60
_SIGNS = {Status.NEW: "○", Status.STARTED: "◐", Status.FINISHED: "✓"}
_TOP = QModelIndex()


class NoteRows(QAbstractListModel):
    def __init__(self, parent: QObject, project: Project) -> None:
        super().__init__(parent)
        self._project = project
        self.ids: list[int] = []
        self._rows: dict[int, NoteRow] = {}

    def show_notes(self, ids: list[int]) -> None:
        self._rows = {}
        if ids != self.ids:
            self.beginResetModel()
            self.ids = ids
            self.endResetModel()
        elif ids:
            self.dataChanged.emit(self.index(0), self.index(len(ids) - 1))

    def note(self, position: int) -> NoteRow:
        note_id = self.ids[position]
        if note_id not in self._rows:
            first = position - position % _PAGE
            self._rows |= note_rows(self._project, self.ids[first : first + _PAGE])
        # A note may have been removed since the list was read.
        return self._rows.get(note_id) or NoteRow(note_id, "", Status.NEW, False, "")

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        note = self.note(index.row())
        return f"{note.name}, {note.status}{', flagged' * note.flagged}"


class NotePainter(QStyledItemDelegate):
    def __init__(self, rows: NoteRows) -> None:
        super().__init__(rows)
        self._rows = rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        note, colours = self._rows.note(index.row()), current_colours()
        area, side = option.rect.adjusted(10, 5, -8, -5), Qt.AlignmentFlag
        painter.save()
        painter.setPen(QColor(colours.muted if note.status is Status.NEW else colours.accent))
        painter.drawText(area, side.AlignTop, _SIGNS[note.status])
        area.setLeft(area.left() + option.fontMetrics.height() + 4)
        painter.setPen(QColor(colours.muted))
        preview = option.fontMetrics.elidedText(
            note.preview, Qt.TextElideMode.ElideRight, area.width()
        )
        painter.drawText(area, side.AlignBottom, preview)
        if note.flagged:
            painter.setPen(legible("#D55E00"))
            painter.drawText(area, side.AlignTop | side.AlignRight, "⚑")
            area.setRight(area.right() - option.fontMetrics.height())
        font = QFont(option.font)
        font.setWeight(QFont.Weight.Medium)
        painter.setFont(font)
        painter.setPen(QColor(colours.text))
        name = " ".join(note.name.split())
        name = QFontMetrics(font).elidedText(name, Qt.TextElideMode.ElideMiddle, area.width())
        painter.drawText(area, side.AlignTop, name)
        painter.restore()
