"""The cells of the grid of notes by people."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor

from cner_desktop.app.lead.grid import Grid
from cner_desktop.project.names import GOLD
from cner_desktop.project.team.progress import Part, Progress, Stage, State
from cner_desktop.ui.widgets.tables import Index
from cner_desktop.ui.widgets.theme import current_colours, legible

_TOP, _Role = QModelIndex(), Qt.ItemDataRole
_FIXED = ("Note", "State")
_GREEN, _RED, _BLUE = "#009E73", "#D55E00", "#0072B2"
# A sign and a colour for each state or stage, which share some names.
_LOOKS: dict[str, tuple[str, str | None]] = {
    State.GOLD: ("★", _GREEN),
    State.DISPUTED: ("≠", _RED),
    State.WAITING: ("◐", _BLUE),
    State.COMPARING: ("…", None),
    Stage.FINISHED: ("✓", _GREEN),
    Stage.CONFLICT: ("≠", _RED),
    Stage.STARTED: ("◐", _BLUE),
    Stage.DEALT: ("○", None),
}


class Cells(QAbstractTableModel):
    def __init__(self, parent: QObject, grid: Grid) -> None:
        super().__init__(parent)
        self._grid = grid
        self.ids, self._people = grid.ids, grid.people

    def refresh(self) -> bool:
        """Says whether there are other rows or columns now."""
        grid = self._grid
        if is_new := (grid.ids, grid.people) != (self.ids, self._people):
            self.beginResetModel()
            self.ids, self._people = grid.ids, grid.people
            self.endResetModel()
        return is_new

    def person_at(self, column: int) -> str | None:
        return self._people[column - len(_FIXED)] if column >= len(_FIXED) else None

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(_FIXED) + len(self._people)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if role != _Role.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        person = self.person_at(section)
        return _FIXED[section] if person is None else person

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.AccessibleTextRole, _Role.ForegroundRole):
            return None
        _, name, progress = self._grid.row(index.row())
        if index.column() == 0:
            return None if role == _Role.ForegroundRole else " ".join(name.split())
        person = self.person_at(index.column())
        kind, words = _of_note(progress) if person is None else _of_part(progress.parts.get(person))
        sign, colour = _LOOKS.get(kind, ("", None))
        if role == _Role.ForegroundRole:
            colour = _RED if words.endswith("flagged") else colour
            return legible(colour) if colour else QColor(current_colours().muted)
        if role == _Role.AccessibleTextRole:
            return words
        return f"{sign} {words}".replace(", flagged", "  ⚑").replace("flagged", "⚑").strip()


def _of_note(note: Progress) -> tuple[str, str]:
    return note.state, note.state + ", adjudicated" * (note.source == GOLD)


def _of_part(part: Part | None) -> tuple[str, str]:
    return (part.stage, str(part)) if part else ("", "")
