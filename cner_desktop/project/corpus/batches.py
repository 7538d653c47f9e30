"""Many notes at once: which import added them, what work they hold, and their removal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, func, select

from cner_desktop.phrasing import plural
from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.records.edits import Mode
from cner_desktop.project.review.notes import erase_notes, note_ids, note_rows
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks, rows_by_id, store_state

# Undo holds all that it would bring back in memory, and the window waits while it does so.
MOST_UNDONE = 500
_PAGE = 5000
_NAMES_SHOWN = 3
_IMPORT = "import:"
_BEFORE_REMOVAL = "before-removal"


@dataclass(frozen=True)
class PastImport:
    at: str
    # Those that it added and that are still here.
    note_ids: list[int]
    first_names: list[str]


@dataclass
class WorkHeld:
    """Everyone's, whoever's is on show."""

    # Notes, by person.
    finished: Counter[str] = field(default_factory=Counter)
    started: Counter[str] = field(default_factory=Counter)
    spans: int = 0
    comments: int = 0
    # Versions that someone was dealt and has not handed back finished.
    awaited: int = 0

    def __bool__(self) -> bool:
        return any(vars(self).values())


def record_import(connection: Connection, first_id: int, added: Sequence[int]) -> None:
    """By ranges of ids alone, as even a file's name may name a patient."""
    key = f"{_IMPORT}{first_id}"
    ranges = rows_by_id(connection, tables.state, [key]).get(key, {}).get("value", [])
    store_state(connection, {key: [*ranges, [min(added), max(added)]]})


def past_imports(project: Project) -> list[PastImport]:
    """Newest first."""
    query = select(tables.state.c.value).where(tables.state.c.id.startswith(_IMPORT))
    live = set(note_ids(project))
    with project.read() as connection:
        added = [
            [id for first, last in ranges for id in range(first, last + 1) if id in live]
            for ranges in connection.scalars(query)
        ]
        added = sorted(filter(None, added), reverse=True)
        firsts = rows_by_id(connection, tables.notes, [ids[0] for ids in added])
    rows = note_rows(project, [id for ids in added for id in ids[:_NAMES_SHOWN]])
    return [
        PastImport(firsts[ids[0]]["added_at"], ids, [rows[id].name for id in ids[:_NAMES_SHOWN]])
        for ids in added
    ]


def work_on(project: Project, ids: Sequence[int]) -> WorkHeld:
    work, reviews = WorkHeld(), tables.reviews.c
    standings = select(reviews.annotator, reviews.status, reviews.assigned).where(~reviews.deleted)
    for some in chunks(ids):
        with project.read() as connection:
            rows = connection.execute(standings.where(reviews.note_id.in_(some))).all()
            spans, comments = (
                connection.execute(
                    select(func.count()).where(table.c.note_id.in_(some), ~table.c.deleted)
                ).scalar_one()
                for table in (tables.entities, tables.comments)
            )
        work.finished.update(row.annotator for row in rows if row.status == Status.FINISHED)
        work.started.update(row.annotator for row in rows if row.status == Status.STARTED)
        work.awaited += sum(row.assigned and row.status != Status.FINISHED for row in rows)
        work.spans += spans
        work.comments += comments
    return work


def remove_notes(project: Project, ids: Sequence[int], *, back_up: bool = False) -> None:
    """One step of undo. More than `MOST_UNDONE` go for good, and always after a backup."""
    action = f"Remove {plural(len(ids), 'note')}"
    if back_up or len(ids) > MOST_UNDONE:
        project.guard.back_up(_BEFORE_REMOVAL)
    if len(ids) <= MOST_UNDONE:
        with project.edit(action, Place(ids[0])) as edit:
            erase_notes(edit, ids)
        return
    for page in chunks(ids, _PAGE):
        with project.edit(action, mode=Mode.FINAL) as edit:
            edit.changes_everything = True
            erase_notes(edit, page)
    # Or Ctrl+Z, meant for this, would undo some earlier step unnoticed.
    project.forget_undo(action)
    project.undo_stops_at = action
