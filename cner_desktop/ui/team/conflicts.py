"""Puts each proposal and conflict of a merge to the user."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from cner_desktop.project.team.merging.conflicts import Conflict, conflicts
from cner_desktop.ui import dialogs
from cner_desktop.ui.widgets import Dialog, button, column, label, named, row

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

_LATER = 2


class _Question(Dialog):
    """Accepted with `chosen` set."""

    def __init__(self, parent: QWidget, conflict: Conflict, left: int) -> None:
        super().__init__(parent, f"{left:,} to settle")
        self.chosen = ""
        if conflict.effect:
            shown = _effect(conflict.effect)
            choices = [button(each, partial(self._choose, each)) for each in conflict.choices]
        else:
            shown = versions = named(QListWidget(), "Choices")
            versions.setWordWrap(True)
            versions.addItems(list(conflict.choices))
            versions.setCurrentRow(0)
            keep = "Take the selected one"
            choices = [
                button(keep, lambda: self._choose(versions.currentItem().text()), primary=True)
            ]
        later = button("Later", partial(self.done, _LATER))
        answers = row(later, button("Close", self.reject), None, *choices)
        question = label(conflict.question, "heading", wrap=True)
        column(question, shown, answers, on=self, margin=16).setSpacing(12)
        self.setMinimumWidth(640)

    def _choose(self, choice: str) -> None:
        self.chosen = choice
        self.accept()


def settle_conflicts(window: "MainWindow") -> None:
    project, passed_over = window.session.project, 0
    while (left := conflicts(project))[passed_over:]:
        dialog = _Question(window, left[passed_over], len(left))
        if dialogs.run_modal(dialog):
            left[passed_over].choices[dialog.chosen]()
        elif dialog.result() == _LATER:
            passed_over += 1
        else:
            return
    window.session.said.emit(
        f"Still to settle: {len(left):,}." if left else "There are no conflicts."
    )


def _effect(effect: str) -> QWidget:
    if "\n" in effect:
        return named(QPlainTextEdit(effect, readOnly=True), "Its effect")
    return label(effect, wrap=True)
