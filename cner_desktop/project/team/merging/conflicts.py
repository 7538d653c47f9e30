"""What waits for the lead's choice, in words, each with the choices that settle it."""

from collections.abc import Callable, Iterator
from functools import partial

from sqlalchemy import Connection, Table, select

from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.records.history import put_offsets_for_ids
from cner_desktop.project.records.kinds import KIND_OF
from cner_desktop.project.records.kinds.wording import Context
from cner_desktop.project.records.rivals import contested, removal_of
from cner_desktop.project.records.scheme.label_set import LabelSet
from cner_desktop.project.review.notes import erase_notes, note_rows, note_texts
from cner_desktop.project.scheme.labels import (
    tell_apart,
)
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team.merging.conflict import ACTION, Conflict
from cner_desktop.project.team.merging.lost_ends import bring_back_relations, lost_ends
from cner_desktop.project.team.merging.proposal import Proposal
from cner_desktop.project.team.merging.proposals import proposals
from cner_desktop.project.team.merging.scheme_conflicts import scheme_conflicts


def conflicts(project: Project) -> list[Conflict]:
    with project.read() as connection:
        rivals, removals = list(contested(connection)), list(_contested_removals(connection))
    labels = project.labels()
    return [
        *(_over_proposal(project, each) for each in proposals(project)),
        *(_between_versions(project, labels, table, versions) for table, versions in rivals),
        *(_over_removal(project, *each) for each in removals),
        *scheme_conflicts(project),
        *lost_ends(project),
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
        with project.edit(ACTION, place) as edit:
            edit.settle(table, row["id"], row)
            if table is tables.labels:
                tell_apart(edit)
            if table is tables.entities and not row["deleted"]:
                for deletion in (each for each in rows if each["deleted"]):
                    bring_back_relations(edit, deletion)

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
        with project.edit(ACTION, Place(note_id)) as edit:
            query = select(tables.removals.c.id).filter_by(note_id=note_id)
            edit.delete_all(tables.removals, edit.connection.scalars(query).all())

    def remove() -> None:
        with project.edit(ACTION, Place(note_id)) as edit:
            erase_notes(edit, [note_id])

    question = f"{_note_title(project, note_id)}: {' and '.join(removers)} removed it"
    question += f", unaware of the work of {' and '.join(unseen)}." if unseen else "."
    return Conflict(question, {"Keep the note": keep, "Remove the note": remove})
