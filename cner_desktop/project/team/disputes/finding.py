"""The disputes of one note: those that are open, and the one at a place."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter

from cner_desktop.project.review.marks import MarkIndex, likeness
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.project.team.disputes.attributes import AttributeDispute
from cner_desktop.project.team.disputes.dispute import Dispute, undecided
from cner_desktop.project.team.disputes.relations import RelationDispute, ends_of
from cner_desktop.project.team.disputes.spans import SpanDispute
from cner_model import Entity, Relation
from cner_model.annotations.entities import Key, Range


class Disputes:
    """Good until the note next changes."""

    def __init__(self, note: Adjudication) -> None:
        self._note, self._index = note, MarkIndex(note.marks, in_order=True)
        self._marks, self._relations = note.marks, note.relations

    @property
    def is_current(self) -> bool:
        """A review makes new lists as it changes."""
        return self._note.marks is self._marks and self._note.relations is self._relations

    @cached_property
    def open(self) -> list[Dispute]:
        """An attribute waits for its span to be taken, and a relation for both of its ends."""
        note = self._note
        rivals = (note.comparison.rivals[each.key] for each in note.open_suggestions)
        links = (e for e in note.open_relations if e.source.is_confirmed and e.target.is_confirmed)
        taken: list[Entity | Relation] = [*note.annotations, *note.confirmed_relations]
        found = [
            *map(self._over_spans, {group[0].key: group for group in rivals}.values()),
            *map(self._over_relations, {ends_of(each) for each in links}),
            *(AttributeDispute(note, each, name) for each in taken for name in undecided(each)),
        ]
        return sorted(found, key=attrgetter("order"))

    @property
    def has_waiting_relations(self) -> bool:
        ends = (end for each in self._note.open_relations for end in (each.source, each.target))
        return not all(end.is_confirmed for end in ends)

    def about(self, subject: Entity | Relation) -> Dispute | None:
        """One that is open; else one that people differed on; else what they all marked."""
        wanted = self._note.attribute_in_question

        def urgency(each: Dispute) -> tuple[bool, bool, bool]:
            is_wanted = isinstance(each, AttributeDispute) and each.attribute.name == wanted
            return each.standing is None, is_wanted, len(each.given) > 1

        return max(self._all_about(subject), key=urgency, default=None)

    def at(self, edges: Range, label: str = "") -> Dispute | None:
        """Over what people marked on these words, also if it has been refused."""
        words, comparison = Entity(*edges, label), self._note.comparison
        near = (each for each in comparison.offered.entities if each.overlaps(words))
        best = max(near, key=lambda each: likeness(each, words), default=None)
        return best and self._over_spans(comparison.rivals[best.key])

    def _all_about(self, subject: Entity | Relation) -> Iterator[Dispute]:
        comparison = self._note.comparison
        if isinstance(subject, Relation):
            yield self._over_relations(ends_of(subject))
        elif subject.key in comparison.claims:
            yield self._over_spans(comparison.rivals[subject.key])
        elif beneath := self.at(subject[:2], subject.label):
            yield beneath
        if subject.is_confirmed:
            values = comparison.values_given(subject)
            differing = (name for name, said in values.items() if len(set(said.values())) > 1)
            for name in sorted({*differing, *undecided(subject)}):
                yield AttributeDispute(self._note, subject, name)

    def _over_spans(self, rivals: tuple[Entity, ...]) -> Dispute:
        near = self._index.touching(rivals[0].start, max(each.end for each in rivals))
        return SpanDispute(self._note, rivals, near=near)

    def _over_relations(self, ends: tuple[Key, Key]) -> Dispute:
        return RelationDispute(self._note, self._links[ends])

    @cached_property
    def _links(self) -> dict[tuple[Key, Key], list[Relation]]:
        links = defaultdict(list)
        for each in self._note.relations:
            links[ends_of(each)].append(each)
        return links
