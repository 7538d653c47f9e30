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
    # The user's own work on show, and not a view of the gold or of someone else's.
    OWN_WORK = auto()
    # Other people in the project, which is no hand-out.
    TEAM = auto()


EDITING = Needs.NOTE | Needs.WRITING | Needs.OWN_WORK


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
    if not session.is_viewing:
        has |= Needs.OWN_WORK
    if application.workspace.tracker.is_team:
        has |= Needs.TEAM
    return has if session.project.read_only else has | Needs.WRITING


def showing(screen: Screen) -> Command:
    return lambda application: application.session.screen_wanted.emit(screen)
