"""What waits for the lead's choice, in words, each with the choices that settle it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection, Table, select

from cner_desktop.phrasing import plural
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Place
from cner_desktop.project.records.label_set import LabelSet
from cner_desktop.project.records.rivals import contested, removal_of
from cner_desktop.project.review.notes import erase_notes, note_rows, note_texts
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
from cner_desktop.project.team.merging.proposals import Proposal, proposals, proposed_label_ids

_ACTION = "Settle a conflict"
_QUOTED = 120
_SUBJECTS = {
    "annotations": "{annotator}'s span was changed in two copies",
    "rejections": "{annotator} rejected a suggestion in one copy and not in another",
    "reviews": "{annotator} worked on it in two copies, and it now holds the spans of both",
    "comments": "A comment by {author} differs in two copies",
    "removals": "{annotator} removed it in one copy and kept it in another",
    "labels": "The label {name} was changed in two copies",
    "pages": "The guide was changed in two copies",
}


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
        *label_conflicts(project),
    ]


def label_conflicts(project: Project) -> list[Conflict]:
    """States that the labels should never be in."""
    labels = project.labels()
    return [*_over_removed_labels(project, labels), *_over_twins(project, labels)]


def _over_proposal(project: Project, proposal: Proposal) -> Conflict:
    """Declining comes first, as it is the choice that changes nothing."""
    choices = {"Decline": partial(proposal.settle, project, take=False)}
    if proposal.carry_out:
        choices["Take"] = partial(proposal.settle, project, take=True)
    return Conflict(f"{proposal.by} proposes to {proposal.wish}.", dict(choices), proposal.effect)


def _between_versions(
    project: Project, labels: LabelSet, table: Table, rows: list[Row]
) -> Conflict:
    question, text, place = _SUBJECTS[table.name].format(**rows[0]), "", None
    if (note_id := rows[0].get("note_id")) is not None:
        text, place = note_texts(project, [note_id]).get(note_id, ""), Place(note_id)
        question = f"{_note_title(project, note_id)}: {question}"

    def settle(row: Row) -> None:
        with project.edit(_ACTION, place) as edit:
            edit.settle(table, row["id"], row)
            if table is tables.labels:
                tell_apart(edit)

    choices: dict[str, Callable[[], None]] = {}
    for row in rows:
        stamp = f"{row['changed_by']}, {row['changed_at'][:19].replace('T', ' ')} UTC"
        words = f"{_described(row, text, labels)} ({stamp})"
        choices[words + " again" * (words in choices)] = partial(settle, row)
    return Conflict(f"{question}.", choices)


def _described(row: Row, text: str, labels: LabelSet) -> str:
    if row["deleted"]:
        return "deleted"
    if "start" in row:
        words = _quoted(text[row["start"] : row["end"]])
        return f"{words} as {labels[row['label_id']].name} {row.get('assertion') or ''}".strip()
    if "status" in row:
        return f"{row['status']}{', flagged' * row['flagged']}"
    if "colour" in row:
        facts = row["name"], row["colour"], f"key {row['key'] or 'none'}"
        return ", ".join([*facts, *["takes assertions"] * row["asserted"]])
    if "text" in row:
        return f"{len(row['text']):,} characters, ending {_quoted(row['text'][-_QUOTED:])}"
    return "removed"


def _quoted(text: str) -> str:
    return f"“{' '.join(text.split())[:_QUOTED]}”"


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
