"""An action is one record. Menus, keys, buttons and the shortcut sheet are all made from these."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow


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
    title: str
    # "&Edit", or "&Span/Assertion" for a submenu.
    menu: str
    run: Callable[["MainWindow"], object]
    keys: tuple[str, ...] = ()
    needs: Needs = Needs.PROJECT
    # Whether its keys work only in the text and the lists, as other widgets have a use for them.
    in_note: bool = False
    checked: Callable[["MainWindow"], bool] | None = None
    starts_group: bool = False
