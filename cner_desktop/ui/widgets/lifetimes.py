"""For widgets that go before the project does. Qt looks after only its own signals."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from PySide6.QtCore import QObject
from shiboken6 import isValid

from cner_desktop.app.events import Event

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


def listen(
    owner: QObject, event: Event[*Arguments], listener: Callable[[*Arguments], object]
) -> None:
    """For as long as `owner` exists."""
    event.connect(listener)
    owner.destroyed.connect(lambda: event.disconnect(listener))


def unless_gone(owner: QObject, then: Callable[[Result], object]) -> Callable[[Result], object]:
    """For the result of work that `owner` may not live to see."""
    return lambda result: isValid(owner) and then(result)
