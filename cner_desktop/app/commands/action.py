"""An action is one record. Menus, keys, buttons and the shortcut sheet are all made from these."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto

from cner_desktop.app.application import Application
from cner_desktop.app.host.screens import Screen

Command = Callable[[Application], object]


class Needs(Flag):
    NOTHING = 0
    PROJECT = auto()
    NOTE = auto()
    # A project that is not open read-only.
    WRITING = auto()


EDITING = Needs.NOTE | Needs.WRITING


@dataclass(frozen=True)
class Action:
    id: str
    # An ampersand comes before the letter to underline.
    title: str
    # "&Edit", or "&Span/Asser&tion" for a submenu. Empty for an action that only a key runs.
    menu: str
    command: Command
    keys: tuple[str, ...] = ()
    needs: Needs = Needs.PROJECT
    # Whether its keys work only in the text and the lists, as other widgets have a use for them.
    in_note: bool = False
    checked: Callable[[Application], bool] | None = None
    starts_group: bool = False

    def run(self, application: Application) -> None:
        """A failure is shown to the user."""
        with application.session.remarked() if self.in_note else application.host.explained():
            self.command(application)


def available(application: Application) -> Needs:
    """An action can run if its needs are `in` these."""
    if not application.has_project:
        return Needs.NOTHING
    session = application.session
    has = Needs.PROJECT if session.review is None else Needs.PROJECT | Needs.NOTE
    return has if session.project.read_only else has | Needs.WRITING


def showing(screen: Screen) -> Command:
    return lambda application: application.session.screen_wanted.emit(screen)
