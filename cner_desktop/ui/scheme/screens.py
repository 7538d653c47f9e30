"""The dialogs of this folder that a command can ask for."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.scheme.finder import find_label
from cner_desktop.ui.scheme.guide import show_guide
from cner_desktop.ui.scheme.scheme_dialog import edit_scheme

DIALOGS: dict[Screen, Callable[[QWidget, Workspace], object]] = {
    Screen.LABELS: edit_scheme,
    Screen.FIND_LABEL: find_label,
    Screen.GUIDE: show_guide,
}
