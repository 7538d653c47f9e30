"""What the user should see, but need not answer now."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from cner_desktop.app.events import Event

Answers = Mapping[str, Callable[[], object]]
DISMISS: Answers = {"Dismiss": lambda: None}


class Notice(NamedTuple):
    message: str
    answers: Answers
    is_warning: bool


class Notices:
    def __init__(self) -> None:
        # By topic.
        self.shown: dict[str, Notice] = {}
        # With the topic whose notice has come, gone or been replaced.
        self.changed = Event[str]()

    def post(
        self, topic: str, message: str, answers: Answers = DISMISS, *, warning: bool = False
    ) -> None:
        """Replaces the last notice on that topic."""
        self.shown[topic] = Notice(message, answers, warning)
        self.changed.emit(topic)

    def withdraw(self, topic: str) -> None:
        if self.shown.pop(topic, None):
            self.changed.emit(topic)

    def answer(self, topic: str, title: str) -> None:
        """Any answer takes the notice down."""
        run = self.shown[topic].answers[title]
        self.withdraw(topic)
        run()
