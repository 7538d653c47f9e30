"""Strips below the text, for what the user should see but need not answer now."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from cner_desktop.ui.widgets import button, column, label, row

Answers = Mapping[str, Callable[[], object]]


class Notices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._layout = column(on=self)
        self._layout.setSpacing(1)
        self.shown: dict[str, QFrame] = {}

    def post(
        self,
        topic: str,
        message: str,
        answers: Answers | None = None,
        *,
        warning: bool = False,
    ) -> None:
        """Replaces the last notice on that topic. Any answer takes it down."""
        self.withdraw(topic)
        strip = self.shown[topic] = QFrame()
        strip.setProperty("role", "warning" if warning else "notice")
        strip.setAccessibleName(message)
        layout = row(on=strip)
        layout.setContentsMargins(14, 6, 8, 6)
        layout.addWidget(label(message, wrap=True), 1)
        for title, run in (answers or {"Dismiss": lambda: None}).items():
            layout.addWidget(button(title, partial(self._answer, topic, run)))
        self._layout.addWidget(strip)
        strip.show()

    def withdraw(self, topic: str) -> None:
        if strip := self.shown.pop(topic, None):
            strip.hide()
            self._layout.removeWidget(strip)
            strip.deleteLater()

    def _answer(self, topic: str, run: Callable[[], object]) -> None:
        self.withdraw(topic)
        run()
