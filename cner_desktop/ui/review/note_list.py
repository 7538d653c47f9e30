"""The project's notes, with their filters and the progress made."""

from PySide6.QtWidgets import QProgressBar, QTableView, QWidget

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.review.note_list import STATUS_FILTERS
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.review.note_rows import NotePainter, NoteRows
from cner_desktop.ui.widgets.controls import (
    choice,
    label,
    line_edit,
    named,
    set_choices,
    set_progress,
)
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.prompts import explained
from cner_desktop.ui.widgets.tables import as_two_line_list

_ORDERS = {"In the order of import": False, "Most useful to the model first": True}


class NoteListView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._session, self._notes = workspace.session, workspace.notes
        self._selection = workspace.selection
        self._rows = NoteRows(self, self._notes)
        self._table = table = QTableView()
        as_two_line_list(table, "Notes")
        table.setModel(self._rows)
        table.setItemDelegate(NotePainter(self, self._notes))
        self.setFocusProxy(table)
        self._words = line_edit("Filter the notes", "Id, patient or metadata")
        self._status = choice("Status", ((title, title) for title in STATUS_FILTERS))
        self._label = choice("Label")
        self._order = choice("Order", _ORDERS.items())
        self._order.setCurrentIndex(self._notes.useful_first)
        self._progress = label(role="muted")
        self._bar = named(QProgressBar(textVisible=False), "Notes finished")
        filters = self._words, row(self._status, self._label), self._order
        column(*filters, table, self._progress, self._bar, on=self, margin=10)
        self._connect()
        self._show_labels()
        self._show_notes()

    def _connect(self) -> None:
        notes, label, order = self._notes, self._label, self._order
        self._words.textChanged.connect(notes.filter_by_words)
        self._status.currentTextChanged.connect(notes.filter_by_status)
        label.currentIndexChanged.connect(lambda: notes.filter_by_label(label.currentData()))
        order.currentIndexChanged.connect(lambda: notes.put_useful_first(order.currentData()))
        self._table.selectionModel().selectionChanged.connect(self._open_selected)
        self._table.clicked.connect(self._choose)
        self._table.activated.connect(self._choose)
        notes.changed.connect(self._show_notes)
        notes.opened_first.connect(self._go_to_text_unless_typing)
        self._session.note_opened.connect(self._select_open_note)
        self._session.scheme_changed.connect(self._show_labels)

    def _show_notes(self) -> None:
        top = self._table.verticalScrollBar().value()
        if self._rows.refresh():
            self._select_open_note()
            self._table.verticalScrollBar().setValue(top)
        (finished, total), count = self._notes.progress(), len(self._notes.ids)
        listed = f" · {count:,} listed" * (count != total)
        self._progress.setText(f"{finished:,} of {total:,} finished{listed}")
        set_progress(self._bar, finished / max(total, 1))

    def _show_labels(self) -> None:
        labels = [(each.name, each.id) for each in self._session.labels]
        set_choices(self._label, [("Any label", None), *labels])

    def _select_open_note(self) -> None:
        if (position := self._notes.position) is None:
            self._table.clearSelection()
        else:
            self._table.setCurrentIndex(self._rows.index(position))

    def _open_selected(self) -> None:
        for index in self._table.selectionModel().selectedIndexes()[:1]:
            with explained(self):
                self._notes.open_at(index.row())

    def _choose(self) -> None:
        # Or Delete, meant for the note that was just clicked, would take the selected span.
        self._selection.clear()
        self._session.screen_wanted.emit(Screen.TEXT)

    def _go_to_text_unless_typing(self) -> None:
        if not self._words.hasFocus():
            self._session.screen_wanted.emit(Screen.TEXT)
