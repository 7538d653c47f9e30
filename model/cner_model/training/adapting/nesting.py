"""Shares labels out among layers of tags, so that spans which overlap can all be learnt."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity, in_layers
from cner_model.heads import Layer

# Fewer overlaps than this, or in a smaller share of a label's spans, are taken for slips.
_FEWEST = 2
_HABITUAL_SHARE = 0.1
_NOTABLE_SHARE = 0.03


class Overlaps:
    def __init__(self, notes: Sequence[Document]) -> None:
        self._notes = notes
        self._spans = Counter(each.label for note in notes for each in note.entities or ())
        # By label, the other labels that overlap each of its spans that any does.
        self._met: dict[str, list[set[str]]] = {label: [] for label in self._spans}
        for note in notes:
            for entity, others in _overlapped(note.entities or ()):
                self._met[entity.label].append(others - {entity.label})

    def count(self, label: str, others: Collection[str]) -> int:
        """Of its spans that overlap a span of the others."""
        return sum(not met.isdisjoint(others) for met in self._met.get(label, ()))

    def is_met(self, label: str, other: str) -> bool:
        return self.count(label, [other]) >= _FEWEST

    def is_habit(self, label: str, others: Collection[str]) -> bool:
        return self.count(label, others) >= max(_FEWEST, _HABITUAL_SHARE * self._spans[label])

    def layered(
        self, labels: Sequence[str], beside: Sequence[str]
    ) -> tuple[list[str], list[Layer]]:
        """Those that can share a layer with the labels `beside`, and layers for the rest."""
        staying, nesting = list(labels), list[list[str]]()
        while habitual := [each for each in staying if self.is_habit(each, {*staying, *beside})]:
            company = {*staying, *beside}
            # A label such as "history" overlaps many. Of two, the rarer goes.
            worst = max(habitual, key=lambda each: (self.count(each, company), -self._spans[each]))
            staying.remove(worst)
            if (home := next((n for n in nesting if not self.is_habit(worst, n)), None)) is None:
                nesting.append(home := [])
            home.append(worst)
        return staying, [Layer(tuple(each), nests=True) for each in nesting]

    def left_over(self, layers: Collection[Sequence[str]]) -> Counter[str]:
        """By label, the spans that no layer takes, as a longer one overlaps them there."""
        taken = (
            each
            for n in self._notes
            for some in in_layers(n.entities or (), layers)
            for each in some
        )
        return self._spans - Counter(each.label for each in taken)

    def inner_layer(self, layers: Collection[Sequence[str]]) -> Layer | None:
        """For the labels that are often left over, such as one that nests in itself."""
        often = [
            label
            for label, count in self.left_over(layers).items()
            if count >= max(_FEWEST, _NOTABLE_SHARE * self._spans[label])
        ]
        return Layer(tuple(sorted(often)), nests=True) if often else None


def _overlapped(entities: Sequence[Entity]) -> Iterator[tuple[Entity, set[str]]]:
    """Each that overlaps any other, with their labels. They come in reading order."""
    met: list[set[str]] = [set() for _ in entities]
    for first, entity in enumerate(entities):
        later = first + 1
        while later < len(entities) and entities[later].start < entity.end:
            met[first].add(entities[later].label)
            met[later].add(entity.label)
            later += 1
    return (each for each in zip(entities, met, strict=True) if each[1])
