"""Makes backups while the user works, and watches for another file in the project's place."""

from contextlib import suppress
from datetime import timedelta

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from cner_desktop.project.errors import ProjectError, ReplacedProjectError
from cner_desktop.project.records.edits import Change
from cner_desktop.project.storage.backups import INTERVAL
from cner_desktop.ui import dialogs
from cner_desktop.ui.background import in_background
from cner_desktop.ui.notices import Notices
from cner_desktop.ui.session import Session

_TOPIC = "backup"
_BACKUP_LOOK_MILLISECONDS = 5 * 60 * 1000
_FILE_LOOK_MILLISECONDS = 1000
_SETTLING_MILLISECONDS = 3000


class Safekeeper(QObject):
    # The project must be opened again.
    replaced = Signal()
    _noticed = Signal()

    def __init__(self, owner: QWidget, session: Session, notices: Notices) -> None:
        super().__init__(owner)
        self._owner, self._notices = owner, notices
        self._guard = session.project.guard
        self._is_on = False
        self._backups = QTimer(self, interval=_BACKUP_LOOK_MILLISECONDS)
        self._backups.timeout.connect(lambda: self._back_up(INTERVAL))
        # An import or a merge is too large to be held in memory until the next backup is due.
        self._after_bulk = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._after_bulk.timeout.connect(self._back_up)
        self._looks = QTimer(self, interval=_FILE_LOOK_MILLISECONDS)
        self._looks.timeout.connect(self._look)
        self._noticed.connect(self._look, Qt.ConnectionType.QueuedConnection)
        session.changed.connect(self._follow)

    def begin(self) -> None:
        self._is_on = True
        self._guard.listeners.append(self._noticed.emit)
        self._back_up()
        self._backups.start()
        self._looks.start()

    def end(self) -> None:
        """With a backup of what has been done since the last."""
        was_on, self._is_on = self._is_on, False
        self._guard.listeners.clear()
        # That of a large project takes seconds.
        QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
        try:
            failure = self._attempt(timedelta()) if was_on else ""
        finally:
            QApplication.restoreOverrideCursor()
        if failure:
            self._guard.close()
            saved = "Your work is safe in a backup, which `cner restore` makes a project of."
            outcome = saved if self._guard.is_replaced else "No backup was made."
            dialogs.tell(self._owner.window(), outcome, failure)

    def _follow(self, change: Change) -> None:
        if change.everything and self._is_on:
            self._after_bulk.start()

    def _look(self) -> None:
        """Not behind a dialog, which may be at work on the project."""
        if not self._is_on or QApplication.activeModalWidget() is not None:
            return
        if not self._guard.is_replaced:
            # A file that is out of reach is for the next edit to report.
            with suppress(ProjectError):
                self._guard.confirm()
        if self._guard.is_replaced:
            self._is_on = False
            self.replaced.emit()

    def _back_up(self, at_most_every: timedelta = timedelta()) -> None:
        in_background(self._owner, lambda: self._attempt(at_most_every), self._report)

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
        self._notices.withdraw(_TOPIC)
        if failure:
            self._notices.post(_TOPIC, failure, warning=True)
