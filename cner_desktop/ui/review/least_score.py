"""Asks for the score above which the open note's suggestions are accepted."""

from PySide6.QtWidgets import QSpinBox, QWidget

from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.widgets.controls import label, named
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row

_USUAL_PERCENT = 90


def accept_above_score(parent: QWidget, workspace: Workspace) -> None:
    session, reviewer = workspace.session, workspace.reviewer
    least = named(QSpinBox(minimum=0, maximum=99, suffix="%"), "Least score")
    count = label(role="muted")

    def show_count() -> None:
        above = reviewer.scored_at_least(least.value())
        count.setText(f"{len(above):,} of {len(session.open_suggestions):,}")

    least.valueChanged.connect(show_count)
    least.setValue(session.project.recall("least_score") or _USUAL_PERCENT)
    least.selectAll()
    dialog = Dialog(parent, "Accept above a score")
    question = row(label("Accept this note's suggestions scored at least"), least, count)
    column(question, dialog.answers("Accept them"), on=dialog, margin=16)
    if dialog.run_modal():
        session.remember("least_score", least.value())
        reviewer.accept_scored_at_least(least.value())
