"""The learning curve, for all labels or for one."""

from PySide6.QtWidgets import QProgressBar, QWidget

from cner_desktop.app.background.analyst import Inquiry
from cner_desktop.jobs.training.curve import LearningCurve
from cner_desktop.phrasing import plural
from cner_desktop.ui.widgets.chart import LineChart
from cner_desktop.ui.widgets.controls import button, choice, label, named, set_choices, set_progress
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.lifetimes import listen

_EXPLANATION = (
    "Is more annotation worth it? This fine-tunes on more and more of the finished notes, and "
    "tests each time on the rest. It takes a minute or two, and you can go on reviewing."
)


class CurvePanel(QWidget):
    def __init__(self, inquiry: Inquiry[LearningCurve]) -> None:
        super().__init__()
        self._inquiry, self._shown = inquiry, inquiry.result
        self._label = choice("Label of the curve")
        self._chart = LineChart(
            "F1 by the number of notes learnt from", "Not worked out yet.", ".1f"
        )
        self._sentence = named(label(wrap=True), "What the curve says")
        self._method = label(role="muted", wrap=True)
        self._bar = named(QProgressBar(textVisible=False), "Working out the curve")
        self._start, self._stop = button("", inquiry.start), button("Cancel", inquiry.stop)
        self._label.setMinimumWidth(220)
        tools = row(self._label, None, self._bar, self._stop, self._start)
        column(tools, self._chart, self._sentence, self._method, on=self, margin=8).setStretch(1, 1)
        self._label.currentIndexChanged.connect(self._draw)
        listen(self, inquiry.changed, self._follow)
        self._offer_labels()
        self._follow()

    def _follow(self) -> None:
        inquiry = self._inquiry
        set_progress(self._bar, inquiry.done or None)
        for each in (self._bar, self._stop):
            each.setVisible(inquiry.is_running)
        self._start.setVisible(not inquiry.is_running)
        self._start.setText("Work it out again" if inquiry.result else "Work it out")
        if inquiry.result is not self._shown:
            self._shown = inquiry.result
            self._offer_labels()
        self._draw()

    def _offer_labels(self) -> None:
        labels = self._shown.labels if self._shown else {}
        named_ones = ((f"{name} ({each.concepts:,})", name) for name, each in labels.items())
        set_choices(self._label, [("All labels", None), *named_ones])
        self._label.setEnabled(bool(labels))

    def _draw(self) -> None:
        curve, name = self._shown, self._label.currentData()
        self._sentence.setText(
            self._inquiry.failure or (curve.sentence(name) if curve else _EXPLANATION)
        )
        if curve is None:
            return
        f1 = (curve.overall if name is None else curve.labels[name]).f1
        self._chart.show_points(
            [(size, 100 * each.value) for size, each in zip(curve.sizes, f1, strict=True)],
            ("", ""),
            (0, curve.sizes[-1]),
            intervals=[(100 * each.low, 100 * each.high) for each in f1],
        )
        tested = plural(curve.held_out, "other note")
        self._method.setText(f"Exact F1 on {tested}. The band is its 95% interval.")
