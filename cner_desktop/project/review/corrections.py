"""What a person can do to a note's spans. Each function is one edit, and one step of undo.

A function that leaves a span in place returns its key, for the caller to keep it selected.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records.edits import Edit, Place
from cner_desktop.project.records.known_labels import stored_form
from cner_desktop.project.review.review import Origin, Review, Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import new_id
from cner_desktop.project.storage.tables import Row
from cner_model import Entity
from cner_model.annotations.built_in import ASSERTIONS
from cner_model.annotations.entities import ASSERTION, Key, trim

DEFAULT_ASSERTION = "present"


def mark(review: Review, start: int, end: int, label_id: str) -> Key:
    new = _validated(review, Entity(start, end, label_id))
    # Marking over a suggestion is a correction of it.
    touched = (s for s in review.open_suggestions if s.start < new.end and new.start < s.end)
    source = next((each for each in touched if review.settles(new, each)), None)
    new = _with_assertion(review, new, source.assertion if source else None)
    with _editing(review, "Mark a span", new) as edit:
        edit.put_all(tables.annotations, [annotation_row(review, new, Origin.MARKED, source)])
    return new.key


def accept(review: Review, suggestions: Sequence[Entity], *, bulk: bool = False) -> None:
    """Confirms each suggestion, with the assertion shown on it."""
    if suggestions:
        action = f"Accept {len(suggestions):,} in bulk" if bulk else "Accept a suggestion"
        with _editing(review, action, suggestions[0]) as edit:
            _confirm(edit, review, suggestions, Origin.BULK if bulk else Origin.ACCEPTED)


def remove(review: Review, target: Entity) -> None:
    """Rejects a suggestion, or deletes an annotation. No model brings either back."""
    action = "Delete a span" if target.is_confirmed else "Reject a suggestion"
    with _editing(review, action, target) as edit:
        _drop(edit, review, target)


def relabel(review: Review, target: Entity, label_id: str) -> Key:
    new = _with_assertion(review, target._replace(label=label_id), target.assertion)
    return _change(review, "Relabel a span", target, new)


def set_attribute(review: Review, target: Entity, name: str, assertion: str | None) -> Key:
    label = review.labels[target.label]
    if not label.asserted:
        raise EditRefusedError(f"A {label.name} takes no assertion.")
    if assertion is not None and assertion not in ASSERTIONS:
        raise EditRefusedError(f"{assertion!r} is not an assertion.")
    return _change(review, "Set an assertion", target, target.with_attribute(name, assertion))


def resize(review: Review, target: Entity, start: int, end: int) -> Key:
    return _change(review, "Move an edge", target, target._replace(start=start, end=end))


def split(review: Review, target: Entity, left_end: int, right_start: int) -> Key:
    """Into two spans, leaving out what lies between the two offsets."""
    if not target.start < left_end <= right_start < target.end:
        raise EditRefusedError("A span can be split only at a place inside it.")
    left = _validated(review, target._replace(end=left_end))
    right = _validated(review, target._replace(start=right_start))
    with _editing(review, "Split a span", target) as edit:
        _replace(edit, review, target, left)
        edit.put_all(tables.annotations, [annotation_row(review, right, Origin.MARKED)])
    return left.key


def merge(review: Review, first: Entity, second: Entity) -> Key:
    """Into one span with the first's label."""
    whole = first._replace(start=min(first.start, second.start), end=max(first.end, second.end))
    whole = _validated(review, whole, replacing=(first, second))
    with _editing(review, "Merge two spans", whole) as edit:
        _replace(edit, review, first, whole)
        if second.id is not None:
            edit.delete_all(tables.annotations, [second.id])
    return whole.key


def finish(review: Review, *, accept_open: bool = False, blind: bool = False) -> None:
    """Open suggestions that are not accepted are no part of a finished note."""
    accepted = review.open_suggestions if accept_open else []
    action = f"Accept {len(accepted):,} in bulk and finish" if accepted else "Finish a note"
    with review.project.edit(action, Place(review.note_id)) as edit:
        _confirm(edit, review, accepted, Origin.BULK)
        put_review(
            edit,
            review,
            status=Status.FINISHED,
            blind=blind and not (accepted or review.used_suggestions),
            known_labels=stored_form(edit, [label.id for label in review.labels]),
        )


def reopen(review: Review) -> None:
    with review.project.edit("Reopen a note", Place(review.note_id)) as edit:
        put_review(edit, review, status=Status.STARTED)


def set_flag(review: Review, flagged: bool) -> None:
    action = "Flag a note" if flagged else "Unflag a note"
    with review.project.edit(action, Place(review.note_id)) as edit:
        put_review(edit, review, status=review.status, flagged=flagged)


def put_review(edit: Edit, review: Review, **values: Any) -> None:
    owner = {"note_id": review.note_id, "annotator": review.annotator, "deleted": False}
    edit.put(tables.reviews, review.review_id, **({"flagged": review.flagged} | owner | values))


def annotation_row(
    review: Review, new: Entity, origin: Origin, source: Entity | None = None
) -> Row:
    return _span_row(review, new, source) | {"assertion": new.assertion, "origin": origin}


def _span_row(review: Review, span: Entity, source: Entity | None) -> Row:
    return {
        "id": new_id(),
        "note_id": review.note_id,
        "annotator": review.annotator,
        "start": span.start,
        "end": span.end,
        "label_id": span.label,
        "suggested": {
            "start": source.start,
            "end": source.end,
            "label_id": source.label,
            "assertion": source.assertion,
            "score": source.score,
            "model_id": source.model,
        }
        if source
        else None,
    }


@contextmanager
def _editing(review: Review, action: str, at: Entity) -> Iterator[Edit]:
    """Editing a finished note reopens it."""
    with review.project.edit(action, Place(review.note_id, at.start, at.end)) as edit:
        yield edit
        if review.status is not Status.STARTED:
            put_review(edit, review, status=Status.STARTED)


def _confirm(edit: Edit, review: Review, suggestions: Sequence[Entity], origin: Origin) -> None:
    taken = {each.key for each in review.marks if each.id}
    fresh = {each.key: each for each in suggestions if each.key not in taken}.values()
    edit.put_all(tables.annotations, (annotation_row(review, s, origin, s) for s in fresh))


def _change(review: Review, action: str, old: Entity, new: Entity) -> Key:
    new = _validated(review, new, replacing=(old,))
    if new != old or not old.is_confirmed:
        with _editing(review, action, new) as edit:
            _replace(edit, review, old, new)
    return new.key


def _replace(edit: Edit, review: Review, old: Entity, new: Entity) -> None:
    """Correcting a suggestion confirms it."""
    if old.id is None:
        origin = Origin.ACCEPTED if new == old else Origin.MARKED
        edit.put_all(tables.annotations, [annotation_row(review, new, origin, old)])
    else:
        values = {
            "start": new.start,
            "end": new.end,
            "label_id": new.label,
            "assertion": new.assertion,
        }
        edit.put(tables.annotations, old.id, origin=Origin.MARKED, **values)


def _drop(edit: Edit, review: Review, target: Entity) -> None:
    refused: dict[tuple[int, int], Row] = {}
    if target.id is not None:
        edit.delete_all(tables.annotations, [target.id])
        refused[target[:2]] = _span_row(review, target, None)
    for suggestion in review.hidden_by(target) if target.is_confirmed else [target]:
        refused[suggestion[:2]] = _span_row(review, suggestion, suggestion)
    edit.put_all(tables.rejections, refused.values())


def _with_assertion(review: Review, span: Entity, known: str | None) -> Entity:
    asserted = review.labels[span.label].asserted
    return span.with_attribute(ASSERTION, (known or DEFAULT_ASSERTION) if asserted else None)


def _validated(review: Review, span: Entity, *, replacing: Sequence[Entity] = ()) -> Entity:
    """The same checks for a new span as for a changed one."""
    inside = 0 <= span.start < span.end <= len(review.text)
    edges = trim(review.text, span.start, span.end) if inside else None
    if edges is None:
        raise EditRefusedError("A span needs some text in it.")
    span = span._replace(start=edges[0], end=edges[1])
    replaced = {each.id for each in replacing}
    same = (each for each in review.marks if each.start == span.start and each.key == span.key)
    if any(each.id and each.id not in replaced for each in same):
        raise EditRefusedError("Those words have that label already.")
    return span
