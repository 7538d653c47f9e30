"""The open note's spans, to sort and filter."""

from collections.abc import Callable
from itertools import compress, count
from operator import ne
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from cner_desktop.ui.hits import Index
from cner_desktop.ui.note.looks import assertion_title, score_text
from cner_desktop.ui.review.reviewer import Reviewer
from cner_desktop.ui.session import Session
from cner_desktop.ui.theme import current_colours, legible
from cner_desktop.ui.widgets import as_list, choice, column, line_edit, row
from cner_model import Entity

_HEADER = ("Text", "Label", "Assertion", "Score")
_TEXT, _LABEL, _ASSERTION, _SCORE = range(4)
_DISPLAY = Qt.ItemDataRole.DisplayRole
_FEW_ROWS = 4
_TOP = QModelIndex()


class SpanRows(QAbstractTableModel):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.marks: list[Entity] = []
        self._labels = session.labels
        session.note_opened.connect(lambda: self.show_marks([]))

    def show_marks(self, marks: list[Entity]) -> None:
        """An edit in place repaints only its own rows."""
        changed = list(compress(count(), map(ne, self.marks, marks)))
        is_alike = len(marks) == len(self.marks) and self._labels is self._session.labels
        if not is_alike or len(changed) > _FEW_ROWS:
            self.beginResetModel()
            self.marks, self._labels = marks, self._session.labels
            self.endResetModel()
            return
        self.marks = marks
        for number in changed:
            for cell in (self.index(number, place) for place in range(len(_HEADER))):
                self.dataChanged.emit(cell, cell)

    def cell(self, mark: Entity, column: int) -> str:
        if column == _TEXT:
            return " ".join(self._session.note.text[mark.start : mark.end].split())
        if column == _LABEL:
            return self._session.labels[mark.label].name
        if column == _ASSERTION:
            return assertion_title(mark.assertion)
        return "✓" if mark.is_confirmed else score_text(mark.score)

    def sort_key(self, column: int) -> Callable[[Entity], Any]:
        if column == _SCORE:
            return lambda mark: (mark.is_confirmed, mark.score or 0)
        return lambda mark: self.cell(mark, column).casefold()

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.marks)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(_HEADER)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == _DISPLAY and orientation == Qt.Orientation.Horizontal
        return _HEADER[section] if is_title else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        """For screen readers."""
        is_text = role in (_DISPLAY, Qt.ItemDataRole.AccessibleTextRole)
        return self.cell(self.marks[index.row()], index.column()) if is_text else None


class _CellPainter(QStyledItemDelegate):
    """Qt's own would ask Python for seven things about every cell, after every edit."""

    def __init__(self, rows: SpanRows, session: Session) -> None:
        super().__init__(rows)
        self._rows, self._session = rows, session

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        mark, column, colours = self._rows.marks[index.row()], index.column(), current_colours()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.tint))
        if text := self._rows.cell(mark, column):
            ink = QColor(colours.muted if text == "present" else colours.text)
            painter.setPen(
                legible(self._session.labels[mark.label].colour) if column == _LABEL else ink
            )
            area = option.rect.adjusted(6, 0, -2, 0)
            text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)


class SpansPanel(QWidget):
    def __init__(self, session: Session, reviewer: Reviewer) -> None:
        super().__init__()
        self.setWindowTitle("Spans")
        self._session, self._view = session, reviewer.view
        self._kinds: dict[str, Callable[[Entity], bool] | None] = {
            "All": None,
            "Suggested": lambda mark: not mark.is_confirmed,
            "Doubtful": session.is_doubtful,
            "Confirmed": lambda mark: mark.is_confirmed,
        }
        self.words = line_edit("Filter the spans", "Text, label or assertion")
        self.kind = choice("Kind of span", ((title, title) for title in self._kinds))
        self.rows = SpanRows(self, session)
        self.table = QTableView()
        as_list(self.table, "Spans")
        self.table.setModel(self.rows)
        self.table.setItemDelegate(_CellPainter(self.rows, session))
        self.setFocusProxy(self.table)
        self._set_up_header()
        column(row(self.words, self.kind), self.table, on=self, margin=10)
        reviewer.listed = lambda: self.rows.marks if self.table.hasFocus() else None
        for signal in (
            session.marks_changed,
            self.words.textChanged,
            self.kind.currentIndexChanged,
        ):
            signal.connect(self._refresh)
        self._view.selection_changed.connect(self._follow_text)
        self.table.selectionModel().selectionChanged.connect(self._lead_text)
        self.table.activated.connect(lambda: self._view.setFocus())

    def _set_up_header(self) -> None:
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(_TEXT, QHeaderView.ResizeMode.Stretch)
        for number, widest in ((_LABEL, "treatment"), (_ASSERTION, "Assertion"), (_SCORE, "Score")):
            header.resizeSection(number, self.fontMetrics().horizontalAdvance(widest) + 16)
        # A third click goes back to reading order.
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self._refresh)

    def _refresh(self) -> None:
        marks, header = self._session.index.marks, self.table.horizontalHeader()
        if wanted := self._kinds[self.kind.currentData()]:
            marks = list(filter(wanted, marks))
        if words := self.words.text().strip().casefold():
            marks = [
                mark
                for mark in marks
                if any(words in self.rows.cell(mark, each).casefold() for each in range(_SCORE))
            ]
        if (by := header.sortIndicatorSection()) >= 0:
            descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            marks = sorted(marks, key=self.rows.sort_key(by), reverse=descending)
        self.rows.show_marks(marks)
        self._follow_text()

    def _follow_text(self) -> None:
        selected = self._view.selected
        if selected is not None and selected in self.rows.marks:
            self.table.selectRow(self.rows.marks.index(selected))
        else:
            self.table.clearSelection()

    def _lead_text(self) -> None:
        for index in self.table.selectionModel().selectedRows():
            if (mark := self.rows.marks[index.row()]) != self._view.selected:
                self._view.select(mark)
