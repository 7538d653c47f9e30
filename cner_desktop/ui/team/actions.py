"""The Team menu."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from cner_desktop.project.team.adjudication import notes_to_adjudicate
from cner_desktop.ui import dialogs
from cner_desktop.ui.actions import Action, Needs
from cner_desktop.ui.background import behind_dialog
from cner_desktop.ui.team import dealing, reports
from cner_desktop.ui.team.conflicts import settle_conflicts

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

_MENU, _TOPIC = "&Team", "adjudication"
_HOW = (
    "Adjudicating. What all agreed on is taken. Each dashed span names who marked it: "
    "Tab steps to it, Space takes it, X refuses it. Or mark your own."
)


def _toggle_adjudication(window: "MainWindow") -> None:
    session, workspace = window.session, window.workspace

    def begin(note_ids: list[int]) -> None:
        if not note_ids:
            dialogs.tell(window, "There is no note whose finished versions differ.")
            return
        session.adjudicate(note_ids)
        session.open_note(workspace.notes.next_unfinished() or note_ids[0])
        workspace.notices.post(
            _TOPIC, _HOW, {"Stop adjudicating": window.menus["adjudicate"].trigger}
        )
        session.annotator_changed.connect(
            lambda: workspace.notices.withdraw(_TOPIC), Qt.ConnectionType.SingleShotConnection
        )

    if session.is_adjudicating:
        session.work_as(session.project.user)
    else:
        work = partial(notes_to_adjudicate, session.project)
        behind_dialog(window, "Comparing the versions…", work, begin)


ACTIONS = (
    Action("deal", "&Hand out notes…", _MENU, dealing.deal_notes, needs=Needs.WRITING),
    Action("take-back", "&Take files back…", _MENU, dealing.take_files_back, needs=Needs.WRITING),
    Action("conflicts", "Settle &conflicts…", _MENU, settle_conflicts, needs=Needs.WRITING),
    Action(
        "excuse", "Stop &waiting for someone…", _MENU, dealing.excuse_someone, needs=Needs.WRITING
    ),
    Action("agreement", "A&greement", _MENU, reports.show_agreement, starts_group=True),
    Action(
        "adjudicate",
        "&Adjudicate",
        _MENU,
        _toggle_adjudication,
        needs=Needs.WRITING,
        checked=lambda window: window.session.is_adjudicating,
    ),
    Action("report", "Corpus &report", _MENU, reports.show_corpus_report, starts_group=True),
    Action("audit", "History of the &project", _MENU, reports.show_audit),
    Action(
        "note-audit",
        "History of this &note",
        _MENU,
        partial(reports.show_audit, of_note=True),
        needs=Needs.NOTE,
    ),
)
