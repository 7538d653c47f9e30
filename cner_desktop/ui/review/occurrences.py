"""After a correction, offers the same for the phrase's other occurrences."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from cner_desktop.app.review.occurrences import Occurrences
from cner_desktop.project.review.occurrences import Occurrence
from cner_desktop.ui.widgets.controls import ElidedLabel, button, label
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.hits import HitList
from cner_desktop.ui.widgets.layouts import column, row


class OccurrenceOffer(QFrame):
    """A strip below the text, always of one height, so that the text never jumps."""

    def __init__(self, occurrences: Occurrences, hint: str) -> None:
        """`hint` is shown while nothing is on offer."""
        super().__init__()
        self._occurrences, self._hint = occurrences, hint
        self._words = ElidedLabel("muted")
        self._button = button("Show them  (O)", occurrences.choose)
        self._button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = row(self._words, self._button, on=self)
        layout.setContentsMargins(12, 3, 6, 3)
        layout.setStretch(0, 1)
        self.setFixedHeight(self._button.sizeHint().height() + 12)
        occurrences.offer_changed.connect(self._refresh)
        self._refresh()

    def set_hint(self, hint: str) -> None:
        self._hint = hint
        self._refresh()

    def _refresh(self) -> None:
        offer = self._occurrences.offer
        self._words.setText(offer or self._hint)
        self._button.setVisible(bool(offer))
        self.setProperty("role", "notice" if offer else "")
        self.style().polish(self)


class OccurrencesDialog(Dialog):
    def __init__(self, parent: QWidget, label_name: str, found: Sequence[Occurrence]) -> None:
        super().__init__(parent, "Other occurrences")
        self._found = found
        self._hits = HitList("Occurrences", None)
        self._hits.show_hits([each.hit for each in found], [each.is_safe for each in found])
        self._hits.setCurrentRow(0)
        explanation = "Space ticks or clears one. A ticked one replaces what is named beneath it."
        tools = (
            button("Tick &all", partial(self._tick, Qt.CheckState.Checked)),
            button("Tick &none", partial(self._tick, Qt.CheckState.Unchecked)),
        )
        confirm = button("Mark the ticked ones", self.accept, primary=True)
        answers = self.buttons(confirm, way_out="Cancel", tools=tools)
        heading = label(f"Mark these as {label_name} too?", "heading")
        column(heading, label(explanation, "muted"), self._hits, answers, on=self, margin=16)
        self.resize(760, 480)

    def chosen(self) -> list[Occurrence]:
        return [
            each
            for number, each in enumerate(self._found)
            if self._hits.item(number).checkState() == Qt.CheckState.Checked
        ]

    def _tick(self, state: Qt.CheckState) -> None:
        for number in range(self._hits.count()):
            self._hits.item(number).setCheckState(state)
