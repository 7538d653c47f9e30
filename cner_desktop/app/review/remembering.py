"""Keeps the memory of phrases in step with the user's work, and the open note with the memory."""

from functools import partial

from cner_desktop.app.session import ANOTHER_VIEW, Session
from cner_desktop.project.names import GOLD
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.kinds import Topic
from cner_desktop.project.review import memory
from cner_model.text.phrases import PhraseMemory

_PAUSE_MILLISECONDS = 400
# In characters. A longer note waits for a pause, so that its keys stay quick.
_LONGEST_AT_ONCE = 20_000
# When more notes than this change together, all are read again in the background.
_MOST_AT_ONCE = 5


class Remembering:
    def __init__(self, session: Session) -> None:
        self._session, self._project = session, session.project
        self.is_on = memory.is_remembering(self._project)
        self._changed_notes: set[int] = set()
        # While a whole memory is being read, the notes that have changed since that began.
        self._changed_meanwhile: set[int] | None = None
        self._pause = session.scheduler.timer(_PAUSE_MILLISECONDS, self._catch_up)
        self._settling = session.scheduler.timer(_PAUSE_MILLISECONDS, self.read_all)
        session.changed.connect(self._follow)
        self._annotator = self._project.annotator
        session.annotator_changed.connect(self._follow_annotator)

    @property
    def is_running(self) -> bool:
        timers = self._pause.is_running or self._settling.is_running
        return timers or self._changed_meanwhile is not None

    def switch(self, on: bool) -> None:
        memory.set_remembering(self._project, on)
        self.is_on = on
        self._start_afresh()

    def read_all(self) -> None:
        self._changed_meanwhile = None
        if self._is_wanted:
            self._session.memory = self._session.memory or PhraseMemory()
            self._changed_meanwhile = since = set[int]()
            work = partial(memory.memory_of, self._project, self._project.annotator)
            self._session.scheduler.in_background(work, partial(self._take, since))

    @property
    def _is_wanted(self) -> bool:
        return self.is_on and self._project.annotator != GOLD

    def _follow_annotator(self) -> None:
        """A look at other work leaves the memory as it is."""
        if self._annotator != self._project.annotator:
            self._annotator = self._project.annotator
            self._start_afresh()

    def _start_afresh(self) -> None:
        self._session.memory = None
        self.read_all()
        self._catch_up()

    def _take(self, since: set[int], read: PhraseMemory) -> None:
        if since is self._changed_meanwhile:
            self._session.memory, self._changed_meanwhile = read, None
            self._changed_notes |= since
            self._catch_up()

    def _follow(self, change: Change) -> None:
        if change is ANOTHER_VIEW or not self._is_wanted:
            return
        notes = {each.note_id for each in change.rows if each.note_id is not None}
        if Topic.SCHEME in change or len(notes) > _MOST_AT_ONCE:
            self._settling.start()
        elif notes:
            self._changed_notes |= notes
            if self._changed_meanwhile is not None:
                self._changed_meanwhile |= notes
            review = self._session.review
            if review is not None and len(review.text) > _LONGEST_AT_ONCE:
                self._pause.start()
            else:
                self._catch_up()

    def _catch_up(self) -> None:
        session, project = self._session, self._project
        changed, self._changed_notes = self._changed_notes, set()
        if (phrases := session.memory) is not None:
            for note_id in sorted(changed):
                memory.learn_again(phrases, project, note_id, project.annotator, session.labels)
        review = session.review
        if review is not None and review.annotator == project.annotator != GOLD:
            review.memory = session.memory
            if review.recall_phrases():
                session.refresh()
