"""How far annotators agree."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from cner_desktop.app.workspace import Workspace
from cner_desktop.project.team.agreement import Agreement, measure_agreement
from cner_desktop.ui.team.reports import show_report
from cner_desktop.ui.widgets.controls import named
from cner_desktop.ui.widgets.tables import table

_MOST_ROWS = 2000
_NOTHING_SHARED = "No note has been finished by two people, so there is nothing to compare."
_AGREEMENT = "1 is full agreement. Only notes that both of a pair finished are compared."


def show_agreement(parent: QWidget, workspace: Workspace) -> None:
    def show(agreement: Agreement) -> None:
        if not agreement.pairs:
            workspace.session.host.tell(_NOTHING_SHARED)
            return
        tabs = named(QTabWidget(), "Agreement")
        for by in ("pair", "label", "note"):
            rows = agreement.rows(by)[:_MOST_ROWS]
            tabs.addTab(
                table(f"By {by}", [by.title(), "Notes", *agreement.columns], rows), f"By {by}"
            )
        show_report(parent, workspace, "Agreement", tabs, _AGREEMENT)

    work = partial(measure_agreement, workspace.session.project)
    workspace.session.scheduler.behind_dialog("Measuring agreement…", work, show)
