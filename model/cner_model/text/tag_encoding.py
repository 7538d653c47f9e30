"""BIEOS and IOB: how entities, counted in tokens, become one tag a token, and back."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cner_model.annotations.entities import Entity
from cner_model.heads import TAGS, Heads

OUTSIDE = 0
# The score of what cannot happen. Finite, so that sums stay numbers, and within half precision.
IMPOSSIBLE = -10_000.0
_PREFIXES = {"bieos": "BIES", "iob": "BI"}


def encodings_of(heads: Heads, own: str) -> dict[str, "TagEncoding"]:
    """By head of tags. An adapter's layers are always in BIEOS."""
    layers = {head: TagEncoding("bieos", labels) for head, labels in heads.layered_labels.items()}
    return layers | {TAGS: TagEncoding(own, heads.labels)}


class TagEncoding:
    """Tag 0 is O, then come each label's tags in turn, so a new label only adds tags."""

    def __init__(self, name: str, labels: Sequence[str]) -> None:
        self.name = name
        self.labels = tuple(labels)
        self.prefixes = _PREFIXES[name]
        self.tags = [("O", "")] + [(each, label) for label in labels for each in self.prefixes]
        self._index = {tag: index for index, tag in enumerate(self.tags)}
        # Shape (tags,): whether the tag carries on an entity, and whether it needs carrying on.
        self.continues = np.array([prefix in "IE" for prefix, _ in self.tags])
        self.unclosed = np.array([name == "bieos" and prefix in "BI" for prefix, _ in self.tags])

    def __len__(self) -> int:
        return len(self.tags)

    def encode(self, entities: Iterable[Entity], length: int) -> list[int]:
        """They must be unbroken and not overlap, as `on_tokens` leaves them."""
        tags = [OUTSIDE] * length
        for start, end, label, *_ in entities:
            prefixes = ["B"] + ["I"] * (end - start - 1)
            if self.name == "bieos":
                prefixes[-1] = "E" if end - start > 1 else "S"
            tags[start:end] = [self._index[prefix, label] for prefix in prefixes]
        return tags

    def decode(self, tags: Iterable[int]) -> list[Entity]:
        """The entities of a legal sequence."""
        entities: list[Entity] = []
        for position, tag in enumerate(tags):
            prefix, label = self.tags[tag]
            if prefix in "BS":
                entities.append(Entity(position, position + 1, label))
            elif prefix in "IE":
                entities[-1] = Entity(entities[-1].start, position + 1, label)
        return entities

    @cached_property
    def legal_transitions(self) -> NDArray[np.bool_]:
        """Shape (from tag, to tag)."""
        labels = np.array([label for _, label in self.tags])
        is_open = np.array([prefix in "BI" for prefix, _ in self.tags])
        carries_on = is_open[:, None] & (labels[:, None] == labels[None, :])
        return np.where(self.continues[None, :], carries_on, ~self.unclosed[:, None])
