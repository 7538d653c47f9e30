"""A list in which any of a scheme's labels, or relation types, can be ticked."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from cner_desktop.ui.widgets.controls import button, label, line_edit, named, swatch
from cner_desktop.ui.widgets.layouts import column, row

_State = Qt.CheckState
_FEW = 8


class Ticks(QWidget):
    def __init__(
        self, title: str, colours: Mapping[str, str | None], ticked: Sequence[str]
    ) -> None:
        """`colours` names all that is on offer."""
        super().__init__()
        self._title, self._order = title, [*ticked, *colours]
        self._heading = label()
        search = line_edit(f"{title}: filter", "Filter")
        listed = named(QListWidget(), title)
        listed.setIconSize(QSize(16, 16))
        self._items = []
        for name in sorted(colours, key=str.casefold):
            self._items.append(item := QListWidgetItem(name, listed))
            item.setCheckState(_State.Checked if name in ticked else _State.Unchecked)
            if colour := colours[name]:
                item.setIcon(swatch(colour))
        tools = QWidget()
        every = button("All", lambda: self._tick_listed(_State.Checked))
        row(search, every, button("None", lambda: self._tick_listed(_State.Unchecked)), on=tools)
        column(self._heading, tools, listed, on=self)
        tools.setVisible(len(colours) > _FEW)
        search.textChanged.connect(self._filter)
        listed.itemChanged.connect(self._count)
        self._count()

    @property
    def ticked(self) -> tuple[str, ...]:
        """In the order that they had, so that saving changes nothing by itself."""
        names = {item.text() for item in self._items if item.checkState() == _State.Checked}
        return tuple(name for name in dict.fromkeys(self._order) if name in names)

    def _count(self) -> None:
        self._heading.setText(f"{self._title} ({len(self.ticked)} of {len(self._items)})")

    def _filter(self, typed: str) -> None:
        for item in self._items:
            item.setHidden(typed.casefold() not in item.text().casefold())

    def _tick_listed(self, state: Qt.CheckState) -> None:
        for item in self._items:
            if not item.isHidden():
                item.setCheckState(state)
