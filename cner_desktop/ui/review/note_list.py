"""The project's notes, to filter, order and step through."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from PySide6.QtCore import QModelIndex, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QTableView, QWidget

from cner_desktop.project.records.edits import Change
from cner_desktop.project.review.notes import UNFINISHED, NoteFilter, note_ids, status_counts
from cner_desktop.project.review.review import Status
from cner_desktop.project.review.review_order import most_useful_first
from cner_desktop.project.storage import tables
from cner_desktop.ui.background import in_background
from cner_desktop.ui.failures import explained
from cner_desktop.ui.review.note_rows import NotePainter, NoteRows
from cner_desktop.ui.session import Session
from cner_desktop.ui.status import set_progress
from cner_desktop.ui.widgets import (
    as_list,
    choice,
    column,
    label,
    line_edit,
    named,
    row,
    set_choices,
)

_SHOWN = {
    "All notes": NoteFilter(),
    "Unfinished": UNFINISHED,
    "Started": NoteFilter(statuses=(Status.STARTED,)),
    "Finished": NoteFilter(statuses=(Status.FINISHED,)),
    "Flagged": NoteFilter(flagged=True),
}
_ORDERS = {"In the order of import": False, "Most useful to the model first": True}
_SETTLING_MILLISECONDS = 150


class NoteList(QWidget):
    # The user has picked a note to work on.
    chosen = Signal()
    clicked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._ranked: list[int] = []
        self.rows = NoteRows(self, session.project)
        self.table = QTableView()
        as_list(self.table, "Notes")
        self.table.setModel(self.rows)
        self.table.setItemDelegate(NotePainter(self.rows))
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 14)
        self.setFocusProxy(self.table)
        self.words = line_edit("Filter the notes", "Id, patient or metadata")
        self.shown = choice("Status", ((title, title) for title in _SHOWN))
        self.label = choice("Label")
        self.order = choice("Order", _ORDERS.items())
        self.progress = label(role="muted")
        self._bar = named(QProgressBar(textVisible=False), "Notes finished")
        filters = self.words, row(self.shown, self.label), self.order
        column(*filters, self.table, self.progress, self._bar, on=self, margin=10)
        # For typing and for imports, each of which changes the list many times a second.
        self._soon = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._connect()
        self._show_labels()
        self.reload()
        self.order.setCurrentIndex(bool(session.project.recall("useful_first")))

    def reload(self) -> None:
        if self._session.review is not None:
            # A reload that is waiting would find the same, and have no first note to open.
            self._soon.stop()
        ids = self._passing()
        if (scope := self._session.scope) is not None:
            ids = list(filter(set(scope).__contains__, ids))
        if self._ranked:
            ids = list(dict.fromkeys([*filter(set(ids).__contains__, self._ranked), *ids]))
        self._show(ids)

    def _passing(self, note_id: int | None = None) -> list[int]:
        """The notes that the filters let through: of them all, or of the one that is named."""
        wanted = replace(
            _SHOWN[self.shown.currentData()],
            label_id=self.label.currentData(),
            words=self.words.text(),
            note_id=note_id,
        )
        return note_ids(self._session.project, wanted)

    def _show(self, ids: list[int]) -> None:
        top = self.table.verticalScrollBar().value()
        self.rows.show_notes(ids)
        self._select_open_note()
        self.table.verticalScrollBar().setValue(top)
        self._show_progress()

    def _show_progress(self) -> None:
        counts, scope, ids = (
            status_counts(self._session.project),
            self._session.scope,
            self.rows.ids,
        )
        total, finished = len(scope) if scope else sum(counts.values()), counts[Status.FINISHED]
        listed = f" · {len(ids):,} listed" * (len(ids) != total)
        self.progress.setText(f"{finished:,} of {total:,} finished{listed}")
        set_progress(self._bar, finished / max(total, 1))

    def neighbour(self, direction: int) -> int | None:
        ids, position = self.rows.ids, self._position()
        if position is None:
            return ids[0] if ids else None
        return ids[position + direction] if 0 <= position + direction < len(ids) else None

    def next_unfinished(self) -> int | None:
        """Other than the open note, and going round to the top if need be."""
        finished = set(note_ids(self._session.project, _SHOWN["Finished"]))
        return next((each for each in self._others() if each not in finished), None)

    def _others(self) -> Iterator[int]:
        ids, position = self.rows.ids, self._position()
        return iter(ids) if position is None else chain(ids[position + 1 :], ids[:position])

    def _connect(self) -> None:
        self._soon.timeout.connect(self._settle)
        self.words.textChanged.connect(lambda: self._soon.start())
        for box in (self.shown, self.label):
            box.currentIndexChanged.connect(self.reload)
        self.order.currentIndexChanged.connect(self._reorder)
        self.table.selectionModel().selectionChanged.connect(self._open_selected)
        self.table.clicked.connect(self._choose)
        self.table.activated.connect(self._choose)
        self._session.note_opened.connect(self._select_open_note)
        self._session.annotator_changed.connect(self.reload)
        self._session.changed.connect(self._follow)

    def _follow(self, change: Change) -> None:
        if change.touches(tables.labels):
            self._show_labels()
        if change.everything:
            if not self._soon.isActive():
                self._soon.start()
        elif change.touches(tables.notes, tables.labels):
            self.reload()
        elif change.touches(tables.reviews):
            self._follow_reviews(change)

    def _follow_reviews(self, change: Change) -> None:
        """Mostly one listed note has changed, and 100,000 others need not be filtered again."""
        note_id, *others = {
            each.row["note_id"] for each in change.rows if each.table is tables.reviews
        }
        if others or note_id not in self.rows.ids:
            self.reload()
        elif self._passing(note_id):
            self.rows.show_notes(self.rows.ids)
            self._show_progress()
        else:
            self._show([each for each in self.rows.ids if each != note_id])

    def _settle(self) -> None:
        self.reload()
        if self._session.review is None and self.rows.ids:
            self._session.open_note(self.next_unfinished() or self.rows.ids[0])
            if not self.words.hasFocus():
                self.chosen.emit()

    def _reorder(self) -> None:
        self._session.remember("useful_first", self.order.currentData())
        self.rank_again()

    def rank_again(self) -> None:
        def show(ranked: list[int]) -> None:
            self._ranked = ranked if self.order.currentData() else []
            self.reload()

        if self.order.currentData():
            in_background(self, partial(most_useful_first, self._session.project), show)
        elif self._ranked:
            show([])

    def _show_labels(self) -> None:
        labels = [(each.name, each.id) for each in self._session.labels]
        set_choices(self.label, [("Any label", None), *labels])

    def _position(self) -> int | None:
        try:
            return self.rows.ids.index(self._session.review.note_id if self._session.review else -1)
        except ValueError:
            return None

    def _select_open_note(self) -> None:
        if (position := self._position()) is None:
            self.table.clearSelection()
        else:
            self.table.setCurrentIndex(self.rows.index(position))

    def _open_selected(self) -> None:
        for index in self.table.selectionModel().selectedIndexes()[:1]:
            if index.row() != self._position():
                with explained(self):
                    self._session.open_note(self.rows.ids[index.row()])

    def _choose(self, _index: QModelIndex) -> None:
        self.clicked.emit()
        self.chosen.emit()
