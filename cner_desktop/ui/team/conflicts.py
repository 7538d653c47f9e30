"""Puts each proposal and conflict of a merge to the user."""

from functools import partial

from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from cner_desktop.app.workspace import Workspace
from cner_desktop.project.team.merging.conflict import Conflict
from cner_desktop.project.team.merging.conflicts import conflicts
from cner_desktop.ui.widgets.controls import button, label, named
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column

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
        answers = self.buttons(*choices, tools=[later])
        question = label(conflict.question, "heading", wrap=True)
        column(question, shown, answers, on=self, margin=16).setSpacing(12)
        self.setMinimumWidth(640)

    def _choose(self, choice: str) -> None:
        self.chosen = choice
        self.accept()


def settle_conflicts(parent: QWidget, workspace: Workspace) -> None:
    project, passed_over = workspace.session.project, 0
    while (left := conflicts(project))[passed_over:]:
        dialog = _Question(parent, left[passed_over], len(left))
        if dialog.run_modal():
            left[passed_over].choices[dialog.chosen]()
        elif dialog.result() == _LATER:
            passed_over += 1
        else:
            return
    workspace.session.said.emit(
        f"Still to settle: {len(left):,}." if left else "There are no conflicts."
    )


def _effect(effect: str) -> QWidget:
    if "\n" in effect:
        return named(QPlainTextEdit(effect, readOnly=True), "Its effect")
    return label(effect, wrap=True)
