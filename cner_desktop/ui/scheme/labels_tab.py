"""The scheme editor's labels: adding, changing, hiding and removing them."""

from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QWidget

from cner_desktop.app.scheme.editing import SchemeEditor
from cner_desktop.app.scheme.finding import by_key, by_name
from cner_desktop.palette import PALETTE
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records.scheme.label_set import StoredLabel
from cner_desktop.project.scheme import labels, looks
from cner_desktop.ui.widgets.controls import button, choice, label, line_edit, swatch
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.prompts import DialogPrompts, explained
from cner_desktop.ui.widgets.tables import set_rows, table
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.scheme_files import LABEL_KEYS

_COLUMNS = _NAME, _KEY, _SPANS, _TAKES = "Label", "Key", "Confirmed spans", "Attributes"


class LabelsTab(QWidget):
    def __init__(self, editor: SchemeEditor) -> None:
        super().__init__()
        self._editor, self._project = editor, editor.project
        self._listed: list[StoredLabel] = []
        self._sorted_by = ""
        self._new_name = line_edit("New label", "A new label's name")
        add = button("Add", self._add)
        self._table = table("Labels", _COLUMNS)
        self._key = choice("Key", [("No key", None), *((f"Key {key}", key) for key in LABEL_KEYS)])
        self._asserted = QCheckBox("Takes assertions")
        self._hidden = QCheckBox("Hidden")
        self._hidden.setToolTip("Leaves it out of the label bar and the finder. Its spans stay.")
        self._recolour_all = button(
            "Distinct colours", partial(looks.tell_colours_apart, self._project)
        )
        self._recolour_all.setToolTip("Gives a new colour to each label that shares one")
        changes = column(
            label("The selected label", "muted"),
            button("Rename…", self._rename),
            button("Colour…", self._recolour),
            self._key,
            self._asserted,
            self._hidden,
            button("Merge into…", self._merge),
            button("Remove…", lambda: editor.remove_label(self._selected)),
            None,
            label("All labels", "muted"),
            button("Keys to the commonest", editor.key_the_commonest),
            self._recolour_all,
        )
        whole = row(column(row(self._new_name, add), self._table), changes, on=self)
        whole.setContentsMargins(0, 12, 0, 0)
        whole.setSpacing(12)
        self.setFocusProxy(self._new_name)
        self._new_name.returnPressed.connect(add.click)
        self._table.itemSelectionChanged.connect(self._show_selected)
        self._table.horizontalHeader().sectionClicked.connect(self._sort)
        self._key.activated.connect(self._set_key)
        self._asserted.clicked.connect(self._set_asserted)
        self._hidden.clicked.connect(self._set_hidden)

    def refresh(self, select: str | None = None) -> None:
        """The selection stays with its label, or else in its row."""
        number = max(self._table.currentRow(), 0)
        select = select or next((each.id for each in self._listed[number:]), None)
        self._listed = self._in_order()
        rows = [
            [
                each.name + " (hidden)" * each.hidden,
                each.key or "",
                self._use(each),
                ", ".join(each.attributes),
            ]
            for each in self._listed
        ]
        set_rows(self._table, rows)
        for place, each in enumerate(self._listed):
            number = place if each.id == select else number
            if item := self._table.item(place, 0):
                item.setIcon(swatch(each.colour))
        self._table.setColumnWidth(0, self._table.columnWidth(0) + 28)
        self._table.selectRow(min(number, len(rows) - 1))
        self._recolour_all.setEnabled(bool(looks.repeat_colours(self._editor.session.labels)))
        self._show_selected()

    @property
    def _selected(self) -> StoredLabel:
        if not self._listed:
            raise EditRefusedError("Add a label first.")
        return self._listed[max(self._table.currentRow(), 0)]

    def _in_order(self) -> list[StoredLabel]:
        everything, usage = list(self._editor.session.labels), self._editor.usage
        if self._sorted_by == _SPANS and usage:
            return sorted(everything, key=lambda each: -usage.spans.by_taker[each.name])
        if self._sorted_by == _TAKES:
            return sorted(everything, key=lambda each: (not each.attributes, each.attributes))
        return {_NAME: by_name, _KEY: by_key}.get(self._sorted_by, list)(everything)

    def _sort(self, place: int) -> None:
        """A second click brings back the scheme's own order."""
        self._sorted_by = "" if self._sorted_by == _COLUMNS[place] else _COLUMNS[place]
        self.refresh()

    def _use(self, counted: StoredLabel) -> str:
        usage = self._editor.usage
        return "…" if usage is None else f"{usage.spans.by_taker[counted.name]:,}"

    def _show_selected(self) -> None:
        if self._table.currentRow() < len(self._listed) and self._listed:
            self._key.setCurrentIndex(max(self._key.findData(self._selected.key), 0))
            self._asserted.setChecked(ASSERTION in self._selected.attributes)
            self._hidden.setChecked(self._selected.hidden)

    def _add(self) -> None:
        added = labels.add_label(self._project, self._new_name.text())
        self._new_name.clear()
        self.refresh(added.id)

    def _rename(self) -> None:
        renamed = self._selected
        name = DialogPrompts(self).ask_text("Rename a label", "Its new name:", renamed.name)
        if name is not None:
            labels.rename_label(self._project, renamed.id, name)

    def _recolour(self) -> None:
        chosen = self._selected
        for number, usual in enumerate(PALETTE):
            QColorDialog.setStandardColor(number, QColor(usual))
        colour = QColorDialog.getColor(QColor(chosen.colour), self, "The label's colour")
        if colour.isValid():
            labels.recolour_label(self._project, chosen.id, colour.name())

    def _set_key(self) -> None:
        with explained(self):
            labels.set_label_key(self._project, self._selected.id, self._key.currentData())

    def _set_asserted(self, takes: bool) -> None:
        with explained(self):
            self._editor.set_takes_assertions(self._selected, takes)
        # The change may yet be refused.
        self._show_selected()

    def _set_hidden(self, hidden: bool) -> None:
        with explained(self):
            looks.set_hidden(self._project, self._selected.id, hidden)

    def _merge(self) -> None:
        source = self._selected
        others = [(each.name, each.id) for each in by_name(self._listed) if each != source]
        if not others:
            raise EditRefusedError("There is no other label to merge it into.")
        target = choice("The label to keep", others)
        dialog = Dialog(self, "Merge two labels")
        spans, notes = labels.label_uses(self._project).get(source.id, (0, 0))
        use = f"{spans:,} in {plural(notes, 'note')}" if spans else "none"
        words = label(f"The spans of {source.name} ({use}) take the label:")
        kept = label("They keep their values and relations. Undo takes the change back.", "muted")
        column(words, target, kept, dialog.answers("Merge"), on=dialog, margin=16)
        if dialog.run_modal():
            self._editor.merge_labels(source.id, target.currentData())
