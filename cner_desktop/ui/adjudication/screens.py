"""The dialogs of this folder that a command can ask for."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.adjudication.agreement import show_agreement
from cner_desktop.ui.adjudication.ruling import show_ruling

DIALOGS: dict[Screen, Callable[[QWidget, Workspace], object]] = {
    Screen.AGREEMENT: show_agreement,
    Screen.RULING: show_ruling,
}
