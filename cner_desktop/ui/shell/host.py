"""Gives the application its dialogs and its event loop."""

from collections.abc import Sequence

from cner_desktop.app.host.host import Host
from cner_desktop.formats import Columns
from cner_desktop.formats.notes.tables import TablePreview
from cner_desktop.phrasing import local_time
from cner_desktop.project.corpus.batches import PastImport
from cner_desktop.project.review.occurrences import Occurrence
from cner_desktop.project.storage.backups import Backup
from cner_desktop.ui.exchange.table_preview import TableDialog
from cner_desktop.ui.review.occurrences import OccurrencesDialog
from cner_desktop.ui.shell.scheduler import QtScheduler
from cner_desktop.ui.widgets import tables
from cner_desktop.ui.widgets.controls import label
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column
from cner_desktop.ui.widgets.prompts import DialogPrompts


class QtHost(DialogPrompts, Host):
    def new_scheduler(self) -> QtScheduler:
        return QtScheduler(self._parent)

    def choose_columns(self, file_name: str, table: TablePreview) -> Columns | None:
        dialog = TableDialog(self._parent, file_name, table)
        return dialog.columns() if dialog.run_modal() else None

    def choose_occurrences(
        self, label_name: str, found: Sequence[Occurrence]
    ) -> list[Occurrence] | None:
        dialog = OccurrencesDialog(self._parent, label_name, found)
        return dialog.chosen() if dialog.run_modal() else None

    def choose_import(self, imports: Sequence[PastImport]) -> PastImport | None:
        # Here, so that the window does not load it at its start.
        from cner_desktop.ui.exchange.imports_dialog import choose_import

        return choose_import(self._parent, imports)

    def choose_backup(self, backups: Sequence[Backup]) -> Backup | None:
        dialog = Dialog(self._parent, "Restore a backup")
        rows = [[local_time(each.made), each.reason.replace("-", " ")] for each in backups]
        listed = tables.table("Backups", ["Made", "Why"], rows)
        listed.selectRow(0)
        listed.activated.connect(dialog.accept)
        note = "The backup becomes a new project beside this one, which is left as it is."
        column(label(note, wrap=True), listed, dialog.answers("Restore"), on=dialog, margin=16)
        dialog.resize(460, 380)
        return backups[listed.currentRow()] if dialog.run_modal() else None
