"""Finds words, and spans, in all the notes."""

from PySide6.QtWidgets import QWidget

from cner_desktop.app.finding.finder import INVITATION, Finder
from cner_desktop.app.review.filter_choices import ORDERS
from cner_desktop.app.session import Session
from cner_desktop.project.review.finding.ordering import Order
from cner_desktop.ui.widgets.controls import choice, label
from cner_desktop.ui.widgets.filters import FilterBox, SpanChoices
from cner_desktop.ui.widgets.hits import HitList
from cner_desktop.ui.widgets.layouts import column, row


class SearchPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowTitle("Search")
        self._finder = finder = Finder(session)
        # Enter was pressed before the places were found.
        self._goes_when_found = False
        words = FilterBox(session, "Search the notes", "Search all notes")
        self.setFocusProxy(words)
        spans = SpanChoices(session, "Search within a label", "Search within a value")
        order = choice("Order of the places", ((name, each.value) for name, each in ORDERS.items()))
        self._count = label(INVITATION, "muted", wrap=True)
        self._hits = HitList("Places found", session)
        beside = row(self._count, order)
        beside.setStretch(0, 1)
        order.setMinimumContentsLength(10)
        column(words, spans, beside, self._hits, on=self, margin=10)
        words.textChanged.connect(self._type)
        words.returnPressed.connect(self._go_to_next)
        words.left_downwards.connect(self._enter_list)
        spans.chosen.connect(finder.look_within)
        order.currentIndexChanged.connect(lambda: finder.put_in_order(Order(order.currentData())))
        finder.found.connect(self._show)

    def _type(self, typed: str) -> None:
        self._goes_when_found = False
        self._finder.type(typed)

    def _show(self, is_same_question: bool) -> None:
        if is_same_question:
            self._hits.renew(self._finder.hits)
        else:
            self._hits.show_hits(self._finder.hits)
        self._count.setText(self._finder.summary)
        if self._goes_when_found and self._finder.is_up_to_date:
            self._go_to_next()

    def _go_to_next(self) -> None:
        self._goes_when_found = not self._finder.is_up_to_date
        if not self._goes_when_found and self._hits.count():
            self._hits.go_to_row((self._hits.currentRow() + 1) % self._hits.count())

    def _enter_list(self) -> None:
        if self._hits.count():
            self._hits.go_to_row(max(self._hits.currentRow(), 0))
            self._hits.setFocus()
