"""Menus that keep their letters to themselves."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import (
    QMenu,
    QMenuBar,
)


class Menu(QMenu):
    def event(self, event: QEvent) -> bool:
        return _claims_key(event) or super().event(event)


class MenuBar(QMenuBar):
    def event(self, event: QEvent) -> bool:
        return (self.hasFocus() and _claims_key(event)) or super().event(event)


def _claims_key(event: QEvent) -> bool:
    """In a menu a letter picks an entry, although it is also a shortcut in the note."""
    if is_asked := event.type() == QEvent.Type.ShortcutOverride:
        event.accept()
    return is_asked
