"""What a person can do to a note's relations. Each function is one edit, and one step of undo."""

from collections.abc import Mapping, Sequence

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records.annotation_rows import attribute_columns
from cner_desktop.project.review.corrections import check_value
from cner_desktop.project.review.recording import recording
from cner_desktop.project.review.review import Origin, Review
from cner_desktop.project.storage import tables
from cner_model import Entity, Relation
from cner_model.annotations.entities import with_value


def link(review: Review, type: str, source: Entity, target: Entity) -> None:
    """Between two marks. One that is still a suggestion is accepted."""
    new = Relation(type, source, target, _attributes_for(review, type, {}))
    _check(review, new)
    suggested = next((each for each in review.relations_of(source) if each.key == new.key), None)
    with recording(review, "Link two spans", source) as record:
        record.add_relations([suggested or new], Origin.ACCEPTED if suggested else Origin.MARKED)


def change(review: Review, old: Relation, type: str, source: Entity, target: Entity) -> None:
    """Its type or its direction. It keeps the attributes that the new type takes."""
    new = Relation(type, source, target, _attributes_for(review, type, old.attributes))
    if new.key == old.key:
        accept(review, [old])
        return
    _check(review, new)
    action = "Reverse a relation" if type == old.type else "Change a relation's type"
    with recording(review, action, source) as record:
        record.bar_relation(old)
        if not old.is_confirmed:
            record.add_relations([new], Origin.MARKED)
            return
        record.edit.delete_all(tables.relations, review.repeats_of(old))
        ends = {"type_id": type, "source_id": source.id, "target_id": target.id}
        record.edit.put(
            tables.relations, old.id, origin=Origin.MARKED, **ends, **attribute_columns(new)
        )


def accept(review: Review, suggestions: Sequence[Relation], *, bulk: bool = False) -> None:
    """With their ends."""
    if fresh := [each for each in suggestions if not each.is_confirmed]:
        action = f"Accept {len(fresh):,} relations in bulk" if bulk else "Accept a relation"
        with recording(review, action, fresh[0].source) as record:
            record.add_relations(fresh, Origin.BULK if bulk else Origin.ACCEPTED)


def remove(review: Review, target: Relation) -> None:
    """Rejects a suggestion, or deletes a relation. Its ends stay, and no model brings it back."""
    action = "Delete a relation" if target.is_confirmed else "Reject a relation"
    with recording(review, action, target.source) as record:
        record.bar_relation(target)
        if target.is_confirmed:
            record.edit.delete_all(tables.relations, [target.id, *review.repeats_of(target)])


def set_attribute(review: Review, target: Relation, name: str, value: str | None) -> None:
    if value is not None:
        taken = (each for each in review.scheme.attributes if target.type in each.relations)
        check_value(taken, f"The relation {target.type}", name, value)
    new = target._replace(attributes=with_value(target.attributes, name, value))
    if new == target and target.is_confirmed:
        return
    with recording(review, f"Set the {name}", target.source) as record:
        if target.is_confirmed:
            record.edit.delete_all(tables.relations, review.repeats_of(target))
            record.edit.put(
                tables.relations, target.id, origin=Origin.MARKED, **attribute_columns(new)
            )
        else:
            record.add_relations([new], Origin.MARKED)


def _attributes_for(review: Review, type: str, held: Mapping[str, str]) -> dict[str, str]:
    taken = (each for each in review.scheme.attributes if type in each.relations)
    return {each.name: value for each in taken if (value := held.get(each.name, each.default))}


def _check(review: Review, new: Relation) -> None:
    if new.source == new.target:
        raise EditRefusedError("A span cannot be linked to itself.")
    if not review.permits(new):
        source, target = (review.labels[end.label].name for end in (new.source, new.target))
        raise EditRefusedError(f"The scheme has no relation {new.type} from {source} to {target}.")
    if any(each.is_confirmed and each.key == new.key for each in review.relations_of(new.source)):
        raise EditRefusedError("Those spans have that relation already.")
