"""A button for each label: in the toolbar, and afloat beside words that the mouse has picked."""

from functools import partial

from PySide6.QtCore import QPoint, QRectF, Qt, Signal
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QToolButton, QWidget

from cner_desktop.project.records.scheme.label_set import LabelSet, StoredLabel
from cner_desktop.ui.widgets.controls import drop_down, literal, swatch
from cner_desktop.ui.widgets.layouts import row

# In pixels. A long name is cut short before it widens the window.
_NARROWEST_BUTTON, _WIDEST_BUTTON = 70, 190


class LabelBar(QFrame):
    # With the label's id.
    chosen = Signal(str)

    def __init__(self, parent: QWidget | None = None, *, most: int) -> None:
        """Labels past `most` are in a menu."""
        super().__init__(parent)
        self._most = most
        self._layout = row(on=self, margin=4 if parent else 0)
        self._layout.setSpacing(4)
        self.buttons: list[QToolButton] = []

    def show_labels(self, labels: LabelSet) -> None:
        for old in self.buttons:
            old.hide()
            old.deleteLater()
        everything = list(labels)
        self.buttons = [self._button(label) for label in everything[: self._most]]
        if rest := everything[self._most :]:
            more = drop_down("More")
            self.add_to_menu(more.menu(), rest)
            self.buttons.append(more)
        for each in self.buttons:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self._layout.addWidget(each)

    def add_to_menu(self, menu: QMenu, labels: list[StoredLabel]) -> None:
        for label in labels:
            action = menu.addAction(
                swatch(label.colour), f"{literal(label.name)}\t{label.key or ''}"
            )
            action.triggered.connect(partial(self._choose, label.id))

    def float_beside(self, box: QRectF, room: QRectF) -> None:
        self.adjustSize()
        top = box.top() - self.height() - 4
        left = min(box.left(), room.right() - self.width() - 4)
        self.move(QPoint(round(max(left, 0)), round(top if top > 0 else box.bottom() + 4)))
        self.show()

    def _button(self, label: StoredLabel) -> QToolButton:
        made = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        made.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        made.setMinimumWidth(_NARROWEST_BUTTON)
        made.setMaximumWidth(_WIDEST_BUTTON)
        made.setIcon(swatch(label.colour))
        made.setText(f"{literal(label.name)}  {label.key or ''}".strip())
        made.setAccessibleName(f"Mark as {label.name}")
        made.setToolTip("Mark the selected words, or relabel the selected span")
        made.clicked.connect(partial(self._choose, label.id))
        return made

    def _choose(self, label_id: str, _checked: bool = False) -> None:
        self.chosen.emit(label_id)
