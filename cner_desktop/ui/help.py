"""The Help menu: the shortcut sheet, the labelling guide, and what this program is."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from cner_desktop.project.upkeep.diagnostics import version
from cner_desktop.ui import dialogs
from cner_desktop.ui.actions import Action, Needs
from cner_desktop.ui.note.keyboard import KEYS
from cner_desktop.ui.note.mouse import GESTURES
from cner_desktop.ui.widgets import Dialog, button, column, label, named, row

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

_COLUMNS = 3
_ABOUT = (
    "It is no medical device, and its suggestions may be wrong. It sends nothing anywhere.\n\n"
    "Project files are not encrypted: keep them on an encrypted disk.\n\n"
    "It uses Qt under the LGPL, version 3."
)


def key_names(keys: Sequence[str]) -> str:
    native = QKeySequence.SequenceFormat.NativeText
    names = (QKeySequence(key).toString(native).replace("Return", "Enter") for key in keys)
    return "  ".join(dict.fromkeys(names))


def _shortcut_groups(window: "MainWindow") -> dict[str, dict[str, str]]:
    groups = {"Span": {"Mark the selected words, or relabel": "1  2  3 …"}}
    for record in window.menus.records:
        if record.keys:
            menu, title = record.menu.rpartition("/")[2], record.title.rstrip("…")
            group = groups.setdefault(menu.replace("&", ""), {})
            group[title.replace("&", "")] = key_names(record.keys[:2])
    return {"Span": groups.pop("Span"), "Selecting words": KEYS, "Mouse": GESTURES} | groups


def _show_shortcuts(window: "MainWindow") -> None:
    groups = _shortcut_groups(window)
    grids = [QGridLayout() for _ in range(_COLUMNS)]
    for heading, entries in groups.items():
        grid = min(grids, key=QGridLayout.rowCount)
        title = label(heading, "heading")
        title.setContentsMargins(0, 10, 0, 2)
        grid.addWidget(title, grid.rowCount(), 0, 1, 2)
        for what, keys in entries.items():
            line = grid.rowCount()
            grid.addWidget(label(what), line, 0)
            grid.addWidget(label(keys, "key"), line, 1)
    for grid in grids:
        grid.setVerticalSpacing(3)
        grid.setRowStretch(grid.rowCount(), 1)
    sheet = QWidget()
    row(*grids, on=sheet, margin=14).setSpacing(22)
    scroller = named(QScrollArea(widgetResizable=True), "Shortcuts")
    scroller.setWidget(sheet)
    dialog = Dialog(window, "Shortcuts")
    column(scroller, row(None, button("Close", dialog.accept, primary=True)), on=dialog, margin=12)
    dialog.resize(min(sheet.sizeHint().width() + 50, window.width()), window.height() - 60)
    dialogs.show_beside(dialog)


ACTIONS = (
    Action("shortcuts", "&Shortcuts", "&Help", _show_shortcuts, ("F1",), Needs.NOTHING),
    Action(
        "guide",
        "Labelling &guide",
        "&Help",
        lambda window: window.workspace.show_guide(),
        ("G",),
        in_note=True,
    ),
    Action(
        "about",
        "&About",
        "&Help",
        lambda window: dialogs.tell(window, f"{dialogs.APP_TITLE} {version()}", _ABOUT),
        needs=Needs.NOTHING,
    ),
)
