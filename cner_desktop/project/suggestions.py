"""Stores what models suggest. Nothing here touches a person's work."""

from collections.abc import Mapping, Sequence

from sqlalchemy import JSON, Connection, delete, func, insert, select

from cner_desktop.project import tables
from cner_desktop.project.edits import Change, Edit, chunks, store
from cner_desktop.project.label_set import LabelSet
from cner_desktop.project.project import Project
from cner_desktop.project.review import Status
from cner_model import Span

# Stands for the model of suggestions that came from a file.
IMPORTED = "imported"
_notes, _runs = tables.notes.c, tables.runs.c


def not_run_by(project: Project, model_id: str) -> list[int]:
    """The notes that this model has yet to see, so that a stopped run can go on."""
    query = select(_notes.id).outerjoin(tables.runs).where(~_notes.removed).order_by(_notes.id)
    with project.read() as connection:
        return list(connection.scalars(query.where(_runs.model_id.is_distinct_from(model_id))))


def awaiting_suggestions(project: Project) -> list[int]:
    """The annotator's unfinished notes that have no suggestions, or only an earlier model's."""
    finished = select(tables.reviews.c.note_id).filter_by(
        annotator=project.annotator, status=Status.FINISHED, deleted=False
    )
    current = select(_runs.note_id).where(~_runs.stale)
    query = select(func.json_group_array(_notes.id, type_=JSON)).where(
        ~_notes.removed, _notes.id.not_in(current), _notes.id.not_in(finished)
    )
    with project.read() as connection:
        return sorted(connection.execute(query).scalar_one())


def save_suggestions(project: Project, model_id: str, found: Mapping[int, Sequence[Span]]) -> None:
    """Replaces these notes' suggestions. A label that the project has never had is added."""
    with project.write() as connection:
        edit = Edit(connection, project.user, "Add a model's labels", None)
        labels = LabelSet.read(connection)
        for span in (span for spans in found.values() for span in spans):
            if labels.named(span.label) is None and not labels.was_removed(span.label):
                labels.add(edit, span.label, asserted=span.assertion is not None)
        replace_suggestions(connection, labels, model_id, found)
        added = edit.finish().rows
    project.announce(Change("Suggest", added, suggested_notes=tuple(found)))


def replace_suggestions(
    connection: Connection, labels: LabelSet, model_id: str, found: Mapping[int, Sequence[Span]]
) -> None:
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
    if rows:
        connection.execute(insert(tables.suggestions).prefix_with("OR IGNORE"), rows)
    runs = [{"note_id": note_id, "model_id": model_id, "stale": False} for note_id in found]
    store(connection, tables.runs, runs)
