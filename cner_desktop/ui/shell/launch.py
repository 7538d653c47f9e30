"""Starts Qt and shows the window."""

import gc
import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from cner_desktop.app.host.prompts import APP_TITLE
from cner_desktop.project.preferences import APP_NAME, Preferences
from cner_desktop.ui.shell.window import MainWindow
from cner_desktop.ui.widgets.theme import apply_theme
from cner_resources import icon


def run_window(project: Path | None, *, demo: bool = False) -> int:
    application = QApplication([APP_NAME])
    window = start(application, project, demo=demo)
    sys.excepthook = _Hook(window)
    # Every edit is saved already, so Ctrl+C may end the program at once.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    return application.exec()


def start(application: QApplication, project: Path | None, *, demo: bool = False) -> MainWindow:
    # Each call into Qt or SQLite gives a busy background thread a turn, by default of 5 ms.
    sys.setswitchinterval(0.0005)
    application.setApplicationName(APP_TITLE)
    application.setDesktopFileName(APP_NAME)
    application.setWindowIcon(QIcon(str(icon())))
    preferences = Preferences.load()
    apply_theme(preferences.theme)
    window = MainWindow(preferences)
    window.show()
    # What is loaded by now lasts, and looking through it for garbage would stall an edit.
    gc.freeze()
    gc.enable()
    with window.application.host.explained():
        if demo:
            window.application.open_demo()
        elif project is not None:
            window.application.open_project(project)
    return window


class _Hook:
    """Shows an error that escaped, and prints nothing: its message may quote a note."""

    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._showing = False

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        # An error in painting would otherwise raise a dialog for every repaint.
        if not self._showing:
            self._showing = True
            try:
                self._window.application.host.show_failure(error)
            finally:
                self._showing = False
