"""Makes menus and keys from the action records. To add actions, name their module here."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar, QWidget

from cner_desktop.ui import appearance, help, opening
from cner_desktop.ui.actions import Action
from cner_desktop.ui.exchange import actions as exchange
from cner_desktop.ui.failures import explained, remarked
from cner_desktop.ui.learning import actions as learning
from cner_desktop.ui.review import actions as review
from cner_desktop.ui.team import actions as team
from cner_desktop.ui.widgets import Menu, MenuBar

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

ACTIONS: tuple[Action, ...] = (
    *opening.ACTIONS,
    *exchange.ACTIONS,
    *opening.LEAVING,
    *review.ACTIONS,
    *appearance.ACTIONS,
    *learning.ACTIONS,
    *team.ACTIONS,
    *help.ACTIONS,
)


class Menus(QObject):
    records = ACTIONS

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        window.setMenuBar(MenuBar())
        self._menus: dict[str, QMenu] = {}
        self._actions = {record.id: self._add(record) for record in ACTIONS}

    def __getitem__(self, action_id: str) -> QAction:
        return self._actions[action_id]

    def give_note_keys(self, widget: QWidget) -> None:
        widget.addActions([self[record.id] for record in ACTIONS if record.in_note])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """No shortcut acts behind a menu, wherever the system has left the keyboard's focus."""
        return event.type() == QEvent.Type.Shortcut and (
            QApplication.activePopupWidget() is not None or self._window.menuBar().hasFocus()
        )

    def refresh(self) -> None:
        available = self._window.available
        for record in ACTIONS:
            action = self[record.id]
            action.setEnabled(record.needs in available)
            if record.checked is not None:
                action.setChecked(action.isEnabled() and record.checked(self._window))

    def _add(self, record: Action) -> QAction:
        menu = self._menu(record.menu)
        if record.starts_group:
            menu.addSeparator()
        action = QAction(record.title, self, checkable=record.checked is not None)
        action.setShortcuts([QKeySequence(key) for key in record.keys])
        action.setShortcutVisibleInContextMenu(True)
        if record.keys:
            action.setToolTip(f"{action.iconText()} ({help.key_names(record.keys[:1])})")
        if record.in_note:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(partial(self._run, record))
        action.installEventFilter(self)
        menu.addAction(action)
        return action

    def _menu(self, path: str) -> QMenu:
        if path not in self._menus:
            above, _, title = path.rpartition("/")
            owner: QMenu | QMenuBar = self._menu(above) if above else self._window.menuBar()
            self._menus[path] = Menu(title, owner)
            owner.addMenu(self._menus[path])
        return self._menus[path]

    def _run(self, record: Action, _checked: bool = False) -> None:
        window = self._window
        with remarked(window, window.session.said.emit) if record.in_note else explained(window):
            record.run(window)
        if not record.in_note:
            self.refresh()
