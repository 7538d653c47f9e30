"""Asks for the annotator's name, once."""

from functools import partial

from cner_desktop.app.session import Session
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.people import handed_to, known_spelling
from cner_desktop.project.records.changes import Change

_TOPIC = "name"


def introduce(session: Session) -> None:
    """Only until the first edit: after that, another name would seem to lose the work."""
    project = session.project
    people = project.people()
    # A lead who starts at the gold has no work that could seem lost.
    is_known = session.preferences.name and (not people or session.is_viewing)
    if handed_to(project) or project.user in people or is_known:
        return
    message = f"Your work will be recorded under the name {project.user}."
    if people:
        message += f" This project holds work by {', '.join(people)}, which stays apart from yours."
    keep = partial(_use_name, session, project.user)
    answers = {"That is me": keep, "Change the name…": partial(change_name, session)}
    session.notices.post(_TOPIC, message, answers)


def settle_name(session: Session, change: Change) -> None:
    """Starting work answers the question. Nor is it put to one who only judges or looks on."""
    if session.is_adjudicating or (session.is_viewing and session.preferences.name):
        session.notices.withdraw(_TOPIC)
    elif _TOPIC in session.notices.shown and change.standings:
        session.notices.withdraw(_TOPIC)
        _use_name(session, session.project.user)


def change_name(session: Session) -> None:
    if owner := handed_to(session.project):
        raise EditRefusedError(f"This file was handed out to {owner}, and records their work.")
    prompt = "Each name has its own spans. Work done under another name stays with that name."
    typed = session.host.ask_text("Who is annotating?", prompt, session.project.user)
    if typed is not None:
        _use_name(session, known_spelling(session.project, typed))


def _use_name(session: Session, name: str) -> None:
    session.preferences.name = name
    session.preferences.save()
    if name != session.project.user:
        session.work_as(name)
