"""Finds notes that release 9a320a5 damaged by undoing past an import."""

from collections.abc import Iterator

from sqlalchemy import Connection, select

from cner_desktop.project.corpus.importing import ACTION as IMPORT
from cner_desktop.project.records.history import history_of
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks
from cner_desktop.project.storage.tables import Row

_UNDO = "Undo: "


def undone_imports(connection: Connection) -> Iterator[tuple[int, str]]:
    """Each note and annotator, unless they have since finished the note anew or redone the edit."""
    history = tables.history.c
    undone = select(history.note_id).where(history.action.startswith(_UNDO))
    imported = select(history.note_id).filter_by(action=IMPORT).where(history.note_id.in_(undone))
    for some in chunks(connection.scalars(imported.distinct()).all()):
        # How many edits since the import are there to be undone.
        depths: dict[tuple[int, str], int] = {}
        for entry in history_of(connection, some):
            for person in {
                each.get("after", each.get("before", {})).get("annotator")
                for each in entry["details"]
            }:
                owner = entry["note_id"], person
                if entry["action"] == IMPORT:
                    depths[owner] = 0
                elif owner not in depths:
                    continue
                elif entry["action"].startswith(_UNDO):
                    depths[owner] -= 1
                elif depths[owner] >= 0 or entry["action"].startswith("Redo: "):
                    depths[owner] += 1
                elif _finishes(entry):
                    depths[owner] = 1
        yield from (owner for owner, depth in depths.items() if depth < 0)


def _finishes(entry: Row) -> bool:
    return any(
        each.get("after", {}).get("status")
        == Status.FINISHED
        != each.get("before", {}).get("status")
        for each in entry["details"]
    )
