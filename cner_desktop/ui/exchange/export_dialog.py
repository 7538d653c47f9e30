"""What to export, in which format, and for a table of concepts, which of them."""

from collections.abc import Iterable

from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QGridLayout,
    QLayout,
    QRadioButton,
    QSpinBox,
    QWidget,
)

from cner_desktop.formats import DEFAULT_FORMAT, WRITABLE, Format
from cner_desktop.formats.reports import concept_table
from cner_desktop.formats.reports.concepts import ConceptFilter
from cner_desktop.project.people import is_team
from cner_desktop.project.review.notes import status_counts
from cner_desktop.project.review.review import Status
from cner_desktop.ui.note.looks import assertion_title
from cner_desktop.ui.session import Session
from cner_desktop.ui.widgets import Dialog, choice, column, label, literal, row
from cner_model.annotations.built_in import ASSERTIONS
from cner_model.annotations.entities import ASSERTION

_FILTERED = (concept_table.CSV, concept_table.XLSX)
_TICKS_A_LINE = 3


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Export")
        project, counts = session.project, status_counts(session.project)
        self.format = choice("Format", ((each.title, name) for name, each in WRITABLE.items()))
        last = project.recall("export_format", DEFAULT_FORMAT)
        self.format.setCurrentIndex(max(self.format.findData(last), 0))
        self.format.setMaxVisibleItems(len(WRITABLE))
        team = is_team(project)
        count = "" if team else f" ({counts[Status.FINISHED]:,})"
        self.finished_only = QRadioButton(f"Finished notes{count}")
        self.everything = QRadioButton(
            f"All notes ({sum(counts.values()):,}), with their open suggestions"
        )
        (self.finished_only if team or counts[Status.FINISHED] else self.everything).setChecked(
            True
        )
        people = ((name, name) for name in project.people())
        self.whose = choice("Whose work", [("The gold version", None), *people])
        self.labels = {each.name: _tick(each.name) for each in session.labels}
        self.assertions = {
            each: _tick(assertion_title(each) or "none") for each in (*ASSERTIONS, None)
        }
        self.confirmed_only = QCheckBox("Leave them out")
        self.least_score = QSpinBox(maximum=99, prefix="scored at least ", suffix="%")
        self.least_score.setAccessibleName("Least score")
        self.confirmed_only.toggled.connect(self.least_score.setDisabled)
        self._filters = (
            _grid(self.labels.values()),
            _grid(self.assertions.values()),
            row(self.least_score, self.confirmed_only, None),
        )
        self._form = QFormLayout(verticalSpacing=12, horizontalSpacing=16)
        self._form.addRow("Format", self.format)
        self._form.addRow("Notes", column(self.finished_only, self.everything))
        self._form.addRow("Whose work", self.whose)
        self._form.setRowVisible(self.whose, team)
        for title, part in zip(("Labels", "Assertions", "Suggestions"), self._filters, strict=True):
            self._form.addRow(title, part)
        caution = label("An export holds patient text. Keep it as safe as the notes.", "muted")
        caution.setMinimumWidth(500)
        layout = column(self._form, caution, self.answers("Export…"), on=self, margin=18)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.format.currentIndexChanged.connect(self._show_filters)
        self.everything.toggled.connect(self._show_filters)
        self._show_filters()

    @property
    def chosen_format(self) -> Format:
        return WRITABLE[self.format.currentData()]

    def concept_filter(self) -> ConceptFilter:
        if self.chosen_format not in _FILTERED:
            return ConceptFilter()
        return ConceptFilter(
            labels=[name for name, box in self.labels.items() if box.isChecked()],
            attributes={ASSERTION: [n for n, box in self.assertions.items() if box.isChecked()]},
            confirmed_only=self.confirmed_only.isChecked(),
            least_score=self.least_score.value() / 100,
        )

    def _show_filters(self) -> None:
        filtered = self.chosen_format in _FILTERED
        shown = filtered, filtered, filtered and self.everything.isChecked()
        for part, visible in zip(self._filters, shown, strict=True):
            self._form.setRowVisible(part, visible)


def _tick(title: str) -> QCheckBox:
    box = QCheckBox(literal(title))
    box.setChecked(True)
    return box


def _grid(boxes: Iterable[QCheckBox]) -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(4)
    for number, box in enumerate(boxes):
        grid.addWidget(box, *divmod(number, _TICKS_A_LINE))
    return grid
