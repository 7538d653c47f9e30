"""How the work stands and how the model has done, with a way to each of its errors."""

from datetime import date
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from cner_desktop.project.corpus.models import list_models
from cner_desktop.project.review.insight import ERRORS, Fate, Insight, gather_insight
from cner_desktop.ui.background import in_background
from cner_desktop.ui.hits import HitList
from cner_desktop.ui.learning.chart import Bar, BarChart, LineChart
from cner_desktop.ui.learning.models_dialog import comparison_of
from cner_desktop.ui.session import Session
from cner_desktop.ui.widgets import Dialog, button, choice, column, label, row, set_choices

_MOST_BARS = 8


class Dashboard(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Dashboard")
        self._session = session
        self._insight = Insight()
        self.progress = LineChart("Notes finished", "No note is finished yet.", ",.0f")
        self.concepts = BarChart("Confirmed concepts", "No span is confirmed yet.", ",.0f")
        self.fates = BarChart("How suggestions fared", "No suggestion is decided yet.", ",.0f")
        self.models = BarChart(
            "F1 on the notes held out at the time", "No model is tested yet.", ".1f"
        )
        charts = QGridLayout()
        for number, chart in enumerate((self.progress, self.concepts, self.fates, self.models)):
            charts.addWidget(chart, *divmod(number, 2))
        self.kind = choice("Kind of error")
        self.errors = HitList("Errors", session)
        self.errors.setMinimumWidth(330)
        browser = column(
            label("The model's errors", "heading"),
            self.kind,
            self.errors,
            label("Double-click one to go to it.", "muted"),
        )
        body = row(charts, browser)
        body.setStretch(0, 2)
        body.setStretch(1, 1)
        answers = row(button("Refresh", self.refresh), None, button("Close", self.accept))
        column(body, answers, on=self, margin=16)
        self.resize(1080, 540)
        self.kind.currentIndexChanged.connect(self._show_errors)
        self.errors.itemActivated.connect(self.accept)
        self.refresh()

    def refresh(self) -> None:
        in_background(self, partial(gather_insight, self._session.project), self._show)

    def _show(self, insight: Insight) -> None:
        self._insight, labels = insight, self._session.labels
        days = list(insight.finished_by_day)
        if days:
            points = [(date.fromisoformat(d).toordinal(), insight.finished_by_day[d]) for d in days]
            points.insert(0, (points[0][0] - 1, 0))
            self.progress.show_points(points, ("start", days[-1]), (points[0][0], points[-1][0]))
        commonest = insight.concepts.most_common(_MOST_BARS)
        self.concepts.show_bars([Bar(labels[id].name, n, labels[id].colour) for id, n in commonest])
        self.fates.show_bars([Bar(fate.value, insight.fates[fate]) for fate in Fate])
        self.models.show_bars(self._model_scores()[-_MOST_BARS:])
        kinds = [(f"{fate.capitalize()} ({insight.fates[fate]:,})", fate.value) for fate in ERRORS]
        set_choices(self.kind, kinds)
        self._show_errors()

    def _model_scores(self) -> list[Bar]:
        bars: list[Bar] = []
        for model in list_models(self._session.project):
            if comparison := comparison_of(model):
                if not bars:
                    bars.append(Bar("Before training", 100 * comparison.overall.old))
                bars.append(Bar(model.name, 100 * comparison.overall.new))
        return bars

    def _show_errors(self) -> None:
        self.errors.show_hits(self._insight.errors.get(Fate(self.kind.currentData()), []))
