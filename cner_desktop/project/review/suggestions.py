"""Stores what models suggest. Nothing here touches a person's work."""

from collections.abc import Mapping, Sequence

from sqlalchemy import JSON, Connection, delete, func, select

from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Edit, Mode
from cner_desktop.project.records.label_set import LabelSet
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import add_missing, chunks, store
from cner_model import Entity

# Stands for the model of suggestions that came from a file.
IMPORTED = "imported"
_notes, _runs = tables.notes.c, tables.runs.c


def not_run_by(project: Project, model_id: str) -> list[int]:
    """The notes that this model has yet to see, so that a stopped run can go on."""
    done = select(_runs.note_id).where(_runs.model_id.in_([model_id, IMPORTED]))
    query = select(_notes.id).where(~_notes.removed, _notes.id.not_in(done)).order_by(_notes.id)
    with project.read() as connection:
        return list(connection.scalars(query))


def count_imported(project: Project) -> int:
    """How many notes have suggestions from a file, which no model replaces unasked."""
    query = select(func.count()).select_from(tables.runs.join(tables.notes))
    with project.read() as connection:
        return connection.scalar(query.where(~_notes.removed, _runs.model_id == IMPORTED)) or 0


def imported_suggestions(
    connection: Connection, labels: LabelSet, note_id: int
) -> set[tuple[int, int, str]]:
    """Each one's start, end and label."""
    query = select(*tables.suggestions.c["start", "end", "label_id"]).filter_by(note_id=note_id)
    query = query.where(
        select(_runs.note_id).filter_by(note_id=note_id, model_id=IMPORTED).exists()
    )
    return {
        (start, end, label.name)
        for start, end, id in connection.execute(query)
        if (label := labels.shown_as(id))
    }


def give_up_imported(project: Project) -> None:
    """Lets a model replace them. They stay until it has."""
    with project.edit("Replace imported suggestions", mode=Mode.FINAL) as edit:
        if edit.connection.execute(delete(tables.runs).filter_by(model_id=IMPORTED)).rowcount:
            edit.log(edit.action)
            edit.changes_everything = True


def awaiting_suggestions(project: Project) -> list[int]:
    """The annotator's unfinished notes that have no suggestions, or only an earlier model's."""
    finished = select(tables.reviews.c.note_id).filter_by(
        annotator=project.annotator, status=Status.FINISHED, deleted=False
    )
    current = select(_runs.note_id).where(~_runs.stale | (_runs.model_id == IMPORTED))
    query = select(func.json_group_array(_notes.id, type_=JSON)).where(
        ~_notes.removed, _notes.id.not_in(current), _notes.id.not_in(finished)
    )
    with project.read() as connection:
        return sorted(connection.execute(query).scalar_one())


def save_suggestions(
    project: Project, model_id: str, found: Mapping[int, Sequence[Entity]]
) -> None:
    """Replaces an earlier model's. A label that the project has never had is added."""
    with project.edit("Add a model's labels", mode=Mode.FINAL) as edit:
        labels = LabelSet.read(edit.connection)
        for span in (span for spans in found.values() for span in spans):
            is_new = labels.named(span.label) is None and not labels.was_removed(span.label)
            if is_new and labels.has_room:
                labels.add(edit, span.label, asserted=span.assertion is not None)
        replace_suggestions(edit, labels, model_id, found)


def replace_suggestions(
    edit: Edit, labels: LabelSet, model_id: str, found: Mapping[int, Sequence[Entity]]
) -> None:
    """A model's never take the place of imported ones."""
    connection = edit.connection
    if model_id == IMPORTED:
        edit.has_imported_suggestions = True
    else:
        imported = select(_runs.note_id).filter_by(model_id=IMPORTED)
        kept = {
            note_id
            for some in chunks(list(found))
            for note_id in connection.scalars(imported.where(_runs.note_id.in_(some)))
        }
        found = {note_id: spans for note_id, spans in found.items() if note_id not in kept}
    edit.suggested_notes += found
    for some in chunks(list(found)):
        connection.execute(delete(tables.suggestions).where(tables.suggestions.c.note_id.in_(some)))
    rows = [
        {
            "note_id": note_id,
            "start": span.start,
            "end": span.end,
            "label_id": label.id,
            "assertion": span.assertion,
            "score": span.score,
            "model_id": model_id,
        }
        for note_id, spans in found.items()
        for span in spans
        if (label := labels.named(span.label))
    ]
    add_missing(connection, tables.suggestions, rows)
    runs = [{"note_id": note_id, "model_id": model_id, "stale": False} for note_id in found]
    store(connection, tables.runs, runs)
