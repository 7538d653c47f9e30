"""The dialogs of this folder that a command can ask for."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.lead.bar import TeamBar
from cner_desktop.ui.lead.people import show_people


def _offer_whose_work(parent: QWidget, _: Workspace) -> None:
    for bar in parent.window().findChildren(TeamBar):
        if bar.isVisible():
            bar.offer()


DIALOGS: dict[Screen, Callable[[QWidget, Workspace], object]] = {
    Screen.PEOPLE: show_people,
    Screen.WHOSE_WORK: _offer_whose_work,
}
