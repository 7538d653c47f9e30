"""The notes that a person finished before a label existed, and finishing them under it too."""

from collections.abc import Iterable

from sqlalchemy import Text, cast, select

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.records.scheme.known import ids_in, stored_form
from cner_desktop.project.review.review import Review, Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id

_reviews = tables.reviews.c
_REOPENED = "reopened_for:"


def label_queues(project: Project, label_ids: Iterable[str] | None = None) -> dict[str, list[int]]:
    """The user's notes by the id of each label that has any waiting."""
    wanted = [label.id for label in project.labels()] if label_ids is None else list(label_ids)
    mine = {"annotator": project.user, "deleted": False}
    spelling = cast(_reviews.known, Text)
    # Thousands of notes share a few lists of what was known.
    forms = select(spelling.label("spelling"), _reviews.known).filter_by(**mine).distinct()
    notes = select(_reviews.note_id).filter_by(**mine).join(tables.notes).order_by(_reviews.note_id)
    with project.read() as connection:
        rows = connection.execute(forms.where(_reviews.known.is_not(None))).all()
        known = {text: ids_in(connection, stored) for text, stored in rows}
    queues = {}
    for label_id in wanted:
        if not (lacking := [text for text, ids in known.items() if label_id not in ids]):
            continue
        # A finished note that uses a label counts as finished under it.
        using = select(tables.entities.c.note_id).filter_by(label_id=label_id, **mine)
        is_due = (_reviews.status == Status.FINISHED) & _reviews.note_id.not_in(using)
        is_begun = _reviews.note_id.in_(project.recall(_reopened_id(project, label_id), []))
        query = notes.where(spelling.in_(lacking), ~tables.notes.c.removed, is_due | is_begun)
        with project.read() as connection:
            if waiting := list(connection.scalars(query)):
                queues[label_id] = waiting
    return queues


def keep_in_queue(project: Project, label_id: str, note_id: int) -> None:
    """Marking a finished note reopens it, and it must not lose its place for that."""
    name = _reopened_id(project, label_id)
    if note_id not in (kept := project.recall(name, [])):
        waiting = set(label_queues(project, [label_id]).get(label_id, ()))
        project.remember(name, [*filter(waiting.__contains__, kept), note_id])


def newly_used(review: Review) -> set[str]:
    """The labels that its spans have, and that it has not been finished under."""
    with review.project.read() as connection:
        stored = connection.scalar(select(_reviews.known).filter_by(id=review.review_id))
        known = ids_in(connection, stored or ())
    return {
        each.label for each in review.annotations if not review.labels[each.label].deleted
    } - known


def finish_under(review: Review, label_ids: Iterable[str]) -> None:
    """Adds these labels to what the note was finished under, and no other new part."""
    with review.project.edit("Finish a note for a new label", Place(review.note_id)) as edit:
        row = rows_by_id(edit.connection, tables.reviews, [review.review_id]).get(review.review_id)
        if row is None or row["deleted"] or row["known"] is None:
            raise EditRefusedError("This note has never been finished, so it needs every label.")
        edit.put(
            tables.reviews,
            review.review_id,
            status=Status.FINISHED,
            blind=row["blind"] and (review.dealt_blind or not review.used_suggestions),
            known=stored_form(edit, {*ids_in(edit.connection, row["known"]), *label_ids}),
        )


def _reopened_id(project: Project, label_id: str) -> str:
    return f"{_REOPENED}{label_id}:{project.user}"
