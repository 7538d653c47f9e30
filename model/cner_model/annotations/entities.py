"""A labelled stretch of a note's text, and a relation between two of them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple, NoReturn, Self

# The one attribute that has a place of its own in `Span`, and in several formats.
ASSERTION = "assertion"

# A byte-order mark or a NUL is as invisible as a space, and cannot stand in a text file.
VISIBLE = r"[^\s\ufeff\0]"
_VISIBLE_STRETCH = re.compile(rf"{VISIBLE}(?:.*{VISIBLE})?", re.DOTALL)

# Offsets in code points, end excluded.
Range = tuple[int, int]
# What two entities must share to match exactly: start, end, label and gaps. Sorts in reading order.
Key = tuple[int, int, str, tuple[Range, ...]]
# The keys of a relation's ends, and its type.
RelationKey = tuple[Key, Key, str]


class Frozen(dict[str, Any]):
    """Attributes or scores that annotations share. Unlike a mapping proxy, it can be pickled."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("An annotation does not change. Make another with `with_attribute`.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type["Frozen"], tuple[dict[str, Any]]]:
        return Frozen, (dict(self),)


NOTHING: Mapping[str, Any] = Frozen()


@dataclass(frozen=True, slots=True)
class Span:
    """The flat view of an entity that `Tagger.tag` yields."""

    start: int
    end: int
    label: str
    assertion: str | None = None
    score: float | None = None


class Code(NamedTuple):
    """A concept in a terminology, such as `Code("RxNorm", "11289", "warfarin")`."""

    system: str
    code: str
    name: str = ""


class Entity(NamedTuple):
    """`start` and `end` enclose all of its fragments."""

    start: int
    end: int
    label: str
    attributes: Mapping[str, str] = NOTHING
    # What a discontinuous entity leaves out between its fragments, in order.
    gaps: tuple[Range, ...] = ()
    codes: tuple[Code, ...] = ()
    # Unique in its document, such as brat's "T1".
    id: str | None = None
    # Who made it, where that is known. An accepted suggestion has both.
    person: str | None = None
    model: str | None = None
    # The model's chance that the edges and the label are right, and that each attribute is.
    score: float | None = None
    scores: Mapping[str, float] = NOTHING

    def __hash__(self) -> int:
        return hash((self.key, frozenset(self.attributes.items())))

    @classmethod
    def of(cls, fragments: Iterable[Range], label: str) -> Self:
        """From fragments in any order. Those that touch or overlap become one."""
        (start, end), *others = sorted(fragments)
        gaps = []
        for next_start, next_end in others:
            if next_start > end:
                gaps.append((end, next_start))
            end = max(end, next_end)
        return cls(start, end, label, gaps=tuple(gaps))

    @property
    def key(self) -> Key:
        return self.start, self.end, self.label, self.gaps

    @property
    def fragments(self) -> tuple[Range, ...]:
        if not self.gaps:
            return ((self.start, self.end),)
        edges = [self.start, *chain.from_iterable(self.gaps), self.end]
        return tuple(pairwise(edges))[::2]

    @property
    def assertion(self) -> str | None:
        return self.attributes.get(ASSERTION)

    @property
    def is_confirmed(self) -> bool:
        """Whether a person is among its makers. For a file's, see `Document.is_finished`."""
        return self.person is not None

    def doubts(self, below: float) -> dict[str | None, float]:
        """A suggestion's low scores, by attribute. That of its edges and label is under None."""
        if self.is_confirmed:
            return {}
        scores: dict[str | None, float | None] = {None: self.score}
        scores.update((name, self.scores.get(name)) for name in self.attributes)
        return {name: each for name, each in scores.items() if each is not None and each < below}

    def words(self, text: str) -> str:
        """Its fragments' text, joined by a space."""
        return " ".join(text[start:end] for start, end in self.fragments)

    def overlaps(self, other: "Entity") -> bool:
        return self.start < other.end and other.start < self.end

    def at(self, fragments: Iterable[Range]) -> "Entity":
        """The same entity on other words."""
        placed = Entity.of(fragments, self.label)
        return self._replace(start=placed.start, end=placed.end, gaps=placed.gaps)

    def moved(self, start: int, end: int) -> "Entity":
        """With other outer edges. A gap stays if there is still a fragment on each side of it."""
        gaps = tuple(gap for gap in self.gaps if start < gap[0] and gap[1] < end)
        return self._replace(start=start, end=end, gaps=gaps)

    def trimmed(self, text: str) -> "Entity | None":
        """Less the white space at its fragments' edges, or None if nothing else is in it."""
        kept = [edges for each in self.fragments if (edges := trim(text, *each))]
        if not kept:
            return None
        return self if tuple(kept) == self.fragments else self.at(kept)

    def with_attribute(self, name: str, value: str | None) -> "Entity":
        return self._replace(attributes=with_value(self.attributes, name, value))

    def united_with(self, other: "Entity") -> "Entity":
        """With the other's codes, and those of its attributes that this one lacks."""
        codes = tuple(dict.fromkeys(self.codes + other.codes))
        return self._replace(attributes={**other.attributes, **self.attributes}, codes=codes)

    def as_span(self) -> Span:
        return Span(self.start, self.end, self.label, self.assertion, self.score)


class Relation(NamedTuple):
    """A directed link. Files call its ends "from" and "to"."""

    type: str
    source: Entity
    target: Entity
    attributes: Mapping[str, str] = NOTHING
    id: str | None = None
    person: str | None = None
    model: str | None = None
    score: float | None = None
    scores: Mapping[str, float] = NOTHING

    def __hash__(self) -> int:
        return hash((self.key, frozenset(self.attributes.items())))

    @property
    def key(self) -> RelationKey:
        """What two relations must share to match. Sorts in reading order."""
        return self.source.key, self.target.key, self.type

    @property
    def is_confirmed(self) -> bool:
        return self.person is not None


def with_value(attributes: Mapping[str, str], name: str, value: str | None) -> dict[str, str]:
    """A copy with this attribute set, or with None, unset."""
    others = {each: held for each, held in attributes.items() if each != name}
    return others if value is None else others | {name: value}


def trim(text: str, start: int, end: int) -> Range | None:
    """The range less the white space at its edges, or None if nothing else is in it."""
    found = _VISIBLE_STRETCH.search(text, start, end)
    return found.span() if found else None


def in_order(entities: Iterable[Entity]) -> tuple[Entity, ...]:
    return tuple(sorted(entities, key=lambda entity: entity.key))


def in_pieces(entities: Iterable[Entity]) -> Iterator[Entity]:
    """Each fragment as an entity of its own, for whatever knows only unbroken spans."""
    for entity in entities:
        yield from (entity.moved(*each) for each in entity.fragments) if entity.gaps else [entity]


def in_tokens(
    entities: Iterable[Entity], starts: Sequence[int], ends: Sequence[int]
) -> list[Entity]:
    """Each fragment in the whole tokens that it touches."""
    widened = (
        piece.moved(bisect_right(ends, piece.start), bisect_left(starts, piece.end))
        for piece in in_pieces(entities)
    )
    return [piece for piece in widened if piece.start < piece.end]


def on_tokens(
    entities: Iterable[Entity], starts: Sequence[int], ends: Sequence[int]
) -> tuple[Entity, ...]:
    """As `in_tokens`, but of overlapping ones, the longest stays."""
    return keep_longest(in_tokens(entities, starts, ends))


def in_layers(
    entities: Iterable[Entity], layers: Iterable[Container[str]]
) -> list[tuple[Entity, ...]]:
    """Each layer in turn takes the longest that lie apart, of those left with its labels."""
    left, taken = {each.key: each for each in entities}, []
    for labels in layers:
        taken.append(keep_longest(each for each in left.values() if each.label in labels))
        for each in taken[-1]:
            del left[each.key]
    return taken


def keep_longest(entities: Iterable[Entity]) -> tuple[Entity, ...]:
    """Entities that do not overlap, in order. Of two that do, the longer stays."""
    by_length = sorted(entities, key=lambda each: (each.start - each.end, each.key))
    taken = bytearray(max((each.end for each in by_length), default=0))
    kept = []
    for entity in by_length:
        if taken.find(1, entity.start, entity.end) < 0:
            taken[entity.start : entity.end] = b"\1" * (entity.end - entity.start)
            kept.append(entity)
    return in_order(kept)
