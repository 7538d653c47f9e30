"""Adding, changing and removing labels. Each change is saved at once, and can be undone."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QWidget

from cner_desktop.app.session import Session
from cner_desktop.app.workspace import Workspace
from cner_desktop.palette import PALETTE
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.people import handed_to
from cner_desktop.project.records.scheme.label_set import StoredLabel
from cner_desktop.project.scheme import labels
from cner_desktop.ui.widgets.controls import button, choice, label, line_edit, swatch
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.lifetimes import listen
from cner_desktop.ui.widgets.prompts import explained
from cner_desktop.ui.widgets.tables import set_rows, table
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.scheme_files import LABEL_KEYS


def edit_labels(parent: QWidget, workspace: Workspace) -> None:
    LabelsDialog(parent, workspace.session).run_modal()


class LabelsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Labels")
        self._session, self._project = session, session.project
        self._earlier_edits = len(self._project.undoable)
        self._table = table("Labels", ["Label", "Key", "Assertions", "Confirmed spans"])
        self._new_name = line_edit("New label", "A new label's name")
        self._key = choice("Key", [("No key", None), *((f"Key {key}", key) for key in LABEL_KEYS)])
        self._asserted = QCheckBox("Takes assertions")
        self._undo = button("Undo", self._project.undo)
        changes = column(
            button("Rename…", self._rename),
            button("Colour…", self._recolour),
            self._key,
            self._asserted,
            button("Merge into…", self._merge),
            button("Remove…", self._remove),
            None,
        )
        advice = "Notes finished before a label was added do not teach the model that label."
        if handed_to(self._project):
            advice += "\nWhat you change here reaches the lead as a proposal."
        column(
            row(self._new_name, button("Add", self._add, primary=True)),
            row(self._table, changes),
            label(advice, "muted"),
            self.buttons(tools=[self._undo]),
            on=self,
            margin=16,
        )
        self.resize(700, 420)
        self._table.itemSelectionChanged.connect(self._show_selected)
        self._key.activated.connect(self._set_key)
        self._asserted.clicked.connect(self._set_asserted)
        listen(self, session.changed, lambda change: self._refresh())
        self._refresh()

    @property
    def _selected(self) -> StoredLabel:
        if not self._listed:
            raise EditRefusedError("Add a label first.")
        return self._listed[max(self._table.currentRow(), 0)]

    def _refresh(self) -> None:
        self._listed = list(self._session.labels)
        self._uses = labels.label_uses(self._project)
        rows = [
            [each.name, each.key or "", "yes" * (ASSERTION in each.attributes), self._use(each)]
            for each in self._listed
        ]
        set_rows(self._table, rows)
        for number, each in enumerate(self._listed):
            if item := self._table.item(number, 0):
                item.setIcon(swatch(each.colour))
        self._table.setColumnWidth(0, self._table.columnWidth(0) + 28)
        self._table.selectRow(max(self._table.currentRow(), 0))
        self._undo.setEnabled(len(self._project.undoable) > self._earlier_edits)
        self._show_selected()

    def _use(self, counted: StoredLabel) -> str:
        spans, notes = self._uses.get(counted.id, (0, 0))
        return f"{spans:,} in {plural(notes, 'note')}" if spans else "none"

    def _show_selected(self) -> None:
        if self._table.currentRow() < len(self._listed) and self._listed:
            self._key.setCurrentIndex(max(self._key.findData(self._selected.key), 0))
            self._asserted.setChecked(ASSERTION in self._selected.attributes)

    def _add(self) -> None:
        labels.add_label(self._project, self._new_name.text())
        self._new_name.clear()
        self._table.selectRow(self._table.rowCount() - 1)

    def _rename(self) -> None:
        name = self.prompts.ask_text("Rename a label", "Its new name:", self._selected.name)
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
            labels.set_label_key(self._project, self._selected.id, self._key.currentData())

    def _set_asserted(self) -> None:
        with explained(self):
            labels.set_label_takes(
                self._project, self._selected.id, ASSERTION, self._asserted.isChecked()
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
        if dialog.run_modal():
            labels.merge_labels(self._project, source.id, target.currentData())

    def _remove(self) -> None:
        doomed = self._selected
        loss = f"Its confirmed spans go with it: {self._use(doomed)}. Undo brings them back."
        if self.prompts.ask(f"Remove the label {doomed.name}?", loss, "Remove it"):
            labels.remove_label(self._project, doomed.id)
