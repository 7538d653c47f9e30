"""A relation type's name, and the labels at each of its ends."""

from PySide6.QtWidgets import QWidget

from cner_desktop.app.scheme.editing import SchemeEditor
from cner_desktop.ui.scheme.ticks import Ticks
from cner_desktop.ui.widgets.controls import label, line_edit
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row
from cner_model.annotations.schemes import RelationType


class RelationForm(Dialog):
    def __init__(self, parent: QWidget, editor: SchemeEditor, old: RelationType | None) -> None:
        super().__init__(parent, "Change a relation type" if old else "New relation type")
        self._editor, self._old = editor, old
        shown = old or RelationType("")
        colours = {each.name: each.colour for each in editor.session.labels}
        self._name = line_edit("Name", "Such as has dose")
        self._name.setText(shown.name)
        self._sources = Ticks("From these labels", colours, shown.sources)
        self._targets = Ticks("To these labels", colours, shown.targets)
        ends = row(self._sources, self._targets)
        ends.setSpacing(16)
        answers = self.answers("Save", self._save)
        column(row(label("Name"), self._name), ends, answers, on=self, margin=16).setSpacing(12)
        self.resize(660, 480)

    def _save(self) -> None:
        new = RelationType(self._name.text(), self._sources.ticked, self._targets.ticked)
        self._editor.put_relation(self._old, new, self.accept)
