"""Labelled notes as passages with a target for each token."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity, Key, in_layers, in_order, in_tokens
from cner_model.annotations.schemes import Attribute, Known
from cner_model.description import UNSET
from cner_model.embedders.features import HIDDEN_WORD
from cner_model.heads import Linking, attribute_head
from cner_model.network.network import Network
from cner_model.runtime.engine import like_lengths
from cner_model.settings import TrainingSettings
from cner_model.text.pairs import Pairs, candidates
from cner_model.text.segmentation import Tokens

NO_TARGET = -100
# Attention's memory grows with the square of a passage's length.
_LONGEST_EXAMPLE = 256
_BATCHES_SORTED_TOGETHER = 50


class Tagged(NamedTuple):
    tags: list[int]
    # For each tag, whether its label was unknown to the note's annotator.
    untaught: list[bool]


class Linked(NamedTuple):
    # The pairs of entities that might be related, and for each, 0 or the number of its type from 1.
    pairs: Pairs
    types: list[int]


@dataclass(frozen=True, slots=True)
class Example:
    """Its targets are by the name of a head."""

    tokens: Tokens
    tagged: dict[str, Tagged]
    # The number of each token's value.
    values: dict[str, list[int]]
    # Counted in its tokens.
    entities: list[Entity]
    linked: dict[str, Linked]


def examples(
    document: Document, network: Network, *, limit: int | None = None
) -> Iterator[Example]:
    scheme, encodings = network.scheme, network.encodings
    tokens, passages = network.settings.segment(document.text, limit=limit)
    counted = in_tokens(document.entities or (), tokens.starts, tokens.ends)
    layers = in_layers(counted, network.heads.layered_labels.values())
    entities = in_order(chain.from_iterable(layers))
    known = document.known or scheme.known
    offered = known.labels.union(each.label for each in entities)
    tagged, uncut = {}, np.zeros(len(tokens) + 1, bool)
    for (head, encoding), layer in zip(encodings.items(), layers, strict=True):
        taught = offered.intersection(network.heads.layered_labels[head])
        untaught = [bool(label) and label not in taught for _, label in encoding.tags]
        tagged[head] = Tagged(encoding.encode(layer, len(tokens)), untaught)
        # A cut inside a concept would leave illegal tags on both sides of it.
        uncut[:-1] |= encoding.continues[tagged[head].tags]
    values = {
        attribute_head(each.name): _targets(each, entities, len(tokens), known)
        for each in scheme.attributes
    }
    related = _related(document, tokens)
    firsts, start = [entity.start for entity in entities], 0
    for passage in passages:
        for stop in (*range(passage.start, passage.stop, _LONGEST_EXAMPLE)[1:], passage.stop):
            if not uncut[stop]:
                part = slice(start, stop)
                held = entities[bisect_left(firsts, start) : bisect_left(firsts, stop)]
                own = [each.moved(each.start - start, each.end - start) for each in held]
                yield Example(
                    tokens[part],
                    {head: Tagged(each.tags[part], each.untaught) for head, each in tagged.items()},
                    {head: each[part] for head, each in values.items()},
                    own,
                    {
                        head: _linked(
                            candidates(own, tokens[part], linking), linking, held, related, known
                        )
                        for head, linking in network.heads.linkings(scheme).items()
                    },
                )
                start = stop


def _related(document: Document, tokens: Tokens) -> dict[tuple[Key, Key], str]:
    """Each relation's type, by its ends as counted in tokens."""

    def key(end: Entity) -> Key:
        edges = bisect_right(tokens.ends, end.start), bisect_left(tokens.starts, end.end)
        return end.moved(*edges).key

    return {(key(each.source), key(each.target)): each.type for each in document.relations}


def _linked(
    pairs: Pairs,
    linking: Linking,
    entities: Sequence[Entity],
    related: Mapping[tuple[Key, Key], str],
    known: Known,
) -> Linked:
    numbers = {kind.name: number for number, kind in enumerate(linking.types, 1)}
    # Of types that the annotator lacked, the note does not say that they are absent.
    permitted = pairs.permitted & np.array([True, *(name in known.relations for name in numbers)])
    keys = [each.key for each in entities]
    stated = [numbers.get(related.get((keys[a], keys[b]), ""), 0) for a, b in pairs.ends.tolist()]
    types = [number if permitted[row, number] else 0 for row, number in enumerate(stated)]
    return Linked(pairs._replace(permitted=permitted), types)


def _targets(
    attribute: Attribute, entities: Sequence[Entity], length: int, known: Known
) -> list[int]:
    """A value that the head lacks, as a replayed note's may be, teaches nothing."""
    targets = [NO_TARGET] * length
    for start, end, label, attributes, *_ in entities:
        was_asked = label in attribute.labels and attribute.name in known.attributes
        value = attributes.get(attribute.name, UNSET if was_asked else None)
        if value is not None and value in attribute.values:
            targets[start:end] = [attribute.values.index(value)] * (end - start)
    return targets


def hide_words(example: Example, share: float, random: Random) -> Example:
    words = [
        HIDDEN_WORD if word.isalpha() and random.random() < share else word
        for word in example.tokens.words
    ]
    return replace(example, tokens=replace(example.tokens, words=words))


def batches(
    pool: Sequence[Example],
    settings: TrainingSettings,
    random: Random,
    length: Callable[[Tokens], int],
) -> list[list[Example]]:
    """Batches in random order, each of passages of like length, so that little is padding."""
    shuffled, size = random.sample(pool, len(pool)), settings.batch_size
    stride = size * _BATCHES_SORTED_TOGETHER
    made = []
    for offset in range(0, len(shuffled), stride):
        group = sorted(shuffled[offset : offset + stride], key=lambda each: length(each.tokens))
        if settings.batch_tokens:
            fitting = like_lengths([length(each.tokens) for each in group], settings.batch_tokens)
            made += [[group[index] for index in batch] for batch in fitting]
        else:
            made += [group[start : start + size] for start in range(0, len(group), size)]
    random.shuffle(made)
    return made
