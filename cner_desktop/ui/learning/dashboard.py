"""How the work stands and how the model has done, with a way to each of its errors."""

from datetime import date
from functools import partial

from PySide6.QtWidgets import QGridLayout, QTabWidget, QWidget

from cner_desktop.app.session import ANOTHER_VIEW
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.corpus.models import list_models
from cner_desktop.project.records.changes import Change
from cner_desktop.project.review.insight import Fate, Insight, gather_insight
from cner_desktop.ui.learning.curve_panel import CurvePanel
from cner_desktop.ui.learning.error_browser import ErrorBrowser
from cner_desktop.ui.learning.models_dialog import comparison_of
from cner_desktop.ui.widgets.chart import Bar, BarChart, LineChart
from cner_desktop.ui.widgets.controls import button, named
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.lifetimes import listen, unless_gone

_MOST_BARS = 8


def show_dashboard(parent: QWidget, workspace: Workspace) -> None:
    Dashboard(parent, workspace).show_beside()


class Dashboard(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Dashboard")
        self._session = workspace.session
        self._progress = LineChart("Notes finished", "No note is finished yet.", ",.0f")
        self._concepts = BarChart("Confirmed concepts", "No span is confirmed yet.", ",.0f")
        self._fates = BarChart("How suggestions fared", "No suggestion is decided yet.", ",.0f")
        self._models = BarChart(
            "F1 on the notes held out at the time", "No model is tested yet.", ".1f"
        )
        progress = QWidget()
        charts = QGridLayout(progress)
        for number, chart in enumerate((self._progress, self._concepts, self._fates, self._models)):
            charts.addWidget(chart, *divmod(number, 2))
        pages = named(QTabWidget(documentMode=True), "Charts")
        pages.tabBar().setDrawBase(False)
        pages.addTab(progress, "Progress")
        pages.addTab(CurvePanel(workspace.analyst.curve), "Learning curve")
        self._browser = ErrorBrowser(workspace)
        body = row(pages, self._browser)
        body.setStretch(0, 2)
        body.setStretch(1, 1)
        answers = self.buttons(tools=[button("Refresh", self.refresh)])
        column(body, answers, on=self, margin=16)
        self.resize(1080, 570)
        self._browser.errors.itemActivated.connect(self.accept)
        self.finished.connect(lambda: workspace.analyst.errors.stop())
        self._asked = 0
        listen(self, self._session.changed, self._follow)
        self.refresh()

    def _follow(self, change: Change) -> None:
        if change is ANOTHER_VIEW:
            self.refresh()

    def refresh(self) -> None:
        project = self._session.project
        self.setWindowTitle(f"Dashboard: {project.view.title}" if project.view else "Dashboard")
        self._asked += 1
        show = unless_gone(self, partial(self._show, self._asked))
        self._session.scheduler.in_background(partial(gather_insight, project), show)

    def _show(self, asked: int, insight: Insight) -> None:
        if asked != self._asked:
            return
        labels = self._session.labels
        days = list(insight.finished_by_day)
        if days:
            points = [(date.fromisoformat(d).toordinal(), insight.finished_by_day[d]) for d in days]
            points.insert(0, (points[0][0] - 1, 0))
            self._progress.show_points(points, ("start", days[-1]), (points[0][0], points[-1][0]))
        else:
            self._progress.show_points([], ("", ""), (0, 1))
        commonest = insight.concepts.most_common(_MOST_BARS)
        self._concepts.show_bars(
            [Bar(labels[id].name, n, labels[id].colour) for id, n in commonest]
        )
        self._fates.show_bars([Bar(fate.value, insight.fates[fate]) for fate in Fate])
        self._models.show_bars(self._model_scores()[-_MOST_BARS:])
        self._browser.show_insight(insight)

    def _model_scores(self) -> list[Bar]:
        bars: list[Bar] = []
        for model in list_models(self._session.project):
            if comparison := comparison_of(model):
                if not bars:
                    bars.append(Bar("Before training", 100 * comparison.overall.old))
                bars.append(Bar(model.name, 100 * comparison.overall.new))
        return bars
