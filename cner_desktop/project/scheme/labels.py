"""Edits to the labels. None of them reopens a finished note."""

from itertools import count

from sqlalchemy import func, select

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.records.annotation_rows import entity_columns, entity_in
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.scheme.label_set import LabelSet, StoredLabel
from cner_desktop.project.records.scheme.stored import StoredScheme, widen_scheme
from cner_desktop.project.scheme.parts import checked_name
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks, rows_of
from cner_desktop.project.storage.tables import Row
from cner_model.annotations.built_in import assertion_on
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.scheme_files import COLOUR, LABEL_KEYS
from cner_model.annotations.schemes import Label, Scheme

# As the history words the two edits that change spans in every note.
MERGING, REMOVING = "Merge two labels", "Remove a label"


def add_label(project: Project, name: str) -> StoredLabel:
    with project.edit("Add a label") as edit:
        labels = LabelSet.read(edit.connection)
        return labels.add(edit, Label(_new_name(labels, name)))


def rename_label(project: Project, label_id: str, name: str) -> None:
    with project.edit("Rename a label") as edit:
        rename(edit, label_id, name)


def recolour_label(project: Project, label_id: str, colour: str) -> None:
    if not COLOUR.fullmatch(colour):
        raise EditRefusedError("A colour is written as #RRGGBB.")
    with project.edit("Recolour a label") as edit:
        edit.put(tables.labels, label_id, colour=colour)


def set_label_key(project: Project, label_id: str, key: str | None) -> None:
    with project.edit("Set a label's key") as edit:
        set_key(edit, label_id, key)


def set_label_takes(project: Project, label_id: str, attribute: str, takes: bool) -> None:
    """The built-in assertion is added to a scheme that lacks it."""
    with project.edit(f"Set whether a label takes {attribute}") as edit:
        if (
            attribute == ASSERTION
            and StoredScheme(edit.connection).scheme.attribute(ASSERTION) is None
        ):
            widen_scheme(edit, Scheme(attributes=(assertion_on(()),)))
        set_takes(edit, label_id, attribute, takes)


def merge_labels(project: Project, source_id: str, target_id: str) -> None:
    with project.edit(MERGING) as edit:
        merge(edit, source_id, target_id)


def remove_label(project: Project, label_id: str) -> None:
    """With everyone's spans of it. Ask first, with a preview."""
    with project.edit(REMOVING) as edit:
        remove(edit, label_id)


def rename(edit: Edit, label_id: str, name: str) -> None:
    labels = LabelSet.read(edit.connection)
    label = labels[label_id]
    if name != label.name:
        name = _new_name(labels, name, label)
        aliases = sorted({*label.aliases, label.name} - {name})
        edit.put(tables.labels, label_id, name=name, aliases=aliases)


def set_key(edit: Edit, label_id: str, key: str | None) -> None:
    """A label that had this key gets the other's in exchange."""
    if key is not None and key not in LABEL_KEYS:
        raise EditRefusedError("A label's key is a digit.")
    labels = LabelSet.read(edit.connection)
    for other in labels:
        if key is not None and other.key == key:
            edit.put(tables.labels, other.id, key=labels[label_id].key)
    edit.put(tables.labels, label_id, key=key)


def set_takes(edit: Edit, label_id: str, attribute: str, takes: bool) -> None:
    labels = LabelSet.read(edit.connection)
    others = {*labels[label_id].attributes} - {attribute}
    labels.set_attributes(edit, label_id, others | {attribute} if takes else others)


def merge(edit: Edit, source_id: str, target_id: str) -> None:
    if source_id == target_id:
        raise EditRefusedError("A label cannot be merged into itself.")
    labels = LabelSet.read(edit.connection)
    source, target = labels[source_id], labels[target_id]
    taken = {_place(row): row for row in _annotations(edit, [target_id])}
    moved = _annotations(edit, [source_id])
    edit.put_all(
        tables.entities,
        (
            {"id": row["id"], "label_id": target_id, "deleted": _place(row) in taken}
            for row in moved
        ),
    )
    # In a hand-out the merge is only proposed, and the lead must be able to take it back.
    if not edit.connection.scalar(select(tables.state.c.value).filter_by(id="handed_to")):
        _absorb(edit, [(row, taken[_place(row)]) for row in moved if _place(row) in taken])
    edit.put(
        tables.labels,
        target_id,
        aliases=sorted({*target.aliases, source.name, *source.aliases}),
        attributes=sorted({*source.attributes, *target.attributes}),
    )
    edit.delete_all(tables.labels, [source_id])


def remove(edit: Edit, label_id: str) -> None:
    doomed = _annotations(edit, LabelSet.read(edit.connection).ids_shown_as(label_id))
    edit.delete_all(tables.entities, [row["id"] for row in doomed])
    edit.delete_all(tables.labels, [label_id])


def bring_in(edit: Edit, label_id: str) -> None:
    """Puts a removed or proposed label in the scheme, or joins it to one that has its name."""
    labels = LabelSet.read(edit.connection)
    if namesake := labels.like(labels[label_id].name):
        merge(edit, label_id, namesake.id)
    else:
        labels.check_room(labels[label_id].name)
        last = edit.connection.scalar(select(func.max(tables.labels.c.position))) or 0
        edit.put(tables.labels, label_id, deleted=False, key=labels.free_key(), position=last + 1)


def twins(labels: LabelSet, column: str) -> list[tuple[StoredLabel, StoredLabel]]:
    """Each label that has the name, or the key, of an earlier one, after that one."""
    firsts: dict[str, StoredLabel] = {}
    given = ((getattr(label, column), label) for label in labels)
    pairs = ((firsts.setdefault(value, label), label) for value, label in given if value)
    return [(first, label) for first, label in pairs if first is not label]


def tell_apart(edit: Edit) -> list[str]:
    """Two copies of a project may each have given out a name or a key. Returns the new names."""
    labels, renamed = LabelSet.read(edit.connection), []
    for _, label in twins(labels, "key"):
        edit.put(tables.labels, label.id, key=None)
    for _, label in twins(labels, "name"):
        names = (f"{label.name} ({number})" for number in count(2))
        renamed.append(next(each for each in names if not (labels.like(each) or each in renamed)))
        edit.put(tables.labels, label.id, name=renamed[-1])
    return renamed


def label_uses(project: Project) -> dict[str, tuple[int, int]]:
    """For each label in use: how many confirmed spans it has, everyone's, in how many notes."""
    spans = tables.entities.c
    query = (
        select(spans.label_id, func.count(), func.count(spans.note_id.distinct()))
        .join(tables.notes)
        .where(~spans.deleted, ~tables.notes.c.removed)
        .group_by(spans.label_id)
    )
    with project.read() as connection:
        return {label_id: (uses, notes) for label_id, uses, notes in connection.execute(query)}


def _new_name(labels: LabelSet, typed: str, renamed: StoredLabel | None = None) -> str:
    return checked_name(typed, "a label", (label.name for label in labels if label != renamed))


def _annotations(edit: Edit, label_ids: list[str]) -> list[Row]:
    spans = tables.entities.c
    query = select(tables.entities).where(spans.label_id.in_(label_ids), ~spans.deleted)
    return [dict(row) for row in edit.connection.execute(query).mappings()]


def _absorb(edit: Edit, pairs: list[tuple[Row, Row]]) -> None:
    """The second of each pair of entities takes the first's attributes, codes and relations."""
    united = ((entity_in(heir).united_with(entity_in(gone)), heir) for gone, heir in pairs)
    edit.put_all(tables.entities, (heir | entity_columns(new, new.label) for new, heir in united))
    heirs = {gone["id"]: heir["id"] for gone, heir in pairs}
    for some in chunks(sorted({gone["note_id"] for gone, _ in pairs})):
        edit.put_all(
            tables.relations,
            (
                row | {end: heirs.get(row[end], row[end]) for end in ("source_id", "target_id")}
                for row in rows_of(edit.connection, tables.relations, some)
                if not row["deleted"]
            ),
        )


def _place(row: Row) -> tuple[int, str, int, int, str]:
    return row["note_id"], row["annotator"], row["start"], row["end"], str(row["gaps"])
