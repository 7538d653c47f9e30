"""Puts each proposal and conflict of a merge to the user."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from cner_desktop.project.team.conflicts import conflicts
from cner_desktop.ui import dialogs
from cner_desktop.ui.widgets import Dialog, button, column, label, named, row

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

_LATER = 2


def settle_conflicts(window: "MainWindow") -> None:
    project, passed_over = window.session.project, 0
    while (left := conflicts(project))[passed_over:]:
        conflict = left[passed_over]
        dialog = Dialog(window, f"{len(left):,} to settle")
        choices = named(QListWidget(), "Choices")
        choices.setWordWrap(True)
        choices.addItems(list(conflict.choices))
        choices.setCurrentRow(0)
        choices.setMaximumHeight(6 * choices.fontMetrics().height())
        skip = button("Later", partial(dialog.done, _LATER))
        keep = button("Go with the selected one", dialog.accept, primary=True)
        answers = row(skip, None, button("Close", dialog.reject), keep)
        parts = label(conflict.question, "heading", wrap=True), *_effect(conflict.effect), choices
        column(*parts, answers, on=dialog, margin=16).setSpacing(12)
        dialog.setMinimumWidth(640)
        choices.setFocus()
        if dialogs.run_modal(dialog):
            list(conflict.choices.values())[choices.currentRow()]()
        elif dialog.result() == _LATER:
            passed_over += 1
        else:
            return
    window.session.said.emit(
        f"Still to settle: {len(left):,}." if left else "There are no conflicts."
    )


def _effect(effect: str) -> list[QWidget]:
    if "\n" in effect:
        return [named(QPlainTextEdit(effect, readOnly=True), "Its effect")]
    return [label(effect, wrap=True)] if effect else []
