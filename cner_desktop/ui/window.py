"""The main window: the welcome screen or one project's workspace, under the menus."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.preferences import Preferences
from cner_desktop.project.project import Project
from cner_desktop.project.storage.folders import is_project
from cner_desktop.ui import opening
from cner_desktop.ui.actions import Needs
from cner_desktop.ui.dialogs import APP_TITLE
from cner_desktop.ui.failures import explained
from cner_desktop.ui.menus import Menus
from cner_desktop.ui.session import Session
from cner_desktop.ui.welcome import Welcome
from cner_desktop.ui.workspace import Workspace

_REMARK_MILLISECONDS = 8000
_SIZE = QSize(1400, 880)


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self._workspace: Workspace | None = None
        self.menus = Menus(self)
        self.welcome = Welcome(self)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self.setAcceptDrops(True)
        room = self.screen().availableSize()
        self.resize(_SIZE.boundedTo(room * 0.9))
        if self.size() != _SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(QByteArray.fromBase64(preferences.window.encode()))
        self._show_welcome()

    @property
    def has_project(self) -> bool:
        return self._workspace is not None

    @property
    def workspace(self) -> Workspace:
        if self._workspace is None:
            raise EditRefusedError("Open a project first.")
        return self._workspace

    @property
    def session(self) -> Session:
        return self.workspace.session

    @property
    def available(self) -> Needs:
        if self._workspace is None:
            return Needs.NOTHING
        has = Needs.PROJECT
        if self.session.review is not None:
            has |= Needs.NOTE
        return has if self.session.project.read_only else has | Needs.WRITING

    def show_project(self, project: Project) -> None:
        """Takes the project over, and closes it in the end."""
        self.close_project()
        session = Session(project, self.preferences)
        self._workspace = workspace = Workspace(session, self.menus)
        self._pages.setCurrentIndex(self._pages.addWidget(workspace))
        self.statusBar().addPermanentWidget(workspace.status)
        session.said.connect(lambda text: self.statusBar().showMessage(text, _REMARK_MILLISECONDS))
        session.note_opened.connect(self.statusBar().clearMessage)
        session.marks_changed.connect(self.menus.refresh)
        workspace.safekeeper.replaced.connect(self._open_again, Qt.ConnectionType.QueuedConnection)
        # Qt reads "[*]" as its own mark unless it is doubled.
        name = project.path.stem.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}{' (read-only)' * project.read_only} – {APP_TITLE}")
        self.preferences.note_opened(project.path)
        workspace.begin()
        self.menus.refresh()

    def may_close_project(self) -> bool:
        return self._workspace is None or self._workspace.may_close()

    def close_project(self) -> None:
        workspace, self._workspace = self._workspace, None
        if workspace is not None:
            workspace.end()
            self.statusBar().removeWidget(workspace.status)
            self._pages.removeWidget(workspace)
            workspace.status.deleteLater()
            workspace.deleteLater()
            self._show_welcome()

    def take_files(self, paths: list[Path]) -> None:
        """A project is opened. Anything else is imported, into a new project if none is open."""
        with explained(self):
            if len(paths) == 1 and is_project(paths[0]):
                opening.open_project(self, paths[0])
            elif self.has_project or opening.new_project(self):
                self.workspace.intake.add(paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_local_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = _local_paths(event.mimeData())
        # Later, or the program that the files came from would wait on our dialogs.
        QTimer.singleShot(0, self, lambda: self.take_files(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.may_close_project())
        if event.isAccepted():
            self.close_project()
            self.preferences.window = self.saveGeometry().toBase64().toStdString()
            self.preferences.save()

    def _open_again(self) -> None:
        if self.has_project:
            with explained(self):
                opening.open_replaced(self)

    def _show_welcome(self) -> None:
        self.setWindowTitle(APP_TITLE)
        self.statusBar().clearMessage()
        self.welcome.refresh()
        self.menus.refresh()


def _local_paths(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]
