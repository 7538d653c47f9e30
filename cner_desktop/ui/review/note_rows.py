"""The rows of the note list, with a line for the patient and date where a note has them."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from cner_desktop.app.review.note_list import NoteList
from cner_desktop.project.review.review import Status
from cner_desktop.ui.widgets.hits import facts_of
from cner_desktop.ui.widgets.tables import Index
from cner_desktop.ui.widgets.theme import current_colours, legible

_SIGNS = {Status.NEW: "○", Status.STARTED: "◐", Status.FINISHED: "✓"}
_TOP = QModelIndex()


class NoteRows(QAbstractListModel):
    def __init__(self, parent: QObject, notes: NoteList) -> None:
        super().__init__(parent)
        self._notes = notes
        self._ids: list[int] = []

    def refresh(self) -> bool:
        """Says whether other notes are listed now."""
        ids = self._notes.ids
        if is_new := ids is not self._ids and ids != self._ids:
            self.beginResetModel()
            self._ids = ids
            self.endResetModel()
        elif ids:
            self.dataChanged.emit(self.index(0), self.index(len(ids) - 1))
        return is_new

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        note = self._notes.row(index.row())
        parts = note.name, note.status, "flagged" * note.flagged, facts_of(note.patient, note.date)
        return ", ".join(filter(None, parts))


class NotePainter(QStyledItemDelegate):
    def __init__(self, parent: QObject, notes: NoteList) -> None:
        super().__init__(parent)
        self._notes = notes

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        note, colours = self._notes.row(index.row()), current_colours()
        area, side = option.rect.adjusted(10, 5, -8, -5), Qt.AlignmentFlag
        painter.save()
        painter.setPen(QColor(colours.muted if note.status is Status.NEW else colours.accent))
        painter.drawText(area, side.AlignTop, _SIGNS[note.status])
        area.setLeft(area.left() + option.fontMetrics.height() + 4)
        painter.setPen(QColor(colours.muted))
        lines = [(side.AlignBottom, note.preview)]
        if facts := facts_of(note.patient, note.date):
            if option.fontMetrics.horizontalAdvance(facts) > area.width():
                facts = facts.removeprefix("Patient ")
            has_room = area.height() >= 3 * option.fontMetrics.height()
            lines = (
                [(side.AlignVCenter, facts), *lines] if has_room else [(side.AlignBottom, facts)]
            )
        for place, words in lines:
            shown = option.fontMetrics.elidedText(words, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, place, shown)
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
