"""Tables that behave as lists of rows."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
)

Index = QModelIndex | QPersistentModelIndex


class FocusTable(QTableView):
    """Says when it gains or loses the keyboard."""

    focus_changed = Signal(bool)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # A menu that opens sends this too, but only borrows the keyboard.
        self.focus_changed.emit(self.hasFocus())


def as_list(view: QTableView, name: str) -> None:
    """Makes a table behave as a list of rows, one of which is selected."""
    view.setAccessibleName(name)
    view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    view.setTabKeyNavigation(False)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 10)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)


def as_two_line_list(view: QTableView, name: str) -> None:
    """Of one column with no heading, whose delegate draws two lines in each row."""
    as_list(view, name)
    view.horizontalHeader().hide()
    view.horizontalHeader().setStretchLastSection(True)
    view.verticalHeader().setDefaultSectionSize(2 * view.fontMetrics().height() + 14)


def table(name: str, header: Sequence[str], rows: Sequence[Sequence[str]] = ()) -> QTableWidget:
    made = QTableWidget(0, len(header))
    as_list(made, name)
    made.setHorizontalHeaderLabels(header)
    made.horizontalHeader().setStretchLastSection(True)
    set_rows(made, rows)
    return made


def set_rows(target: QTableWidget, rows: Sequence[Sequence[str]]) -> None:
    target.setRowCount(len(rows))
    for number, cells in enumerate(rows):
        for place, cell in enumerate(cells):
            target.setItem(number, place, QTableWidgetItem(cell))
    for place in range(target.columnCount() - 1):
        target.resizeColumnToContents(place)
        target.setColumnWidth(place, min(target.columnWidth(place) + 16, 340))
