"""Phrases that the annotator has treated in different ways."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.consistency import Inconsistency, inconsistencies
from cner_desktop.project.review.search import MOST_HITS
from cner_desktop.ui.background import in_background
from cner_desktop.ui.hits import HitList
from cner_desktop.ui.session import Session
from cner_desktop.ui.widgets import button, column, label, row, set_rows, table

_CONSISTENT = (
    "No phrase is labelled in two ways, or marked in one finished note and not in another."
)


class ChecksPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowTitle("Consistency")
        self._project = session.project
        self._found: list[Inconsistency] = []
        self.summary = label(role="muted", wrap=True)
        self.phrases = table("Inconsistent phrases", ["Phrase", "Treated as"])
        self.setFocusProxy(self.phrases)
        self.hits = HitList("Its places", session)
        heading = row(self.summary, button("Check again", self.check))
        heading.setStretch(0, 1)
        column(heading, self.phrases, self.hits, on=self, margin=10)
        self.phrases.itemSelectionChanged.connect(self._show_places)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.check()

    def check(self) -> None:
        self.summary.setText("Checking the finished notes…")
        in_background(self, partial(inconsistencies, self._project), self._show)

    def _show(self, found: list[Inconsistency]) -> None:
        self._found = found[:MOST_HITS]
        self.phrases.clearSelection()
        set_rows(self.phrases, [[each.phrase, each.summary()] for each in self._found])
        self.phrases.setColumnWidth(0, min(self.phrases.columnWidth(0), self.width() * 2 // 5))
        self.hits.show_hits([])
        mixed = f"{plural(len(found), 'phrase')} treated in different ways in finished notes."
        self.summary.setText(mixed if found else _CONSISTENT)

    def _show_places(self) -> None:
        if self.phrases.selectedItems():
            self.hits.show_hits(self._found[self.phrases.currentRow()].hits)
