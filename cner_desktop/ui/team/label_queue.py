"""Asks which new label to go through one's finished notes for."""

from functools import partial

from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from cner_desktop.app.review.label_queue import LabelQueue
from cner_desktop.app.workspace import Workspace
from cner_desktop.phrasing import plural
from cner_desktop.project.review.label_queue import label_queues
from cner_desktop.ui.widgets.controls import label, named, swatch
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column

_HOW = (
    "You finished these notes before the label existed. Go through them for one label at a time. "
    "Nothing else in them needs doing again."
)


def choose_queue(parent: QWidget, workspace: Workspace) -> None:
    work = partial(label_queues, workspace.session.project)
    workspace.session.scheduler.behind_dialog("Counting…", work, partial(_ask, parent, workspace))


def _ask(parent: QWidget, workspace: Workspace, queues: dict[str, list[int]]) -> None:
    session = workspace.session
    if not queues:
        session.host.tell("No note that you finished lacks a label of the scheme.")
        return
    position = 0
    if len(queues) > 1:
        dialog, listed = Dialog(parent, "Catch up on a new label"), named(QListWidget(), "Labels")
        listed.setSpacing(2)
        for label_id, notes in queues.items():
            each = session.labels[label_id]
            words = f"{each.name}: {plural(len(notes), 'note')}"
            QListWidgetItem(swatch(each.colour), words, listed)
        listed.setCurrentRow(0)
        listed.itemDoubleClicked.connect(dialog.accept)
        layout = column(
            label(_HOW, wrap=True), listed, dialog.answers("Begin"), on=dialog, margin=18
        )
        layout.setSpacing(12)
        dialog.resize(460, 300)
        if not dialog.run_modal():
            return
        position = listed.currentRow()
    LabelQueue(session, workspace.notes, list(queues)[position]).begin()
