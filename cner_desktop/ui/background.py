"""Work that the window must not wait for: on a thread, or in a child process."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from cner_desktop.jobs.child import Done, Failed, Job
from cner_desktop.ui.dialogs import APP_TITLE
from cner_desktop.ui.failures import explained
from cner_desktop.ui.widgets import button, column, label, row

Result = TypeVar("Result")
_POLL_MILLISECONDS = 15
# Messages are handled for this long at a time, and then keys and repaints have their turn.
_TURN_SECONDS = 0.02


def in_background(
    owner: QWidget, work: Callable[[], Result], then: Callable[[Result], object]
) -> None:
    """`then` runs on the window's thread, unless `owner` has gone. A failure is shown."""
    _when_over(owner, work, lambda future: then(future.result()))


def behind_dialog(
    owner: QWidget,
    message: str,
    work: Callable[[], Result],
    then: Callable[[Result], object],
    *,
    cancel: Callable[[], object] | None = None,
) -> None:
    """For work that writes, or during which the project must stay open and as it is."""
    dialog = _Busy(owner, message, cancel)
    dialog.show()

    def over(future: Future[Result]) -> None:
        dialog.accept()
        dialog.deleteLater()
        then(future.result())

    _when_over(owner, work, over)


def _when_over(
    owner: QWidget, work: Callable[[], Result], over: Callable[[Future[Result]], object]
) -> None:
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    def look() -> None:
        if future.done():
            timer.stop()
            timer.deleteLater()
            with explained(owner):
                over(future)

    timer = QTimer(owner, interval=_POLL_MILLISECONDS)
    timer.timeout.connect(look)
    timer.start()
    threading.Thread(target=run, daemon=True).start()


class _Busy(QDialog):
    def __init__(self, parent: QWidget, message: str, cancel: Callable[[], object] | None) -> None:
        super().__init__(parent, modal=True)
        self._cancel = cancel
        self.setWindowTitle(APP_TITLE)
        self.setWindowFlag(Qt.WindowType.WindowCloseButtonHint, False)
        self.setMinimumWidth(360)
        bar = QProgressBar(maximum=0, textVisible=False)
        layout = column(label(message, wrap=True), bar, on=self, margin=18)
        if cancel is not None:
            layout.addLayout(row(None, button("Cancel", cancel)))

    def reject(self) -> None:
        """It closes when the work ends, and no sooner."""
        if self._cancel is not None:
            self._cancel()


class JobWatcher(QObject):
    """Runs one job at a time, and turns its messages into signals."""

    message = Signal(object)
    done = Signal(object)
    # With a `Failed`.
    failed = Signal(object)

    def __init__(self, parent: QObject, *, patience_seconds: float) -> None:
        """A job that says nothing for `patience_seconds` is taken to have hung."""
        super().__init__(parent)
        self.job: Job | None = None
        self.patience_seconds = patience_seconds
        self._last_look = 0.0
        self._silent_seconds = 0.0
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._look)

    def start(self, work: str, *arguments: Any) -> None:
        self.stop()
        self.job = Job(work, *arguments)
        self._last_look, self._silent_seconds = time.monotonic(), 0.0
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        job, self.job = self.job, None
        if job is not None:
            job.stop()

    def _look(self) -> None:
        began = time.monotonic()
        # A long gap between looks is a laptop asleep, which is no fault of the job's.
        self._silent_seconds += min(began - self._last_look, 1.0)
        self._last_look = began
        for message in self.job.messages() if self.job else ():
            self._silent_seconds = 0.0
            self._deliver(message)
            if time.monotonic() - began > _TURN_SECONDS:
                break
        if self.job is not None and self._silent_seconds > self.patience_seconds:
            self._deliver(Failed("It stopped responding.", may_retry=True))

    def _deliver(self, message: object) -> None:
        if isinstance(message, Done):
            self.stop()
            self.done.emit(message.result)
        elif isinstance(message, Failed):
            self.stop()
            self.failed.emit(message)
        else:
            self.message.emit(message)
