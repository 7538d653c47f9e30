"""The project's notes as they are filtered and ordered, and the way from one to the next."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import partial
from itertools import chain

from cner_desktop.app.events import Event
from cner_desktop.app.review.filter_choices import still_offered
from cner_desktop.app.session import Session
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.kinds import Topic
from cner_desktop.project.review.finding.ordering import Order, in_order
from cner_desktop.project.review.finding.spans import Value
from cner_desktop.project.review.notes import (
    UNFINISHED,
    NoteFilter,
    NoteRow,
    note_ids,
    note_rows,
    status_counts,
)
from cner_desktop.project.review.review import Status
from cner_desktop.project.review.review_order import most_useful_first

STATUS_FILTERS = {
    "All notes": NoteFilter(),
    "Unfinished": UNFINISHED,
    "Started": NoteFilter(statuses=(Status.STARTED,)),
    "Finished": NoteFilter(statuses=(Status.FINISHED,)),
    "Flagged": NoteFilter(flagged=True),
}
_ROWS_A_PAGE = 60
_SETTLING_MILLISECONDS = 150


class NoteList:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.wanted = NoteFilter()
        self.useful_first = bool(session.project.recall("useful_first"))
        order = session.project.recall("note_order")
        self.order = next((each for each in Order if each == order), Order.IMPORT)
        self.ids: list[int] = []
        # Two or more of those, to be acted on together; or none.
        self.selected: list[int] = []
        self.selection_changed = Event[()]()
        self._ranked: list[int] = []
        self._rankings_begun = 0
        self._is_ranking = self._has_new_notes = False
        self._rows: dict[int, NoteRow] = {}
        # The listed notes, or what their rows say, are different.
        self.changed = Event[()]()
        # No note was open, and the list has opened one.
        self.opened_first = Event[()]()
        # For typing and for imports, each of which changes the list many times a second.
        self._soon = session.scheduler.timer(_SETTLING_MILLISECONDS, self._settle)
        session.annotator_changed.connect(self.reload)
        session.annotator_changed.connect(self.select_none)
        session.note_opened.connect(self.select_none)
        session.scheme_changed.connect(self._forget_removed_parts)
        session.changed.connect(self._follow)
        self.reload()
        self._rank()

    def filter_by_status(self, title: str) -> None:
        """One of `STATUS_FILTERS`."""
        kind = STATUS_FILTERS[title]
        self.wanted = replace(self.wanted, statuses=kind.statuses, flagged=kind.flagged)
        self.reload()

    def filter_by_label(self, label_id: str | None, value: Value | None = None) -> None:
        self.wanted = replace(self.wanted, label_id=label_id, value=value)
        self.reload()

    def filter_by_words(self, words: str) -> None:
        """Once the typing pauses."""
        self.wanted = replace(self.wanted, words=words)
        self._soon.start()

    def put_in_order(self, order: Order, *, useful_first: bool = False) -> None:
        self.order, self.useful_first = order, useful_first
        self._session.remember("note_order", order)
        self._session.remember("useful_first", useful_first)
        self._rank()

    def rank_again(self) -> None:
        """As there are new suggestions."""
        if self.useful_first:
            self._rank()

    def _rank(self) -> None:
        self._rankings_begun += 1
        number, project = self._rankings_begun, self._session.project

        def show(ranked: list[int]) -> None:
            if number == self._rankings_begun:
                self._is_ranking = False
                if ranked != self._ranked:
                    self._ranked = ranked
                    self.reload()
                self._sort_new_notes()

        self._is_ranking, self._has_new_notes = True, False
        if self.useful_first:
            self._session.scheduler.in_background(partial(most_useful_first, project), show)
        elif self.order is not Order.IMPORT:
            self._session.scheduler.in_background(partial(in_order, project, self.order), show)
        else:
            show([])

    def select(self, ids: Sequence[int]) -> None:
        """One note alone is opened, and not selected."""
        if (selected := _among(self.ids, ids)) != self.selected:
            self.selected = selected
            self.selection_changed.emit()

    def select_none(self) -> None:
        self.select([])

    def reload(self) -> None:
        if self._session.review is not None:
            # A reload that is waiting would find the same, and have no first note to open.
            self._soon.stop()
        ids = note_ids(self._session.project, self.wanted)
        if (scope := self._session.scope) is not None:
            ids = list(filter(set(scope).__contains__, ids))
        if self._ranked:
            ids = list(dict.fromkeys([*filter(set(ids).__contains__, self._ranked), *ids]))
        self._show(ids)

    def row(self, position: int) -> NoteRow:
        """Rows are read a page at a time."""
        note_id = self.ids[position]
        if note_id not in self._rows:
            first = position - position % _ROWS_A_PAGE
            self._rows |= note_rows(self._session.project, self.ids[first : first + _ROWS_A_PAGE])
        # A note may have been removed since the list was read.
        return self._rows.get(note_id) or NoteRow(note_id, "", Status.NEW, False, "")

    def progress(self) -> tuple[int, int]:
        """How many notes are finished, and of how many, whatever the filter hides."""
        counts, scope = status_counts(self._session.project), self._session.scope
        if not scope:
            return counts[Status.FINISHED], sum(counts.values())
        finished = note_ids(self._session.project, STATUS_FILTERS["Finished"])
        return len(set(scope).intersection(finished)), len(scope)

    @property
    def position(self) -> int | None:
        """Of the open note, if it is listed."""
        try:
            return self.ids.index(self._session.review.note_id if self._session.review else -1)
        except ValueError:
            return None

    def open_at(self, position: int) -> None:
        if position != self.position:
            self._session.open_note(self.ids[position])

    def neighbour(self, direction: int) -> int | None:
        ids, position = self.ids, self.position
        if position is None:
            return ids[0] if ids else None
        return ids[position + direction] if 0 <= position + direction < len(ids) else None

    def next_unfinished(self) -> int | None:
        """Other than the open note, and going round to the top if need be."""
        return self.first_outside(set(note_ids(self._session.project, STATUS_FILTERS["Finished"])))

    def first_outside(self, leaving: Set[int]) -> int | None:
        """The next listed note that is none of these."""
        return next((each for each in self._others() if each not in leaving), None)

    def _others(self) -> Iterator[int]:
        ids, position = self.ids, self.position
        return iter(ids) if position is None else chain(ids[position + 1 :], ids[:position])

    def _show(self, ids: list[int]) -> None:
        self.ids, self._rows = ids, {}
        selected, self.selected = self.selected, _among(ids, self.selected)
        self.changed.emit()
        if self.selected != selected:
            self.selection_changed.emit()

    def _forget_removed_parts(self) -> None:
        label_id, value = still_offered(self._session, self.wanted.label_id, self.wanted.value)
        self.wanted = replace(self.wanted, label_id=label_id, value=value)

    def _follow(self, change: Change) -> None:
        self._has_new_notes |= Topic.NOTES in change
        if change.everything:
            if not self._soon.is_running:
                self._soon.start()
        elif Topic.NOTES in change or Topic.SCHEME in change:
            self.reload()
            self._sort_new_notes()
        elif Topic.REVIEWS in change:
            self._follow_reviews({each.note_id for each in change.standings})

    def _follow_reviews(self, changed: set[int]) -> None:
        """Mostly one listed note has changed, and 100,000 others need not be filtered again."""
        if len(changed) != 1 or (note_id := min(changed)) not in self.ids:
            self.reload()
        elif note_ids(self._session.project, replace(self.wanted, note_id=note_id)):
            self._show(self.ids)
        else:
            self._show([each for each in self.ids if each != note_id])

    def _sort_new_notes(self) -> None:
        """One sort at a time, as an import brings notes faster than a large project is sorted."""
        if self._has_new_notes and not (self.useful_first or self._is_ranking):
            self._rank()

    def _settle(self) -> None:
        self.reload()
        self._sort_new_notes()
        if self._session.review is None and self.ids:
            self._session.open_note(self.next_unfinished() or self.ids[0])
            self.opened_first.emit()


def _among(listed: list[int], chosen: Sequence[int]) -> list[int]:
    """What a filter hides is not selected, so that nothing unseen is removed."""
    kept = list(filter(set(chosen).__contains__, listed)) if chosen else []
    return kept if len(kept) > 1 else []
