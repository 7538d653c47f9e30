"""Keeps up with where every note of a team's project stands."""

from collections.abc import Iterable
from functools import partial

from cner_desktop.app.events import Event
from cner_desktop.app.session import ANOTHER_VIEW, Session
from cner_desktop.project.people import handed_to, is_team
from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.kinds import Topic
from cner_desktop.project.team.progress import (
    Progress,
    State,
    Totals,
    compared,
    count_notes,
    read_progress,
    uncompared,
)

_SETTLING_MILLISECONDS = 100
_COMPARED_AT_ONCE = 200
# When more notes than this change together, all are read again in the background.
_MOST_AT_ONCE = 5
_OF_ANY_NOTE = (Topic.SCHEME, Topic.NOTES, Topic.STATE, Topic.CONFLICTS)
Notes = dict[int, Progress]


class Tracker:
    def __init__(self, session: Session) -> None:
        self._session, self._project = session, session.project
        self.is_team = False
        # Those that anyone has.
        self.notes: Notes = {}
        # None until the project has been read.
        self.totals: Totals | None = None
        self.changed = Event[()]()
        self._count = 0
        self._to_compare: list[int] = []
        # While a reading is under way, the notes that have been read afresh since it began.
        self._newer: set[int] | None = None
        self._soon = session.scheduler.timer(_SETTLING_MILLISECONDS, self.read_all)
        session.changed.connect(self._follow)

    @property
    def is_running(self) -> bool:
        return self._soon.is_running or self._newer is not None

    def read_all(self) -> None:
        self._soon.stop()
        self._newer = None
        if self._look_for_team():
            self._newer = newer = set[int]()
            work = partial(_read, self._project)
            self._session.scheduler.in_background(work, partial(self._take_all, newer))

    def compare_first(self, note_ids: Iterable[int]) -> None:
        """For the notes that the user is looking at."""
        self._to_compare[:0] = filter(self._needs_comparing, note_ids)

    def _needs_comparing(self, note_id: int) -> bool:
        return note_id in self.notes and self.notes[note_id].state is State.COMPARING

    def _has_team(self) -> bool:
        """A hand-out is one person's, whatever else has been put in it."""
        return is_team(self._project) and not handed_to(self._project)

    def _look_for_team(self) -> bool:
        was_team = self.is_team
        self.is_team = self._has_team()
        if self.is_team != was_team:
            self.notes, self.totals = {}, None
            self.changed.emit()
            # Other actions are available now.
            self._session.refresh()
        return self.is_team

    def _follow(self, change: Change) -> None:
        if change is ANOTHER_VIEW:
            # Under another name, the user may have become one of a team, or be alone.
            if self.is_team != self._has_team():
                self.read_all()
            return
        note_ids = {each.note_id for each in change.standings}
        if len(note_ids) > _MOST_AT_ONCE or any(topic in change for topic in _OF_ANY_NOTE):
            self._newer = None
            if self._look_for_team():
                self._soon.start()
        elif note_ids and self.is_team:
            self._read_again(note_ids)
            if self._newer is not None:
                self._newer |= note_ids
            self._tell()

    def _read_again(self, note_ids: set[int]) -> None:
        fresh = compared(self._project, read_progress(self._project, sorted(note_ids)))
        for note_id in note_ids - fresh.keys():
            self.notes.pop(note_id, None)
        self.notes |= fresh

    def _take_all(self, newer: set[int], read: tuple[Notes, int]) -> None:
        if newer is self._newer:
            self.notes, self._count = read
            self.totals = Totals(*read)
            self._to_compare = uncompared(self.notes)
            self._take_some(newer, {})

    def _take_some(self, newer: set[int], notes: Notes) -> None:
        if newer is not self._newer:
            return
        self.notes |= notes
        self._read_again(newer)
        self._to_compare = list(filter(self._needs_comparing, self._to_compare))
        self._newer = None
        if batch := {id: self.notes[id] for id in self._to_compare[:_COMPARED_AT_ONCE]}:
            self._newer = newer = set[int]()
            work = partial(compared, self._project, batch)
            self._session.scheduler.in_background(work, partial(self._take_some, newer))
        self._tell()

    def _tell(self) -> None:
        if self.totals is not None:
            self.totals = Totals(self.notes, self._count)
            self.changed.emit()


def _read(project: Project) -> tuple[Notes, int]:
    """With a first batch compared, which in most projects is all."""
    notes = read_progress(project)
    first = {id: notes[id] for id in uncompared(notes)[:_COMPARED_AT_ONCE]}
    return notes | compared(project, first), count_notes(project)
