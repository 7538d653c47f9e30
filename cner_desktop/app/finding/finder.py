"""The search: what is asked, and the places found, which follow the project as it changes."""

from dataclasses import dataclass, field, replace

from cner_desktop.app.events import Event
from cner_desktop.app.review.filter_choices import still_offered
from cner_desktop.app.session import Session
from cner_desktop.phrasing import plural
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.kinds import Topic
from cner_desktop.project.review.finding.ordering import Order, in_order
from cner_desktop.project.review.finding.spans import SpanFilter, Value
from cner_desktop.project.review.search import MOST_HITS, Hit, search

INVITATION = 'Type a word or a phrase. Try part of a word, "quotes" or OR.'
_PAUSE_MILLISECONDS = 200
_FOLLOWING_MILLISECONDS = 700


@dataclass(frozen=True)
class _Asked:
    typed: str = ""
    spans: SpanFilter = field(default_factory=SpanFilter)
    order: Order = Order.IMPORT


class Finder:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._asked = _Asked(spans=SpanFilter(suggestions=self._sees_suggestions))
        # What the hits answer, and what a search is under way for.
        self._answered, self._running = self._asked, list[_Asked]()
        self._orders: dict[Order, list[int]] = {}
        self.hits: list[Hit] = []
        # With whether the question is still the same.
        self.found = Event[bool]()
        self._pause = session.scheduler.timer(_PAUSE_MILLISECONDS, self.search_now)
        self._later = session.scheduler.timer(_FOLLOWING_MILLISECONDS, self._search_again)
        session.changed.connect(self._follow)
        session.marks_changed.connect(self._follow_blindness)
        session.annotator_changed.connect(self._withdraw_spans)
        session.scheme_changed.connect(self._forget_removed_parts)

    @property
    def is_up_to_date(self) -> bool:
        return self._answered == self._asked

    @property
    def summary(self) -> str:
        if not (self._answered.typed.strip() or self._answered.spans):
            return INVITATION
        if not self.hits:
            return "Nothing found."
        notes = plural(len({hit.place.note_id for hit in self.hits}), "note")
        places = plural(len(self.hits), "place")
        return f"{'The first ' * (len(self.hits) == MOST_HITS)}{places} in {notes}"

    def type(self, typed: str) -> None:
        """It searches once the typing pauses."""
        self._asked = replace(self._asked, typed=typed)
        self._pause.start()

    def look_within(self, label_id: str | None, value: Value | None) -> None:
        spans = replace(self._asked.spans, label_id=label_id, value=value)
        self._asked = replace(self._asked, spans=spans)
        self.search_now()

    def put_in_order(self, order: Order) -> None:
        self._asked = replace(self._asked, order=order)
        self.search_now()

    def search_now(self) -> None:
        self._pause.stop()
        asked, orders, project = self._asked, self._orders, self._session.project

        def work() -> list[Hit]:
            try:
                if asked.order is not Order.IMPORT and asked.order not in orders:
                    orders[asked.order] = in_order(project, asked.order)
                return search(
                    project,
                    asked.typed,
                    within=asked.spans,
                    among=orders.get(asked.order),
                    is_cancelled=lambda: asked is not self._asked,
                )
            finally:
                self._running.remove(asked)

        def show(hits: list[Hit]) -> None:
            if asked is self._asked:
                is_same = asked == self._answered
                self.hits, self._answered = hits, asked
                self.found.emit(is_same)

        self._running.append(asked)
        self._session.scheduler.in_background(work, show)

    @property
    def _sees_suggestions(self) -> bool:
        session = self._session
        return not (session.blind or session.is_adjudicating or session.is_viewing)

    def _follow(self, change: Change) -> None:
        if Topic.NOTES in change:
            self._orders = {}
        is_of_spans = change.suggested_notes or any(
            topic in change for topic in (Topic.ANNOTATIONS, Topic.REVIEWS, Topic.SCHEME)
        )
        matters = (
            is_of_spans or Topic.NOTES in change
            if self._asked.spans
            else Topic.NOTES in change and self._asked.typed
        )
        if matters and not self._later.is_running:
            self._later.start()

    def _search_again(self) -> None:
        if self._running:
            self._later.start()
        else:
            self.search_now()

    def _follow_blindness(self) -> None:
        if self._sees_suggestions != self._asked.spans.suggestions:
            self._withdraw_spans()

    def _withdraw_spans(self) -> None:
        """At once, as they may be suggestions, or someone's work, that must no longer be seen."""
        was_busy = not self.is_up_to_date
        spans = replace(self._asked.spans, suggestions=self._sees_suggestions)
        self._asked = replace(self._asked, spans=spans)
        if self._answered.spans:
            self.hits = []
            self.found.emit(False)
        if spans or was_busy or self._running:
            self.search_now()
        else:
            self._answered = self._asked

    def _forget_removed_parts(self) -> None:
        spans = self._asked.spans
        kept = still_offered(self._session, spans.label_id, spans.value)
        if kept != (spans.label_id, spans.value):
            self.look_within(*kept)
