"""Finds words in all the notes."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from cner_desktop.phrasing import plural
from cner_desktop.project.records.edits import Change
from cner_desktop.project.review.search import MOST_HITS, Hit, search
from cner_desktop.project.storage import tables
from cner_desktop.ui.background import in_background
from cner_desktop.ui.hits import HitList
from cner_desktop.ui.session import Session
from cner_desktop.ui.widgets import column, label, line_edit

_PAUSE_MILLISECONDS = 200
_INVITATION = "Type a word or a phrase, in any case."


class SearchPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowTitle("Search")
        self._project = session.project
        self.words = line_edit("Search the notes", "Search all notes")
        self.setFocusProxy(self.words)
        self.count = label(_INVITATION, "muted")
        self.hits = HitList("Places found", session)
        column(self.words, self.count, self.hits, on=self, margin=10)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._search)
        self.words.textChanged.connect(lambda: self._pause.start())
        self.words.returnPressed.connect(self._go_to_next)
        session.changed.connect(self._follow)

    def _follow(self, change: Change) -> None:
        if change.touches(tables.notes) and self.words.text():
            self._pause.start()

    def _search(self) -> None:
        typed = self.words.text()
        in_background(self, partial(search, self._project, typed), partial(self._show, typed))

    def _show(self, typed: str, hits: list[Hit]) -> None:
        if typed != self.words.text():
            return
        self.hits.show_hits(hits)
        notes = plural(len({hit.place.note_id for hit in hits}), "note")
        found = f"{'The first ' * (len(hits) == MOST_HITS)}{plural(len(hits), 'place')} in {notes}"
        self.count.setText(found if hits else "Nothing found." if typed.strip() else _INVITATION)

    def _go_to_next(self) -> None:
        if self.hits.count():
            self.hits.setCurrentRow((self.hits.currentRow() + 1) % self.hits.count())
