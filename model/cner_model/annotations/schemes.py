"""What may be marked: labels, attributes and relation types."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from cner_model.annotations.entities import Entity, Relation

# Also of attributes and of relation types. Large schemes, such as the UMLS's types, have under 150.
MOST_LABELS = 500
# The only value of an attribute that is either set or not, such as brat's binary ones.
FLAG = "true"
# Holds the place of a value that annotators differ on, until an adjudicator chooses one.
UNDECIDED = "(undecided)"

# Values that files use are listed in a scheme only while they look like choices. Others may be
# free text, a date or a number that identifies a patient.
_MOST_CHOICES = 30
_CHOICE = re.compile(r"(?!.*(\d{3}| [A-Z][a-z]))(?=.{1,40}$)\S+( \S+){0,2}")


class _Part(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str


_SomePart = TypeVar("_SomePart", bound=_Part)


class Label(_Part, frozen=True):
    # Left open, these are chosen by the project.
    colour: str | None = None
    key: str | None = None


class Attribute(_Part, frozen=True):
    values: tuple[str, ...] = ()
    # Whether it also takes any other text.
    free_text: bool = False
    # What a newly marked entity gets, and what goes without saying on its tag.
    default: str | None = None
    # The labels and the relation types that take it.
    labels: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    # For the window, by value: its key, and a shorter name.
    keys: dict[str, str] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.name, self.values, self.default))

    @classmethod
    def of_values(
        cls,
        name: str,
        values: Sequence[str],
        labels: tuple[str, ...] = (),
        relations: tuple[str, ...] = (),
    ) -> "Attribute":
        """One that takes these values, and lists them if they look like choices."""
        is_free = len(values) > _MOST_CHOICES or not all(map(_CHOICE.fullmatch, values))
        listed = () if is_free else tuple(values)
        return cls(name, listed, is_free, labels=labels, relations=relations)

    def takes(self, value: str) -> bool:
        return self.free_text or value in self.values or value == UNDECIDED

    def title(self, value: str) -> str:
        return self.name if value == FLAG else self.titles.get(value, value)

    def widened(self, other: "Attribute") -> "Attribute":
        # What is known to be free text is never listed, however short.
        values = self.values if self.free_text else _joined(self.values, other.values)
        most = max(len(self.values), len(other.values), _MOST_CHOICES)
        return replace(
            self,
            values=values[:most],
            free_text=self.free_text or other.free_text or len(values) > most,
            labels=_joined(self.labels, other.labels),
            relations=_joined(self.relations, other.relations),
        )


class RelationType(_Part, frozen=True):
    # The labels that may stand at each end.
    sources: tuple[str, ...] = field(default=(), name="from")
    targets: tuple[str, ...] = field(default=(), name="to")

    def widened(self, other: "RelationType") -> "RelationType":
        ends = _joined(self.sources, other.sources), _joined(self.targets, other.targets)
        return RelationType(self.name, *ends)


class Known(NamedTuple):
    """The names in a scheme when a note was finished under it. The note is silent on any others."""

    labels: frozenset[str] = frozenset()
    attributes: frozenset[str] = frozenset()
    relations: frozenset[str] = frozenset()

    def __or__(self, other: "Known") -> "Known":
        return Known(*(ours | theirs for ours, theirs in zip(self, other, strict=True)))

    def __sub__(self, other: "Known") -> "Known":
        return Known(*(ours - theirs for ours, theirs in zip(self, other, strict=True)))

    def __and__(self, other: "Known") -> "Known":
        return Known(*(ours & theirs for ours, theirs in zip(self, other, strict=True)))

    @classmethod
    def used_by(cls, entities: Iterable[Entity], relations: Iterable[Relation] = ()) -> "Known":
        labels, attributes, types = set(), set[str](), set()
        for entity in entities:
            labels.add(entity.label)
            attributes.update(entity.attributes)
        for relation in relations:
            types.add(relation.type)
            attributes.update(relation.attributes)
        return cls(frozenset(labels), frozenset(attributes), frozenset(types))


class Scheme(Struct, frozen=True, omit_defaults=True):
    labels: tuple[Label, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    relations: tuple[RelationType, ...] = ()

    @classmethod
    def used_by(cls, entities: Iterable[Entity], relations: Iterable[Relation] = ()) -> "Scheme":
        """The smallest scheme that holds these."""
        # Dictionaries serve as ordered sets.
        labels: dict[str, None] = {}
        uses: dict[str, tuple[dict[str, None], ...]] = defaultdict(lambda: ({}, {}, {}))
        ends: dict[str, tuple[dict[str, None], ...]] = defaultdict(lambda: ({}, {}))
        for entity in entities:
            labels[entity.label] = None
            for name, value in entity.attributes.items():
                values, takers, _ = uses[name]
                values[value] = takers[entity.label] = None
        for relation in relations:
            sources, targets = ends[relation.type]
            sources[relation.source.label] = targets[relation.target.label] = None
            for name, value in relation.attributes.items():
                values, _, takers = uses[name]
                values[value] = takers[relation.type] = None
        return cls(
            tuple(map(Label, labels)),
            tuple(Attribute.of_values(name, *map(tuple, use)) for name, use in uses.items()),
            tuple(RelationType(name, *map(tuple, labelled)) for name, labelled in ends.items()),
        )

    @property
    def label_names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)

    @property
    def known(self) -> Known:
        kinds = self.labels, self.attributes, self.relations
        return Known(*(frozenset(part.name for part in parts) for parts in kinds))

    def attribute(self, name: str) -> Attribute | None:
        return _named(self.attributes, name)

    def relation(self, name: str) -> RelationType | None:
        return _named(self.relations, name)

    def attributes_of(self, label: str) -> tuple[Attribute, ...]:
        return tuple(each for each in self.attributes if label in each.labels)

    def permits(self, relation: Relation) -> bool:
        kind = self.relation(relation.type)
        return (
            kind is not None
            and relation.source.label in kind.sources
            and relation.target.label in kind.targets
        )

    def with_only(self, labels: Container[str]) -> "Scheme":
        return replace(self, labels=tuple(each for each in self.labels if each.name in labels))

    def widened(self, other: "Scheme") -> "Scheme":
        """With all that the other holds. Where they differ, as on a default, this one stands."""
        labels = {label.name: label for label in self.labels}
        attributes = {each.name: each for each in self.attributes}
        relations = {each.name: each for each in self.relations}
        for label in other.labels:
            labels.setdefault(label.name, label)
        for each in other.attributes:
            attributes[each.name] = attributes.get(each.name, each).widened(each)
        for kind in other.relations:
            relations[kind.name] = relations.get(kind.name, kind).widened(kind)
        return Scheme(tuple(labels.values()), tuple(attributes.values()), tuple(relations.values()))

    def relabelled(self, names: Mapping[str, str]) -> "Scheme":
        """With labels renamed. Those that thereby share a name are one."""

        def renamed(labels: Iterable[str]) -> tuple[str, ...]:
            return _joined(names.get(label, label) for label in labels)

        return Scheme().widened(
            Scheme(
                tuple(replace(each, name=names.get(each.name, each.name)) for each in self.labels),
                tuple(replace(each, labels=renamed(each.labels)) for each in self.attributes),
                tuple(
                    RelationType(each.name, renamed(each.sources), renamed(each.targets))
                    for each in self.relations
                ),
            )
        )


def _named(parts: Iterable[_SomePart], name: str) -> _SomePart | None:
    return next((part for part in parts if part.name == name), None)


def _joined(*names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for some in names for name in some))
