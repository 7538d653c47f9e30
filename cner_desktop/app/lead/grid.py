"""The grid of notes by people: its filters, its rows, and the way from a cell to that work."""

from collections.abc import Callable
from typing import NamedTuple

from cner_desktop.app.events import Event
from cner_desktop.app.lead.switch import Switch
from cner_desktop.app.lead.tracker import Tracker
from cner_desktop.app.session import Session
from cner_desktop.project.names import GOLD
from cner_desktop.project.review.notes import NoteFilter, note_ids
from cner_desktop.project.team.progress import (
    UNTOUCHED,
    Part,
    Progress,
    Stage,
    State,
    note_names,
    read_progress,
)

_ROWS_A_PAGE = 60
# Each is given a note, and the parts in it of the chosen person, or of everyone.
FILTERS: dict[str, Callable[[Progress, list[Part]], bool]] = {
    "All notes": lambda note, parts: True,
    "Gold": lambda note, parts: note.state is State.GOLD,
    "Disputed": lambda note, parts: note.state is State.DISPUTED,
    "Waiting for a version": lambda note, parts: note.state is State.WAITING,
    "Flagged": lambda note, parts: any(each.flagged for each in parts),
    "Finished": lambda note, parts: any(each.stage is Stage.FINISHED for each in parts),
    "Started": lambda note, parts: any(each.stage is Stage.STARTED for each in parts),
    "Dealt, not started": lambda note, parts: any(each.stage is Stage.DEALT for each in parts),
    "Not dealt or begun": lambda note, parts: note.state is State.NEW,
}
_ALL = next(iter(FILTERS))


class GridRow(NamedTuple):
    note_id: int
    name: str
    progress: Progress


class Grid:
    """Rows are read a page at a time, and do not wait for the tracker to have read them all."""

    def __init__(self, session: Session, tracker: Tracker, switch: Switch) -> None:
        self._project = session.project
        self._tracker, self._switch = tracker, switch
        self._kind, self._words = _ALL, ""
        self._person: str | None = None
        self._rows: dict[int, GridRow] = {}
        self.ids: list[int] = []
        # The annotators, each of whom has a column.
        self.people: list[str] = []
        self.changed = Event[()]()
        self.reload()

    def filter_by(self, kind: str = _ALL, person: str | None = None, words: str = "") -> None:
        """`kind` is one of `FILTERS`. With a person, only their notes are listed."""
        self._kind, self._person, self._words = kind, person, words
        self.reload()

    def reload(self) -> None:
        totals, notes = self._tracker.totals, self._tracker.notes
        self.people = list(totals.people) if totals else self._project.people()
        ids = note_ids(self._project, NoteFilter(words=self._words))
        if self._kind != _ALL or self._person is not None:
            wanted = set(filter(self._is_wanted, {UNTOUCHED, *notes.values()})) if totals else ()
            ids = [each for each in ids if notes.get(each, UNTOUCHED) in wanted]
        self.ids, self._rows = ids, {}
        self.changed.emit()

    def _is_wanted(self, note: Progress) -> bool:
        parts = [part for who, part in note.parts.items() if self._person in (None, who)]
        return (self._person is None or bool(parts)) and FILTERS[self._kind](note, parts)

    def row(self, position: int) -> GridRow:
        if self.ids[position] not in self._rows:
            first, tracker = position - position % _ROWS_A_PAGE, self._tracker
            page = self.ids[first : first + _ROWS_A_PAGE]
            notes = tracker.notes if tracker.totals else read_progress(self._project, page)
            names = note_names(self._project, page)
            tracker.compare_first(page)
            for each in page:
                self._rows[each] = GridRow(each, names.get(each, ""), notes.get(each, UNTOUCHED))
        return self._rows[self.ids[position]]

    def open(self, position: int, person: str | None) -> None:
        """That person's version of the note, or its gold."""
        if person is None or person == GOLD:
            self._switch.show_gold(self.ids[position])
        else:
            self._switch.show_person(person, self.ids[position])
