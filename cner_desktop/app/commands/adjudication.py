"""The Team menu's agreement and adjudication."""

from collections.abc import Callable
from functools import partial

from cner_desktop.app.application import Application
from cner_desktop.app.commands.action import EDITING, Action, Needs, showing
from cner_desktop.app.host.screens import Screen
from cner_desktop.app.judging.judge import Judge, stop_adjudicating
from cner_desktop.project.team.adjudication import notes_to_adjudicate, open_to_adjudication
from cner_desktop.project.team.progress import UNTOUCHED, State

_MENU = "&Team"
_DISPUTES = f"{_MENU}/&Disputes"
# The rest have a key and no entry.
_IN_THE_MENU = ("first", "second", "third")
TAKING_KEYS = tuple(f"Alt+{number}" for number in range(1, 10))


def _toggle_adjudication(app: Application) -> None:
    session = app.session
    if session.is_adjudicating:
        stop_adjudicating(session)
    else:
        work = partial(notes_to_adjudicate, session.project)
        session.scheduler.behind_dialog("Comparing the versions…", work, partial(_disputed, app))


def _disputed(app: Application, note_ids: list[int]) -> None:
    session = app.session
    if note_ids:
        session.adjudicate(note_ids)
        notes, known = app.workspace.notes, app.workspace.tracker.notes
        # One that only waits for someone may have nothing to decide.
        disputed = (id for id in notes.ids if known.get(id, UNTOUCHED).state is State.DISPUTED)
        session.open_note(next(disputed, None) or notes.next_unfinished() or note_ids[0])
        session.screen_wanted.emit(Screen.TEXT)
    else:
        _any_finished(app)
        if session.is_adjudicating:
            session.said.emit("No note's versions differ. Every finished note is listed.")


def _any_finished(app: Application) -> None:
    session = app.session
    if not (note_ids := open_to_adjudication(session.project)):
        app.host.tell(
            "There is nothing to adjudicate until someone has finished a note. "
            "A note that was dealt to you blind also waits for your version."
        )
        return
    was_open = session.review and session.review.note_id
    session.adjudicate(note_ids)
    session.open_note(was_open if was_open in note_ids else note_ids[0])
    session.screen_wanted.emit(Screen.TEXT)


def _judging(
    id: str,
    title: str,
    command: Callable[[Judge], object],
    key: str,
    *,
    menu: str = _DISPUTES,
    needs: Needs = EDITING,
) -> Action:
    return Action(
        id, title, menu, lambda app: command(Judge(app.workspace)), (key,), needs, in_note=True
    )


def _taking(position: int, key: str) -> Action:
    which = _IN_THE_MENU[position] if position < len(_IN_THE_MENU) else ""
    return _judging(
        f"take-version-{position + 1}",
        f"Take the &{which} person's answer" if which else f"Take answer {position + 1}",
        partial(Judge.take, position=position),
        key,
        menu=_DISPUTES if which else "",
    )


def _show_versions(app: Application) -> None:
    if not app.session.is_adjudicating:
        _any_finished(app)
    app.session.screen_wanted.emit(Screen.VERSIONS)


ON_DISPUTES = (
    _judging(
        "next-dispute", "&Next dispute", lambda judge: judge.step(1), "Alt+Down", needs=Needs.NOTE
    ),
    _judging(
        "last-dispute",
        "&Previous dispute",
        lambda judge: judge.step(-1),
        "Alt+Up",
        needs=Needs.NOTE,
    ),
    *(_taking(position, key) for position, key in enumerate(TAKING_KEYS)),
    Action(
        "ruling",
        "&Rule on all like this…",
        _DISPUTES,
        showing(Screen.RULING),
        ("Alt+0",),
        EDITING,
        in_note=True,
    ),
    Action("versions", "Go to each person's &version", _DISPUTES, _show_versions),
)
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
    Action(
        "adjudicate-any", "Adjudicate an&y finished note", _MENU, _any_finished, needs=Needs.WRITING
    ),
    *ON_DISPUTES,
)
