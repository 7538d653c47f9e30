"""What hand-outs would change in the scheme, the guide and the set of notes, and its effect.

Declining deletes nobody's spans.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from sqlalchemy import select

from cner_desktop.formats.columns import listed
from cner_desktop.phrasing import plural
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.scheme.stored import attribute_in
from cner_desktop.project.review.notes import erase_notes
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team.merging.note_matching import name_suffix
from cner_desktop.project.team.merging.proposal import Proposal, person_named
from cner_desktop.project.team.merging.returns import PREFIX
from cner_desktop.project.team.merging.scheme_proposals import SchemeProposals
from cner_model.annotations.schemes import RelationType, Scheme


def proposals(project: Project) -> list[Proposal]:
    """Those that are neither settled nor true already."""
    records, reader = _records(project), SchemeProposals(project)
    read: dict[str, Callable[[str, Row], Iterator[Proposal]]] = {
        "labels": reader.label,
        "attributes": reader.part,
        "relation_types": reader.part,
        "pages": reader.guide,
        "removals": partial(_removal, project),
    }
    added = {id: record for id, record in records.items() if record["table"] not in read}
    found = [
        each
        for id, record in records.items()
        if id not in added
        for each in read[record["table"]](id, record)
    ]
    found += _added_notes(project, added)
    return [each for each in found if each.mark not in records[each.record_ids[0]]["settled"]]


def proposed_parts(project: Project) -> Scheme:
    """The attributes' values, and the relation types, that hand-outs have asked for."""
    rows = [(r["table"], r["row"]) for r in _records(project).values() if "takers" in r]
    live = [(table, row) for table, row in rows if not row["deleted"]]
    return Scheme().widened(
        Scheme(
            attributes=tuple(attribute_in(row) for table, row in live if table == "attributes"),
            relations=tuple(
                RelationType(r["id"]) for table, r in live if table == "relation_types"
            ),
        )
    )


def proposed_label_ids(project: Project) -> set[str]:
    """Those that a hand-out added and the lead has not taken. Their spans are kept, out of gold."""
    return {
        record["row"]["id"]
        for record in _records(project).values()
        if record["table"] == tables.labels.name and record["added"]
    }


def settled_records(project: Project, person: str) -> dict[str, Row]:
    """This person's changes to the scheme and the guide that no longer wait, by table and id."""
    records = {id: each for id, each in _records(project).items() if each["by"] == person}
    waiting = {id for each in proposals(project) for id in each.record_ids} & records.keys()
    # What takes a proposed attribute is a part of that proposal.
    attributes = {
        records[id]["row"]["id"] for id in waiting if records[id]["table"] == "attributes"
    }
    return {
        f"{each['table']}:{each['row']['id']}": {n: each[n] for n in ("row", "first") if n in each}
        for id, each in records.items()
        if id not in waiting
        and "note_id" not in each["row"]
        and attributes.isdisjoint(each["row"].get("attributes", ()))
    }


def _records(project: Project) -> dict[str, Row]:
    state = tables.state.c
    query = select(tables.state).where(state.id.startswith(PREFIX)).order_by(state.id)
    with project.read() as connection:
        return {id: each for id, each in connection.execute(query) if not each.get("as_sent")}


def _removal(project: Project, id: str, record: Row) -> Iterator[Proposal]:
    note_id, reviews = record["row"]["note_id"], tables.reviews.c
    begun = select(reviews.annotator).filter_by(note_id=note_id, deleted=False)
    with project.read() as connection:
        note = rows_by_id(connection, tables.notes, [note_id])[note_id]
        people = sorted(connection.scalars(begun.where(reviews.status != Status.NEW)))
    if not (record["row"]["deleted"] or note["removed"]):
        work = f", and the work of {' and '.join(map(person_named, people))}" if people else ""
        yield Proposal(
            record["by"],
            f"remove the note {note['name']}",
            f"That would erase its text and comments{work}.",
            [id],
            "remove",
            partial(erase_notes, ids=[note_id]),
            note_id=note_id,
        )


def _added_notes(project: Project, records: dict[str, Row]) -> Iterator[Proposal]:
    """One proposal a person, as an import brings many."""
    with project.read() as connection:
        notes = rows_by_id(
            connection, tables.notes, [r["row"]["note_id"] for r in records.values()]
        )
    waiting: dict[str, dict[str, Row]] = {}
    for id, record in records.items():
        note = notes[record["row"]["note_id"]]
        if note["removed"] and note["name"] and not record["settled"]:
            waiting.setdefault(record["by"], {})[id] = note
    for person, theirs in waiting.items():
        ids, names = zip(
            *sorted((note["id"], note["name"]) for note in theirs.values()), strict=True
        )
        yield Proposal(
            person,
            f"add {plural(len(theirs), 'note')}",
            f"They would add {listed(names)}. If you decline, the text is erased here, and "
            f"stays with their work in {person}'s file.",
            list(theirs),
            "add",
            partial(_add_notes, ids=ids),
            partial(erase_notes, ids=ids),
        )


def _add_notes(edit: Edit, ids: Sequence[int]) -> None:
    for note in rows_by_id(edit.connection, tables.notes, ids).values():
        namesake = select(tables.notes.c.id).filter_by(name=note["name"], removed=False)
        if note["removed"] and note["name"]:
            name = note["name"] + name_suffix(note) * bool(edit.connection.scalar(namesake))
            edit.put(tables.notes, note["id"], name=name, removed=False)
