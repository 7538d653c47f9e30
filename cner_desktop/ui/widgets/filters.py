"""The controls with which the note list and the search are narrowed."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.review.filter_choices import label_choices, value_choices
from cner_desktop.app.session import Session
from cner_desktop.project.review.finding.spans import Value
from cner_desktop.ui.widgets.controls import choice, set_choices
from cner_desktop.ui.widgets.layouts import row

_Standard = QKeySequence.StandardKey
_CLIPBOARD = (_Standard.Copy, _Standard.Cut, _Standard.Paste, _Standard.SelectAll)
_WIDEST_LIST = 420


class FilterBox(QLineEdit):
    """Leaves Ctrl with a letter to the window. Qt's own box keeps Ctrl+Z, Ctrl+D and others."""

    # The user wants to go down into the list that it filters.
    left_downwards = Signal()

    def __init__(self, session: Session, name: str, placeholder: str) -> None:
        super().__init__(placeholderText=placeholder, clearButtonEnabled=True)
        self.setAccessibleName(name)
        self._session = session

    def event(self, event: QEvent) -> bool:
        is_offered = event.type() == QEvent.Type.ShortcutOverride
        if is_offered and isinstance(event, QKeyEvent) and _is_for_the_window(event):
            event.ignore()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._session.screen_wanted.emit(Screen.TEXT)
        elif event.key() == Qt.Key.Key_Down:
            self.left_downwards.emit()
        else:
            super().keyPressEvent(event)


def _is_for_the_window(event: QKeyEvent) -> bool:
    has_control = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
    is_letter = Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z
    is_undo = event.matches(_Standard.Undo) or event.matches(_Standard.Redo)
    return is_undo or (has_control and is_letter and not any(map(event.matches, _CLIPBOARD)))


class SpanChoices(QWidget):
    """A label, and a value of one of its attributes."""

    chosen = Signal(object, object)

    def __init__(self, session: Session, label_name: str, value_name: str) -> None:
        super().__init__()
        self._session = session
        self._label, self._value = choice(label_name), choice(value_name)
        self._values: dict[str, Value] = {}
        row(self._label, self._value, on=self)
        self._label.currentIndexChanged.connect(self._choose)
        self._value.currentIndexChanged.connect(self._choose)
        session.scheme_changed.connect(self._show_labels)
        self._show_labels()

    def _show_labels(self) -> None:
        set_choices(self._label, [("Any label", None), *label_choices(self._session)])
        widen_list(self._label)
        self._show_values()

    def _show_values(self) -> None:
        offered = value_choices(self._session, self._label.currentData())
        # Qt cannot find a tuple among a box's data.
        self._values = {repr(value): value for _, value in offered}
        options = ((title, repr(value)) for title, value in offered)
        set_choices(self._value, [("Any value", None), *options])
        self._value.setEnabled(bool(offered))
        widen_list(self._value)

    def _choose(self) -> None:
        self._show_values()
        self.chosen.emit(self._label.currentData(), self._values.get(self._value.currentData()))


def widen_list(box: QComboBox) -> None:
    """So that a narrow box still lists its options whole."""
    width = max(box.fontMetrics().horizontalAdvance(box.itemText(n)) for n in range(box.count()))
    box.view().setMinimumWidth(min(width + 48, _WIDEST_LIST))
