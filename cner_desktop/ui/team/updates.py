"""Asks the lead whose files to update, or an annotator for the update to take in."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from cner_desktop.app.team.updates import choose_update, send_updates
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.people import handed_to
from cner_desktop.project.project import Project
from cner_desktop.project.team.updates.writing import Contents, contents_for, holders, work_blind
from cner_desktop.ui.team.dealing import DealDialog
from cner_desktop.ui.widgets.controls import button, label, named
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column

_WITH_NOTES = 2
_PROMISE = (
    "Each person takes their update into the file that they have, and their work stays as it is. "
    "It holds nothing of anyone else's."
)


class _Recipients(Dialog):
    def __init__(self, parent: QWidget, contents: dict[str, Contents]) -> None:
        super().__init__(parent, "Send updates")
        self._people, self._listed = list(contents), named(QListWidget(), "People")
        self._listed.setSpacing(2)
        for person, theirs in contents.items():
            item = QListWidgetItem(f"{person}: {theirs.summary()}", self._listed)
            item.setCheckState(Qt.CheckState.Checked)
        self._go = button("Choose a folder…", self.accept, primary=True)
        self._deal = button("Add new &notes…", partial(self.done, _WITH_NOTES))
        answers = self.buttons(self._go, way_out="Cancel", tools=[self._deal])
        column(label(_PROMISE, wrap=True), self._listed, answers, on=self, margin=18).setSpacing(12)
        self.resize(560, 300)
        self._listed.itemChanged.connect(self._allow)

    def chosen(self) -> list[str]:
        ticks = (self._listed.item(row).checkState() for row in range(len(self._people)))
        pairs = zip(self._people, ticks, strict=True)
        return [person for person, tick in pairs if tick == Qt.CheckState.Checked]

    def _allow(self) -> None:
        for each in (self._go, self._deal):
            each.setEnabled(bool(self.chosen()))


def updates(parent: QWidget, workspace: Workspace) -> None:
    session = workspace.session
    if handed_to(session.project):
        choose_update(session)
    else:
        work = partial(_contents, session.project)
        session.scheduler.behind_dialog("Counting…", work, partial(_ask, parent, workspace))


def _contents(project: Project) -> dict[str, Contents]:
    if not (people := holders(project)):
        raise EditRefusedError("Nobody has a file to update yet. Hand out notes first.")
    return {person: contents_for(project, person) for person in people}


def _ask(parent: QWidget, workspace: Workspace, contents: dict[str, Contents]) -> None:
    session, dialog = workspace.session, _Recipients(parent, contents)
    is_accepted = dialog.run_modal()
    people = dialog.chosen()
    if is_accepted:
        send_updates(session, people)
    elif dialog.result() == _WITH_NOTES:
        deal = DealDialog(parent, session.project, updating=people)
        deal.blind.setChecked(work_blind(session.project, people))
        if deal.run_modal():
            blind, columns = deal.blind.isChecked(), deal.chosen_columns()
            people = list(dict.fromkeys([*people, *deal.hands]))
            send_updates(session, people, hands=deal.hands, blind=blind, columns=columns)
