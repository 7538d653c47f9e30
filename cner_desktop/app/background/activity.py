"""How far a job has come, for the status bar."""

from collections.abc import Callable

from cner_desktop.app.events import Event


class Activity:
    def __init__(self, name: str, answer: tuple[str, Callable[[], object]] | None = None) -> None:
        """`answer` is the title and the work of a button to go beside it."""
        self.name, self.answer = name, answer
        # Empty while the job is not running.
        self.words = ""
        # A share of the whole, or None where that is not known.
        self.done: float | None = None
        self.changed = Event[()]()

    def report(self, words: str, done: float | None) -> None:
        self.words, self.done = words, done
        self.changed.emit()

    def end(self) -> None:
        self.report("", None)
