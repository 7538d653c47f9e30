"""The dialogs of this folder that a command can ask for."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.review.choice_menu import choose_attribute, choose_relation_type
from cner_desktop.ui.review.least_score import accept_above_score

DIALOGS: dict[Screen, Callable[[QWidget, Workspace], object]] = {
    Screen.LEAST_SCORE: accept_above_score,
    Screen.ATTRIBUTES: choose_attribute,
    Screen.RELATION_TYPE: choose_relation_type,
}
