"""Handing notes out, and taking the files back."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from cner_desktop.formats import Report
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.team import dealing
from cner_desktop.project.team.conflicts import conflicts
from cner_desktop.project.team.handing_out import Handout, hand_out
from cner_desktop.project.team.merging import Merged, take_back
from cner_desktop.ui import dialogs
from cner_desktop.ui.background import behind_dialog
from cner_desktop.ui.failures import show_outcome
from cner_desktop.ui.opening import PROJECT_FILES
from cner_desktop.ui.team.conflicts import settle_conflicts
from cner_desktop.ui.widgets import (
    Dialog,
    button,
    choice,
    column,
    label,
    line_edit,
    named,
    row,
)

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow


class DealDialog(Dialog):
    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent, "Hand out notes")
        self._project, self._pools = project, dealing.pools(project)
        self.hands: dealing.Hands = {}
        self.people = line_edit("People", "Names, with commas between")
        titles = dealing.POOL_TITLES.items()
        self.pool = choice("Notes", ((f"{len(self._pools[p]):,} {t}", p.value) for p, t in titles))
        self.most = named(QSpinBox(maximum=10**7), "At most")
        self.most.setSpecialValueText("all of them")
        self.twice = named(QSpinBox(maximum=100, singleStep=10, suffix="%", value=20), "Done twice")
        self.blind = QCheckBox("Blind: they see no suggestions")
        self.outcome = label(role="muted", wrap=True)
        self.outcome.setMinimumHeight(3 * self.fontMetrics().height())
        self._go = button("Choose a folder…", self.accept, primary=True)
        form = QFormLayout(verticalSpacing=10)
        for field in (self.people, self.pool, self.most, self.twice):
            form.addRow(field.accessibleName(), field)
        form.addRow("", self.blind)
        promise = label("Each person gets a project file that holds only their notes.")
        answers = row(None, button("Cancel", self.reject), self._go)
        column(promise, form, self.outcome, answers, on=self, margin=18).setSpacing(12)
        self.setMinimumWidth(600)
        for signal in (
            self.people.textChanged,
            self.pool.currentIndexChanged,
            self.most.valueChanged,
            self.twice.valueChanged,
        ):
            signal.connect(self._deal)
        self._deal()

    def _deal(self) -> None:
        typed = [name for name in self.people.text().split(",") if name.strip()]
        try:
            self.hands = dealing.deal(
                self._pools[dealing.Pool(self.pool.currentData())],
                dealing.checked_people(self._project, typed),
                twice=self.twice.value() / 100 if len(typed) > 1 else 0,
                most=self.most.value() or None,
            )
        except EditRefusedError as refusal:
            self.hands, words = {}, str(refusal)
        else:
            shares = ", ".join(f"{name} gets {len(ids):,}" for name, ids in self.hands.items())
            twice = f"{plural(dealing.done_twice(self.hands), 'note')} will be done twice"
            words = f"{shares}. {twice}." if self.hands else "There are no such notes for them."
        self.outcome.setText(words)
        self._go.setEnabled(bool(self.hands))


def deal_notes(window: "MainWindow") -> None:
    def conclude(handouts: list[Handout]) -> None:
        lines = "\n\n".join(handout.summary() for handout in handouts)
        dialogs.tell(window, "Give each person their file. It holds patient text.", lines)

    project = window.session.project
    dialog = DealDialog(window, project)
    if not dialogs.run_modal(dialog):
        return
    hands, blind = dialog.hands, dialog.blind.isChecked()
    if folder := dialogs.choose_folder(window, "A folder for their files", project.path.parent):
        work = partial(hand_out, project, hands, folder, blind=blind)
        behind_dialog(window, "Writing their files…", work, conclude)


def take_files_back(window: "MainWindow") -> None:
    project, report = window.session.project, Report()

    def conclude(merged: list[Merged]) -> None:
        unsettled = len(conflicts(project))
        report.notice("Conflicts that need your choice", count=unsettled)
        summary = "\n".join(each.summary() for each in merged) or "Nothing was merged."
        if show_outcome(window, summary, report, *["Settle them…"] * bool(unsettled)):
            settle_conflicts(window)

    if paths := dialogs.choose_files(window, "Returned files", project.path.parent, PROJECT_FILES):
        behind_dialog(window, "Merging…", partial(take_back, project, paths, report), conclude)
