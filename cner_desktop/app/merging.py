"""Merges files into the open project, and leads on to what they leave to settle."""

from functools import partial
from pathlib import Path

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.session import Session
from cner_desktop.formats import Report


def merge_files(session: Session, paths: list[Path], remark: str = "") -> None:
    """With a `remark`, it says only that where there is nothing to look into."""
    # Here, so that the window does not wait for these at its start.
    from cner_desktop.project.team.merging.conflicts import conflicts
    from cner_desktop.project.team.merging.taking_back import Merged, take_back

    project, report = session.project, Report()

    def conclude(merged: list[Merged]) -> None:
        unsettled = len(conflicts(project))
        report.notice("Proposals and conflicts that need your choice", count=unsettled)
        summary = "\n".join(each.summary() for each in merged) or "Nothing was merged."
        if remark and not (report.faults or unsettled):
            session.said.emit(remark)
        elif session.host.show_outcome(summary, report, *["Settle them…"] * bool(unsettled)):
            session.screen_wanted.emit(Screen.CONFLICTS)

    session.scheduler.behind_dialog(
        "Merging…", partial(take_back, project, paths, report), conclude
    )
