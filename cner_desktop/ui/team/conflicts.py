"""Puts each conflict of a merge to the user."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QListWidget

from cner_desktop.phrasing import plural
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
        dialog = Dialog(window, f"{plural(len(left), 'conflict')} to settle")
        choices = named(QListWidget(), "Choices")
        choices.setWordWrap(True)
        choices.addItems(list(conflict.choices))
        choices.setCurrentRow(0)
        skip = button("Later", partial(dialog.done, _LATER))
        keep = button("Take the selected one", dialog.accept, primary=True)
        answers = row(skip, None, button("Close", dialog.reject), keep)
        column(label(conflict.question, wrap=True), choices, answers, on=dialog, margin=16)
        dialog.resize(680, 260)
        if dialogs.run_modal(dialog):
            list(conflict.choices.values())[choices.currentRow()]()
        elif dialog.result() == _LATER:
            passed_over += 1
        else:
            return
    window.session.said.emit(
        f"Still to settle: {len(left):,}." if left else "There are no conflicts."
    )
