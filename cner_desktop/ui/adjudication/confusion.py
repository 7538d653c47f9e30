"""A confusion table, each of whose cells lists its examples."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QSplitter, QTableWidget, QTableWidgetItem, QWidget

from cner_desktop.app.judging.judge import show_versions_at
from cner_desktop.app.session import Session
from cner_desktop.project.team.agreement import Details, Pair
from cner_desktop.project.team.agreement.confusion import Cell, ConfusionTable
from cner_desktop.ui.widgets.controls import ElidedLabel, button, choice, named, set_choices
from cner_desktop.ui.widgets.hits import HitList
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.prompts import explained
from cner_desktop.ui.widgets.theme import current_colours, faded

_POOLED = "the first of each pair", "the second"


class ConfusionView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tables: dict[str, ConfusionTable] = {}
        self._shown = ConfusionTable()
        self._rows, self._columns = self._shown.axes()
        self._topic = choice("Confusion over")
        self._topic.setMinimumContentsLength(20)
        self._legend, self._count = ElidedLabel("muted"), ElidedLabel("muted")
        self._grid = grid = named(QTableWidget(), "Confusion table")
        grid.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        grid.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        grid.setTabKeyNavigation(False)
        grid.verticalHeader().setDefaultSectionSize(grid.fontMetrics().height() + 10)
        grid.setStyleSheet(
            "QTableView { selection-background-color: palette(highlight);"
            " selection-color: palette(highlighted-text); }"
        )
        self._examples = HitList("Examples", None)
        self._open = button("Open in its note", self._open_example)
        heading, below = row(self._topic, self._legend), QWidget()
        heading.setStretch(1, 1)
        caption = row(self._count, self._open)
        caption.setStretch(0, 1)
        column(caption, self._examples, on=below).setContentsMargins(0, 6, 0, 0)
        splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        splitter.addWidget(grid)
        splitter.addWidget(below)
        splitter.setSizes([240, 240])
        column(heading, splitter, on=self).setContentsMargins(0, 8, 0, 0)
        self._topic.currentIndexChanged.connect(self._show_table)
        grid.currentCellChanged.connect(self._show_examples)
        self._examples.itemActivated.connect(self._open_example)

    def show_details(self, details: Details, pair: Pair | None) -> None:
        self._tables = {topic.title: details.confusion[topic] for topic in details.topics}
        self._legend.setText("Rows: {}. Columns: {}.".format(*pair or _POOLED))
        set_choices(self._topic, ((title, title) for title in self._tables))
        self._show_table()

    def _show_table(self) -> None:
        grid, shown = self._grid, self._tables.get(self._topic.currentData(), ConfusionTable())
        grid.setRowCount(0)
        self._shown, (self._rows, self._columns) = shown, shown.axes()
        grid.setRowCount(len(self._rows))
        grid.setColumnCount(len(self._columns))
        grid.setVerticalHeaderLabels(self._rows)
        grid.setHorizontalHeaderLabels(self._columns)
        differences = shown.differences
        for cell, count in shown.counts.items():
            item = QTableWidgetItem(f"{count:,}")
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            if cell[0] != cell[1]:
                depth = 0.12 + 0.33 * count / differences[0][1]
                item.setBackground(faded(current_colours().accent, depth))
            grid.setItem(*self._position(cell), item)
        grid.resizeColumnsToContents()
        if first := differences[0][0] if differences else next(iter(shown.counts), None):
            grid.setCurrentCell(*self._position(first))
        self._show_examples()

    def _position(self, cell: Cell) -> tuple[int, int]:
        return self._rows.index(cell[0]), self._columns.index(cell[1])

    def _show_examples(self) -> None:
        down, across = self._grid.currentRow(), self._grid.currentColumn()
        cell = (self._rows[down], self._columns[across]) if min(down, across) >= 0 else ("", "")
        hits, count = self._shown.examples.get(cell, []), self._shown.counts[cell]
        self._examples.show_hits(hits)
        self._examples.setCurrentRow(0)
        listed = f", with {len(hits):,} listed" * (count > len(hits))
        self._count.setText(f"{cell[0]} against {cell[1]}: {count:,}{listed}" * any(cell))
        self._open.setEnabled(bool(hits))

    def _open_example(self) -> None:
        if (number := self._examples.currentRow()) >= 0:
            with explained(self):
                show_versions_at(self._session, self._examples.hits[number].place)
                if window := self.window().parentWidget():
                    window.activateWindow()
