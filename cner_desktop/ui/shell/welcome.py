"""The first screen: a way to start, and the projects that were open lately."""

from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QTableWidgetItem, QWidget

from cner_desktop.app.application import Application
from cner_desktop.app.commands.file import NEW_WITH_SCHEME
from cner_desktop.app.host.prompts import APP_TITLE
from cner_desktop.ui.widgets.commands import Commands
from cner_desktop.ui.widgets.controls import button, choice, label
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.prompts import explained
from cner_desktop.ui.widgets.tables import set_rows, table
from cner_resources import icon

_FROM_FILES = "That of the first files, or else problems, tests and treatments"


class Welcome(QWidget):
    def __init__(self, application: Application, commands: Commands) -> None:
        super().__init__()
        self._application = application
        self._paths: list[Path] = []
        picture = label()
        picture.setPixmap(QIcon(str(icon())).pixmap(72, 72))
        purpose = "Mark problems, tests, treatments or your own labels in clinical notes."
        names = column(None, label(APP_TITLE, "title"), label(purpose, "muted"), None)
        names.setSpacing(2)
        schemes = (each for each in commands.records.values() if each.menu == NEW_WITH_SCHEME)
        self._scheme = choice(
            "A new project's scheme",
            [(_FROM_FILES, "new"), *((each.title.rstrip("…"), each.id) for each in schemes)],
        )
        scheme = row(label("A new project's scheme:"), self._scheme)
        scheme.setStretch(1, 1)
        starts = row(
            button("Try the demo", commands["demo"].trigger, primary=True),
            button("New project…", lambda: commands[self._scheme.currentData()].trigger()),
            button("Open a project…", commands["open"].trigger),
            None,
        )
        self._recent_heading = label("Recent projects", "heading")
        self._recent = table("Recent projects", ["Project", "Folder"])
        self._recent.horizontalHeader().hide()
        self._recent.itemClicked.connect(self._open)
        self._recent.itemActivated.connect(self._open)
        promise = "Or drop notes or a project here. Your notes never leave this computer."
        card = QFrame()
        card.setMinimumWidth(640)
        card.setProperty("role", "card")
        heading = row(picture, names, None)
        heading.setSpacing(18)
        parts = heading, starts, scheme, label(promise, "muted")
        column(*parts, self._recent_heading, self._recent, on=card, margin=36).setSpacing(16)
        column(None, row(None, card, None), None, on=self)

    def refresh(self) -> None:
        self._paths = list(map(Path, self._application.preferences.recent))
        set_rows(self._recent, [[path.stem, str(path.parent)] for path in self._paths])
        self._recent.setFixedHeight(self._recent.verticalHeader().length() + 2)
        for part in (self._recent, self._recent_heading):
            part.setVisible(bool(self._paths))

    def _open(self, item: QTableWidgetItem) -> None:
        if not self._application.has_project:
            with explained(self):
                self._application.open_project(self._paths[item.row()])
