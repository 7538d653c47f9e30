"""Works out the learning curve, and the model's errors on the finished notes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar

import msgspec

from cner_desktop.app.background.watcher import JobWatcher
from cner_desktop.app.events import Event
from cner_desktop.app.session import Session
from cner_desktop.jobs import model_errors
from cner_desktop.jobs.child import Failed
from cner_desktop.jobs.training import curve
from cner_desktop.project.corpus.documents import finished_documents
from cner_desktop.project.corpus.models import current_model
from cner_desktop.project.corpus.viewed import finished_on_show
from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import UNFINISHED, NoteFilter, note_ids
from cner_desktop.project.review.review import Status
from cner_desktop.project.team.progress import blind_notes
from cner_model import CnerError

_PATIENCE_SECONDS = 1800
_CURVE = "learning_curve"
_Result = TypeVar("_Result")


class Inquiry(Generic[_Result]):
    """A job that only reads, and its latest answer."""

    def __init__(
        self, session: Session, work: str, gather: Callable[[Project], tuple[Any, ...]]
    ) -> None:
        """`gather` gives the work's arguments. It runs in the background."""
        self._session, self._work, self._gather = session, work, gather
        self.result: _Result | None = None
        # Why the last run stopped, if it did.
        self.failure = ""
        # While it runs, the share that is done.
        self.done: float | None = None
        self.changed = Event[()]()
        self._token = object()
        self.watcher = JobWatcher(session.scheduler, patience_seconds=_PATIENCE_SECONDS)
        self.watcher.message.connect(self._advance)
        self.watcher.done.connect(self._take)
        self.watcher.failed.connect(self._fail)

    @property
    def is_running(self) -> bool:
        return self.done is not None

    def start(self) -> None:
        self.stop()
        self.failure = ""
        self._advance(0.0)
        self._session.scheduler.in_background(self._arguments, partial(self._launch, self._token))

    def stop(self) -> None:
        self._token = object()
        self.watcher.stop()
        self._advance(None)

    def _arguments(self) -> tuple[Any, ...] | Failed:
        try:
            return self._gather(self._session.project)
        except CnerError as error:
            return Failed(str(error))

    def _launch(self, token: object, arguments: tuple[Any, ...] | Failed) -> None:
        if token is not self._token:
            return
        if isinstance(arguments, Failed):
            self._fail(arguments)
        else:
            self.watcher.start(self._work, *arguments)

    def _advance(self, done: float | None) -> None:
        self.done = done
        self.changed.emit()

    def _take(self, result: _Result) -> None:
        self.result = result
        self.stop()

    def _fail(self, failure: Failed) -> None:
        self.failure = failure.message
        self.stop()
        if failure.report:
            self._session.host.show_report(failure.report)


class Analyst:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.errors = Inquiry[model_errors.ModelErrors](session, model_errors.WORK, self._to_check)
        self.curve = Inquiry[curve.LearningCurve](session, curve.WORK, _to_draw)
        with suppress(msgspec.ValidationError):
            self.curve.result = msgspec.convert(session.project.recall(_CURVE), curve.LearningCurve)
        self.curve.watcher.done.connect(self._keep)

    @property
    def is_running(self) -> bool:
        return self.errors.is_running or self.curve.is_running

    def stop(self) -> None:
        self.errors.stop()
        self.curve.stop()

    def _to_check(self, project: Project) -> tuple[Any, ...]:
        """Others' answers are kept from someone who is still at a note, or who works blind."""
        if project.view is not None:
            shown = finished_on_show(project, latest=model_errors.MOST_NOTES)
            notes = {note_id: replace(each, kept={}) for note_id, each in shown}
        else:
            notes = finished_documents(project, latest=model_errors.MOST_NOTES)
            hidden = UNFINISHED if self._session.blind else NoteFilter(statuses=(Status.STARTED,))
            for note_id in (*note_ids(project, hidden), *blind_notes(project)):
                notes.pop(note_id, None)
        if not notes:
            raise CnerError("No note is finished yet.")
        return current_model(project).folder, notes, project.labels().current_names()

    def _keep(self, drawn: curve.LearningCurve) -> None:
        self._session.remember(_CURVE, msgspec.to_builtins(drawn))


def _to_draw(project: Project) -> tuple[Any, ...]:
    notes = list(finished_documents(project).values())
    return (curve.plan_curve(notes, renamed=project.labels().current_names()),)
