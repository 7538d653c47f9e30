"""Makes backups while the user works, and watches for another file in the project's place."""

from contextlib import suppress
from datetime import timedelta
from functools import partial

from cner_desktop.app.events import Event
from cner_desktop.app.session import Session
from cner_desktop.project.errors import ProjectError, ReplacedProjectError
from cner_desktop.project.records.changes import Change
from cner_desktop.project.storage.backups import INTERVAL

_TOPIC = "backup"
_BACKUP_LOOK_MILLISECONDS = 5 * 60 * 1000
_FILE_LOOK_MILLISECONDS = 1000
_SETTLING_MILLISECONDS = 3000


class Safekeeper:
    def __init__(self, session: Session) -> None:
        self._session, self._guard = session, session.project.guard
        self._is_on = False
        # The project must be opened again.
        self.replaced = Event[()]()
        timer, routine = session.scheduler.timer, partial(self._back_up, INTERVAL)
        self._backups = timer(_BACKUP_LOOK_MILLISECONDS, routine, repeats=True)
        # An import or a merge is too large to be held in memory until the next backup is due.
        self._after_bulk = timer(_SETTLING_MILLISECONDS, self._back_up)
        self._looks = timer(_FILE_LOOK_MILLISECONDS, self._look, repeats=True)
        session.changed.connect(self._follow)

    def begin(self) -> None:
        self._is_on = True
        self._guard.listeners.append(partial(self._session.scheduler.post, self._look))
        self._back_up()
        self._backups.start()
        self._looks.start()

    def end(self) -> None:
        """With a backup of what has been done since the last."""
        was_on, self._is_on = self._is_on, False
        self._guard.listeners.clear()
        # That of a large project takes seconds.
        with self._session.scheduler.blocking():
            failure = self._attempt(timedelta()) if was_on else ""
        if failure:
            self._guard.close()
            saved = "Your work is safe in a backup, which File ▸ Restore a backup opens."
            outcome = saved if self._guard.is_replaced else "No backup was made."
            self._session.host.tell(outcome, failure)

    def _follow(self, change: Change) -> None:
        if change.everything and self._is_on:
            self._after_bulk.start()

    def _look(self) -> None:
        """Not behind a dialog, which may be at work on the project."""
        if not self._is_on or self._session.host.is_asking:
            return
        if not self._guard.is_replaced:
            # A file that is out of reach is for the next edit to report.
            with suppress(ProjectError):
                self._guard.confirm()
        if self._guard.is_replaced:
            self._is_on = False
            self.replaced.emit()

    def _back_up(self, at_most_every: timedelta = timedelta()) -> None:
        self._session.scheduler.in_background(partial(self._attempt, at_most_every), self._report)

    def _attempt(self, at_most_every: timedelta) -> str:
        """Returns why it failed, if it did."""
        try:
            self._guard.back_up(at_most_every=at_most_every)
        except ReplacedProjectError:
            return ""
        except ProjectError as error:
            return str(error)
        return ""

    def _report(self, failure: str) -> None:
        self._session.notices.withdraw(_TOPIC)
        if failure:
            self._session.notices.post(_TOPIC, failure, warning=True)
