"""Small widgets as this product wants them: text stays text, and everything has a name."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QDialog,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QMenuBar,
    QPushButton,
    QSizePolicy,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from cner_desktop.ui.failures import explained

# None is empty space that takes up the slack.
Part = QWidget | QLayout | None
Widget = TypeVar("Widget", bound=QWidget)


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    def answers(self, confirm: str, run: Callable[[], object] | None = None) -> QBoxLayout:
        """The row that ends it. Without `run`, confirming accepts the dialog."""
        confirming = button(confirm, run or self.accept, primary=True)
        return row(None, button("Cancel", self.reject), confirming)


class Menu(QMenu):
    def event(self, event: QEvent) -> bool:
        return _claims_key(event) or super().event(event)


class MenuBar(QMenuBar):
    def event(self, event: QEvent) -> bool:
        return (self.hasFocus() and _claims_key(event)) or super().event(event)


def _claims_key(event: QEvent) -> bool:
    """In a menu a letter picks an entry, although it is also a shortcut in the note."""
    if is_asked := event.type() == QEvent.Type.ShortcutOverride:
        event.accept()
    return is_asked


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


def as_list(view: QTableView, name: str) -> None:
    """Makes a table behave as a list of rows, one of which is selected."""
    view.setAccessibleName(name)
    view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    view.setTabKeyNavigation(False)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 10)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)


def table(name: str, header: Sequence[str], rows: Sequence[Sequence[str]] = ()) -> QTableWidget:
    made = QTableWidget(0, len(header))
    as_list(made, name)
    made.setHorizontalHeaderLabels(header)
    made.horizontalHeader().setStretchLastSection(True)
    set_rows(made, rows)
    return made


def set_rows(target: QTableWidget, rows: Sequence[Sequence[str]]) -> None:
    target.setRowCount(len(rows))
    for number, cells in enumerate(rows):
        for place, cell in enumerate(cells):
            target.setItem(number, place, QTableWidgetItem(cell))
    for place in range(target.columnCount() - 1):
        target.resizeColumnToContents(place)
        target.setColumnWidth(place, min(target.columnWidth(place) + 16, 340))


def swatch(colour: str) -> QIcon:
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(6, 6, 36, 36, 10, 10)
    return QIcon(picture)


def row(*parts: Part, on: QWidget | None = None, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, on, margin)


def column(*parts: Part, on: QWidget | None = None, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, on, margin)


def _filled(
    layout: QBoxLayout, parts: Iterable[Part], owner: QWidget | None, margin: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(8)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    if owner is not None:
        owner.setLayout(layout)
    return layout


def local_time(moment: datetime | str) -> str:
    """Of a moment, or one as the project stores it."""
    parsed = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return parsed.astimezone().strftime("%Y-%m-%d %H:%M")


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
