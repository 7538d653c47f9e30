"""Labelled notes as passages with a target for each token."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity, Key, on_tokens
from cner_model.annotations.schemes import Attribute, Known, Scheme
from cner_model.description import UNSET
from cner_model.embedders.features import HIDDEN_WORD
from cner_model.runtime.engine import like_lengths
from cner_model.settings import NetworkSettings, TrainingSettings
from cner_model.text.pairs import Pairs, candidates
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
    # Counted in its tokens.
    entities: list[Entity]
    # The pairs of those that might be related, and for each, 0 or the number of its type from 1.
    pairs: Pairs
    types: list[int]


def examples(
    document: Document, settings: NetworkSettings, scheme: Scheme, *, limit: int | None = None
) -> Iterator[Example]:
    tokens, passages = settings.segment(document.text, limit=limit)
    encoding = TagEncoding(settings.tag_encoding, scheme.label_names)
    # A replayed note may have labels that a new network lacks.
    taught = (each for each in document.entities or () if each.label in encoding.labels)
    entities = on_tokens(taught, tokens.starts, tokens.ends)
    tags = encoding.encode(entities, len(tokens))
    known = document.known or scheme.known
    values = [_targets(each, entities, len(tokens), known) for each in scheme.attributes]
    untaught = [bool(label) and label not in known.labels for _, label in encoding.tags]
    related = _related(document, tokens, scheme, known)
    # Of types that the annotator lacked, the note does not say that they are absent.
    judged = np.array([True, *(kind.name in known.relations for kind in scheme.relations)])
    firsts, start = [entity.start for entity in entities], 0
    for passage in passages:
        for stop in (*range(passage.start, passage.stop, _LONGEST_EXAMPLE)[1:], passage.stop):
            # A cut inside a concept would leave illegal tags on both sides of it.
            if stop == len(tokens) or not encoding.continues[tags[stop]]:
                part = slice(start, stop)
                held = entities[bisect_left(firsts, start) : bisect_left(firsts, stop)]
                own = [each.moved(each.start - start, each.end - start) for each in held]
                pairs = candidates(own, tokens.gaps[part], scheme)
                yield Example(
                    tokens[part],
                    tags[part],
                    [each[part] for each in values],
                    untaught,
                    own,
                    pairs._replace(permitted=pairs.permitted & judged),
                    [related.get((held[a].key, held[b].key), 0) for a, b in pairs.ends.tolist()],
                )
                start = stop


def _related(
    document: Document, tokens: Tokens, scheme: Scheme, known: Known
) -> dict[tuple[Key, Key], int]:
    """The number of each relation's type, by its ends as counted in tokens."""
    numbers = {kind.name: number for number, kind in enumerate(scheme.relations, 1)}

    def key(end: Entity) -> Key:
        edges = bisect_right(tokens.ends, end.start), bisect_left(tokens.starts, end.end)
        return end.moved(*edges).key

    return {
        (key(each.source), key(each.target)): numbers[each.type]
        for each in document.relations
        if each.type in known.relations and scheme.permits(each)
    }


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
