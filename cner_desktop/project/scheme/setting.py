"""Puts another scheme in the place of a project's."""

from collections import Counter

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.people import handed_to
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.scheme.label_set import LabelSet
from cner_desktop.project.records.scheme.stored import (
    StoredScheme,
    put_attributes_and_relations,
    widen_scheme,
)
from cner_desktop.project.scheme import labels, uses
from cner_desktop.project.scheme.preview import Preview, differences, preview
from cner_desktop.project.scheme.renaming import NO_RENAMES, carry_over
from cner_desktop.project.storage import tables
from cner_model import Scheme
from cner_model.annotations.schemes import Known

ACTION = "Set the scheme"


class SchemeInUseError(EditRefusedError):
    """The new scheme has no place for some of people's work."""


def set_scheme(project: Project, new: Scheme, *, force: bool = False) -> list[str]:
    """One step of undo. Returns what changed, in words. No finished note is reopened.

    With `force`, the work that the new scheme cannot hold is deleted, after a backup.
    """
    planned = preview(project, new)
    refuse_in_hand_out(project, planned)
    if planned.lost and not force:
        lost = "; ".join(map(str, planned.lost))
        raise SchemeInUseError(
            f"The new scheme has no place for {lost}. Nothing was changed. "
            "To rename or merge a label and keep its spans, use Edit ▸ Scheme in the window."
        )
    carry_out(project, planned)
    deleted = (f"Deleted {each}." for each in planned.lost)
    return [*differences(planned.old, project.scheme()), *deleted]


def refuse_in_hand_out(project: Project, planned: Preview) -> None:
    """What would change work there must wait for the lead, who could not take it back."""
    if not (owner := handed_to(project)):
        return
    if lost := "; ".join(map(str, planned.lost)):
        raise EditRefusedError(
            f"The new scheme has no place for {lost}. This file was handed out "
            f"to {owner}, and only the lead's can give up work for a scheme. Nothing was changed."
        )
    if planned.renames != NO_RENAMES:
        raise EditRefusedError(
            f"This file was handed out to {owner}, and only the lead's can rename an attribute, "
            "a value or a relation type. Nothing was changed."
        )


def carry_out(project: Project, planned: Preview, action: str = ACTION) -> None:
    """One step of undo, after a backup if it deletes work."""
    old, new = planned.old, planned.new
    if planned.lost:
        project.guard.back_up("before-scheme-change")
    with project.edit(action) as edit:
        if StoredScheme(edit.connection).scheme != old:
            raise EditRefusedError("The scheme has changed meanwhile, so nothing was done.")
        carry_over(edit, planned.renames)
        held = StoredScheme(edit.connection).scheme
        remove_parts(edit, old.known - new.known)
        uses.delete_values(edit, _values_lost(uses.value_uses(edit.connection), held, new))
        _put_labels(edit, new)
        stored = StoredScheme(edit.connection)
        put_attributes_and_relations(edit, stored.labels, new, unchanged=stored.scheme)


def add_to_scheme(project: Project, more: Scheme) -> Known:
    """One step of undo. Returns the names of the new parts."""
    with project.edit("Add to the scheme") as edit:
        return widen_scheme(edit, more)


def remove_parts(edit: Edit, gone: Known) -> None:
    """With everyone's work that uses them."""
    for label in [each for each in LabelSet.read(edit.connection) if each.name in gone.labels]:
        labels.remove(edit, label.id)
    uses.delete_relations(edit, gone.relations)
    edit.delete_all(tables.relation_types, sorted(gone.relations))
    if gone.attributes:
        values = uses.value_uses(edit.connection)
        uses.delete_values(edit, {each for each in values if each[0] in gone.attributes})
        edit.delete_all(tables.attributes, sorted(gone.attributes))


def _values_lost(used: Counter[uses.Value], old: Scheme, new: Scheme) -> set[uses.Value]:
    held, will_hold = uses.holds(old), uses.holds(new)
    return {value for value in used if held(*value) and not will_hold(*value)}


def _put_labels(edit: Edit, new: Scheme) -> None:
    """A label keeps its colour and its key, unless the new scheme gives it, or another, one."""
    stored = LabelSet.read(edit.connection)
    held, claimed = {label.name: label for label in stored}, {label.key for label in new.labels}
    for label in new.labels:
        held[label.name] = held.get(label.name) or stored.add(edit, label, new.labels)
    is_reordered = tuple(held) != new.label_names
    for position, label in enumerate(new.labels):
        own = held[label.name]
        key = label.key or (None if own.key in claimed else own.key)
        placed = {"position": position} if is_reordered else {}
        edit.put(tables.labels, own.id, colour=label.colour or own.colour, key=key, **placed)
