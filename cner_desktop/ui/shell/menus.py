"""The menu bar, in the order of the action records."""

from PySide6.QtWidgets import QMenu, QMenuBar

from cner_desktop.ui.widgets.commands import Commands
from cner_desktop.ui.widgets.menus import Menu, MenuBar


def menu_bar(commands: Commands) -> QMenuBar:
    bar = MenuBar()
    menus: dict[str, QMenu] = {}

    def menu_at(path: str) -> QMenu:
        if path not in menus:
            above, _, title = path.rpartition("/")
            owner: QMenu | QMenuBar = menu_at(above) if above else bar
            menus[path] = Menu(title, owner)
            owner.addMenu(menus[path])
        return menus[path]

    for record in commands.records.values():
        if record.menu:
            menu = menu_at(record.menu)
            if record.starts_group:
                menu.addSeparator()
            menu.addAction(commands[record.id])
    return bar
