"""Flags and removes several notes at once: those selected, or those that one import added."""

from collections.abc import Callable, Sequence
from functools import partial

from cner_desktop.app.review.note_list import NoteList
from cner_desktop.app.session import Session
from cner_desktop.phrasing import local_time, plural
from cner_desktop.project.corpus.batches import (
    MOST_UNDONE,
    WorkHeld,
    past_imports,
    remove_notes,
    work_on,
)
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.names import GOLD
from cner_desktop.project.people import handed_to
from cner_desktop.project.review.notes import NoteFilter, flag_notes, note_ids

_NO_IMPORTS = (
    "No import that this project has a record of still has notes here. "
    "You can select notes in the list, and remove those."
)
_REST_OF_IMPORT = "What the import added to the scheme, or to earlier notes, stays."


def are_all_flagged(session: Session, ids: Sequence[int]) -> bool:
    return set(note_ids(session.project, NoteFilter(flagged=True))).issuperset(ids)


def toggle_flags(session: Session, ids: Sequence[int]) -> None:
    """Flags them all, unless they all are."""
    flagged = not are_all_flagged(session, ids)
    remark = f"{'Flagged' if flagged else 'Unflagged'} {plural(len(ids), 'note')}."
    work = partial(flag_notes, session.project, ids, flagged)
    if len(ids) > MOST_UNDONE:
        session.scheduler.behind_dialog("Flagging…", work, lambda _: session.said.emit(remark))
    else:
        work()
        session.said.emit(remark)


def remove_selected(session: Session, notes: NoteList) -> None:
    ids = notes.selected
    _offer_removal(session, notes, ids, f"Remove the {len(ids):,} selected notes?")


def remove_an_import(session: Session, notes: NoteList) -> None:
    imports = past_imports(session.project)
    if not imports:
        raise EditRefusedError(_NO_IMPORTS)
    chosen = imports[0] if len(imports) == 1 else session.host.choose_import(imports)
    if chosen is not None:
        ids = chosen.note_ids
        question = f"Remove the {plural(len(ids), 'note')} imported on {local_time(chosen.at)}?"
        _offer_removal(session, notes, ids, question, _REST_OF_IMPORT)


def _offer_removal(
    session: Session, notes: NoteList, ids: Sequence[int], question: str, *remarks: str
) -> None:
    project, is_undoable = session.project, len(ids) <= MOST_UNDONE

    def ask(work: WorkHeld) -> None:
        backs_up = bool(work) or not is_undoable
        parts = [
            _in_words(work),
            *remarks,
            _way_back(is_undoable, backs_up),
            "Backups, exports and models trained on these notes still hold them.",
            *["The lead decides whether they leave the team's project."] * bool(handed_to(project)),
        ]
        if session.host.ask(question, "\n\n".join(parts), "Remove them", wary=True):
            remove = partial(remove_notes, project, ids, back_up=backs_up)
            _remove(session, notes, ids, remove)

    session.scheduler.behind_dialog("Counting the work…", partial(work_on, project, ids), ask)


def _remove(
    session: Session, notes: NoteList, ids: Sequence[int], remove: Callable[[], None]
) -> None:
    following = notes.first_outside(set(ids))

    def conclude(_: None) -> None:
        if session.review is None:
            session.open_note(following)
        session.said.emit(f"Removed {plural(len(ids), 'note')}.")

    session.scheduler.behind_dialog("Removing the notes…", remove, conclude)


def _in_words(work: WorkHeld) -> str:
    if not work:
        return "Nobody has worked on these notes."
    lines = [
        f"{plural(count, 'note')} {verb} by {'the adjudicator' if name == GOLD else name}"
        for verb, counts in (("finished", work.finished), ("started", work.started))
        for name, count in counts.most_common()
    ]
    lines += [plural(work.spans, "confirmed span")] * bool(work.spans)
    lines += [plural(work.comments, "comment")] * bool(work.comments)
    lines += [f"{plural(work.awaited, 'version')} dealt and not yet back"] * bool(work.awaited)
    return "This work goes with them:" + "".join(f"\n  • {line}" for line in lines)


def _way_back(is_undoable: bool, backs_up: bool) -> str:
    backup = "A backup is made first, which File ▸ Restore a backup opens."
    if not is_undoable:
        return f"They are too many for Undo. {backup}"
    return f"Undo brings them back until the project is closed.{f' {backup}' * backs_up}"
