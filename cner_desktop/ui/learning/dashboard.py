"""How the work stands and how the model has done, with a way to each of its errors."""

from datetime import date
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from cner_desktop.app.session import Session
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.corpus.models import list_models
from cner_desktop.project.review.insight import ERRORS, Fate, Insight, gather_insight
from cner_desktop.ui.learning.models_dialog import comparison_of
from cner_desktop.ui.widgets.chart import Bar, BarChart, LineChart
from cner_desktop.ui.widgets.controls import button, choice, label, set_choices
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.hits import HitList
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.lifetimes import unless_gone

_MOST_BARS = 8


def show_dashboard(parent: QWidget, workspace: Workspace) -> None:
    Dashboard(parent, workspace.session).show_beside()


class Dashboard(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Dashboard")
        self._session = session
        self._insight = Insight()
        self._progress = LineChart("Notes finished", "No note is finished yet.", ",.0f")
        self._concepts = BarChart("Confirmed concepts", "No span is confirmed yet.", ",.0f")
        self._fates = BarChart("How suggestions fared", "No suggestion is decided yet.", ",.0f")
        self._models = BarChart(
            "F1 on the notes held out at the time", "No model is tested yet.", ".1f"
        )
        charts = QGridLayout()
        for number, chart in enumerate((self._progress, self._concepts, self._fates, self._models)):
            charts.addWidget(chart, *divmod(number, 2))
        self._kind = choice("Kind of error")
        self._errors = HitList("Errors", session)
        self._errors.setMinimumWidth(330)
        browser = column(
            label("The model's errors", "heading"),
            self._kind,
            self._errors,
            label("Double-click one to go to it.", "muted"),
        )
        body = row(charts, browser)
        body.setStretch(0, 2)
        body.setStretch(1, 1)
        answers = self.buttons(tools=[button("Refresh", self.refresh)])
        column(body, answers, on=self, margin=16)
        self.resize(1080, 540)
        self._kind.currentIndexChanged.connect(self._show_errors)
        self._errors.itemActivated.connect(self.accept)
        self.refresh()

    def refresh(self) -> None:
        work = partial(gather_insight, self._session.project)
        self._session.scheduler.in_background(work, unless_gone(self, self._show))

    def _show(self, insight: Insight) -> None:
        self._insight, labels = insight, self._session.labels
        days = list(insight.finished_by_day)
        if days:
            points = [(date.fromisoformat(d).toordinal(), insight.finished_by_day[d]) for d in days]
            points.insert(0, (points[0][0] - 1, 0))
            self._progress.show_points(points, ("start", days[-1]), (points[0][0], points[-1][0]))
        commonest = insight.concepts.most_common(_MOST_BARS)
        self._concepts.show_bars(
            [Bar(labels[id].name, n, labels[id].colour) for id, n in commonest]
        )
        self._fates.show_bars([Bar(fate.value, insight.fates[fate]) for fate in Fate])
        self._models.show_bars(self._model_scores()[-_MOST_BARS:])
        kinds = [(f"{fate.capitalize()} ({insight.fates[fate]:,})", fate.value) for fate in ERRORS]
        set_choices(self._kind, kinds)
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
        self._errors.show_hits(self._insight.errors.get(Fate(self._kind.currentData()), []))
