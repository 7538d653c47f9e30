"""What hand-outs would change in the scheme, the guide and the set of notes, and its effect.

The lead takes or declines each, as one step of undo. Declining deletes nobody's spans.
"""

import difflib
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

from sqlalchemy import func, select

from cner_desktop.formats.columns import listed
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.kinds import KIND_NAMED
from cner_desktop.project.records.known import ids_in
from cner_desktop.project.records.label_set import LabelSet, StoredLabel
from cner_desktop.project.records.rivals import clash
from cner_desktop.project.records.stored_scheme import put_part
from cner_desktop.project.records.wording import Context
from cner_desktop.project.review.notes import erase_notes
from cner_desktop.project.review.review import Status
from cner_desktop.project.scheme import guide, labels
from cner_desktop.project.scheme.setting import remove_parts
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team.merging.note_matching import name_suffix
from cner_desktop.project.team.merging.returns import PREFIX
from cner_model.annotations.schemes import Known
from cner_resources import labelling_guide

_DIFFERENCES_SHOWN = 60


@dataclass(frozen=True)
class Proposal:
    by: str
    # What follows "proposes to".
    wish: str
    effect: str
    # The state rows that hold it, and the word that marks it settled in them.
    record_ids: Sequence[str]
    mark: str
    # None where it cannot be taken, and `effect` says why.
    carry_out: Callable[[Edit], object] | None
    drop: Callable[[Edit], object] = lambda edit: None

    def settle(self, project: Project, *, take: bool) -> None:
        with project.edit(f"{'Take' if take else 'Decline'} a proposal by {self.by}") as edit:
            (self.carry_out if take and self.carry_out else self.drop)(edit)
            for row in rows_by_id(edit.connection, tables.state, self.record_ids).values():
                settled = [*row["value"]["settled"], self.mark]
                edit.put(tables.state, row["id"], value=row["value"] | {"settled": settled})


def proposals(project: Project) -> list[Proposal]:
    """Those that are neither settled nor true already."""
    records, reader = _records(project), _Reader(project)
    read = {
        "labels": reader.label,
        "attributes": reader.part,
        "relation_types": reader.part,
        "pages": reader.guide,
        "removals": reader.removal,
    }
    added = {id: record for id, record in records.items() if record["table"] not in read}
    found = [
        each
        for id, record in records.items()
        if id not in added
        for each in read[record["table"]](id, record)
    ]
    found += reader.added_notes(added)
    return [each for each in found if each.mark not in records[each.record_ids[0]]["settled"]]


def proposed_parts(project: Project) -> set[tuple[str, str]]:
    """The table and id of each attribute and relation type that a hand-out has added or changed."""
    return {(r["table"], r["row"]["id"]) for r in _records(project).values() if "takers" in r}


def proposed_label_ids(project: Project) -> set[str]:
    """Those that a hand-out added and the lead has not taken. Their spans are kept, out of gold."""
    return {
        record["row"]["id"]
        for record in _records(project).values()
        if record["table"] == tables.labels.name and record["added"]
    }


def _records(project: Project) -> dict[str, Row]:
    state = tables.state.c
    query = select(tables.state).where(state.id.startswith(PREFIX)).order_by(state.id)
    with project.read() as connection:
        return dict(connection.execute(query).all())


class _Reader:
    """Sets each record against the project as it is now."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _labels(self) -> LabelSet:
        return self._project.labels()

    def label(self, id: str, record: Row) -> Iterator[Proposal]:
        row, label = record["row"], self._labels[record["row"]["id"]]

        if label.deleted:
            if record["added"] and not row["deleted"] and not self._labels.shown_as(label.id):
                yield self._addition(id, record, label)
        elif row["deleted"]:
            yield self._ending(id, record, label)
        else:
            yield from self._takings(id, record, label)
            for column in ("name", "colour", "key"):
                if row[column] not in (record["first"][column], getattr(label, column)):
                    wish, effect, act = self._alteration(label, column, row[column])
                    yield Proposal(record["by"], wish, effect, [id], f"{column} {row[column]}", act)

    def _takings(self, id: str, record: Row, label: StoredLabel) -> Iterator[Proposal]:
        """An attribute that the lead lacks is proposed whole, with the labels that take it."""
        theirs, first = ({*record[each]["attributes"]} for each in ("row", "first"))
        changed = (theirs ^ first) & (theirs ^ {*label.attributes})
        for name in sorted(changed & self._project.scheme().known.attributes):
            takes = name in theirs
            yield Proposal(
                record["by"],
                f"{'allow' if takes else 'stop'} {name} on the label {label.name}",
                "No span changes.",
                [id],
                f"takes {name} {takes}",
                partial(labels.set_takes, label_id=label.id, attribute=name, takes=takes),
            )

    def part(self, id: str, record: Row) -> Iterator[Proposal]:
        """An attribute or a relation type."""
        kind, row = KIND_NAMED[record["table"]], record["row"]
        with self._project.read() as connection:
            own = rows_by_id(connection, kind.table, [row["id"]])[row["id"]]
        if not clash(kind, own, row):
            return
        values = {name: row[name] for name in kind.compared}
        context, name = Context(lambda id: self._labels[id].name), frozenset([row["id"]])

        def carry_out(edit: Edit) -> None:
            is_attribute = kind.table is tables.attributes
            if row["deleted"]:
                none = Known(frozenset())
                remove_parts(
                    edit,
                    none._replace(attributes=name)
                    if is_attribute
                    else none._replace(relations=name),
                )
                return
            put_part(edit, kind.table, row["id"], **values)
            for label_id in record["takers"] if is_attribute and own["deleted"] else ():
                labels.set_takes(edit, label_id, row["id"], takes=True)

        if row["deleted"]:
            wish, effect = (
                f"remove the {kind.noun} {row['id']}",
                "That would delete everyone's uses of it.",
            )
        elif own["deleted"]:
            wish = f"add the {kind.worded(row, context)}"
            effect = "If you decline, its uses are kept, but left out of the gold version."
        else:
            wish = f"change the {kind.noun} {row['id']}"
            effect = (
                f"The {kind.worded(own, context)} would become the {kind.worded(row, context)}."
            )
        mark = _digest(json.dumps([row["deleted"], values], sort_keys=True))
        yield Proposal(record["by"], wish, effect, [id], mark, carry_out)

    def _addition(self, id: str, record: Row, label: StoredLabel) -> Proposal:
        namesake = self._labels.like(label.name)
        outcome = f"become {namesake.name}" if namesake else "count in the gold version"
        effect = (
            f"It has {self._spans_of(label)}. If you take it, its spans {outcome}. "
            "If you decline, they are kept, but left out of the gold version."
        )

        def add(edit: Edit) -> None:
            now = LabelSet.read(edit.connection).like(label.name)
            if now and now.id != (namesake and namesake.id):
                raise EditRefusedError(
                    f"There is now a label {now.name}. Look again before adding {label.name}."
                )
            labels.bring_in(edit, label.id)

        return Proposal(record["by"], f"add the label {label.name}", effect, [id], "add", add)

    def _ending(self, id: str, record: Row, label: StoredLabel) -> Proposal:
        spans, into = f"{self._spans_of(label)}.{self._done_without(label, record)}", record["into"]
        if into is None:
            wish, effect = f"remove the label {label.name}", f"That would delete {spans}"
            return Proposal(
                record["by"],
                wish,
                effect,
                [id],
                "remove",
                partial(labels.remove, label_id=label.id),
            )

        def merge(edit: Edit) -> None:
            if (heir := LabelSet.read(edit.connection).shown_as(into)) is None:
                labels.bring_in(edit, into)
                heir = LabelSet.read(edit.connection).shown_as(into)
            if heir and heir.id != label.id:
                labels.merge(edit, label.id, heir.id)

        name = (self._labels.shown_as(into) or self._labels[into]).name
        wish, effect = f"merge the label {label.name} into {name}", f"That would relabel {spans}"
        return Proposal(record["by"], wish, effect, [id], f"merge {into}", merge)

    def _alteration(
        self, label: StoredLabel, column: str, value: Any
    ) -> tuple[str, str, Callable[[Edit], object] | None]:
        if column == "name":
            wish = f"rename the label {label.name} to {value}"
            if self._labels.like(value) not in (None, label):
                return wish, "It cannot be taken, as another label has that name.", None
            effect = f"That would rename {self._spans_of(label)}."
            return wish, effect, partial(labels.rename, label_id=label.id, name=value)
        if column == "key":
            holder = next((each for each in self._labels if value and each.key == value), None)
            effect = f"It would exchange keys with {holder.name}." if holder else "No span changes."
            wish = f"give the label {label.name} {f'the key {value}' if value else 'no key'}"
            return wish, effect, partial(labels.set_key, label_id=label.id, key=value)
        wish = f"colour the label {label.name} {value}"
        return (
            wish,
            "No span changes.",
            lambda edit: edit.put(tables.labels, label.id, **{column: value}),
        )

    def guide(self, id: str, record: Row) -> Iterator[Proposal]:
        text = "" if record["row"]["deleted"] else record["row"]["text"]
        ours, theirs = guide.read_guide(self._project), text or labelling_guide()
        lines = list(difflib.unified_diff(ours.splitlines(), theirs.splitlines(), n=0))[2:]
        changed = [f"{line[0]} {line[1:]}" for line in lines if not line.startswith("@@")]
        if changed:
            more = len(changed) - _DIFFERENCES_SHOWN
            changed[_DIFFERENCES_SHOWN:] = [f"… and {plural(more, 'more line')}."] * (more > 0)
            yield Proposal(
                record["by"],
                "change the guide",
                "\n".join(["Your guide would lose (-) and gain (+) these lines:", *changed]),
                [id],
                _digest(text),
                lambda edit: edit.put(tables.pages, guide.PAGE, text=text, deleted=False),
            )

    def removal(self, id: str, record: Row) -> Iterator[Proposal]:
        note_id, reviews = record["row"]["note_id"], tables.reviews.c
        begun = select(reviews.annotator).filter_by(note_id=note_id, deleted=False)
        with self._project.read() as connection:
            note = rows_by_id(connection, tables.notes, [note_id])[note_id]
            people = sorted(connection.scalars(begun.where(reviews.status != Status.NEW)))
        if not (record["row"]["deleted"] or note["removed"]):
            work = f", and the work of {' and '.join(map(_person, people))}" if people else ""
            yield Proposal(
                record["by"],
                f"remove the note {note['name']}",
                f"That would erase its text and comments{work}.",
                [id],
                "remove",
                partial(erase_notes, ids=[note_id]),
            )

    def added_notes(self, records: dict[str, Row]) -> Iterator[Proposal]:
        """One proposal a person, as an import brings many."""
        with self._project.read() as connection:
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

    def _done_without(self, label: StoredLabel, record: Row) -> str:
        query = select(tables.notes.c.name, tables.reviews.c.known).join(tables.reviews)
        query = query.filter_by(annotator=record["by"], status=Status.FINISHED, deleted=False)
        with self._project.read() as connection:
            known = cache(partial(ids_in, connection))
            finished = connection.execute(query.where(~tables.notes.c.removed)).all()
            names = [
                name for name, stored in finished if label.id not in known(tuple(stored or ()))
            ]
        return f" {record['by']} finished {listed(names)} without that label." if names else ""

    def _spans_of(self, label: StoredLabel) -> str:
        spans = tables.entities.c
        query = select(spans.annotator, func.count()).join(tables.notes).group_by(spans.annotator)
        query = query.where(spans.label_id.in_(self._labels.ids_shown_as(label.id)))
        with self._project.read() as connection:
            counts = connection.execute(query.where(~spans.deleted, ~tables.notes.c.removed)).all()
        shares = ", ".join(f"{count:,} by {_person(name)}" for name, count in counts)
        return (
            f"{plural(sum(count for _, count in counts), 'span')} ({shares})"
            if counts
            else "no spans"
        )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _person(name: str) -> str:
    return "the adjudicator" if name == GOLD else name


def _add_notes(edit: Edit, ids: Sequence[int]) -> None:
    for note in rows_by_id(edit.connection, tables.notes, ids).values():
        namesake = select(tables.notes.c.id).filter_by(name=note["name"], removed=False)
        if note["removed"] and note["name"]:
            name = note["name"] + name_suffix(note) * bool(edit.connection.scalar(namesake))
            edit.put(tables.notes, note["id"], name=name, removed=False)
