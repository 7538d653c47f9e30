"""The View menu."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from cner_desktop.project.preferences import Preferences, Theme
from cner_desktop.ui.actions import Action, Needs
from cner_desktop.ui.theme import apply_theme

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

_MENU = "&View"
_POINTS = range(8, 37)
_THEMES: dict[Theme, str] = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


def _zoom(step: int, window: "MainWindow") -> None:
    preferences = window.preferences
    points = preferences.text_points + step if step else Preferences().text_points
    preferences.text_points = min(max(points, _POINTS[0]), _POINTS[-1])
    preferences.save()
    window.workspace.editor.view.set_points(preferences.text_points)


def _use_theme(theme: Theme, window: "MainWindow") -> None:
    window.preferences.theme = theme
    window.preferences.save()
    if isinstance(application := QApplication.instance(), QApplication):
        apply_theme(application, theme)


def _has_theme(theme: Theme, window: "MainWindow") -> bool:
    return window.preferences.theme == theme


ACTIONS = (
    Action(
        "blind",
        "&Blind mode: hide suggestions",
        _MENU,
        lambda window: window.session.set_blind(not window.session.blind),
        ("Ctrl+B",),
        checked=lambda window: window.session.blind,
    ),
    Action(
        "checks",
        "&Check consistency",
        _MENU,
        lambda window: window.workspace.show_panel(window.workspace.checks),
    ),
    Action(
        "panels",
        "Side &panels",
        _MENU,
        lambda window: window.workspace.tabs.setVisible(window.workspace.tabs.isHidden()),
        ("F9",),
        checked=lambda window: not window.workspace.tabs.isHidden(),
        starts_group=True,
    ),
    Action(
        "next-area",
        "Go to the text, the panel or the &note list",
        _MENU,
        lambda window: window.workspace.focus_next_area(),
        ("F6",),
    ),
    Action(
        "zoom-in", "&Larger text", _MENU, partial(_zoom, 1), ("Ctrl++", "Ctrl+="), starts_group=True
    ),
    Action("zoom-out", "&Smaller text", _MENU, partial(_zoom, -1), ("Ctrl+-",)),
    Action("zoom-reset", "&Usual text size", _MENU, partial(_zoom, 0), ("Ctrl+0",)),
    *(
        Action(
            f"theme-{theme}",
            title,
            f"{_MENU}/&Theme",
            partial(_use_theme, theme),
            needs=Needs.NOTHING,
            checked=partial(_has_theme, theme),
        )
        for theme, title in _THEMES.items()
    ),
)
