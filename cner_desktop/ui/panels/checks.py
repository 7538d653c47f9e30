"""Phrases that are treated in different ways in the work on show."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from cner_desktop.app.session import ANOTHER_VIEW, Session
from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.consistency import Inconsistency, inconsistencies
from cner_desktop.project.records.changes import Change
from cner_desktop.project.review.search import MOST_HITS
from cner_desktop.ui.widgets.controls import button, label
from cner_desktop.ui.widgets.hits import HitList
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.tables import set_rows, table

_CONSISTENT = (
    "No phrase is labelled in two ways, or marked in one finished note and not in another."
)


class ChecksPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowTitle("Consistency")
        self._session = session
        self._found: list[Inconsistency] = []
        self._asked = 0
        self._summary = label(role="muted", wrap=True)
        self._phrases = table("Inconsistent phrases", ["Phrase", "Treated as"])
        self.setFocusProxy(self._phrases)
        self._hits = HitList("Its places", session)
        heading = row(self._summary, button("Check again", self.check))
        heading.setStretch(0, 1)
        column(heading, self._phrases, self._hits, on=self, margin=10)
        self._phrases.itemSelectionChanged.connect(self._show_places)
        session.annotator_changed.connect(self._forget)
        session.changed.connect(self._follow)

    def _forget(self) -> None:
        """What was found is of other work."""
        self._asked += 1
        self._list([])

    def _follow(self, change: Change) -> None:
        if self.isVisible() and change is ANOTHER_VIEW:
            self.check()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.check()

    def check(self) -> None:
        self._summary.setText("Checking the finished notes…")
        work = partial(inconsistencies, self._session.project)
        self._asked += 1
        self._session.scheduler.in_background(work, partial(self._show, self._asked))

    def _show(self, asked: int, found: list[Inconsistency]) -> None:
        if asked != self._asked:
            return
        self._list(found)
        mixed = f"{plural(len(found), 'phrase')} treated in different ways in finished notes."
        view = self._session.project.view
        whose = f"In {view.title}: " if view else ""
        self._summary.setText(whose + (mixed if found else _CONSISTENT))

    def _list(self, found: list[Inconsistency]) -> None:
        self._found = found[:MOST_HITS]
        self._phrases.clearSelection()
        set_rows(self._phrases, [[each.phrase, each.summary()] for each in self._found])
        self._phrases.setColumnWidth(0, min(self._phrases.columnWidth(0), self.width() * 2 // 5))
        self._hits.show_hits([])

    def _show_places(self) -> None:
        if self._phrases.selectedItems():
            self._hits.show_hits(self._found[self._phrases.currentRow()].hits)
