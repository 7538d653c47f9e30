"""The dialogs of this folder that a command can ask for."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.scheme.guide import show_guide
from cner_desktop.ui.scheme.labels_dialog import edit_labels

DIALOGS: dict[Screen, Callable[[QWidget, Workspace], object]] = {
    Screen.LABELS: edit_labels,
    Screen.GUIDE: show_guide,
}
