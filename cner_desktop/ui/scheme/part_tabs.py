"""The scheme editor's lists of attributes and of relation types."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from cner_desktop.app.scheme.editing import SchemeEditor
from cner_desktop.ui.scheme.attribute_form import AttributeForm
from cner_desktop.ui.scheme.relation_form import RelationForm
from cner_desktop.ui.widgets.controls import button, label
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.tables import set_rows, table
from cner_model.annotations.schemes import FLAG, Attribute

_WIDEST_COLUMN = 220


class _PartsTab(QWidget):
    def __init__(self, editor: SchemeEditor, name: str, header: Sequence[str], about: str) -> None:
        super().__init__()
        self._editor = editor
        self._table = table(name, header)
        change = button("Change…", lambda: self._open(self._table.currentRow()))
        remove = button("Remove…", lambda: self._remove(self._table.currentRow()))
        self._for_selected = change, remove
        changes = column(button("New…", lambda: self._open(None)), change, remove, None)
        whole = column(label(about, "muted", wrap=True), row(self._table, changes), on=self)
        whole.setContentsMargins(0, 12, 0, 0)
        self._table.activated.connect(change.click)

    def _show(self, rows: Sequence[Sequence[str]]) -> None:
        had, number = self._table.rowCount(), max(self._table.currentRow(), 0)
        set_rows(self._table, rows)
        for place in range(self._table.columnCount() - 1):
            self._table.setColumnWidth(place, min(self._table.columnWidth(place), _WIDEST_COLUMN))
        last = len(rows) - 1
        self._table.selectRow(last if len(rows) == had + 1 else min(number, last))
        for each in self._for_selected:
            each.setEnabled(bool(rows))

    def _labels(self, names: Sequence[str]) -> str:
        everything = self._editor.session.scheme.label_names
        return "any label" if 1 < len(names) == len(everything) else ", ".join(names)

    def _open(self, number: int | None) -> None:
        raise NotImplementedError

    def _remove(self, number: int) -> None:
        raise NotImplementedError


class AttributesTab(_PartsTab):
    def __init__(self, editor: SchemeEditor) -> None:
        about = "An attribute says more about a span, such as whether a drug was given or stopped."
        header = "Attribute", "Uses", "Default", "Taken by", "Values"
        super().__init__(editor, "Attributes", header, about)

    def refresh(self) -> None:
        values = self._editor.usage and self._editor.usage.values

        def cells(each: Attribute) -> list[str]:
            uses = sum(count for (name, _), count in (values or {}).items() if name == each.name)
            listed = ["set or not"] if each.values == (FLAG,) else map(each.title, each.values)
            return [
                each.name,
                "…" if values is None else f"{uses:,}",
                each.title(each.default) if each.default else "",
                ", ".join(filter(None, [self._labels(each.labels), *each.relations])),
                ", ".join([*listed, *["any text"] * each.free_text]),
            ]

        self._show(list(map(cells, self._editor.session.scheme.attributes)))

    def _open(self, number: int | None) -> None:
        old = None if number is None else self._editor.session.scheme.attributes[number]
        AttributeForm(self, self._editor, old).run_modal()

    def _remove(self, number: int) -> None:
        self._editor.remove_attribute(self._editor.session.scheme.attributes[number].name)


class RelationsTab(_PartsTab):
    def __init__(self, editor: SchemeEditor) -> None:
        about = "A relation leads from one span to another, such as from a drug to its dose."
        super().__init__(editor, "Relation types", ("Relation type", "Uses", "From", "To"), about)

    def refresh(self) -> None:
        usage = self._editor.usage
        self._show(
            [
                [
                    each.name,
                    "…" if usage is None else f"{usage.relations.by_taker[each.name]:,}",
                    self._labels(each.sources),
                    self._labels(each.targets),
                ]
                for each in self._editor.session.scheme.relations
            ]
        )

    def _open(self, number: int | None) -> None:
        old = None if number is None else self._editor.session.scheme.relations[number]
        RelationForm(self, self._editor, old).run_modal()

    def _remove(self, number: int) -> None:
        self._editor.remove_relation(self._editor.session.scheme.relations[number].name)
