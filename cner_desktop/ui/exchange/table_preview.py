"""Shows the top of a table, and lets the user say which columns mean what."""

from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from cner_desktop.formats import Columns
from cner_desktop.formats.notes.tables import TablePreview
from cner_desktop.ui.widgets.controls import button, choice, label
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column
from cner_desktop.ui.widgets.tables import table

_ROWS_SHOWN = 20
_LONGEST_CELL = 200


class TableDialog(Dialog):
    def __init__(self, parent: QWidget, name: str, preview: TablePreview) -> None:
        super().__init__(parent, "Import a table")
        guess, header = preview.columns, preview.header
        self._text = _picker("Note text", header, guess.text, None)
        self._id = _picker("Note id", header, guess.id, "None: number the rows")
        self._patient = _picker("Patient", header, guess.patient, "None")
        self._import = button("Import", self.accept, primary=True)
        form = QFormLayout()
        for picker in (self._text, self._id, self._patient):
            form.addRow(picker.accessibleName(), picker)
            picker.currentIndexChanged.connect(self._allow_import)
        rows = [
            [" ".join(cell[:_LONGEST_CELL].split()) for cell in cells]
            for cells in preview.rows[:_ROWS_SHOWN]
        ]
        rest = label(
            "Each row becomes a note. The other columns are kept as its metadata.", "muted"
        )
        answers = self.buttons(self._import, way_out="Cancel")
        sample = table("The first rows", header, rows)
        column(label(name, "heading"), form, rest, sample, answers, on=self, margin=16)
        self.resize(820, 520)
        self._allow_import()

    def columns(self) -> Columns:
        return Columns(*(picker.currentData() for picker in (self._text, self._id, self._patient)))

    def _allow_import(self) -> None:
        chosen = self.columns()
        self._import.setEnabled(None not in (chosen.text, chosen.id, chosen.patient))


def _picker(name: str, header: list[str], guess: str | None, absent: str | None) -> QComboBox:
    options: list[tuple[str, str | None]] = [("Choose a column…", None)] * (guess is None)
    options += [(absent, "")] if absent else []
    picker = choice(name, [*options, *((each, each) for each in header)])
    picker.setCurrentIndex(max(picker.findData(guess), 0))
    return picker
