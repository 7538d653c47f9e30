"""The open note's relations, to go to, accept and reject."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QCheckBox, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from cner_desktop.app.review.relations import RelationReviewer
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.widgets.commands import Commands
from cner_desktop.ui.widgets.controls import button, label
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.tables import FocusTable, Index, as_two_line_list
from cner_desktop.ui.widgets.theme import current_colours, legible
from cner_model.annotations.entities import Entity, Relation

_TOP = QModelIndex()
_ARROW = "  →  "


class _Rows(QAbstractListModel):
    def __init__(self, parent: QObject, reviewer: RelationReviewer) -> None:
        super().__init__(parent)
        self._reviewer = reviewer
        self.relations: list[Relation] = []

    def show_relations(self, relations: list[Relation]) -> None:
        if len(relations) != len(self.relations):
            self.beginResetModel()
            self.relations = relations
            self.endResetModel()
        elif relations:
            self.relations = relations
            self.dataChanged.emit(self.index(0), self.index(len(relations) - 1))

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.relations)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        relation = self.relations[index.row()]
        ends = " to ".join(self._reviewer.ends_of(relation))
        return f"{ends}: {self._reviewer.remark_on(relation)}"


class _RowPainter(QStyledItemDelegate):
    """Its ends in their labels' colours, over its type."""

    def __init__(self, rows: _Rows, workspace: Workspace) -> None:
        super().__init__(rows)
        self._rows, self._session, self._reviewer = rows, workspace.session, workspace.relations

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        relation, colours = self._rows.relations[index.row()], current_colours()
        area, metrics = option.rect.adjusted(10, 5, -8, -5), option.fontMetrics
        side, cut = Qt.AlignmentFlag, Qt.TextElideMode.ElideRight
        painter.save()
        painter.setPen(QColor(colours.accent if relation.is_confirmed else colours.muted))
        painter.drawText(area, side.AlignTop, "✓" if relation.is_confirmed else "○")
        area.setLeft(area.left() + metrics.height() + 4)
        painter.setPen(QColor(colours.muted))
        remark = metrics.elidedText(self._reviewer.remark_on(relation), cut, area.width())
        painter.drawText(area, side.AlignBottom, remark)
        source, target = self._reviewer.ends_of(relation)
        room = area.width() - metrics.horizontalAdvance(_ARROW)
        source_room = max(room // 2, room - metrics.horizontalAdvance(target) - 1)
        for text, ink in (
            (metrics.elidedText(source, cut, source_room), self._ink(relation.source)),
            (_ARROW, QColor(colours.muted)),
            (target, self._ink(relation.target)),
        ):
            painter.setPen(ink)
            painter.drawText(area, side.AlignTop, metrics.elidedText(text, cut, area.width()))
            area.setLeft(area.left() + metrics.horizontalAdvance(text))
        painter.restore()

    def _ink(self, end: Entity) -> QColor:
        return legible(self._session.labels[end.label].colour)


class RelationsPanel(QWidget):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self.setWindowTitle("Relations")
        self._session, self._selection = workspace.session, workspace.selection
        self._reviewer = workspace.relations
        self._rows = _Rows(self, self._reviewer)
        self._table = table = FocusTable()
        as_two_line_list(table, "Relations")
        table.setModel(self._rows)
        table.setItemDelegate(_RowPainter(self._rows, workspace))
        self.setFocusProxy(table)
        self._summary = label(role="muted", wrap=True)
        self._accept = button("Accept", commands["accept"].trigger)
        self._reject = button("Reject", commands["reject"].trigger)
        self._accept.setToolTip("Accept the relation and its ends (Space)")
        self._reject.setToolTip("Its ends stay (X)")
        self._retype = button("Type…", lambda: commands["relation-type"].trigger())
        self._retype.setToolTip("Change the relation's type")
        self._all_arcs = QCheckBox("Show all arcs")
        self._all_arcs.clicked.connect(lambda: commands["all-arcs"].trigger())
        self._may_edit = commands["accept"].isEnabled
        for each in (self._accept, self._reject, self._retype, self._all_arcs):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        heading = row(self._summary, self._all_arcs)
        heading.setStretch(0, 1)
        tools = row(self._accept, self._reject, self._retype, None)
        column(heading, table, tools, on=self, margin=10)
        commands.give_note_keys(table)
        table.selectionModel().selectionChanged.connect(self._lead_text)
        table.focus_changed.connect(self._take_lead)
        self._session.note_opened.connect(lambda: self._rows.show_relations([]))
        self._session.marks_changed.connect(self._refresh)
        self._selection.changed.connect(self._follow_text)

    def _take_lead(self, has_focus: bool) -> None:
        self._reviewer.leads = has_focus

    def _refresh(self) -> None:
        session, bar = self._session, self._table.verticalScrollBar()
        relations, top = session.relations, bar.value()
        if relations or self._rows.relations:
            self._rows.show_relations(relations)
            bar.setValue(top)
        still_open = len(session.review.open_relations) if session.review else 0
        counts = [f"{len(relations) - still_open:,} confirmed"]
        if still_open:
            counts.append(
                f"{still_open:,} {'disputed' if session.is_adjudicating else 'suggested'}"
            )
        self._summary.setText(" · ".join(counts) if relations else "None in this note")
        self._follow_text()

    def _follow_text(self) -> None:
        selected = self._selection.relation
        if selected is not None and selected in self._rows.relations:
            self._table.selectRow(self._rows.relations.index(selected))
        else:
            self._table.clearSelection()
        may_edit = selected is not None and self._may_edit()
        is_confirmed = selected is not None and selected.is_confirmed
        self._accept.setEnabled(may_edit and not is_confirmed)
        self._reject.setEnabled(may_edit)
        self._retype.setEnabled(may_edit)
        self._retype.setVisible(len(self._session.scheme.relations) > 1)
        self._all_arcs.setChecked(self._selection.shows_all_arcs)
        self._reject.setText("Delete" if is_confirmed else "Reject")

    def _lead_text(self) -> None:
        for index in self._table.selectionModel().selectedIndexes()[:1]:
            if (relation := self._rows.relations[index.row()]) != self._selection.relation:
                self._selection.select_relation(relation)
