"""Verifies a project: the file, every offset, its labels, and its models."""

from collections.abc import Iterator

from sqlalchemy import Connection, select

from cner_desktop.project.corpus.models import BUNDLED, list_models
from cner_desktop.project.lost_work import lost_work_advice
from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import note_ids, note_rows, note_texts
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.database import damage_in
from cner_desktop.project.storage.rows import chunks
from cner_desktop.project.team.merging.conflicts import label_conflicts
from cner_desktop.project.upkeep.undone_imports import undone_imports
from cner_model import Tagger
from cner_model.annotations.built_in import ASSERTIONS
from cner_model.annotations.entities import trim
from cner_model.errors import ModelError

_SPAN_TABLES = {
    "confirmed span": tables.annotations,
    "rejection": tables.rejections,
    "suggestion": tables.suggestions,
}


def faults_in(project: Project) -> Iterator[str]:
    with project.read() as connection:
        damage = damage_in(connection)
    yield from damage
    for page in () if damage else chunks(note_ids(project), 200):
        texts = note_texts(project, page)
        with project.read() as connection:
            found = list(_faults_of_notes(connection, list(page), texts))
        yield from found
    for model in () if damage else list_models(project):
        if model.id == BUNDLED:
            continue
        try:
            Tagger.load(model.folder, device="cpu")
        except ModelError:
            yield f"The model {model.name} is missing or damaged. It belongs in {model.folder}."


def slips_in(project: Project) -> Iterator[str]:
    """What is wrong in a file that is not damaged, each with how to mend it."""
    yield from lost_work_advice(project)
    for conflict in label_conflicts(project):
        yield f"{conflict.question} Mend it with `cner conflicts`, or Team ▸ Settle conflicts."
    with project.read() as connection:
        undone = list(undone_imports(connection))
    notes = note_rows(project, [note_id for note_id, _ in undone])
    for note_id, person in (each for each in undone if each[0] in notes):
        yield (
            f"Note {notes[note_id].name}: an undo went back past the import that finished it for "
            f"{person}. Import its file again with --replace, or check it and finish it anew."
        )


def _faults_of_notes(
    connection: Connection, page: list[int], texts: dict[int, str]
) -> Iterator[str]:
    names = {}
    for note in connection.execute(select(tables.notes).where(tables.notes.c.id.in_(page))):
        names[note.id] = note.name
        if len(texts.get(note.id, "")) != note.characters:
            yield f"Note {note.name}: its text is not the one that was imported."
    for kind, table in _SPAN_TABLES.items():
        for row in connection.execute(select(table).where(table.c.note_id.in_(page))).mappings():
            start, end, text = row["start"], row["end"], texts.get(row["note_id"], "")
            place = f"Note {names[row['note_id']]}: the {kind} {start}-{end}"
            if not 0 <= start < end <= len(text) or trim(text, start, end) != (start, end):
                yield f"{place} does not lie on the text."
            elif row.get("assertion") not in (None, *ASSERTIONS):
                yield f"{place} has an unknown assertion."
