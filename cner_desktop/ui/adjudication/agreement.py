"""How far annotators agree."""

from PySide6.QtWidgets import QTabWidget, QWidget

from cner_desktop.app.session import Session
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.team.agreement import Agreement, measure_agreement
from cner_desktop.project.team.agreement.measures import COLUMNS, FEWEST_NOTES
from cner_desktop.ui.adjudication.confusion import ConfusionView
from cner_desktop.ui.widgets.controls import choice, label, named
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.tables import set_rows, table

_MOST_ROWS = 2000
_NOTHING_SHARED = "No note has been finished by two people, so there is nothing to compare."
_AGREEMENT = (
    "1 is full agreement. Only notes that both of a pair finished are compared. "
    f"An interval needs {FEWEST_NOTES} notes."
)


def show_agreement(parent: QWidget, workspace: Workspace) -> None:
    session = workspace.session

    def measure() -> Agreement:
        agreement = measure_agreement(session.project)
        agreement.work_out_intervals()
        return agreement

    def show(agreement: Agreement) -> None:
        if agreement.pairs:
            AgreementDialog(parent, session, agreement).show_beside()
        else:
            session.host.tell(_NOTHING_SHARED)

    session.scheduler.behind_dialog("Measuring agreement…", measure, show)


class AgreementDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, agreement: Agreement) -> None:
        super().__init__(parent, "Agreement")
        self._agreement, pairs = agreement, sorted(agreement.pairs)
        self._pairs = [*[None] * (len(pairs) > 1), *pairs]
        titles = (" and ".join(pair) if pair else "All pairs" for pair in self._pairs)
        self._pair = choice("Pair", ((title, None) for title in titles))
        self._pair.setMinimumContentsLength(20)
        self._summary, self._confusion = table("Summary", COLUMNS), ConfusionView(session)
        tabs = named(QTabWidget(), "Agreement")
        tabs.addTab(self._summary, "Summary")
        tabs.addTab(self._confusion, "Confusion")
        of_one_pair = tabs.count()
        for by in ("pair", "label", "note"):
            header, rows = [by.title(), "Notes", *agreement.columns], agreement.rows(by)
            tabs.addTab(table(f"By {by}", header, rows[:_MOST_ROWS]), f"By {by}")
        tabs.setCornerWidget(self._pair)
        tabs.currentChanged.connect(lambda shown: self._pair.setVisible(shown < of_one_pair))
        column(tabs, row(label(_AGREEMENT, "muted"), self.closing()), on=self, margin=16)
        self._pair.currentIndexChanged.connect(self._show_pair)
        self._show_pair()
        self.resize(960, 620)

    def _show_pair(self) -> None:
        pair = self._pairs[self._pair.currentIndex()]
        details = self._agreement.details[pair] if pair else self._agreement.pooled
        set_rows(self._summary, [each.cells() for each in details.measures])
        self._confusion.show_details(details, pair)
