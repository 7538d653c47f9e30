"""Keeps the unfinished notes supplied with the current model's suggestions."""

from functools import partial
from itertools import islice

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from cner_desktop.jobs import suggesting
from cner_desktop.jobs.child import Failed
from cner_desktop.project.corpus.models import current_model
from cner_desktop.project.errors import ProjectError
from cner_desktop.project.records.edits import Change
from cner_desktop.project.review.notes import note_texts
from cner_desktop.project.review.suggestions import awaiting_suggestions
from cner_desktop.project.storage import tables
from cner_desktop.ui.background import JobWatcher
from cner_desktop.ui.failures import show_report
from cner_desktop.ui.notices import Notices
from cner_desktop.ui.session import Session
from cner_desktop.ui.status import Activity

_TOPIC = "suggestions"
# Few enough that a newly opened note waits well under a second for its turn.
_NOTES_AT_ONCE = 8
_PATIENCE_SECONDS = 600
_SETTLING_MILLISECONDS = 300


class Suggester(QObject):
    caught_up = Signal()

    def __init__(self, owner: QWidget, session: Session, notices: Notices) -> None:
        super().__init__(owner)
        self._owner, self._session, self._notices = owner, session, notices
        self._project = session.project
        self._model = current_model(self._project)
        self._device = "auto"
        # In order, and quick to look a note up in.
        self._pending: dict[int, None] = {}
        self._done = 0
        self._sent: list[int] = []
        self.activity = Activity("Suggesting")
        self.watcher = JobWatcher(self, patience_seconds=_PATIENCE_SECONDS)
        self.watcher.message.connect(self._store)
        self.watcher.failed.connect(self._fail)
        self._soon = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._soon.timeout.connect(self.catch_up)
        session.changed.connect(self._follow)

    @property
    def is_running(self) -> bool:
        return self.watcher.job is not None or self._soon.isActive()

    @property
    def is_awaited(self) -> bool:
        """Whether the open note is about to get suggestions that the user would see."""
        session = self._session
        is_bare = not (session.blind or session.is_adjudicating or session.note.suggestions)
        return is_bare and self.watcher.job is not None and session.note.note_id in self._pending

    def catch_up(self) -> None:
        if self._project.read_only or _TOPIC in self._notices.shown:
            return
        self._pending = dict.fromkeys(awaiting_suggestions(self._project))
        if self._pending and self.watcher.job is None:
            self._done = 0
            self.watcher.start(suggesting.WORK, self._model.folder, self._device)
            self._send()

    def stop(self) -> None:
        self.watcher.stop()
        self._soon.stop()
        self.activity.hide()

    def _follow(self, change: Change) -> None:
        if not change.touches(tables.state):
            return
        if (model := current_model(self._project)).id != self._model.id:
            self._model = model
            self.stop()
            self._notices.withdraw(_TOPIC)
        if not self._soon.isActive():
            self._soon.start()

    def _send(self) -> None:
        review, job = self._session.review, self.watcher.job
        if job is None:
            return
        if not self._pending:
            self.watcher.stop()
            self.activity.hide()
            self.caught_up.emit()
            return
        is_open = review is not None and review.note_id in self._pending
        self._sent = (
            [review.note_id] if review and is_open else [*islice(self._pending, _NOTES_AT_ONCE)]
        )
        job.send(note_texts(self._project, self._sent))
        total = self._done + len(self._pending)
        self.activity.report(f"Suggesting: {self._done:,} of {total:,}", self._done / total)

    def _store(self, answer: suggesting.Answer) -> None:
        try:
            suggesting.SuggestionQueue(self._project).save(answer)
        except ProjectError as error:
            self._fail(Failed(str(error)))
            return
        for note_id in self._sent:
            self._pending.pop(note_id, None)
        self._done += len(self._sent)
        self._send()

    def _fail(self, failure: Failed) -> None:
        self.stop()
        if failure.may_retry:
            self._device = "cpu"
        answers = {"Try again": self.catch_up, "Dismiss": lambda: None}
        if failure.report:
            answers["Report…"] = partial(show_report, self._owner, failure.report)
        message = f"Suggesting has stopped. {failure.message} Your work is safe."
        self._notices.post(_TOPIC, message, answers, warning=True)
