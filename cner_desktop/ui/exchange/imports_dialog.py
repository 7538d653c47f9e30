"""Lists the imports whose notes are still in the project, for one to be removed."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from cner_desktop.phrasing import local_time
from cner_desktop.project.corpus.batches import PastImport
from cner_desktop.ui.widgets.controls import label
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column
from cner_desktop.ui.widgets.tables import table


def choose_import(parent: QWidget, imports: Sequence[PastImport]) -> PastImport | None:
    dialog = Dialog(parent, "Remove an import")
    rows = [
        [
            local_time(each.at),
            f"{len(each.note_ids):,}",
            ", ".join(each.first_names) + ", …" * (len(each.note_ids) > len(each.first_names)),
        ]
        for each in imports
    ]
    listed = table("Imports", ["Imported", "Notes", "Beginning with"], rows)
    listed.selectRow(0)
    listed.activated.connect(dialog.accept)
    advice = label("Next you will see what work would go with its notes.", wrap=True)
    column(advice, listed, dialog.answers("Remove…"), on=dialog, margin=16)
    dialog.resize(620, 340)
    return imports[listed.currentRow()] if dialog.run_modal() else None
