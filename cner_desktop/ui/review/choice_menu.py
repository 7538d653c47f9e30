"""Asks for an attribute's value, or a relation's type, in a menu beside the selection."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QWidget, QWidgetAction

from cner_desktop.app.editing import attributes, links
from cner_desktop.app.editing.choices import Choice, Choices
from cner_desktop.app.session import Session
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.note.page import NotePage
from cner_desktop.ui.widgets.controls import label, literal, named
from cner_desktop.ui.widgets.lifetimes import listen
from cner_desktop.ui.widgets.menus import Menu

# In characters.
_LONGEST_TITLE = 60


class ChoiceMenu(Menu):
    """The key beside an entry picks it."""

    def __init__(self, parent: QWidget, session: Session, title: str = "") -> None:
        super().__init__(_as_title(title), parent)
        self._session = session
        self._by_key: dict[str, QAction] = {}

    def show_groups(self, groups: Choices) -> None:
        self.clear()
        self._by_key.clear()
        for heading, choices in groups.items():
            self.addSeparator()
            title, words = QWidgetAction(self), label(_shortened(heading), "muted")
            words.setContentsMargins(8, 4, 8, 2)
            title.setDefaultWidget(words)
            self.addAction(title)
            self.add_choices(choices)

    def add_choices(self, choices: Sequence[Choice]) -> None:
        for choice in choices:
            action = self.addAction(f"{_as_title(choice.title)}\t{choice.key}")
            action.setCheckable(choice.is_current)
            action.setChecked(choice.is_current)
            action.triggered.connect(partial(self._run, choice.run))
            self._by_key[choice.key] = action

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() and (action := self._by_key.get(event.text().upper())):
            self.setActiveAction(action)
            event = QKeyEvent(event.type(), Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier)
        super().keyPressEvent(event)

    def _run(self, run: Callable[[], object], _checked: bool = False) -> None:
        with self._session.remarked():
            run()


def choose_attribute(parent: QWidget, workspace: Workspace) -> None:
    _ask(parent, workspace, "Attributes", attributes.choices(workspace))


def choose_relation_type(parent: QWidget, workspace: Workspace) -> None:
    menu = _ask(parent, workspace, "Type of relation", links.type_choices(workspace))
    # A menu hides before it runs what was chosen, so this waits for that.
    menu.aboutToHide.connect(
        partial(workspace.session.scheduler.post, partial(links.give_up, workspace))
    )


def _ask(parent: QWidget, workspace: Workspace, name: str, groups: Choices) -> ChoiceMenu:
    menu = named(ChoiceMenu(parent, workspace.session), name)
    menu.show_groups(groups)
    menu.aboutToHide.connect(menu.deleteLater)
    # What it would act on may have changed.
    listen(menu, workspace.session.marks_changed, menu.close)
    menu.popup(_beside_selection(parent, workspace))
    entries = [each for each in menu.actions() if each.text()]
    if entries:
        menu.setActiveAction(max(entries, key=QAction.isChecked))
    return menu


def _beside_selection(parent: QWidget, workspace: Workspace) -> QPoint:
    page, selection = workspace.selection.viewport, workspace.selection
    ranges = [each[:2] for each in selection.entities] or filter(None, [selection.text])
    if isinstance(page, NotePage):
        room = QRectF(page.viewport().rect())
        if boxes := [box for each in ranges for box in page.boxes(*each) if room.intersects(box)]:
            box = max(boxes, key=QRectF.bottom)
            corner = QPoint(round(box.left()), round(box.top() + page.line_pitch))
            return page.viewport().mapToGlobal(corner)
    return parent.mapToGlobal(parent.rect().center())


def _as_title(text: str) -> str:
    return literal(_shortened(text))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text[:_LONGEST_TITLE] + "…" * (len(text) > _LONGEST_TITLE)
