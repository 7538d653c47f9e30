"""How one part tells the others that something has happened."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Generic, TypeVarTuple

Arguments = TypeVarTuple("Arguments")


class Event(Generic[*Arguments]):
    """Calls its listeners at once, in the order in which they connected."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[*Arguments], object]] = []

    def connect(self, listener: Callable[[*Arguments], object]) -> None:
        self._listeners.append(listener)

    def disconnect(self, listener: Callable[[*Arguments], object]) -> None:
        self._listeners.remove(listener)

    def emit(self, *arguments: *Arguments) -> None:
        """If a listener fails, the others are still called, so that no view is left stale."""
        with ExitStack() as calls:
            for listener in reversed(self._listeners):
                calls.callback(listener, *arguments)
