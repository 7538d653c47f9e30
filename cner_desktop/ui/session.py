"""What the window's parts share while a project is open. They talk through its signals."""

from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from cner_desktop.project.errors import EditRefusedError, ProjectError
from cner_desktop.project.names import GOLD
from cner_desktop.project.preferences import Preferences
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Change, Place
from cner_desktop.project.review.review import MarkIndex, Review
from cner_desktop.project.storage import tables
from cner_desktop.project.team.adjudication import Adjudication
from cner_model import Entity


class Session(QObject):
    # A `Change` has been committed, and the open note has caught up with it.
    changed = Signal(object)
    # Another note is open, or none.
    note_opened = Signal()
    # The open note's spans, status or look are different.
    marks_changed = Signal()
    # The user should be shown this `Place` in the open note.
    revealed = Signal(object)
    annotator_changed = Signal()
    # A passing remark, for the status bar.
    said = Signal(str)
    # A change may be announced on any thread; this brings it to the window's.
    _announced = Signal(object)

    def __init__(self, project: Project, preferences: Preferences) -> None:
        super().__init__()
        self.project = project
        self.preferences = preferences
        self.labels = project.labels()
        self.review: Review | None = None
        # The notes to work on, where that is not all of them.
        self.scope: list[int] | None = None
        self._chose_blind = bool(project.recall("blind"))
        self._index: MarkIndex | None = None
        self._announced.connect(self._follow)
        project.listeners.append(self._announced.emit)

    @property
    def note(self) -> Review:
        if self.review is None:
            raise EditRefusedError("Open a note first.")
        return self.review

    @property
    def blind(self) -> bool:
        dealt_blind = self.review is not None and self.review.dealt_blind
        return (self._chose_blind or dealt_blind) and not self.is_adjudicating

    @property
    def is_adjudicating(self) -> bool:
        return self.project.annotator == GOLD

    @property
    def index(self) -> MarkIndex:
        """The open note's spans that the user may see."""
        if self._index is None:
            marks: list[Entity] = []
            if self.review is not None:
                marks = self.review.annotations if self.blind else self.review.marks
            self._index = MarkIndex(marks, in_order=True)
        return self._index

    @property
    def open_suggestions(self) -> list[Entity]:
        return [mark for mark in self.index.marks if not mark.is_confirmed]

    def is_doubtful(self, mark: Entity) -> bool:
        limit = self.preferences.doubtful_below
        return not mark.is_confirmed and mark.score is not None and mark.score < limit

    def open_note(self, note_id: int | None) -> None:
        kind = Adjudication if self.is_adjudicating else Review
        self.review = None if note_id is None else kind(self.project, note_id)
        self._index = None
        self.note_opened.emit()
        self.refresh()

    def go_to(self, place: Place) -> None:
        if self.review is None or self.review.note_id != place.note_id:
            self.open_note(place.note_id)
        if place.start < place.end:
            self.revealed.emit(place)

    def set_blind(self, blind: bool) -> None:
        self._chose_blind = blind
        self.remember("blind", blind)
        self.refresh()

    def work_as(self, name: str) -> None:
        """Shows that person's work. The last one's edits can no longer be undone."""
        self.project.user = name
        self._show_work_of(name, None)
        self.open_note(self.review.note_id if self.review else None)

    def adjudicate(self, note_ids: list[int]) -> None:
        self.open_note(None)
        self._show_work_of(GOLD, note_ids)

    def _show_work_of(self, annotator: str, scope: list[int] | None) -> None:
        self.project.annotator, self.scope = annotator, scope
        self.project.forget_undo()
        self.annotator_changed.emit()
        self.project.announce(Change("Change the annotator", everything=True))

    def remember(self, name: str, value: object) -> None:
        """For conveniences, whose loss is not worth interrupting anyone for."""
        with suppress(ProjectError):
            self.project.remember(name, value)

    def refresh(self) -> None:
        self._index = None
        if self.review is not None:
            self.review.hides_suggestions = self.blind
        self.marks_changed.emit()

    def _follow(self, change: Change) -> None:
        if change.touches(tables.labels):
            self.labels = self.project.labels()
        if self.review is not None:
            try:
                if change.touches(tables.notes):
                    self.review.reload()
                    self.refresh()
                elif self.review.apply(change):
                    self.refresh()
            except EditRefusedError:
                self.open_note(None)
        self.changed.emit(change)
