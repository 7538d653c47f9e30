"""Each way in which predictions differ from gold."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeVar

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity, Relation

_Annotation = TypeVar("_Annotation", Entity, Relation)


class MistakeKind(StrEnum):
    MISSED = "missed"
    SPURIOUS = "spurious"
    LABEL = "wrong_label"
    EDGES = "wrong_edges"
    LABEL_AND_EDGES = "wrong_label_and_edges"
    ATTRIBUTE = "wrong_attribute"
    RELATION_MISSED = "missed_relation"
    RELATION_SPURIOUS = "spurious_relation"
    RELATION_TYPE = "wrong_relation_type"

    @property
    def in_words(self) -> str:
        return self.replace("_", " ")


@dataclass(frozen=True, slots=True)
class Mistake:
    kind: MistakeKind
    # The gold note, into whose text both sides' offsets count.
    note: Document = field(repr=False)
    gold: Entity | Relation | None
    predicted: Entity | Relation | None
    # Which, for a wrong attribute.
    attribute: str | None = None

    @property
    def edges(self) -> tuple[int, int]:
        """Of all that it is about."""
        ends = [end for side in (self.gold, self.predicted) for end in _ends(side)]
        return min(each.start for each in ends), max(each.end for each in ends)

    def words(self, side: Entity | Relation | None) -> str:
        return " → ".join(end.words(self.note.text) for end in _ends(side))

    def answer(self, side: Entity | Relation | None) -> str:
        """Its label or relation type, or for a wrong attribute, its value."""
        if side is None:
            return ""
        if self.attribute is not None:
            return side.attributes.get(self.attribute, "")
        return side.label if isinstance(side, Entity) else side.type

    def __str__(self) -> str:
        sides = {"gold": self.gold, "predicted": self.predicted}
        said = (
            f'{name} "{self.words(side)}" ({self.answer(side) or "none"})'
            for name, side in sides.items()
            if side is not None
        )
        kind = f"wrong {self.attribute}" if self.attribute else self.kind.in_words
        return f"{self.note.id}: {kind}: {', '.join(said)}"


# In the order in which a missed entity and an overlapping wrong one are taken for one mistake.
_NEAR_MISSES: dict[MistakeKind, Callable[[Entity, Entity], bool]] = {
    MistakeKind.LABEL: lambda gold, predicted: gold.fragments == predicted.fragments,
    MistakeKind.EDGES: lambda gold, predicted: gold.label == predicted.label,
    MistakeKind.LABEL_AND_EDGES: lambda gold, predicted: True,
}


def entity_mistakes(gold: Document, predicted: Document) -> Iterator[Mistake]:
    """Each entity that has no exact match is in one of them."""
    missed, wrong = _unmatched(gold.entities or (), predicted.entities or ())
    for kind, fits in _NEAR_MISSES.items():
        pairs = list(_overlapping(missed, wrong, fits))
        yield from (Mistake(kind, gold, *pair) for pair in pairs)
        missed = _without(missed, (truth for truth, _ in pairs))
        wrong = _without(wrong, (guess for _, guess in pairs))
    yield from (Mistake(MistakeKind.MISSED, gold, each, None) for each in missed)
    yield from (Mistake(MistakeKind.SPURIOUS, gold, None, each) for each in wrong)


def relation_mistakes(gold: Document, predicted: Document) -> Iterator[Mistake]:
    missed, wrong = _unmatched(gold.relations, predicted.relations)
    by_ends: dict[object, list[Relation]] = {}
    for guess in wrong:
        by_ends.setdefault(guess.key[:2], []).append(guess)
    for truth in missed:
        if rivals := by_ends.get(truth.key[:2]):
            yield Mistake(MistakeKind.RELATION_TYPE, gold, truth, rivals.pop(0))
        else:
            yield Mistake(MistakeKind.RELATION_MISSED, gold, truth, None)
    for rivals in by_ends.values():
        yield from (Mistake(MistakeKind.RELATION_SPURIOUS, gold, None, each) for each in rivals)


def _ends(side: Entity | Relation | None) -> tuple[Entity, ...]:
    if isinstance(side, Relation):
        return side.source, side.target
    return () if side is None else (side,)


def _unmatched(
    gold: Sequence[_Annotation], predicted: Sequence[_Annotation]
) -> tuple[list[_Annotation], list[_Annotation]]:
    return _without(gold, predicted), _without(predicted, gold)


def _without(some: Iterable[_Annotation], others: Iterable[_Annotation]) -> list[_Annotation]:
    """In reading order."""
    keys = {each.key for each in others}
    return sorted((each for each in some if each.key not in keys), key=lambda each: each.key)


def _overlapping(
    missed: Sequence[Entity], wrong: Sequence[Entity], fits: Callable[[Entity, Entity], bool]
) -> Iterator[tuple[Entity, Entity]]:
    """Pairs in which each is used once. Both come in reading order."""
    ahead, near = deque(wrong), list[Entity]()
    for truth in missed:
        while ahead and ahead[0].start < truth.end:
            near.append(ahead.popleft())
        near = [each for each in near if each.end > truth.start]
        if guess := next(
            (each for each in near if each.overlaps(truth) and fits(truth, each)), None
        ):
            near.remove(guess)
            yield truth, guess
