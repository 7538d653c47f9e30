"""Finds words in all the notes."""

from functools import partial

from PySide6.QtWidgets import QWidget

from cner_desktop.app.session import Session
from cner_desktop.phrasing import plural
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.kinds import Topic
from cner_desktop.project.review.search import MOST_HITS, Hit, search
from cner_desktop.ui.widgets.controls import label, line_edit
from cner_desktop.ui.widgets.hits import HitList
from cner_desktop.ui.widgets.layouts import column

_PAUSE_MILLISECONDS = 200
_INVITATION = "Type a word or a phrase, in any case."


class SearchPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowTitle("Search")
        self._session = session
        self._words = line_edit("Search the notes", "Search all notes")
        self.setFocusProxy(self._words)
        self._count = label(_INVITATION, "muted")
        self._hits = HitList("Places found", session)
        column(self._words, self._count, self._hits, on=self, margin=10)
        self._pause = session.scheduler.timer(_PAUSE_MILLISECONDS, self._search)
        self._words.textChanged.connect(lambda: self._pause.start())
        self._words.returnPressed.connect(self._go_to_next)
        session.changed.connect(self._follow)

    def _follow(self, change: Change) -> None:
        if Topic.NOTES in change and self._words.text():
            self._pause.start()

    def _search(self) -> None:
        typed = self._words.text()
        work = partial(search, self._session.project, typed)
        self._session.scheduler.in_background(work, partial(self._show, typed))

    def _show(self, typed: str, hits: list[Hit]) -> None:
        if typed != self._words.text():
            return
        self._hits.show_hits(hits)
        notes = plural(len({hit.place.note_id for hit in hits}), "note")
        found = f"{'The first ' * (len(hits) == MOST_HITS)}{plural(len(hits), 'place')} in {notes}"
        self._count.setText(found if hits else "Nothing found." if typed.strip() else _INVITATION)

    def _go_to_next(self) -> None:
        if self._hits.count():
            self._hits.setCurrentRow((self._hits.currentRow() + 1) % self._hits.count())
