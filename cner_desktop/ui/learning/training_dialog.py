"""What the user sees of a training run: the choice before it, its curves, and the result."""

from math import ceil

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QProgressBar, QWidget

from cner_desktop.jobs.training.comparison import NOTHING_HELD_OUT, Comparison
from cner_desktop.jobs.training.plans import Plan
from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.models import current_model
from cner_desktop.ui.learning.chart import LineChart
from cner_desktop.ui.learning.origin import Origin
from cner_desktop.ui.session import Session
from cner_desktop.ui.status import set_progress
from cner_desktop.ui.widgets import (
    Dialog,
    button,
    column,
    label,
    named,
    row,
    set_rows,
    table,
)
from cner_model.training.events import EpochEnd, StepEnd, TrainingEvent

_EXPLANATION = (
    "The model learns from the notes that are finished. A fifth of them are kept aside, to test "
    "whether it has really improved. It takes a few minutes, and you can go on reviewing."
)
_LOSS_POINTS = 200
_SMOOTHING = 0.9


class TrainingDialog(Dialog):
    """Closing it only hides it."""

    # With a model's folder, a recipe, or None for the current model.
    start_wanted = Signal(object)
    stop_wanted = Signal()
    use_wanted = Signal()

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Fine-tune the model")
        self._session = session
        self.heading = label(role="heading")
        self.message = label(wrap=True)
        self.remarks = label(role="muted", wrap=True)
        self.origin = Origin()
        self._unasked = QCheckBox("From now on, fine-tune whenever enough new notes are finished")
        self._unasked.clicked.connect(lambda on: session.remember("train_unasked", on))
        self._bar = named(QProgressBar(textVisible=False), "Training")
        self.loss = LineChart("Loss (lower is better)", "Not started yet", ".2f")
        self.f1 = LineChart("F1 on held-out notes (higher is better)", "Nothing yet", ".1f")
        self._curves = QWidget()
        row(self.loss, self.f1, on=self._curves)
        self.scores = table("Old and new", ["F1", "Concepts", "Old", "New", "Gain (95% interval)"])
        self._start = button("Start", self._ask_to_start, primary=True)
        self._stop = button("Cancel training", self.stop_wanted.emit)
        self._use = button("Use the new model", self.use_wanted.emit)
        self._close = button("Close", self.hide)
        self._parts = (
            *(self.origin, self._unasked, self._bar, self._curves, self.scores),
            *(self._stop, self._use, self._start),
        )
        self.message.setFixedWidth(680)
        answers = row(None, self._stop, self._use, self._close, self._start)
        body = self.heading, self.message, *self._parts[:5], self.remarks
        layout = column(*body, answers, on=self, margin=18)
        layout.setSpacing(12)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self._losses: list[tuple[float, float]] = []
        self._scores: list[tuple[float, float]] = []
        self._smooth_loss: float | None = None

    def show_choices(self, message: str = "") -> None:
        self.origin.offer(current_model(self._session.project))
        self._unasked.setChecked(bool(self._session.project.recall("train_unasked")))
        heading = "Teach the model your corrections"
        self._show(
            heading, message or _EXPLANATION, "Close", self.origin, self._unasked, self._start
        )

    def show_running(self) -> None:
        self._losses, self._scores, self._smooth_loss = [], [], None
        for chart in (self.loss, self.f1):
            chart.show_points([], ("", ""), (0, 1))
        set_progress(self._bar, None)
        shown = self._bar, self._curves, self._stop
        self._show("Training", "Gathering the finished notes…", "Go on reviewing", *shown)

    def show_plan(self, plan: Plan) -> None:
        split = plan.notes.split
        learning = plural(len(split.training), "note")
        self.heading.setText(f"Learning from {learning}, with {len(split.held_out):,} held out")
        self.message.setText("Starting…")
        self.f1.setVisible(bool(split.held_out))
        self._remark("\n".join(plan.remarks))

    def show_event(self, event: TrainingEvent) -> None:
        if isinstance(event, StepEnd):
            self._show_progress(event)
        elif not isinstance(event, EpochEnd):
            self.message.setText(f"{event.message}…")
        elif event.f1 is not None:
            self._scores.append((event.epoch, 100 * event.f1))
            ends = "before", f"after pass {event.epochs}"
            self.f1.show_points(self._scores, ends, (0, event.epochs))

    def show_result(self, name: str, comparison: Comparison | None, *, in_use: bool) -> None:
        heading = f"{name} is now in use" if in_use else f"{name} is ready, but not in use"
        verdict = comparison.verdict() if comparison else NOTHING_HELD_OUT
        shown: list[QWidget] = [self._curves, *[self._use] * (not in_use)]
        if comparison is not None:
            set_rows(self.scores, comparison.rows())
            rows = self.scores.verticalHeader().length()
            self.scores.setFixedHeight(min(rows + self.scores.horizontalHeader().height() + 6, 220))
            shown.append(self.scores)
        self._show(heading, verdict, "Close" if in_use else "Keep the old one", *shown)
        self._remark(comparison.caveat() if comparison else "")

    def _show_progress(self, event: StepEnd) -> None:
        set_progress(self._bar, event.done)
        minutes = plural(ceil(event.seconds_left / 60), "minute")
        left = "Less than a minute" if event.seconds_left < 60 else f"About {minutes}"
        self.message.setText(f"{left} left.")
        before = event.loss if self._smooth_loss is None else self._smooth_loss
        self._smooth_loss = _SMOOTHING * before + (1 - _SMOOTHING) * event.loss
        if not self._losses or event.done - self._losses[-1][0] >= 1 / _LOSS_POINTS:
            self._losses.append((event.done, self._smooth_loss))
            self.loss.show_points(self._losses, ("start", "end"), (0, 1), from_zero=True)

    def _ask_to_start(self) -> None:
        self.start_wanted.emit(self.origin.chosen())

    def _show(self, heading: str, message: str, way_out: str, *shown: QWidget) -> None:
        self.heading.setText(heading)
        self.message.setText(message)
        self._close.setText(way_out)
        self._remark("")
        for part in self._parts:
            part.setVisible(part in shown)
        (self._start if self._start in shown else self._close).setFocus()

    def _remark(self, text: str) -> None:
        self.remarks.setText(text)
        self.remarks.setVisible(bool(text))
