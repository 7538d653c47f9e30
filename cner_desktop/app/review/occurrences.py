"""After a correction, offers the same for the phrase's other occurrences."""

from collections.abc import Callable, Sequence
from functools import partial

from cner_desktop.app.events import Event
from cner_desktop.app.review.reviewer import Reviewer
from cner_desktop.app.session import Session
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review.occurrences import Occurrence, other_occurrences, take_occurrences
from cner_model.annotations.entities import Entity

# An edge is often moved several times running, and only where it ends up matters.
_PAUSE_MILLISECONDS = 350


class Occurrences:
    def __init__(self, session: Session, reviewer: Reviewer) -> None:
        self._session, self._reviewer = session, reviewer
        self._corrected: Entity | None = None
        # In words, or empty while there is none.
        self.offer = ""
        self.offer_changed = Event[()]()
        self._pause = session.scheduler.timer(_PAUSE_MILLISECONDS, self._look)
        reviewer.corrected.connect(self._expect)
        session.note_opened.connect(self._withdraw)
        session.marks_changed.connect(self._withdraw_if_gone)

    def choose(self) -> None:
        """Among those of the phrase on offer, or else of the selected span."""
        if self._session.is_adjudicating:
            raise EditRefusedError("In adjudication, each note is decided by itself.")
        entity = self._corrected if self.offer and self._corrected else self._reviewer.target
        self._find(entity, self._ask)

    def _find(self, entity: Entity, then: Callable[[Entity, list[Occurrence]], None]) -> None:
        session = self._session
        note_id = session.note.note_id
        work = partial(other_occurrences, session.project, note_id, entity, blind=session.blind)
        session.scheduler.in_background(work, partial(then, entity))

    def _expect(self, entity: Entity) -> None:
        self._withdraw()
        self._corrected = entity
        self._pause.start()

    def _look(self) -> None:
        if self._corrected is not None:
            self._find(self._corrected, self._make_offer)

    def _make_offer(self, entity: Entity, found: Sequence[Occurrence]) -> None:
        if entity is self._corrected and any(each.is_safe for each in found):
            phrase, name = found[0].hit.words, self._session.labels[entity.label].name
            places = plural(len(found), "other place")
            self.offer = f"“{phrase}” is not marked as {name} in {places}."
            self.offer_changed.emit()

    def _withdraw(self) -> None:
        self._corrected = None
        if self.offer:
            self.offer = ""
            self.offer_changed.emit()

    def _withdraw_if_gone(self) -> None:
        if (entity := self._corrected) is not None:
            there = self._session.index.touching(entity.start, entity.end)
            if all(each.key != entity.key for each in there):
                self._withdraw()

    def _ask(self, entity: Entity, found: Sequence[Occurrence]) -> None:
        session = self._session
        self._withdraw()
        if not found:
            raise EditRefusedError("No unfinished note has those words without that label.")
        chosen = session.host.choose_occurrences(session.labels[entity.label].name, found)
        if chosen is not None:
            take_occurrences(session.project, chosen)
            session.said.emit(f"Marked {len(chosen):,} more.")
