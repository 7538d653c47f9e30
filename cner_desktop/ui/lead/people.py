"""The grid of notes by people, under each person's totals."""

from PySide6.QtCore import QItemSelectionModel, QTimer
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.lead.grid import FILTERS, Grid
from cner_desktop.app.workspace import Workspace
from cner_desktop.phrasing import plural
from cner_desktop.project.names import GOLD
from cner_desktop.project.team.progress import Totals
from cner_desktop.ui.lead.cells import Cells
from cner_desktop.ui.widgets.controls import (
    ElidedLabel,
    button,
    choice,
    label,
    line_edit,
    set_choices,
)
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.lifetimes import listen
from cner_desktop.ui.widgets.prompts import explained
from cner_desktop.ui.widgets.tables import as_list, set_rows, table

_PAUSE_MILLISECONDS = 150
_MOST_TOTALS_IN_VIEW = 5
_TITLE = "Notes by people"
_HOW = "Double-click a cell, or press Enter, to read that version. A note's name leads to its gold."


def show_people(parent: QWidget, workspace: Workspace) -> None:
    """It keeps its filters and its place, as a lead goes to a note and comes back."""
    dialog = parent.findChild(PeopleDialog) or PeopleDialog(parent, workspace)
    dialog.bring_up()


class PeopleDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, _TITLE)
        self._session, self._tracker = workspace.session, workspace.tracker
        self._switch = workspace.switch
        self._grid = Grid(workspace.session, workspace.tracker, workspace.switch)
        self._is_stale = False
        self._summary = label(role="heading")
        self._totals = table("Totals", ["Person", *map(str.title, Totals.PERSONAL)])
        self._totals.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self._totals.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._kind = choice("Which notes", ((title, title) for title in FILTERS))
        self._person = choice("Whose notes")
        for box in (self._kind, self._person):
            box.setMinimumContentsLength(16)
        self._words = line_edit("Filter the grid", "Id, patient or metadata")
        self._count, self._about = label(role="muted"), ElidedLabel("muted")
        self._cells, self._table = Cells(self, self._grid), self._new_table()
        self._table.setModel(self._cells)
        self._table.setColumnWidth(0, 200)
        self._show = button("Show", self._open, primary=True)
        self._adjudicate = button("Adjudicate", self._begin_adjudicating)
        filters = row(self._kind, self._person, self._words, self._count)
        answers = self.buttons(self._show, self._adjudicate)
        parts = self._summary, self._totals, filters, self._table, self._about, answers
        column(*parts, on=self, margin=16).setStretchFactor(self._table, 1)
        self.resize(960, 640)
        self._connect()
        self._show_totals()
        self._show_rows()

    def bring_up(self) -> None:
        self.show()
        if self._is_stale:
            self._follow()
        self.raise_()
        self.activateWindow()
        self._table.setFocus()

    def _new_table(self) -> QTableView:
        view = QTableView()
        as_list(view, _TITLE)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        view.setAlternatingRowColors(True)
        view.horizontalHeader().setDefaultSectionSize(150)
        view.horizontalHeader().setStretchLastSection(True)
        return view

    def _connect(self) -> None:
        pause = QTimer(self, interval=_PAUSE_MILLISECONDS, singleShot=True)
        pause.timeout.connect(self._filter)
        self._words.textChanged.connect(lambda: pause.start())
        self._kind.currentIndexChanged.connect(self._filter)
        self._person.currentIndexChanged.connect(self._filter)
        self._table.doubleClicked.connect(self._show.click)
        self._table.selectionModel().currentChanged.connect(self._show_choice)
        listen(self, self._grid.changed, self._show_rows)
        listen(self, self._tracker.changed, self._follow)

    def _follow(self) -> None:
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self._show_totals()
            self._filter()

    def _filter(self) -> None:
        with explained(self):
            kind, person = self._kind.currentData(), self._person.currentData()
            self._grid.filter_by(kind, person, self._words.text())

    def _show_totals(self) -> None:
        totals, shown = self._tracker.totals, self._totals
        self._summary.setText(totals.summary() if totals else "Counting…")
        set_rows(shown, totals.rows() if totals else [])
        people = list(totals.people) if totals else self._grid.people
        set_choices(self._person, [("Everyone", None), *((n, n) for n in people)])
        rows = min(len(people), _MOST_TOTALS_IN_VIEW) * shown.verticalHeader().defaultSectionSize()
        shown.setFixedHeight(rows + shown.horizontalHeader().sizeHint().height() + 4)

    def _show_rows(self) -> None:
        cells, before = self._cells, self._table.currentIndex()
        note_id, at = (cells.ids[before.row()], before.column()) if before.isValid() else (None, 0)
        if cells.refresh() or not before.isValid():
            position = cells.ids.index(note_id) if note_id and note_id in cells.ids else 0
            chosen = cells.index(position, min(at, cells.columnCount() - 1))
            flags = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self._table.selectionModel().setCurrentIndex(chosen, flags)
        self._table.viewport().update()
        self._count.setText(plural(len(cells.ids), "note"))
        self._show_choice()

    def _show_choice(self) -> None:
        index = self._table.currentIndex()
        note = self._grid.row(index.row()).progress if index.isValid() else None
        person = self._cells.person_at(index.column())
        self._show.setEnabled(note is not None)
        self._show.setText("Show the gold" if person in (None, GOLD) else "Show this version")
        may_adjudicate = note is not None and note.has_a_finished_version
        self._adjudicate.setEnabled(may_adjudicate and not self._session.project.read_only)
        self._about.setText(f"This note is {note.in_words()}. {_HOW}" if note else "")

    def _open(self) -> None:
        index = self._table.currentIndex()
        self._grid.open(index.row(), self._cells.person_at(index.column()))
        self._leave()

    def _begin_adjudicating(self) -> None:
        self._switch.adjudicate(self._cells.ids[self._table.currentIndex().row()])
        self._leave()

    def _leave(self) -> None:
        self.accept()
        self._session.screen_wanted.emit(Screen.TEXT)
