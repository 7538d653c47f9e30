"""Commands on a whole note, and undo."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSpinBox

from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.people import handed_to
from cner_desktop.project.review import corrections
from cner_desktop.project.review.notes import UNFINISHED, note_ids, note_texts, remove_note
from cner_desktop.project.review.review import Status
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.ui import dialogs
from cner_desktop.ui.widgets import Dialog, column, label, named, row
from cner_model import Entity

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

ACCEPT_ALL = "Accept all and finish"
_REMOVAL = (
    "Its text, spans and comments leave the project file, the search index and the history. "
    "Undo brings it back until the project is closed.\n\n"
    "Backups, exports and models trained on it still hold it."
)


def finish(window: "MainWindow") -> None:
    session, notes = window.session, window.workspace.notes
    still_open = len(session.open_suggestions)
    if still_open and session.is_adjudicating:
        window.workspace.reviewer.step(1, lambda mark: not mark.is_confirmed)
        session.said.emit(f"{plural(still_open, 'disputed span')} {_are(still_open)} undecided.")
        return
    if still_open:
        question = f"{plural(still_open, 'suggestion')} in this note {_are(still_open)} still open."
        explanation = "If you have read them and they are right, accept them all."
        if not dialogs.ask(window, question, explanation, ACCEPT_ALL, cancel="Go back"):
            if window.workspace.editor.view.selected not in session.open_suggestions:
                window.workspace.reviewer.step(1, lambda mark: not mark.is_confirmed)
            return
    elif window.workspace.suggester.is_awaited and not dialogs.ask(
        window, "This note's suggestions have not arrived yet.", "", "Finish anyway", cancel="Wait"
    ):
        return
    if not _may_go_without_awaited(window):
        return
    following = notes.next_unfinished()
    if session.note.status is not Status.FINISHED:
        corrections.finish(session.note, accept_open=bool(still_open), blind=session.blind)
    if following is not None:
        session.open_note(following)
    elif session.is_adjudicating:
        session.said.emit("Every listed note is adjudicated.")
    elif note_ids(session.project, UNFINISHED):
        session.said.emit("Every listed note is finished. The filter hides some that are not.")
    else:
        session.said.emit("Every note is finished. File ▸ Export writes them out.")
    window.workspace.editor.view.setFocus()


def _may_go_without_awaited(window: "MainWindow") -> bool:
    note = window.session.note
    if not (isinstance(note, Adjudication) and note.awaited) or note.status is Status.FINISHED:
        return True
    question = f"This note still waits for {' and '.join(note.awaited)}."
    explanation = "If you finish it, your version is gold, whatever they bring later."
    return bool(
        dialogs.ask(window, question, explanation, "Decide without them", cancel="Wait", wary=True)
    )


def turn_page(direction: int, window: "MainWindow") -> None:
    if (note_id := window.workspace.notes.neighbour(direction)) is not None:
        window.session.open_note(note_id)


def remove(window: "MainWindow") -> None:
    session, notes = window.session, window.workspace.notes
    explanation = _REMOVAL + "\n\nThe lead decides whether it leaves the team's project." * bool(
        handed_to(session.project)
    )
    if dialogs.ask(window, f"Remove the note {session.note.name}?", explanation, "Remove it"):
        following = notes.neighbour(1) or notes.neighbour(-1)
        remove_note(session.project, session.note.note_id)
        session.open_note(following)


def undo(window: "MainWindow", *, again: bool = False) -> None:
    """Or, with `again`, redo."""
    session, project = window.session, window.session.project
    change = project.redo() if again else project.undo()
    if change is None and not again and project.undo_stops_at:
        session.said.emit(f"Undo cannot go back past this: {project.undo_stops_at}.")
        return
    if change is None:
        session.said.emit(f"There is nothing to {'redo' if again else 'undo'}.")
        return
    if change.place and note_texts(project, [change.place.note_id]):
        session.go_to(change.place)
    elif session.review is None:
        session.open_note(window.workspace.notes.neighbour(1))
    session.said.emit(f"{change.action}.")


def accept_above_score(window: "MainWindow") -> None:
    suggestions = window.session.open_suggestions
    if not suggestions:
        raise EditRefusedError("This note has no open suggestions.")
    least = named(QSpinBox(minimum=0, maximum=99, suffix="%"), "Least score")
    count = label(role="muted")

    def above() -> list[Entity]:
        return [mark for mark in suggestions if 100 * (mark.score or 0) >= least.value()]

    least.valueChanged.connect(lambda: count.setText(f"{len(above()):,} of {len(suggestions):,}"))
    least.setValue(window.session.project.recall("least_score") or 90)
    least.selectAll()
    dialog = Dialog(window, "Accept above a score")
    question = row(label("Accept this note's suggestions scored at least"), least, count)
    column(question, dialog.answers("Accept them"), on=dialog, margin=16)
    if dialogs.run_modal(dialog):
        window.session.remember("least_score", least.value())
        window.workspace.reviewer.accept_in_bulk(above())


def _are(count: int) -> str:
    return "is" if count == 1 else "are"
