"""The Team menu's views of everyone's work."""

from cner_desktop.app.commands.action import Action

ACTIONS: tuple[Action, ...] = ()
