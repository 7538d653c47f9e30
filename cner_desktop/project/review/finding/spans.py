"""The spans that have a label or an attribute's value: those on show, and open suggestions."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, Text, and_, cast, func, or_, select, true

from cner_desktop.project.project import Project
from cner_desktop.project.review.marks import MarkIndex, likeness, reading_order
from cner_desktop.project.review.review import Status
from cner_desktop.project.review.shown import is_shown
from cner_desktop.project.storage import tables
from cner_model import Entity

# An attribute's name, and one of its values.
Value = tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class SpanFilter:
    label_id: str | None = None
    value: Value | None = None
    # Whether open suggestions count too. Those of a note that was dealt blind never do.
    suggestions: bool = False

    def __bool__(self) -> bool:
        return bool(self.label_id or self.value)


def has_value(table: Table, value: Value | None) -> ColumnElement[bool]:
    if value is None:
        return true()
    pairs = func.json_each(table.c.attributes).table_valued("key", "value")
    holds = select(1).select_from(pairs).where(pairs.c.key == value[0], pairs.c.value == value[1])
    if not (value[1].isascii() and value[1].isprintable()):
        return holds.exists()
    # JSON spells it in one way only, so most rows need not be parsed.
    return (func.instr(cast(table.c.attributes, Text), json.dumps(value[1])) > 0) & holds.exists()


class WantedSpans:
    def __init__(self, project: Project, wanted: SpanFilter) -> None:
        self._project, self.labels = project, project.labels()
        label_id, value = wanted.label_id, wanted.value
        chosen = [each for each in self.labels if label_id in (None, each.id)]
        self._conditions = {
            tables.entities: self._is_wanted(tables.entities, [each.id for each in chosen], value)
            & is_shown(tables.entities, project)
        }
        if wanted.suggestions:
            # A suggestion shows only the attributes that its label takes.
            takers = [each.id for each in chosen if value is None or value[0] in each.attributes]
            self._conditions[tables.suggestions] = (
                self._is_wanted(tables.suggestions, takers, value) & self._is_offered()
            )

    def may_lie_in(self, note_id: ColumnElement[int]) -> ColumnElement[bool]:
        return or_(
            *(
                select(1).select_from(table).where(table.c.note_id == note_id, condition).exists()
                for table, condition in self._conditions.items()
            )
        )

    def candidates(self, connection: Connection) -> set[int]:
        """The notes in which one may lie."""
        lists = (
            select(func.json_group_array(table.c.note_id)).where(condition)
            for table, condition in self._conditions.items()
        )
        return {id for each in lists for id in json.loads(connection.execute(each).scalar_one())}

    def in_notes(self, connection: Connection, ids: Sequence[int]) -> dict[int, list[Entity]]:
        """In reading order. Each has only its place, its label's id and any person."""

        def read(table: Table, condition: ColumnElement[bool]) -> dict[int, list[Entity]]:
            found: dict[int, list[Entity]] = defaultdict(list)
            columns: Any = table.c["note_id", "start", "end", "label_id"]
            query = select(*columns).where(table.c.note_id.in_(ids), condition)
            person = None if table is tables.suggestions else self._project.annotator
            for note_id, start, end, label_id in connection.execute(query).all():
                found[note_id].append(Entity(start, end, label_id, person=person))
            return found

        spans = read(tables.entities, self._conditions[tables.entities])
        is_wanted = self._conditions.get(tables.suggestions)
        if is_wanted is not None and (suggested := read(tables.suggestions, is_wanted)):
            confirmed = read(tables.entities, is_shown(tables.entities, self._project))
            rejected = read(tables.rejections, is_shown(tables.rejections, self._project))
            rivals = read(tables.suggestions, tables.suggestions.c.note_id.in_(list(confirmed)))
            for id, some in suggested.items():
                spans[id] += _still_open(some, confirmed[id], rejected[id], rivals[id])
        return {id: sorted(some, key=reading_order) for id, some in spans.items()}

    def _is_wanted(self, table: Table, ids: list[str], value: Value | None) -> ColumnElement[bool]:
        stored = [each for id in ids for each in self.labels.ids_shown_as(id)]
        return table.c.label_id.in_(stored) & has_value(table, value)

    def _is_offered(self) -> ColumnElement[bool]:
        reviews = tables.reviews.c
        shown = is_shown(tables.reviews, self._project)
        own = (reviews.annotator == self._project.user) & ~reviews.deleted
        bars = or_(
            shown & (reviews.status == Status.FINISHED),
            and_(shown | own, reviews.assigned, reviews.blind),
        )
        of_note = reviews.note_id == tables.suggestions.c.note_id
        return ~select(1).select_from(tables.reviews).where(of_note, bars).exists()


def _still_open(
    suggested: list[Entity], confirmed: list[Entity], rejected: list[Entity], rivals: list[Entity]
) -> list[Entity]:
    """As in a review: of nested suggestions, a person's span settles only the most alike."""
    barred = {each[:2] for each in rejected}
    marked_at, suggested_at = MarkIndex(confirmed).touching, MarkIndex(rivals).touching
    return [
        each
        for each in suggested
        if each[:2] not in barred
        and not any(
            all(likeness(mark, other) <= likeness(mark, each) for other in suggested_at(*each[:2]))
            for mark in marked_at(*each[:2])
        )
    ]
