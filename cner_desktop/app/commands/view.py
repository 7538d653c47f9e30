"""The View menu."""

from functools import partial

from cner_desktop.app.application import Application
from cner_desktop.app.commands.action import Action, Needs, showing
from cner_desktop.app.host.screens import Screen
from cner_desktop.project.preferences import Preferences, Theme

_MENU = "&View"
_POINTS = range(8, 37)
_THEMES: dict[Theme, str] = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


def _zoom(step: int, app: Application) -> None:
    preferences = app.preferences
    points = preferences.text_points + step if step else Preferences().text_points
    preferences.text_points = min(max(points, _POINTS[0]), _POINTS[-1])
    preferences.save()
    app.text_size_changed.emit()


def _use_theme(theme: Theme, app: Application) -> None:
    app.preferences.theme = theme
    app.preferences.save()
    app.theme_changed.emit()


def _has_theme(theme: Theme, app: Application) -> bool:
    return app.preferences.theme == theme


ACTIONS = (
    Action(
        "blind",
        "&Blind mode: hide suggestions",
        _MENU,
        lambda app: app.session.set_blind(not app.session.blind),
        ("Ctrl+B",),
        checked=lambda app: app.session.blind,
    ),
    Action("checks", "&Check consistency", _MENU, showing(Screen.CHECKS)),
    Action(
        "panels",
        "Side &panels",
        _MENU,
        lambda app: app.workspace.show_panels(not app.workspace.shows_panels),
        ("F9",),
        checked=lambda app: app.workspace.shows_panels,
        starts_group=True,
    ),
    Action(
        "next-area",
        "Go to the text, the panel or the &note list",
        _MENU,
        showing(Screen.NEXT_AREA),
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
