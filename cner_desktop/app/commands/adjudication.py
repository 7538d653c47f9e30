"""The Team menu's agreement and adjudication."""

from functools import partial

from cner_desktop.app.application import Application
from cner_desktop.app.commands.action import Action, Needs, showing
from cner_desktop.app.host.screens import Screen
from cner_desktop.project.team.adjudication import notes_to_adjudicate

_MENU, _TOPIC = "&Team", "adjudication"
_HOW = (
    "Adjudicating. What all agreed on is taken. Each dashed span names who marked it: "
    "Tab steps to it, Space takes it, X refuses it. Or mark your own."
)


def _toggle_adjudication(app: Application) -> None:
    session = app.session
    if session.is_adjudicating:
        session.work_as(session.project.user)
    else:
        work = partial(notes_to_adjudicate, session.project)
        session.scheduler.behind_dialog("Comparing the versions…", work, partial(_adjudicate, app))


def _adjudicate(app: Application, note_ids: list[int]) -> None:
    session = app.session

    def withdraw_notice() -> None:
        session.annotator_changed.disconnect(withdraw_notice)
        session.notices.withdraw(_TOPIC)

    if not note_ids:
        app.host.tell("There is no note whose finished versions differ.")
        return
    session.adjudicate(note_ids)
    session.open_note(app.workspace.notes.next_unfinished() or note_ids[0])
    session.notices.post(_TOPIC, _HOW, {"Stop adjudicating": partial(_toggle_adjudication, app)})
    session.annotator_changed.connect(withdraw_notice)


ACTIONS = (
    Action("agreement", "A&greement", _MENU, showing(Screen.AGREEMENT), starts_group=True),
    Action(
        "adjudicate",
        "&Adjudicate",
        _MENU,
        _toggle_adjudication,
        needs=Needs.WRITING,
        checked=lambda app: app.session.is_adjudicating,
    ),
)
