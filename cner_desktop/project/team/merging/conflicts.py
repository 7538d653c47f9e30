"""What waits for the lead's choice, in words, each with the choices that settle it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection, Table, select

from cner_desktop.formats.columns import listed
from cner_desktop.phrasing import plural
from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.records.history import put_offsets_for_ids
from cner_desktop.project.records.kinds import KIND_OF
from cner_desktop.project.records.label_set import LabelSet
from cner_desktop.project.records.rivals import contested, removal_of
from cner_desktop.project.records.stored_scheme import put_part, widen_scheme
from cner_desktop.project.records.wording import Context
from cner_desktop.project.review.notes import erase_notes, note_rows, note_texts
from cner_desktop.project.scheme import uses
from cner_desktop.project.scheme.labels import (
    bring_in,
    label_uses,
    merge_labels,
    remove_label,
    set_label_key,
    tell_apart,
    twins,
)
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team.merging.proposals import (
    Proposal,
    proposals,
    proposed_label_ids,
    proposed_parts,
)
from cner_model.annotations.schemes import Attribute, Scheme

_ACTION = "Settle a conflict"


@dataclass(frozen=True)
class Conflict:
    question: str
    # What settles it, by the words for each choice.
    choices: dict[str, Callable[[], None]]
    # What a proposal would do.
    effect: str = ""


def conflicts(project: Project) -> list[Conflict]:
    with project.read() as connection:
        rivals, removals = list(contested(connection)), list(_contested_removals(connection))
    labels = project.labels()
    return [
        *(_over_proposal(project, each) for each in proposals(project)),
        *(_between_versions(project, labels, table, versions) for table, versions in rivals),
        *(_over_removal(project, *each) for each in removals),
        *scheme_conflicts(project),
    ]


def scheme_conflicts(project: Project) -> list[Conflict]:
    """States that the scheme should never be in."""
    labels = project.labels()
    return [
        *_over_removed_labels(project, labels),
        *_over_removed_parts(project),
        *_over_twins(project, labels),
    ]


def _over_proposal(project: Project, proposal: Proposal) -> Conflict:
    """Declining comes first, as it is the choice that changes nothing."""
    choices = {"Decline": partial(proposal.settle, project, take=False)}
    if proposal.carry_out:
        choices["Take"] = partial(proposal.settle, project, take=True)
    return Conflict(f"{proposal.by} proposes to {proposal.wish}.", dict(choices), proposal.effect)


def _between_versions(
    project: Project, labels: LabelSet, table: Table, rows: list[Row]
) -> Conflict:
    kind = KIND_OF[table]
    question, text, place = kind.conflict.format(**rows[0]), "", None
    if (note_id := rows[0].get("note_id")) is not None:
        text, place = note_texts(project, [note_id]).get(note_id, ""), Place(note_id)
        question = f"{_note_title(project, note_id)}: {question}"

    def settle(row: Row) -> None:
        with project.edit(_ACTION, place) as edit:
            edit.settle(table, row["id"], row)
            if table is tables.labels:
                tell_apart(edit)

    shown = [{name: value for name, value in row.items() if name != "origin"} for row in rows]
    with project.read() as connection:
        put_offsets_for_ids(connection, kind, shown)
    context = Context(lambda label_id: labels[label_id].name, text)
    choices: dict[str, Callable[[], None]] = {}
    for row, to_show in zip(rows, shown, strict=True):
        stamp = f"{row['changed_by']}, {row['changed_at'][:19].replace('T', ' ')} UTC"
        words = f"{'deleted' if row['deleted'] else kind.worded(to_show, context)} ({stamp})"
        choices[words + " again" * (words in choices)] = partial(settle, row)
    return Conflict(f"{question}.", choices)


def _note_title(project: Project, note_id: int) -> str:
    found = note_rows(project, [note_id]).get(note_id)
    return f"Note {found.name}" if found else "A removed note"


def _contested_removals(connection: Connection) -> Iterator[tuple[int, list[str], list[str]]]:
    removals = tables.removals.c
    query = select(removals.note_id).join(tables.notes).distinct().order_by(removals.note_id)
    for note_id in connection.scalars(
        query.where(~removals.deleted, ~tables.notes.c.removed)
    ).all():
        yield note_id, *removal_of(connection, note_id)


def _over_removal(
    project: Project, note_id: int, removers: list[str], unseen: list[str]
) -> Conflict:
    def keep() -> None:
        with project.edit(_ACTION, Place(note_id)) as edit:
            query = select(tables.removals.c.id).filter_by(note_id=note_id)
            edit.delete_all(tables.removals, edit.connection.scalars(query).all())

    def remove() -> None:
        with project.edit(_ACTION, Place(note_id)) as edit:
            erase_notes(edit, [note_id])

    question = f"{_note_title(project, note_id)}: {' and '.join(removers)} removed it"
    question += f", unaware of the work of {' and '.join(unseen)}." if unseen else "."
    return Conflict(question, {"Keep the note": keep, "Remove the note": remove})


def _over_removed_labels(project: Project, labels: LabelSet) -> Iterator[Conflict]:
    def restore(label_id: str) -> None:
        with project.edit(_ACTION) as edit:
            bring_in(edit, label_id)

    proposed = proposed_label_ids(project)
    for label_id, (spans, _) in sorted(label_uses(project).items()):
        if labels.shown_as(label_id) is None and label_id not in proposed:
            yield Conflict(
                f"The label {labels[label_id].name} was removed, but has {plural(spans, 'span')}.",
                {
                    "Bring the label back": partial(restore, label_id),
                    "Delete those spans": partial(remove_label, project, label_id),
                },
            )


def _over_removed_parts(project: Project) -> Iterator[Conflict]:
    """One copy may have used an attribute's value, or a relation type, that another removed."""

    def restore(table: Table, name: str, values: Sequence[str] = ()) -> None:
        with project.edit(_ACTION) as edit:
            put_part(edit, table, name)
            if values:
                widen_scheme(edit, Scheme(attributes=(Attribute.of_values(name, values),)))

    def delete(values: Collection[uses.Value] = (), types: Collection[str] = ()) -> None:
        with project.edit(_ACTION) as edit:
            uses.delete_values(edit, values)
            uses.delete_relations(edit, types)

    scheme, proposed = project.scheme(), proposed_parts(project)
    with project.read() as connection:
        values, relations = uses.value_uses(connection), uses.relation_uses(connection)
    held, strays = uses.holds(scheme), dict[str, list[uses.Value]]()
    for value in sorted(values):
        if not held(*value) and (tables.attributes.name, value[0]) not in proposed:
            strays.setdefault(value[0], []).append(value)
    for name, some in strays.items():
        count, texts = sum(values[each] for each in some), [text for _, text in some]
        yield Conflict(
            f"The attribute {name} has {plural(count, 'value')} that the scheme lacks: "
            f"{listed(texts)}.",
            {
                "Add them to the scheme": partial(restore, tables.attributes, name, texts),
                "Delete those values": partial(delete, values=some),
            },
        )
    for name, count in sorted(relations.items()):
        if not scheme.relation(name) and (tables.relation_types.name, name) not in proposed:
            yield Conflict(
                f"The relation type {name} was removed, but has {plural(count, 'relation')}.",
                {
                    "Bring the type back": partial(restore, tables.relation_types, name),
                    "Delete those relations": partial(delete, types=[name]),
                },
            )


def _over_twins(project: Project, labels: LabelSet) -> Iterator[Conflict]:
    def part() -> None:
        with project.edit(_ACTION) as edit:
            tell_apart(edit)

    for first, second in twins(labels, "name"):
        join = partial(merge_labels, project, second.id, first.id)
        choices: dict[str, Callable[[], None]] = {"Make them one": join, "Rename the later": part}
        yield Conflict(f"Two labels are called {first.name}.", choices)
    for first, second in twins(labels, "key"):
        if first.name != second.name:
            free = partial(set_label_key, project, second.id, None)
            question = f"The labels {first.name} and {second.name} share the key {first.key}."
            yield Conflict(question, {f"Leave it to {first.name}": free})
