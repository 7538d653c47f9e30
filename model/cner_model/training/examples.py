"""Labelled notes as passages with a target for each token."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity, on_tokens
from cner_model.annotations.schemes import Attribute, Scheme
from cner_model.embedders.features import HIDDEN_WORD
from cner_model.settings import NetworkSettings
from cner_model.text.segmentation import Tokens
from cner_model.text.tag_encoding import TagEncoding

NO_TARGET = -100
# Attention's memory grows with the square of a passage's length.
_LONGEST_EXAMPLE = 256
_BATCHES_SORTED_TOGETHER = 50


@dataclass(frozen=True, slots=True)
class Example:
    tokens: Tokens
    tags: list[int]
    # For each attribute of the scheme, the number of each token's value.
    attributes: list[list[int]]
    # For each tag, whether its label was unknown to the note's annotator.
    untaught: list[bool]


def examples(
    document: Document, settings: NetworkSettings, scheme: Scheme, *, limit: int | None = None
) -> Iterator[Example]:
    tokens, passages = settings.segment(document.text, limit=limit)
    encoding = TagEncoding(settings.tag_encoding, scheme.label_names)
    # A replayed note may have labels that a new network lacks.
    taught = (each for each in document.entities or () if each.label in encoding.labels)
    entities = on_tokens(taught, tokens.starts, tokens.ends)
    tags = encoding.encode(entities, len(tokens))
    values = [_targets(each, entities, len(tokens)) for each in scheme.attributes]
    known = encoding.labels if document.known is None else document.known.labels
    untaught = [bool(label) and label not in known for _, label in encoding.tags]
    start = 0
    for passage in passages:
        for stop in (*range(passage.start, passage.stop, _LONGEST_EXAMPLE)[1:], passage.stop):
            # A cut inside a concept would leave illegal tags on both sides of it.
            if stop == len(tokens) or not encoding.continues[tags[stop]]:
                part = slice(start, stop)
                yield Example(tokens[part], tags[part], [each[part] for each in values], untaught)
                start = stop


def _targets(attribute: Attribute, entities: Sequence[Entity], length: int) -> list[int]:
    """A value that the head lacks, as a replayed note's may be, teaches nothing."""
    targets = [NO_TARGET] * length
    for start, end, _, attributes, *_ in entities:
        if (value := attributes.get(attribute.name)) is not None and value in attribute.values:
            targets[start:end] = [attribute.values.index(value)] * (end - start)
    return targets


def hide_words(example: Example, share: float, random: Random) -> Example:
    words = [
        HIDDEN_WORD if word.isalpha() and random.random() < share else word
        for word in example.tokens.words
    ]
    return replace(example, tokens=replace(example.tokens, words=words))


def batches(pool: Sequence[Example], size: int, random: Random) -> list[list[Example]]:
    """Batches in random order, each of passages of like length, so that little is padding."""
    shuffled = random.sample(pool, len(pool))
    stride = size * _BATCHES_SORTED_TOGETHER
    made = []
    for offset in range(0, len(shuffled), stride):
        group = sorted(shuffled[offset : offset + stride], key=lambda example: len(example.tags))
        made += [group[start : start + size] for start in range(0, len(group), size)]
    random.shuffle(made)
    return made
