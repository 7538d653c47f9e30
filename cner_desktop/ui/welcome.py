"""The first screen: a way to start, and the projects that were open lately."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QTableWidgetItem, QWidget

from cner_desktop.ui import opening
from cner_desktop.ui.dialogs import APP_TITLE
from cner_desktop.ui.failures import explained
from cner_desktop.ui.widgets import button, column, label, row, set_rows, table
from cner_resources import icon

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow


class Welcome(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window = window
        self._paths: list[Path] = []
        picture = label()
        picture.setPixmap(QIcon(str(icon())).pixmap(72, 72))
        purpose = "Mark problems, tests and treatments in clinical notes."
        names = column(None, label(APP_TITLE, "title"), label(purpose, "muted"), None)
        names.setSpacing(2)
        starts = row(
            button("Try the demo", window.menus["demo"].trigger, primary=True),
            button("New project…", window.menus["new"].trigger),
            button("Open a project…", window.menus["open"].trigger),
            None,
        )
        self._recent_heading = label("Recent projects", "heading")
        self.recent = table("Recent projects", ["Project", "Folder"])
        self.recent.horizontalHeader().hide()
        self.recent.itemClicked.connect(self._open)
        self.recent.itemActivated.connect(self._open)
        promise = "Or drop notes or a project here. Your notes never leave this computer."
        card = QFrame()
        card.setMinimumWidth(640)
        card.setProperty("role", "card")
        heading = row(picture, names, None)
        heading.setSpacing(18)
        parts = heading, starts, label(promise, "muted"), self._recent_heading, self.recent
        column(*parts, on=card, margin=36).setSpacing(16)
        column(None, row(None, card, None), None, on=self)

    def refresh(self) -> None:
        self._paths = list(map(Path, self._window.preferences.recent))
        set_rows(self.recent, [[path.stem, str(path.parent)] for path in self._paths])
        self.recent.setFixedHeight(self.recent.verticalHeader().length() + 2)
        for part in (self.recent, self._recent_heading):
            part.setVisible(bool(self._paths))

    def _open(self, item: QTableWidgetItem) -> None:
        if not self._window.has_project:
            with explained(self):
                opening.open_project(self._window, self._paths[item.row()])
