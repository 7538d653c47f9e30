"""Puts another scheme in the place of a project's."""

from collections import Counter

from cner_desktop.phrasing import plural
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
    old = project.scheme()
    if lost := work_lost(project, new):
        if owner := handed_to(project):
            raise EditRefusedError(
                f"The new scheme has no place for {'; '.join(lost)}. This file was handed out to "
                f"{owner}, and only the lead's can give up work for a scheme. Nothing was changed."
            )
        if not force:
            raise SchemeInUseError(
                f"The new scheme has no place for {'; '.join(lost)}. Nothing was changed. "
                "To rename or merge a label and keep its spans, use Edit ▸ Labels in the window."
            )
        project.guard.back_up("before-scheme-change")
    with project.edit(ACTION) as edit:
        remove_parts(edit, old.known - new.known)
        uses.delete_values(edit, _values_lost(uses.value_uses(edit.connection), old, new))
        _put_labels(edit, new)
        stored = StoredScheme(edit.connection)
        put_attributes_and_relations(edit, stored.labels, new, unchanged=stored.scheme)
    return [*_differences(old, project.scheme()), *(f"Deleted {each}." for each in lost)]


def add_to_scheme(project: Project, more: Scheme) -> Known:
    """One step of undo. Returns the names of the new parts."""
    with project.edit("Add to the scheme") as edit:
        return widen_scheme(edit, more)


def work_lost(project: Project, new: Scheme) -> list[str]:
    """In words: everyone's work that the project's scheme holds, and the new one does not."""
    old, stored = project.scheme(), project.labels()
    spans: Counter[str] = Counter()
    for label_id, (count, _) in labels.label_uses(project).items():
        if (name := stored.name_shown(label_id)) and name not in new.label_names:
            spans[name] += count
    with project.read() as connection:
        values, relations = uses.value_uses(connection), uses.relation_uses(connection)
    attributes: Counter[str] = Counter()
    for name, value in _values_lost(values, old, new):
        attributes[f"{name} = {value}" if new.attribute(name) else name] += values[name, value]
    return [
        *(f"{plural(count, 'span')} of the label {name}" for name, count in spans.items()),
        *(f"{plural(count, 'value')} of {name}" for name, count in sorted(attributes.items())),
        *(
            f"{plural(count, 'relation')} of the type {name}"
            for name, count in relations.items()
            if old.relation(name) and not new.relation(name)
        ),
    ]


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
        held[label.name] = held.get(label.name) or stored.add(edit, label)
    is_reordered = tuple(held) != new.label_names
    for position, label in enumerate(new.labels):
        own = held[label.name]
        key = label.key or (None if own.key in claimed else own.key)
        placed = {"position": position} if is_reordered else {}
        edit.put(tables.labels, own.id, colour=label.colour or own.colour, key=key, **placed)


def _differences(old: Scheme, new: Scheme) -> list[str]:
    lines = []
    for kind, title in (("labels",) * 2, ("attributes",) * 2, ("relations", "relation types")):
        before, after = ({part.name: part for part in getattr(s, kind)} for s in (old, new))
        for verb, names in (
            ("Added", [name for name in after if name not in before]),
            ("Changed", [name for name in after if before.get(name, after[name]) != after[name]]),
            ("Removed", [name for name in before if name not in after]),
        ):
            lines += [f"{verb} {title}: {', '.join(names)}."] * bool(names)
    return lines
