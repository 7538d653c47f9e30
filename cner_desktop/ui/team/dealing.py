"""Handing notes out, and taking the files back."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.models import BUNDLED, current_model
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.team import dealing
from cner_desktop.project.team.handing_out import Handout, columns_of, hand_out
from cner_desktop.ui import dialogs
from cner_desktop.ui.background import behind_dialog
from cner_desktop.ui.opening import PROJECT_FILES
from cner_desktop.ui.team.merging import merge_files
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

_COLUMNS_SHOWN = 6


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
        self.with_model = QCheckBox("Send the fine-tuned model, which may hold bits of other notes")
        self.columns = named(QListWidget(), "Also send")
        for name in columns_of(project):
            QListWidgetItem(name, self.columns).setCheckState(Qt.CheckState.Unchecked)
        rows_shown = min(self.columns.count(), _COLUMNS_SHOWN)
        self.columns.setFixedHeight(rows_shown * self.columns.sizeHintForRow(0) + 6)
        self.outcome = label(role="muted", wrap=True)
        self.outcome.setMinimumHeight(3 * self.fontMetrics().height())
        self._go = button("Choose a folder…", self.accept, primary=True)
        form = QFormLayout(verticalSpacing=10)
        for field in (self.people, self.pool, self.most, self.twice):
            form.addRow(field.accessibleName(), field)
        form.addRow(self.columns.accessibleName(), self.columns)
        form.addRow("", self.blind)
        form.addRow("", self.with_model)
        form.setRowVisible(self.columns, bool(rows_shown))
        form.setRowVisible(self.with_model, current_model(project).id != BUNDLED)
        promise = label(
            "Each person gets a project file that holds only their notes' texts and ids."
        )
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

    def chosen_columns(self) -> list[str]:
        items = map(self.columns.item, range(self.columns.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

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
    write = partial(
        hand_out,
        project,
        dialog.hands,
        blind=dialog.blind.isChecked(),
        columns=dialog.chosen_columns(),
        with_model=dialog.with_model.isChecked(),
    )
    if folder := dialogs.choose_folder(window, "A folder for their files", project.path.parent):
        behind_dialog(window, "Writing their files…", partial(write, folder), conclude)


def take_files_back(window: "MainWindow") -> None:
    folder = window.session.project.path.parent
    if paths := dialogs.choose_files(window, "Returned files", folder, PROJECT_FILES):
        merge_files(window, paths)


def excuse_someone(window: "MainWindow") -> None:
    project = window.session.project
    if not (awaited := dealing.awaited_people(project)):
        raise EditRefusedError("Everyone has finished what they were dealt.")
    options = ((f"{name}: {plural(n, 'note')} unfinished", name) for name, n in awaited.items())
    who, dialog = choice("Person", options), Dialog(window, "Stop waiting for someone")
    words = (
        "A note is gold once all who were dealt it have finished. If you stop waiting for someone, "
        "the others' work counts without theirs. Their file can still be taken back."
    )
    column(label(words, wrap=True), who, dialog.answers("Stop waiting"), on=dialog, margin=16)
    dialog.setMinimumWidth(480)
    if dialogs.run_modal(dialog):
        dealing.excuse(project, who.currentData())
        window.session.said.emit(f"Gold no longer waits for {who.currentData()}.")
