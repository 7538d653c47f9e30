"""The open note's spans, to sort and filter."""

from functools import lru_cache
from itertools import compress, count
from operator import is_not
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QWidget,
)

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.review.span_list import Column, Kind, SpanList
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.widgets.commands import Commands
from cner_desktop.ui.widgets.controls import choice, label, named
from cner_desktop.ui.widgets.filters import FilterBox
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.tables import FocusTable, Index, as_list
from cner_desktop.ui.widgets.theme import Colours, current_colours, legible
from cner_model import Entity

_COLUMNS = tuple(Column)
# In letters: enough for "not given".
_WIDEST_VALUE = 9
_DISPLAY = Qt.ItemDataRole.DisplayRole
_CENTRED = Qt.AlignmentFlag.AlignVCenter.value
_CELLS_KEPT = 1000
_FEW_ROWS = 4
# In characters.
_WIDEST_CELL = 14
_TOP = QModelIndex()


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QObject, spans: SpanList) -> None:
        super().__init__(parent)
        self._spans = spans
        self.entities: list[Entity] = []

    def clear(self) -> None:
        self._reset([])

    def refresh(self) -> None:
        """An edit in place repaints only its own rows."""
        entities = self._spans.entities
        # An edit leaves the others the very objects that they were.
        changed = list(compress(count(), map(is_not, self.entities, entities)))
        if len(entities) != len(self.entities) or len(changed) > _FEW_ROWS:
            self._reset(entities)
            return
        self.entities = entities
        for number in changed:
            for cell in (self.index(number, place) for place in _COLUMNS):
                self.dataChanged.emit(cell, cell)

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.entities)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == _DISPLAY and orientation == Qt.Orientation.Horizontal
        return self._spans.heading(_COLUMNS[section]) if is_title else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        """For screen readers."""
        if role not in (_DISPLAY, Qt.ItemDataRole.AccessibleTextRole):
            return None
        return self._spans.cell(self.entities[index.row()], _COLUMNS[index.column()])

    def _reset(self, entities: list[Entity]) -> None:
        self.beginResetModel()
        self.entities = entities
        self.endResetModel()


class _Table(FocusTable):
    """Paints its own cells. Through a delegate, Qt would call Python several times for each."""

    def __init__(self, rows: _Rows, workspace: Workspace) -> None:
        super().__init__()
        self._rows, self._spans, self._session = rows, workspace.spans, workspace.session
        self._remembered = lru_cache(maxsize=_CELLS_KEPT)(self._written)
        for event in (self._session.note_opened, self._session.scheme_changed):
            event.connect(self._remembered.cache_clear)
        as_list(self, "Spans")
        self.setModel(rows)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, height = current_colours(), self.verticalHeader().defaultSectionSize()
        columns = [
            (each, self.columnViewportPosition(each) + 6, self.columnWidth(each) - 8)
            for each in _COLUMNS
            if not self.isColumnHidden(each)
        ]
        first, region = max(self.rowAt(0), 0), event.region()
        selected = [each.row() for each in self.selectionModel().selectedRows()]
        with QPainter(self.viewport()) as painter:
            for number in range(first, len(self._rows.entities)):
                line = QRect(0, self.rowViewportPosition(number), self.viewport().width(), height)
                if line.top() > event.rect().bottom():
                    break
                if not region.intersects(line):
                    continue
                if number in selected:
                    painter.fillRect(line, QColor(colours.tint))
                for place, left, width in columns:
                    text, ink = self._remembered(self._rows.entities[number], place, width, colours)
                    painter.setPen(ink)
                    painter.drawText(left, line.top(), width, height, _CENTRED, text)

    def _written(
        self, entity: Entity, column: Column, width: int, colours: Colours
    ) -> tuple[str, QColor]:
        text = self.fontMetrics().elidedText(
            self._spans.cell(entity, column), Qt.TextElideMode.ElideRight, width
        )
        if column is Column.LABEL:
            return text, legible(self._session.labels[entity.label].colour)
        is_usual = column is Column.DETAILS and self._spans.has_only_defaults(entity)
        return text, QColor(colours.muted if is_usual else colours.text)


class SpansPanel(QWidget):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self.setWindowTitle("Spans")
        self._session, self._selection = workspace.session, workspace.selection
        self._spans = workspace.spans
        self._words = FilterBox(workspace.session, "Filter the spans", "Text, label or value")
        self._kind = choice("Kind of span", ((each.value, each.value) for each in Kind))
        self._rows = _Rows(self, self._spans)
        self._table = table = _Table(self._rows, workspace)
        self.setFocusProxy(table)
        self._details = named(label(role="muted", wrap=True), "Details of the selected span")
        self._details.hide()
        self._set_up_header()
        column(row(self._words, self._kind), table, self._details, on=self, margin=10)
        commands.give_note_keys(table)
        self._connect()

    def _connect(self) -> None:
        session, table = self._session, self._table
        self._words.textChanged.connect(self._filter)
        self._kind.currentIndexChanged.connect(self._filter)
        table.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        table.selectionModel().selectionChanged.connect(self._lead_text)
        table.activated.connect(lambda: session.screen_wanted.emit(Screen.TEXT))
        table.focus_changed.connect(self._take_lead)
        session.note_opened.connect(self._rows.clear)
        session.scheme_changed.connect(self._rows.clear)
        session.scheme_changed.connect(self._fit_columns)
        self._spans.changed.connect(self._refresh)
        self._selection.changed.connect(self._follow_text)

    def _set_up_header(self) -> None:
        header = self._table.horizontalHeader()
        header.setSectionResizeMode(Column.TEXT, QHeaderView.ResizeMode.Stretch)
        self._fit_columns()
        # A third click goes back to reading order.
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)

    def _fit_columns(self) -> None:
        metrics, labels = self.fontMetrics(), self._session.labels
        attributes = self._session.scheme.attributes
        values = [each.title(value)[:_WIDEST_VALUE] for each in attributes for value in each.values]
        held = {Column.LABEL: [each.name for each in labels], Column.DETAILS: values}
        for place in (Column.LABEL, Column.DETAILS, Column.SCORE):
            names = held.get(place, [])
            texts = (text[:_WIDEST_CELL] for text in (self._spans.heading(place), *names))
            self._table.setColumnWidth(place, max(map(metrics.horizontalAdvance, texts)) + 16)

    def _filter(self) -> None:
        self._spans.filter(Kind(self._kind.currentData()), self._words.text())

    def _sort(self, section: int, order: Qt.SortOrder) -> None:
        descending = order == Qt.SortOrder.DescendingOrder
        self._spans.sort(Column(section) if section >= 0 else None, descending=descending)

    def _take_lead(self, has_focus: bool) -> None:
        self._spans.leads = has_focus

    def _refresh(self) -> None:
        self._rows.refresh()
        self._table.setColumnHidden(Column.DETAILS, not self._spans.has_details)
        self._follow_text()

    def _follow_text(self) -> None:
        selected = self._selection.entity
        is_current = self._rows.entities is self._spans.entities
        if selected and is_current and (number := self._spans.row_of(selected)) is not None:
            self._table.selectRow(number)
        else:
            self._table.clearSelection()
        details = self._spans.details_of(selected) if selected else []
        self._details.setText("\n".join(details))
        self._details.setVisible(bool(details))

    def _lead_text(self) -> None:
        for index in self._table.selectionModel().selectedRows():
            if (entity := self._rows.entities[index.row()]) != self._selection.entity:
                self._selection.select(entity)
