"""Adding, changing and removing labels. Each change is saved at once, and can be undone."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QWidget

from cner_desktop.palette import PALETTE
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.people import handed_to
from cner_desktop.project.records.label_set import KEYS, StoredLabel
from cner_desktop.project.scheme import labels
from cner_desktop.ui import dialogs
from cner_desktop.ui.failures import explained
from cner_desktop.ui.session import Session
from cner_desktop.ui.widgets import (
    Dialog,
    button,
    choice,
    column,
    label,
    line_edit,
    row,
    set_rows,
    swatch,
    table,
)

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow


def edit_labels(window: "MainWindow") -> None:
    dialogs.run_modal(LabelsDialog(window, window.session))


class LabelsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Labels")
        self._session, self._project = session, session.project
        self._earlier_edits = len(self._project.undoable)
        self.table = table("Labels", ["Label", "Key", "Assertions", "Confirmed spans"])
        self.new_name = line_edit("New label", "A new label's name")
        self.key = choice("Key", [("No key", None), *((f"Key {key}", key) for key in KEYS)])
        self.asserted = QCheckBox("Takes assertions")
        self._undo = button("Undo", self._project.undo)
        changes = column(
            button("Rename…", self._rename),
            button("Colour…", self._recolour),
            self.key,
            self.asserted,
            button("Merge into…", self._merge),
            button("Remove…", self._remove),
            None,
        )
        advice = "Notes finished before a label was added do not teach the model that label."
        if handed_to(self._project):
            advice += "\nWhat you change here reaches the lead as a proposal."
        column(
            row(self.new_name, button("Add", self._add, primary=True)),
            row(self.table, changes),
            label(advice, "muted"),
            row(self._undo, None, button("Close", self.accept)),
            on=self,
            margin=16,
        )
        self.resize(700, 420)
        self.table.itemSelectionChanged.connect(self._show_selected)
        self.key.activated.connect(self._set_key)
        self.asserted.clicked.connect(self._set_asserted)
        session.changed.connect(self._refresh)
        self._refresh()

    @property
    def _selected(self) -> StoredLabel:
        if not self._listed:
            raise EditRefusedError("Add a label first.")
        return self._listed[max(self.table.currentRow(), 0)]

    def _refresh(self) -> None:
        self._listed = list(self._session.labels)
        self._uses = labels.label_uses(self._project)
        rows = [
            [each.name, each.key or "", "yes" * each.asserted, self._use(each)]
            for each in self._listed
        ]
        set_rows(self.table, rows)
        for number, each in enumerate(self._listed):
            if item := self.table.item(number, 0):
                item.setIcon(swatch(each.colour))
        self.table.setColumnWidth(0, self.table.columnWidth(0) + 28)
        self.table.selectRow(max(self.table.currentRow(), 0))
        self._undo.setEnabled(len(self._project.undoable) > self._earlier_edits)
        self._show_selected()

    def _use(self, counted: StoredLabel) -> str:
        spans, notes = self._uses.get(counted.id, (0, 0))
        return f"{spans:,} in {plural(notes, 'note')}" if spans else "none"

    def _show_selected(self) -> None:
        if self.table.currentRow() < len(self._listed) and self._listed:
            self.key.setCurrentIndex(max(self.key.findData(self._selected.key), 0))
            self.asserted.setChecked(self._selected.asserted)

    def _add(self) -> None:
        labels.add_label(self._project, self.new_name.text())
        self.new_name.clear()
        self.table.selectRow(self.table.rowCount() - 1)

    def _rename(self) -> None:
        name = dialogs.ask_text(self, "Rename a label", "Its new name:", self._selected.name)
        if name is not None:
            labels.rename_label(self._project, self._selected.id, name)

    def _recolour(self) -> None:
        for number, safe in enumerate(PALETTE):
            QColorDialog.setCustomColor(number, QColor(safe))
        colour = QColorDialog.getColor(QColor(self._selected.colour), self, "The label's colour")
        if colour.isValid():
            labels.recolour_label(self._project, self._selected.id, colour.name())

    def _set_key(self) -> None:
        with explained(self):
            labels.set_label_key(self._project, self._selected.id, self.key.currentData())

    def _set_asserted(self) -> None:
        with explained(self):
            labels.set_label_takes(
                self._project, self._selected.id, "assertion", self.asserted.isChecked()
            )

    def _merge(self) -> None:
        source = self._selected
        others = [(each.name, each.id) for each in self._listed if each != source]
        if not others:
            raise EditRefusedError("There is no other label to merge it into.")
        target = choice("The label to keep", others)
        dialog = Dialog(self, "Merge two labels")
        words = f"The spans of {source.name} ({self._use(source)}) take the label:"
        column(label(words), target, dialog.answers("Merge"), on=dialog, margin=16)
        if dialogs.run_modal(dialog):
            labels.merge_labels(self._project, source.id, target.currentData())

    def _remove(self) -> None:
        doomed = self._selected
        loss = f"Its confirmed spans go with it: {self._use(doomed)}. Undo brings them back."
        if dialogs.ask(self, f"Remove the label {doomed.name}?", loss, "Remove it"):
            labels.remove_label(self._project, doomed.id)
