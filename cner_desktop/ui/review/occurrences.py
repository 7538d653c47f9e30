"""After a correction, offers the same for the phrase's other occurrences."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review.occurrences import Occurrence, other_occurrences, take_occurrences
from cner_desktop.ui import dialogs
from cner_desktop.ui.background import in_background
from cner_desktop.ui.hits import HitList
from cner_desktop.ui.review.reviewer import Reviewer
from cner_desktop.ui.session import Session
from cner_desktop.ui.widgets import Dialog, ElidedLabel, button, column, label, row
from cner_model import Entity

# An edge is often moved several times running, and only where it ends up matters.
_PAUSE_MILLISECONDS = 350


class OccurrenceOffer(QFrame):
    """A strip below the text, always of one height, so that the text never jumps."""

    def __init__(self, session: Session, reviewer: Reviewer, hint: str) -> None:
        super().__init__()
        self._session, self._reviewer, self._hint = session, reviewer, hint
        self._corrected: Entity | None = None
        self.words = ElidedLabel("muted")
        self.button = button("Show them  (O)", self.show_dialog)
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = row(self.words, self.button, on=self)
        layout.setContentsMargins(12, 3, 6, 3)
        layout.setStretch(0, 1)
        self.setFixedHeight(self.button.sizeHint().height() + 12)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._look)
        reviewer.corrected.connect(self._expect)
        session.note_opened.connect(self._withdraw)
        session.marks_changed.connect(self._withdraw_if_gone)
        self._withdraw()

    def show_dialog(self) -> None:
        """For the phrase on offer, or else the selected span."""
        if self._session.is_adjudicating:
            raise EditRefusedError("In adjudication, each note is decided by itself.")
        mark = self._reviewer.target if self.button.isHidden() else self._corrected
        if mark is not None:
            in_background(self, self._finder(mark), partial(self._ask, mark))

    def _finder(self, mark: Entity) -> partial[list[Occurrence]]:
        session = self._session
        note_id = session.note.note_id
        return partial(other_occurrences, session.project, note_id, mark, blind=session.blind)

    def _expect(self, mark: Entity) -> None:
        self._withdraw()
        self._corrected = mark
        self._pause.start()

    def _look(self) -> None:
        if (mark := self._corrected) is not None:
            in_background(self, self._finder(mark), partial(self._offer, mark))

    def _offer(self, mark: Entity, found: Sequence[Occurrence]) -> None:
        if mark is self._corrected and any(each.is_safe for each in found):
            phrase, name = found[0].hit.words, self._session.labels[mark.label].name
            places = plural(len(found), "other place")
            self.words.setText(f"“{phrase}” is not marked as {name} in {places}.")
            self._set_offering(True)

    def _withdraw(self) -> None:
        self._corrected = None
        self.words.setText(self._hint)
        self._set_offering(False)

    def _withdraw_if_gone(self) -> None:
        if (mark := self._corrected) is not None:
            there = self._session.index.touching(mark.start, mark.end)
            if all(each.key != mark.key for each in there):
                self._withdraw()

    def _set_offering(self, offering: bool) -> None:
        if self.button.isHidden() == offering:
            self.button.setVisible(offering)
            self.setProperty("role", "notice" if offering else "")
            self.style().polish(self)

    def _ask(self, mark: Entity, found: Sequence[Occurrence]) -> None:
        self._withdraw()
        if not found:
            raise EditRefusedError("No unfinished note has those words without that label.")
        dialog = _Chooser(self, self._session.labels[mark.label].name, found)
        if dialogs.run_modal(dialog):
            take_occurrences(self._session.project, dialog.chosen())
            self._session.said.emit(f"Marked {len(dialog.chosen()):,} more.")


class _Chooser(Dialog):
    def __init__(self, parent: QWidget, label_name: str, found: Sequence[Occurrence]) -> None:
        super().__init__(parent, "Other occurrences")
        self._found = found
        self.hits = HitList("Occurrences", None)
        self.hits.show_hits([each.hit for each in found], [each.is_safe for each in found])
        self.hits.setCurrentRow(0)
        explanation = "Space ticks or clears one. A ticked one replaces what is named beneath it."
        answers = row(
            button("Tick &all", partial(self._tick, Qt.CheckState.Checked)),
            button("Tick &none", partial(self._tick, Qt.CheckState.Unchecked)),
            None,
            button("Cancel", self.reject),
            button("Mark the ticked ones", self.accept, primary=True),
        )
        heading = label(f"Mark these as {label_name} too?", "heading")
        column(heading, label(explanation, "muted"), self.hits, answers, on=self, margin=16)
        self.resize(760, 480)

    def chosen(self) -> list[Occurrence]:
        return [
            each
            for number, each in enumerate(self._found)
            if self.hits.item(number).checkState() == Qt.CheckState.Checked
        ]

    def _tick(self, state: Qt.CheckState) -> None:
        for number in range(self.hits.count()):
            self.hits.item(number).setCheckState(state)
