"""What hand-outs would change in the scheme and the guide, and what that would do."""

import difflib
import json
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from typing import Any

from sqlalchemy import func, select

from cner_desktop.formats.columns import listed
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.kinds import KIND_NAMED
from cner_desktop.project.records.kinds.wording import Context
from cner_desktop.project.records.scheme.known import ids_in
from cner_desktop.project.records.scheme.label_set import LabelSet, StoredLabel
from cner_desktop.project.records.scheme.stored import put_part
from cner_desktop.project.review.review import Status
from cner_desktop.project.scheme import guide, labels
from cner_desktop.project.scheme.setting import remove_parts
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team import three_way
from cner_desktop.project.team.merging.proposal import Proposal, digest, person_named
from cner_model.annotations.schemes import Known

_DIFFERENCES_SHOWN = 60


class SchemeProposals:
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
        wished = {name: row[name] for name in kind.compared}
        held = {name: own[name] for name in kind.compared}
        values = wished if own["deleted"] else three_way.changed(held, record["first"], wished)
        if row["deleted"] == own["deleted"] and (row["deleted"] or values == held):
            return
        context, name = Context(lambda id: self._labels[id].name), frozenset([row["id"]])

        def carry_out(edit: Edit) -> None:
            is_attribute = kind.table is tables.attributes
            if row["deleted"]:
                remove_parts(
                    edit, Known(attributes=name) if is_attribute else Known(relations=name)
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
                f"The {kind.worded(own, context)} would become "
                f"the {kind.worded(own | values, context)}."
            )
        mark = digest(json.dumps([row["deleted"], wished], sort_keys=True))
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
            if now and now.id == label.id:
                return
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
        ours, theirs = guide.read_guide(self._project), text or guide.shipped_guide(self._project)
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
                digest(text),
                lambda edit: edit.put(tables.pages, guide.PAGE, text=text, deleted=False),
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
        shares = ", ".join(f"{count:,} by {person_named(name)}" for name, count in counts)
        return (
            f"{plural(sum(count for _, count in counts), 'span')} ({shares})"
            if counts
            else "no spans"
        )
