"""A button for each label: in the toolbar, and afloat beside words that the mouse has picked."""

from collections.abc import Iterable
from functools import partial
from html import escape
from math import ceil

from PySide6.QtCore import QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QMenu,
    QSizePolicy,
    QStyle,
    QStyleOptionToolButton,
    QToolButton,
    QWidget,
)

from cner_desktop.app.scheme.finding import by_key, by_name
from cner_desktop.project.records.scheme.label_set import LabelSet, StoredLabel
from cner_desktop.ui.widgets.controls import drop_down, literal, named, swatch
from cner_desktop.ui.widgets.layouts import row
from cner_desktop.ui.widgets.menus import Menu

# In pixels. A long name is cut short before it widens the window.
_NARROWEST_BUTTON, _WIDEST_BUTTON = 70, 190
_LONGEST_MENU, _LETTERS_SHOWN = 14, 20
# Buttons are squeezed to this share of their width before one is left to the menu.
_TIGHTEST = 0.85


class _LabelButton(QToolButton):
    def __init__(self, label: StoredLabel) -> None:
        super().__init__(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._label = label
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(_NARROWEST_BUTTON)
        self.setMaximumWidth(_WIDEST_BUTTON)
        self.setIcon(swatch(label.colour))
        self.setText(self._title(label.name))
        self.setAccessibleName(f"Mark as {label.name}")
        self.setToolTip(f"<p>Mark the selection as {escape(label.name)}. / finds any label.</p>")

    def paintEvent(self, event: QPaintEvent) -> None:
        """A name is cut at its end. Qt would cut the middle, and leave neither half readable."""
        option, name, metrics = QStyleOptionToolButton(), self._label.name, self.fontMetrics()
        self.initStyleOption(option)
        if (lack := self.sizeHint().width() - self.width()) > 0:
            room = metrics.horizontalAdvance(name) - lack + metrics.horizontalAdvance(" ")
            option.text = self._title(metrics.elidedText(name, Qt.TextElideMode.ElideRight, room))
        with QPainter(self) as painter:
            self.style().drawComplexControl(
                QStyle.ComplexControl.CC_ToolButton, option, painter, self
            )

    def _title(self, name: str) -> str:
        return f"{literal(name)}  {self._label.key or ''}".strip()


class LabelBar(QFrame):
    # With the label's id.
    chosen = Signal(str)

    def __init__(self, parent: QWidget | None = None, *, most: int) -> None:
        """Labels go in the order of their keys. With more than `most`, a menu has them all."""
        super().__init__(parent)
        self._most = most
        self._layout = row(on=self, margin=4 if parent else 0)
        self._layout.setSpacing(4)
        self.buttons: list[QToolButton] = []

    def show_labels(self, labels: LabelSet) -> None:
        for old in self.buttons:
            old.hide()
            old.deleteLater()
        offered = [label for label in by_key(labels) if not label.hidden]
        self.buttons = [self._button(label) for label in offered[: self._most]]
        if len(offered) > self._most:
            more = named(drop_down("More"), "More labels")
            self.add_to_menu(more.menu(), offered)
            self.buttons.append(more)
        for each in self.buttons:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            # Where room is short, the longest names give way first.
            self._layout.addWidget(each, each.sizeHint().width() * isinstance(each, _LabelButton))

    def add_to_menu(self, menu: QMenu, labels: Iterable[StoredLabel]) -> None:
        """Of many, those that have keys, and then all of them in submenus from A to Z."""
        offered = [label for label in by_key(labels) if not label.hidden]
        if len(offered) <= _LONGEST_MENU:
            self._add_entries(menu, offered)
            return
        self._add_entries(menu, [label for label in offered if label.key])
        menu.addSeparator()
        for group in _in_groups(by_name(offered)):
            first, last = (literal(each.name[:_LETTERS_SHOWN]) for each in (group[0], group[-1]))
            submenu = Menu(f"{first} – {last}", menu)
            self._add_entries(submenu, group)
            menu.addMenu(submenu)
        menu.addAction("Press / to find a label by typing").setEnabled(False)

    def _add_entries(self, menu: QMenu, labels: Iterable[StoredLabel]) -> None:
        for label in labels:
            title = f"{literal(label.name)}\t{label.key or ''}"
            action = menu.addAction(swatch(label.colour), title)
            action.triggered.connect(partial(self._choose, label.id))

    def float_beside(self, box: QRectF, room: QRectF) -> None:
        # Those that do not fit are left to the menu.
        spare = self.buttons[1:-1] if len(self.buttons) > self._most else []
        for each in spare:
            each.show()
        while spare and self.sizeHint().width() > room.width():
            spare.pop().hide()
        self.resize(self.sizeHint().boundedTo(room.size().toSize()))
        top = box.top() - self.height() - 4
        left = min(box.left(), room.right() - self.width() - 4)
        self.move(QPoint(round(max(left, 0)), round(top if top > 0 else box.bottom() + 4)))
        self.show()

    def _button(self, label: StoredLabel) -> QToolButton:
        made = _LabelButton(label)
        made.clicked.connect(partial(self._choose, label.id))
        return made

    def _choose(self, label_id: str, _checked: bool = False) -> None:
        self.chosen.emit(label_id)


class LabelToolbar(LabelBar):
    """Where room is short it shows fewer labels, as a name's first letters may fit several."""

    def show_labels(self, labels: LabelSet) -> None:
        super().show_labels(labels)
        self._fit()

    def sizeHint(self) -> QSize:
        """With the hidden buttons, so that they come back when there is room."""
        return QSize(self._width_of(self.buttons), super().sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        if len(self.buttons) <= self._most:
            return
        shown = list(self.buttons)
        while shown[1:-1] and _TIGHTEST * self._width_of(shown) > self.width():
            del shown[-2]
        for each in self.buttons:
            each.setVisible(each in shown)

    def _width_of(self, buttons: list[QToolButton]) -> int:
        widths = [min(each.sizeHint().width(), _WIDEST_BUTTON) for each in buttons]
        return sum(widths) + self._layout.spacing() * len(widths[1:])


def _in_groups(labels: list[StoredLabel]) -> list[list[StoredLabel]]:
    """Of about one size. Very many labels make longer groups, and not more of them."""
    size = ceil(len(labels) / min(ceil(len(labels) / _LONGEST_MENU), _LONGEST_MENU))
    return [labels[start : start + size] for start in range(0, len(labels), size)]
