"""The project's notes as they are filtered and ordered, and the way from one to the next."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from cner_desktop.app.events import Event
from cner_desktop.app.session import Session
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.kinds import Topic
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
        self.ids: list[int] = []
        self._ranked: list[int] = []
        self._rows: dict[int, NoteRow] = {}
        # The listed notes, or what their rows say, are different.
        self.changed = Event[()]()
        # No note was open, and the list has opened one.
        self.opened_first = Event[()]()
        # For typing and for imports, each of which changes the list many times a second.
        self._soon = session.scheduler.timer(_SETTLING_MILLISECONDS, self._settle)
        session.annotator_changed.connect(self.reload)
        session.scheme_changed.connect(self._forget_removed_label)
        session.changed.connect(self._follow)
        self.reload()
        self.rank_again()

    def filter_by_status(self, title: str) -> None:
        """One of `STATUS_FILTERS`."""
        kind = STATUS_FILTERS[title]
        self.wanted = replace(self.wanted, statuses=kind.statuses, flagged=kind.flagged)
        self.reload()

    def filter_by_label(self, label_id: str | None) -> None:
        self.wanted = replace(self.wanted, label_id=label_id)
        self.reload()

    def filter_by_words(self, words: str) -> None:
        """Once the typing pauses."""
        self.wanted = replace(self.wanted, words=words)
        self._soon.start()

    def put_useful_first(self, useful_first: bool) -> None:
        self.useful_first = useful_first
        self._session.remember("useful_first", useful_first)
        self.rank_again()

    def rank_again(self) -> None:
        def show(ranked: list[int]) -> None:
            self._ranked = ranked if self.useful_first else []
            self.reload()

        if self.useful_first:
            work = partial(most_useful_first, self._session.project)
            self._session.scheduler.in_background(work, show)
        elif self._ranked:
            show([])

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
        return counts[Status.FINISHED], len(scope) if scope else sum(counts.values())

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
        finished = set(note_ids(self._session.project, STATUS_FILTERS["Finished"]))
        return next((each for each in self._others() if each not in finished), None)

    def _others(self) -> Iterator[int]:
        ids, position = self.ids, self.position
        return iter(ids) if position is None else chain(ids[position + 1 :], ids[:position])

    def _show(self, ids: list[int]) -> None:
        self.ids, self._rows = ids, {}
        self.changed.emit()

    def _forget_removed_label(self) -> None:
        if self.wanted.label_id not in {label.id for label in self._session.labels}:
            self.wanted = replace(self.wanted, label_id=None)

    def _follow(self, change: Change) -> None:
        if change.everything:
            if not self._soon.is_running:
                self._soon.start()
        elif Topic.NOTES in change or Topic.SCHEME in change:
            self.reload()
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

    def _settle(self) -> None:
        self.reload()
        if self._session.review is None and self.ids:
            self._session.open_note(self.next_unfinished() or self.ids[0])
            self.opened_first.emit()
