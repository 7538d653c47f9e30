"""What the user sees of a training run: the choice before it, its curves, and the result."""

from math import ceil

from PySide6.QtWidgets import QCheckBox, QLayout, QProgressBar, QWidget

from cner_desktop.app.workspace import Workspace
from cner_desktop.jobs.training.in_project import NewModel
from cner_desktop.jobs.training.plans import Plan
from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.models import current_model
from cner_desktop.ui.learning.starting_point import StartingPoint
from cner_desktop.ui.widgets.chart import LineChart
from cner_desktop.ui.widgets.controls import button, label, named, set_progress
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.tables import set_rows, table
from cner_model.training.events import EpochEnd, StepEnd, TrainingEvent

_EXPLANATION = (
    "The model learns from the notes that are finished. A fifth of them are kept aside, to test "
    "whether it has really improved. Fifty notes take about a minute, and you can go on "
    "reviewing."
)
_LOSS_POINTS = 200
_SMOOTHING = 0.9


class TrainingDialog(Dialog):
    """Closing it only hides it."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Fine-tune the model")
        self._project = workspace.session.project
        self._teacher = teacher = workspace.teacher
        self._heading = label(role="heading")
        self._message = label(wrap=True)
        self._remarks = label(role="muted", wrap=True)
        self._starting_point = StartingPoint()
        self._unasked = QCheckBox("From now on, fine-tune whenever enough new notes are finished")
        self._unasked.clicked.connect(lambda: teacher.train_unasked(self._unasked.isChecked()))
        self._bar = named(QProgressBar(textVisible=False), "Training")
        self._loss = LineChart("Loss (lower is better)", "Not started yet", ".2f")
        self._f1 = LineChart("F1 on held-out notes (higher is better)", "Nothing yet", ".1f")
        self._curves = QWidget()
        row(self._loss, self._f1, on=self._curves)
        self._table = table("Old and new", ["F1", "Concepts", "Old", "New", "Gain (95% interval)"])
        self._start = button("Start", self._ask_to_start, primary=True)
        self._stop = button("Cancel training", teacher.cancel)
        self._use = button("Use the new model", self._use_newest)
        self._close = button("Close", self.hide)
        self._parts = (
            *(self._starting_point, self._unasked, self._bar, self._curves, self._table),
            *(self._stop, self._use, self._start),
        )
        self._message.setFixedWidth(680)
        answers = self.buttons(self._stop, self._use, self._start, way_out=self._close)
        body = self._heading, self._message, *self._parts[:5], self._remarks
        layout = column(*body, answers, on=self, margin=18)
        layout.setSpacing(12)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self._losses: list[tuple[float, float]] = []
        self._scores: list[tuple[float, float]] = []
        self._smooth_loss: float | None = None
        teacher.ready.connect(self._show_choices)
        teacher.started.connect(self._show_running)
        teacher.planned.connect(self._show_plan)
        teacher.progressed.connect(self._show_event)
        teacher.finished.connect(self._show_result)

    def bring_up(self) -> None:
        self.show()
        self.activateWindow()

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        self._teacher.is_watched = visible

    def _show_choices(self, message: str) -> None:
        self._starting_point.offer(current_model(self._project))
        self._unasked.setChecked(self._teacher.trains_unasked)
        heading = "Teach the model your corrections"
        self._show(
            heading,
            message or _EXPLANATION,
            "Close",
            self._starting_point,
            self._unasked,
            self._start,
        )

    def _show_running(self) -> None:
        self._losses, self._scores, self._smooth_loss = [], [], None
        for chart in (self._loss, self._f1):
            chart.show_points([], ("", ""), (0, 1))
            chart.show()
        set_progress(self._bar, None)
        shown = self._bar, self._curves, self._stop
        self._show("Training", "Gathering the finished notes…", "Go on reviewing", *shown)

    def _show_plan(self, plan: Plan) -> None:
        self._heading.setText(plan.heading)
        self._message.setText("Starting…")
        self._f1.setVisible(bool(plan.notes.split.held_out))
        self._remark("\n".join(filter(None, [plan.lesson, *plan.remarks])))

    def _show_event(self, event: TrainingEvent) -> None:
        if isinstance(event, StepEnd):
            self._show_progress(event)
        elif not isinstance(event, EpochEnd):
            self._message.setText(f"{event.message}…")
        elif event.f1 is not None:
            self._scores.append((event.epoch, 100 * event.f1))
            self._draw_scores(event.epochs)

    def _draw_scores(self, epochs: float) -> None:
        (_, old), (_, new) = self._scores[0], self._scores[-1]
        ends = f"old model: {old:.1f}", f"new model: {new:.1f}" * (len(self._scores) > 1)
        self._f1.show_points(self._scores, ends, (0, epochs), has_scale=False)

    def _show_result(self, new: NewModel) -> None:
        name, comparison, in_use = new.model.name, new.comparison, new.is_in_use
        heading = f"{name} is now in use" if in_use else f"{name} is ready, but not in use"
        shown: list[QWidget] = [self._curves, *[self._use] * (not in_use)]
        if comparison is not None:
            # The line ends at the verdict's own figures: those of the saved models, as they run.
            epochs = max([1, *(epoch for epoch, _ in self._scores)])
            between = [each for each in self._scores if 0 < each[0] < epochs]
            old, latest = 100 * comparison.overall.old, 100 * comparison.overall.new
            self._scores = [(0, old), *between, (epochs, latest)]
            self._draw_scores(epochs)
            set_rows(self._table, comparison.rows())
            rows = self._table.verticalHeader().length()
            self._table.setFixedHeight(min(rows + self._table.horizontalHeader().height() + 6, 220))
            shown.append(self._table)
        self._show(heading, new.verdict, "Close" if in_use else "Keep the old one", *shown)
        self._loss.setVisible(bool(self._losses))
        self._remark("\n".join([*new.remarks, *([comparison.caveat()] if comparison else [])]))

    def _show_progress(self, event: StepEnd) -> None:
        set_progress(self._bar, event.done)
        minutes = plural(ceil(event.seconds_left / 60), "minute")
        left = "Less than a minute" if event.seconds_left < 60 else f"About {minutes}"
        self._message.setText(f"{left} left.")
        before = event.loss if self._smooth_loss is None else self._smooth_loss
        self._smooth_loss = _SMOOTHING * before + (1 - _SMOOTHING) * event.loss
        if not self._losses or event.done - self._losses[-1][0] >= 1 / _LOSS_POINTS:
            self._losses.append((event.done, self._smooth_loss))
            self._loss.show_points(self._losses, ("start", "end"), (0, 1), from_zero=True)

    def _ask_to_start(self) -> None:
        self._teacher.start(self._starting_point.chosen())

    def _use_newest(self) -> None:
        self._teacher.use_newest()
        self.hide()

    def _show(self, heading: str, message: str, way_out: str, *shown: QWidget) -> None:
        self._heading.setText(heading)
        self._message.setText(message)
        self._close.setText(way_out)
        self._remark("")
        for part in self._parts:
            part.setVisible(part in shown)
        (self._start if self._start in shown else self._close).setFocus()

    def _remark(self, text: str) -> None:
        self._remarks.setText(text)
        self._remarks.setVisible(bool(text))
