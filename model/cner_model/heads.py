"""The named heads that a scheme gives a network. Each has a row of numbers for every token."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from cner_model.annotations.schemes import RelationType, Scheme

TAGS, DISCOVERY, RELATIONS, ADDED_RELATIONS = "tags", "discovery", "relations", "added relations"
# Of a token's vector as a relation's source, and as its target.
END_WIDTH = 64


def attribute_head(name: str) -> str:
    return f"attribute {name}"


def layer_head(number: int) -> str:
    return f"layer {number + 1}"


class Layer(Struct, frozen=True, omit_defaults=True):
    """Labels that share a sequence of tags, so that their spans never overlap one another."""

    labels: tuple[str, ...]
    # Whether it is there for spans that overlap those of other layers.
    nests: bool = False


class Linking(NamedTuple):
    """What one head of relations is asked."""

    types: tuple[RelationType, ...]
    # Pairs of labels that are left to another head.
    elsewhere: tuple[RelationType, ...] = ()
    # Where it is also told the labels of a pair, their order.
    labels: tuple[str, ...] = ()


class Heads(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How a scheme is shared out between a network's own heads and its adapter's."""

    # The network's own. It also has a head for every attribute.
    labels: tuple[str, ...]
    relations: tuple[RelationType, ...] = ()
    # Own labels that the user marks by other rules, or never. The own head's spans are dropped.
    retired: tuple[str, ...] = ()
    # The own heads to whose scores the adapter adds.
    corrected: tuple[str, ...] = ()
    # What only the adapter has learnt.
    layers: tuple[Layer, ...] = ()
    added_attributes: tuple[str, ...] = ()
    added_relations: tuple[RelationType, ...] = ()
    # By label, the labels of earlier layers whose spans give way where they overlap its own.
    displaces: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def own(cls, scheme: Scheme) -> "Heads":
        return cls(labels=scheme.label_names, relations=scheme.relations)

    @property
    def layered_labels(self) -> dict[str, tuple[str, ...]]:
        """By head of tags, in the order in which they take spans."""
        layers = {layer_head(number): each.labels for number, each in enumerate(self.layers)}
        return {TAGS: tuple(each for each in self.labels if each not in self.retired)} | layers

    @property
    def added(self) -> tuple[str, ...]:
        """The heads that only the adapter has."""
        links = [ADDED_RELATIONS] * bool(self.added_relations)
        return (*map(layer_head, range(len(self.layers))), *links)

    @property
    def has_adapter(self) -> bool:
        return bool(self.corrected or self.added)

    def if_changed(self) -> "Heads | None":
        """None if a scheme alone says as much."""
        return self if self.has_adapter or self.retired else None

    def outputs(self, scheme: Scheme) -> list[str]:
        """In a graph's order. Discovery serves only in training."""
        attributes = (attribute_head(each.name) for each in scheme.attributes)
        return [TAGS, *attributes, *[RELATIONS] * bool(self.relations), *self.added]

    def linkings(self, scheme: Scheme) -> dict[str, Linking]:
        both = {
            RELATIONS: Linking(self.relations),
            ADDED_RELATIONS: Linking(self.added_relations, self.relations, scheme.label_names),
        }
        return {head: each for head, each in both.items() if each.types}

    def relabelled(self, names: Mapping[str, str]) -> "Heads":
        def renamed(labels: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(names.get(label, label) for label in labels)

        return replace(
            self,
            labels=renamed(self.labels),
            retired=renamed(self.retired),
            relations=Scheme(relations=self.relations).relabelled(names).relations,
            layers=tuple(replace(each, labels=renamed(each.labels)) for each in self.layers),
            added_relations=Scheme(relations=self.added_relations).relabelled(names).relations,
            displaces={names.get(a, a): renamed(others) for a, others in self.displaces.items()},
        )
