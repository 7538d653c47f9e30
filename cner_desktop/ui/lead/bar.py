"""The strip above a team's project: whose work is on show, and how the whole stands."""

from PySide6.QtWidgets import QComboBox, QFrame

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.names import GOLD
from cner_desktop.ui.widgets.controls import ElidedLabel, button, choice, label, named, set_choices
from cner_desktop.ui.widgets.layouts import row
from cner_desktop.ui.widgets.prompts import explained

# No name is empty.
_OWN = ""


class TeamBar(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._session = session = workspace.session
        self._tracker, self._switch = workspace.tracker, workspace.switch
        self._versions = workspace.other_versions
        self._whose = choice("Whose work is shown")
        self._whose.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._whose.setMaximumWidth(260)
        self._read_only = label("Read-only")
        self._read_only.setStyleSheet("font-weight: 600")
        self._caption = ElidedLabel()
        self._summary = named(label(), "The team's progress")
        people = button("Notes by people", lambda: session.screen_wanted.emit(Screen.PEOPLE))
        people.setStyleSheet("padding: 3px 10px")
        parts = self._whose, self._read_only, self._caption, self._summary, people
        layout = row(label("Showing"), *parts, on=self)
        layout.setContentsMargins(10, 4, 10, 4)
        layout.setSpacing(10)
        layout.setStretchFactor(self._caption, 1)
        self._whose.activated.connect(self._choose)
        session.annotator_changed.connect(self._show_whose)
        self._tracker.changed.connect(self._show_team)
        self._versions.changed.connect(self._show_caption)
        self.hide()

    def offer(self) -> None:
        self._whose.setFocus()
        self._whose.showPopup()

    def _choose(self) -> None:
        chosen = self._whose.currentData()
        with explained(self):
            if chosen == _OWN:
                self._switch.show_own()
            elif chosen == GOLD:
                self._switch.show_gold()
            else:
                self._switch.show_person(chosen)
        self._show_whose()
        self._session.screen_wanted.emit(Screen.TEXT)

    def _show_team(self) -> None:
        totals = self._tracker.totals
        self._summary.setText(f"Team: {totals.summary() if totals else 'counting…'}")
        self.setVisible(self._tracker.is_team)
        # The list would change under the pointer.
        if not self._whose.view().isVisible():
            self._show_whose()

    def _show_whose(self) -> None:
        project, view = self._session.project, self._session.project.view
        own = "My adjudication" if project.annotator == GOLD else "My own work"
        others = [(f"{name}'s work", name) for name in self._switch.others]
        set_choices(self._whose, [(own, _OWN), ("The gold", GOLD), *others])
        shown = _OWN if view is None else view.person or GOLD
        self._whose.setCurrentIndex(self._whose.findData(shown))
        self._read_only.setVisible(view is not None)
        if self.property("role") != (role := "warning" if view else "notice"):
            self.setProperty("role", role)
            self.style().unpolish(self)
            self.style().polish(self)
        self._show_caption()

    def _show_caption(self) -> None:
        self._caption.setText(self._versions.caption if self._session.is_viewing else "")
