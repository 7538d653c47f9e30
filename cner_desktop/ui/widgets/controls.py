"""Small widgets as this product wants them: text stays text, and everything has a name."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QComboBox,
    QLabel,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.menus import Menu
from cner_desktop.ui.widgets.prompts import explained

Widget = TypeVar("Widget", bound=QWidget)
_PROGRESS_STEPS = 1000


def named(widget: Widget, name: str) -> Widget:
    """With the name that a screen reader gives it."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """`role` is "muted", "heading" or "title"."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("role", role)
    return made


def literal(text: str) -> str:
    """For a button or a menu, where a lone ampersand would underline the next letter."""
    return text.replace("&", "&&")


def button(title: str, run: Callable[[], object], *, primary: bool = False) -> QPushButton:
    """A failure of `run` is shown to the user."""
    made = QPushButton(title)
    made.setAutoDefault(False)
    made.setDefault(primary)
    made.setProperty("role", "primary" if primary else "")

    def clicked() -> None:
        with explained(made):
            run()

    made.clicked.connect(clicked)
    return made


def line_edit(name: str, placeholder: str = "") -> QLineEdit:
    made = QLineEdit(placeholderText=placeholder, clearButtonEnabled=True)
    made.setAccessibleName(name)
    return made


def choice(name: str, options: Iterable[tuple[str, object]] = ()) -> QComboBox:
    made = QComboBox()
    made.setAccessibleName(name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setMinimumContentsLength(8)
    set_choices(made, options)
    return made


def set_choices(box: QComboBox, options: Iterable[tuple[str, object]]) -> None:
    """Keeps what was chosen, if it is still on offer, and signals nothing."""
    chosen = box.currentData()
    box.blockSignals(True)
    box.clear()
    for title, value in options:
        box.addItem(title, value)
    box.setCurrentIndex(max(0, box.findData(chosen)))
    box.blockSignals(False)


def set_progress(bar: QProgressBar, done: float | None) -> None:
    """`done` is a share of the whole, or None where that is not known."""
    bar.setMaximum(0 if done is None else _PROGRESS_STEPS)
    bar.setValue(round(_PROGRESS_STEPS * (done or 0)))


def swatch(colour: str) -> QIcon:
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(6, 6, 36, 36, 10, 10)
    return QIcon(picture)


def tool_button(action: QAction, title: str) -> QToolButton:
    """Never takes the keyboard from the text."""
    made = QToolButton()
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    action.setIconText(title)
    made.setDefaultAction(action)
    return made


def drop_down(title: str) -> QToolButton:
    """With an empty menu."""
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setText(f"{title} ▾")
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setMenu(Menu(made))
    return made


def empty_state(heading: str, explanation: str, *buttons: QWidget) -> QWidget:
    made = QWidget()
    words = label(heading, "heading"), label(explanation, "muted", wrap=True)
    for each in words:
        each.setAlignment(Qt.AlignmentFlag.AlignCenter)
    column(None, *words, row(None, *buttons, None), None, on=made, margin=32).setSpacing(12)
    return made


class ElidedLabel(QLabel):
    """For users' text of any length, which must not widen the window."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)
