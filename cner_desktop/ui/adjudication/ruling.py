"""The preview of a ruling on all like disputes."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from cner_desktop.app.judging.ruling import Ruling, prepare_ruling
from cner_desktop.app.workspace import Workspace
from cner_desktop.phrasing import plural
from cner_desktop.project.team.disputes.rulings import LONGEST_SENTENCE
from cner_desktop.ui.widgets.controls import ElidedLabel, button, choice, label, line_edit
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.hits import HitList
from cner_desktop.ui.widgets.layouts import column, row

_Tick = Qt.CheckState
_PRIVACY = "The guide goes out with every hand-out, so take out any words that identify a patient."


def show_ruling(parent: QWidget, workspace: Workspace) -> None:
    def preview(ruling: Ruling) -> None:
        if RulingDialog(parent, ruling).run_modal():
            ruling.apply()

    prepare_ruling(workspace, preview)


class RulingDialog(Dialog):
    def __init__(self, parent: QWidget, ruling: Ruling) -> None:
        super().__init__(parent, "Rule on all like this")
        self._ruling = ruling
        question = ElidedLabel("heading")
        question.setText(ruling.dispute.question)
        self._answers = choice("Answer", ((each.words, None) for each in ruling.answers))
        self._answers.setPlaceholderText("Choose an answer")
        self._answers.setCurrentIndex(ruling.answers.index(ruling.answer) if ruling.answer else -1)
        self._hits = HitList("Like disputes", None)
        self._hits.show_hits(ruling.hits, ruling.ticked)
        self._hits.setCurrentRow(0)
        self._finish, self._to_guide = QCheckBox(), QCheckBox("Add to the labelling &guide:")
        self._sentence = line_edit("Sentence for the guide")
        self._sentence.setMaxLength(LONGEST_SENTENCE)
        self._privacy = label(_PRIVACY, "muted")
        self._confirm = button("", self._accept, primary=True)
        tools = (
            button("Tick &all", partial(self._tick, _Tick.Checked)),
            button("Tick &none", partial(self._tick, _Tick.Unchecked)),
        )
        answer = row(label("Answer"), self._answers)
        answer.setStretch(1, 1)
        column(
            question,
            answer,
            label(ruling.summary, "muted", wrap=True),
            self._hits,
            self._finish,
            row(self._to_guide, self._sentence),
            self._privacy,
            self.buttons(self._confirm, way_out="Cancel", tools=tools),
            on=self,
            margin=16,
        )
        self._answers.currentIndexChanged.connect(self._word_sentence)
        self._hits.itemChanged.connect(self._follow)
        self._finish.toggled.connect(self._follow)
        self._to_guide.toggled.connect(self._follow)
        self._sentence.textChanged.connect(self._follow)
        self._word_sentence()
        self.resize(900, 600)

    def _accept(self) -> None:
        self._ruling.check()
        self.accept()

    def _tick(self, state: _Tick) -> None:
        with QSignalBlocker(self._hits):
            for number in range(self._hits.count()):
                self._hits.item(number).setCheckState(state)
        self._follow()

    def _word_sentence(self) -> None:
        """Unless the user has written their own."""
        ruling, chosen = self._ruling, self._answers.currentIndex()
        ruling.answer = ruling.answers[chosen] if chosen >= 0 else None
        if ruling.answer and not self._sentence.isModified():
            self._sentence.setText(f"{ruling.answer.rule}.")
            self._sentence.setCursorPosition(0)
        self._follow()

    def _follow(self) -> None:
        ruling, hits = self._ruling, self._hits
        ruling.ticked = [hits.item(n).checkState() == _Tick.Checked for n in range(hits.count())]
        ruling.sentence = self._sentence.text().strip() * self._to_guide.isChecked()
        settled, ticked = ruling.notes_it_could_finish, sum(ruling.ticked)
        ruling.finishes = bool(settled) and self._finish.isChecked()
        notes = f"the {plural(settled, 'note')}" if settled else "any note"
        self._finish.setText(f"Also &finish {notes} left with no dispute, even if unread")
        self._finish.setEnabled(bool(settled))
        self._sentence.setEnabled(self._to_guide.isChecked())
        self._privacy.setEnabled(self._to_guide.isChecked())
        title = f"Decide {plural(ticked, 'dispute')}"
        if ruling.finishes:
            title += f" and finish {plural(settled, 'note')}"
        self._confirm.setText(title if ticked or not ruling.sentence else "Add to the guide")
        self._confirm.setEnabled(ruling.answer is not None and bool(ticked or ruling.sentence))
