"""Merges files into the open project, and leads on to what they leave to settle."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cner_desktop.formats import Report
from cner_desktop.project.team.merging.conflicts import conflicts
from cner_desktop.project.team.merging.taking_back import Merged, take_back
from cner_desktop.ui.background import behind_dialog
from cner_desktop.ui.failures import show_outcome
from cner_desktop.ui.team.conflicts import settle_conflicts

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow


def merge_files(window: "MainWindow", paths: list[Path], remark: str = "") -> None:
    """With a `remark`, it says only that where there is nothing to look into."""
    project, report = window.session.project, Report()

    def conclude(merged: list[Merged]) -> None:
        unsettled = len(conflicts(project))
        report.notice("Proposals and conflicts that need your choice", count=unsettled)
        summary = "\n".join(each.summary() for each in merged) or "Nothing was merged."
        if remark and not (report.faults or unsettled):
            window.session.said.emit(remark)
        elif show_outcome(window, summary, report, *["Settle them…"] * bool(unsettled)):
            settle_conflicts(window)

    behind_dialog(window, "Merging…", partial(take_back, project, paths, report), conclude)
