"""The right of the status bar: what runs in the background, and whose work is open."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from cner_desktop.ui.session import Session
from cner_desktop.ui.widgets import button, label, named, row

_STEPS = 1000


class Activity(QWidget):
    def __init__(self, name: str, answer: tuple[str, Callable[[], object]] | None = None) -> None:
        super().__init__()
        self._words = label(role="muted")
        self._bar = named(QProgressBar(textVisible=False), name)
        self._bar.setFixedWidth(90)
        layout = row(self._words, self._bar, on=self)
        if answer is not None:
            control = button(*answer)
            control.setStyleSheet("padding: 0 8px")
            layout.addWidget(control)
        self.hide()

    def report(self, words: str, done: float | None) -> None:
        self._words.setText(words)
        set_progress(self._bar, done)
        self.show()


class Status(QWidget):
    def __init__(self, session: Session, *activities: Activity) -> None:
        super().__init__()
        self._session = session
        self.person = label(role="muted")
        layout = row(*activities, self.person, on=self)
        layout.setSpacing(18)
        layout.setContentsMargins(0, 0, 8, 0)
        session.changed.connect(self._show_person)
        self._show_person()

    def _show_person(self) -> None:
        role = "Adjudicator" if self._session.is_adjudicating else "Annotator"
        self.person.setText(f"{role}: {self._session.project.user}")


def set_progress(bar: QProgressBar, done: float | None) -> None:
    """`done` is a share of the whole, or None where that is not known."""
    bar.setMaximum(0 if done is None else _STEPS)
    bar.setValue(round(_STEPS * (done or 0)))
