"""An attribute's name, its values with their keys, its default, and what takes it."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from string import ascii_uppercase

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QFrame, QScrollArea, QWidget

from cner_desktop.app.commands.catalogue import FIXED_KEYS
from cner_desktop.app.scheme.drafts import AttributeDraft, ValueDraft, value_drafts
from cner_desktop.app.scheme.editing import SchemeEditor
from cner_desktop.ui.scheme.ticks import Ticks
from cner_desktop.ui.widgets.controls import button, choice, label, line_edit, named, set_choices
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row
from cner_model.annotations.schemes import FLAG, Attribute

_LISTED, _LISTED_OR_TEXT, _TEXT, _SET_OR_NOT = _KINDS = (
    "One of these values",
    "One of these values, or any text",
    "Any text",
    "Nothing: it is set or not",
)
_KEYS = (*ascii_uppercase, *(f"Shift+{letter}" for letter in ascii_uppercase))
# In pixels: a value, what it is shown as, and its key.
_WIDTHS = 170, 130, 95


class _ValueRow(QWidget):
    def __init__(
        self, draft: ValueDraft, keys: Sequence[str], remove: Callable[["_ValueRow"], object]
    ) -> None:
        super().__init__()
        self._was = draft.was
        self.name, self._title = line_edit("Value"), line_edit("Shown as", "The same")
        for field, text in ((self.name, draft.name), (self._title, draft.title)):
            field.setClearButtonEnabled(False)
            field.setText(text)
            field.setCursorPosition(0)
        self._key = _key_choice(draft.key, keys)
        drop = named(button("Remove", lambda: remove(self)), "Remove the value")
        self.fields = self.name, self._title, self._key, drop
        for each, width in zip(self.fields, _WIDTHS, strict=False):
            each.setFixedWidth(width)
        row(*self.fields, None, on=self)

    @property
    def draft(self) -> ValueDraft:
        return ValueDraft(self.name.text(), self._title.text(), self._key.currentData(), self._was)


class AttributeForm(Dialog):
    def __init__(self, parent: QWidget, editor: SchemeEditor, old: Attribute | None) -> None:
        super().__init__(parent, "Change an attribute" if old else "New attribute")
        self._editor, self._old = editor, old
        shown, scheme = old or Attribute(""), editor.session.scheme
        others = (key for each in scheme.attributes if each != old for key in each.keys.values())
        taken = {key.casefold() for key in (*FIXED_KEYS, *others)}
        self._free_keys = [key for key in _KEYS if key.casefold() not in taken]
        self._name = line_edit("Name", "Such as severity")
        self._name.setText(shown.name)
        self._kind = choice("It holds", ((kind, kind) for kind in _KINDS))
        self._kind.setCurrentText(_kind_of(shown))
        self._default = choice("Default")
        self._flag_key = _key_choice(shown.keys.get(FLAG, ""), self._free_keys)
        self._flag = QWidget()
        column(row(label("Its key"), self._flag_key, None), on=self._flag)
        self._rows: list[_ValueRow] = []
        self._values = self._value_list()
        colours = {each.name: each.colour for each in editor.session.labels}
        self._labels = Ticks("Labels that take it", colours, shown.labels)
        types = dict.fromkeys(each.name for each in scheme.relations)
        self._relations = Ticks("Relation types that take it", types, shown.relations)
        self._lay_out()
        self._relations.setVisible(bool(types))
        for draft in value_drafts(shown) or [ValueDraft(""), ValueDraft("")]:
            self._add_row(draft)
        if shown.default in shown.values:
            self._default.setCurrentIndex(shown.values.index(shown.default) + 1)
        self._kind.currentIndexChanged.connect(self._show_kind)
        self._show_kind()
        self._name.setFocus()

    def _value_list(self) -> QWidget:
        headings = [label(each, "muted") for each in ("Value", "Shown as", "Key")]
        for each, width in zip(headings, _WIDTHS, strict=True):
            each.setFixedWidth(width)
        rows, made = QWidget(), QWidget()
        self._row_layout = column(None, on=rows)
        self._row_layout.setSpacing(4)
        self._scroller = named(QScrollArea(widgetResizable=True), "Values")
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setWidget(rows)
        self._more = button("Add a value", self._add_value)
        below = row(self._more, None, label("A new span gets"), self._default)
        self._default.setMinimumContentsLength(16)
        hint = label("To merge two values, give one the other's name.", "muted")
        column(row(*headings, None), self._scroller, below, hint, on=made)
        hint.setVisible(self._old is not None)
        return made

    def _lay_out(self) -> None:
        names = label("Name"), label("It holds")
        for each in names:
            each.setFixedWidth(max(each.sizeHint().width() for each in names))
        left = QWidget()
        left.setFixedWidth(sum(_WIDTHS) + 125)
        above = row(names[0], self._name), row(names[1], self._kind)
        fields = column(*above, self._flag, self._values, on=left)
        fields.setStretchFactor(self._values, 1)
        fields.addStretch(0)
        takers = column(self._labels, self._relations)
        takers.setStretch(0, 3)
        takers.setStretch(1, 2)
        both = row(left, takers)
        both.setSpacing(20)
        column(both, self.answers("Save", self._save), on=self, margin=16)
        self.resize(860, 520)

    def _show_kind(self) -> None:
        kind = self._kind.currentData()
        self._values.setVisible(kind in (_LISTED, _LISTED_OR_TEXT))
        self._flag.setVisible(kind == _SET_OR_NOT)

    def _add_value(self) -> None:
        added = self._add_row(ValueDraft(""))
        added.name.setFocus()
        # Once it has been laid out.
        QTimer.singleShot(0, added, lambda: self._scroller.ensureWidgetVisible(added))

    def _add_row(self, draft: ValueDraft) -> _ValueRow:
        added = _ValueRow(draft, self._free_keys, self._remove_row)
        self._row_layout.insertWidget(len(self._rows), added)
        previous = self._rows[-1].fields[-1] if self._rows else self._scroller
        for first, second in pairwise((previous, *added.fields)):
            self.setTabOrder(first, second)
        self._rows.append(added)
        added.name.textChanged.connect(self._offer_defaults)
        self._offer_defaults()
        return added

    def _remove_row(self, removed: _ValueRow) -> None:
        self._rows.remove(removed)
        self._more.setFocus()
        removed.hide()
        removed.deleteLater()
        self._offer_defaults()

    def _offer_defaults(self) -> None:
        """By row, so that the default follows its value through a change of name."""
        rows = (each for each in self._rows if each.name.text().strip())
        set_choices(self._default, [("no value", ""), *((e.name.text(), str(id(e))) for e in rows)])

    def _save(self) -> None:
        kind, chosen = self._kind.currentData(), self._default.currentIndex()
        values = [each.draft for each in self._rows if each.draft.name.strip() or each.draft.was]
        if kind == _TEXT:
            values = []
        elif kind == _SET_OR_NOT:
            values = [ValueDraft(FLAG, key=self._flag_key.currentData())]
        draft = AttributeDraft(
            self._name.text(),
            values,
            kind in (_LISTED_OR_TEXT, _TEXT),
            self._default.currentText() if chosen else None,
            self._labels.ticked,
            self._relations.ticked,
        )
        self._editor.put_attribute(self._old, draft, self.accept)


def _key_choice(own: str, free: Sequence[str]) -> QComboBox:
    keys = dict.fromkeys(filter(None, [*free, own]))
    made = choice("Key", [("No key", ""), *((key, key) for key in keys)])
    made.setCurrentIndex(made.findData(own))
    return made


def _kind_of(attribute: Attribute) -> str:
    if attribute.free_text:
        return _LISTED_OR_TEXT if attribute.values else _TEXT
    return _SET_OR_NOT if attribute.values == (FLAG,) else _LISTED
