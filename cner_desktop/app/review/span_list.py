"""The open note's entities as a table, filtered and sorted."""

from bisect import bisect_left
from collections.abc import Callable
from enum import IntEnum, StrEnum
from typing import Any

from cner_desktop.app.events import Event
from cner_desktop.app.review.wording import (
    REMEMBERED_SIGN,
    code_texts,
    in_full,
    score_text,
    values_of,
)
from cner_desktop.app.session import Session
from cner_desktop.project.review.marks import reading_order
from cner_model.annotations.entities import Entity
from cner_model.text.phrases import REMEMBERED, phrase_at


class Column(IntEnum):
    TEXT = 0
    LABEL = 1
    # Attributes and codes.
    DETAILS = 2
    SCORE = 3


class Kind(StrEnum):
    ALL = "All"
    SUGGESTED = "Suggested"
    DOUBTFUL = "Doubtful"
    CONFIRMED = "Confirmed"


class SpanList:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.entities: list[Entity] = []
        # While the user works down this list, stepping follows its order and not the text's.
        self.leads = False
        self._kind, self._words = Kind.ALL, ""
        self._sorted_by: Column | None = None
        self._descending = False
        self.changed = Event[()]()
        session.marks_changed.connect(self._refresh)

    def filter(self, kind: Kind, words: str) -> None:
        self._kind, self._words = kind, words.strip().casefold()
        self._refresh()

    def sort(self, by: Column | None, *, descending: bool = False) -> None:
        """With None, in reading order."""
        self._sorted_by, self._descending = by, descending
        self._refresh()

    def row_of(self, entity: Entity) -> int | None:
        rows = self.entities
        first = bisect_left(rows, entity.key, key=reading_order) if self._sorted_by is None else 0
        try:
            return rows.index(entity, first)
        except ValueError:
            return None

    def heading(self, column: Column) -> str:
        attributes = self._session.scheme.attributes
        is_one_attribute = column is Column.DETAILS and len(attributes) == 1
        return (attributes[0].name if is_one_attribute else column.name).capitalize()

    @property
    def has_details(self) -> bool:
        session = self._session
        return bool(session.scheme.attributes) or any(each.codes for each in session.index.marks)

    def cell(self, entity: Entity, column: Column) -> str:
        session = self._session
        if column is Column.TEXT:
            return " ".join(entity.words(session.note.text).split())
        if column is Column.LABEL:
            return session.labels[entity.label].name
        if column is Column.DETAILS:
            doubts = entity.doubts(session.preferences.doubtful_below)
            values = values_of(entity.attributes, session.scheme)
            titles = (each.title + "?" * (each.attribute in doubts) for each in values)
            asked = (f"{name}?" for name in session.unjudged(entity))
            return ", ".join([*titles, *asked, *code_texts(entity)])
        if entity.is_confirmed:
            return "✓"
        return f"{REMEMBERED_SIGN} " * (entity.model == REMEMBERED) + score_text(entity.score)

    def details_of(self, entity: Entity) -> list[str]:
        """A line each, unless its cell says it all: one value, under its attribute's name."""
        scheme = self._session.scheme
        is_said = len(scheme.attributes) == 1 and not scheme.attributes[0].free_text
        return self._source_of(entity) + (
            [] if is_said and not entity.codes else in_full(entity, scheme)
        )

    def _source_of(self, entity: Entity) -> list[str]:
        session = self._session
        lines = [
            f"Its {name} is not set: it depends on this sentence."
            for name in session.unjudged(entity)
        ]
        if entity.model != REMEMBERED or entity.is_confirmed or session.memory is None:
            return lines
        known = session.memory.recall(phrase_at(session.note.text, entity))
        times = "once" if known is None or known.times == 1 else f"{known.times:,} times"
        label = session.labels[entity.label].name
        return [
            f"{REMEMBERED_SIGN} Suggested because you marked these words as {label} {times}.",
            *lines,
        ]

    def has_only_defaults(self, entity: Entity) -> bool:
        values = values_of(entity.attributes, self._session.scheme)
        doubts = entity.doubts(self._session.preferences.doubtful_below)
        is_plain = all(each.is_default and each.attribute not in doubts for each in values)
        return is_plain and not (entity.codes or self._session.unjudged(entity))

    def _refresh(self) -> None:
        entities = self._session.index.marks
        if self._kind is not Kind.ALL or self._words:
            entities = list(filter(self._passes, entities))
        if self._sorted_by is not None:
            key = self._sort_key(self._sorted_by)
            entities = sorted(entities, key=key, reverse=self._descending)
        self.entities = entities
        self.changed.emit()

    def _passes(self, entity: Entity) -> bool:
        is_of_kind = {
            Kind.ALL: True,
            Kind.SUGGESTED: not entity.is_confirmed,
            Kind.DOUBTFUL: self._session.is_doubtful(entity),
            Kind.CONFIRMED: entity.is_confirmed,
        }[self._kind]
        cells = (self.cell(entity, each) for each in Column if each is not Column.SCORE)
        return is_of_kind and (not self._words or any(self._words in c.casefold() for c in cells))

    def _sort_key(self, column: Column) -> Callable[[Entity], Any]:
        if column is Column.SCORE:
            return lambda entity: (entity.is_confirmed, entity.score or 0)
        return lambda entity: self.cell(entity, column).casefold()
