"""Labelled notes as passages with a target for each token."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from cner_model.annotations.built_in import ASSERTIONS
from cner_model.annotations.documents import Document
from cner_model.annotations.entities import on_tokens
from cner_model.features import HIDDEN_WORD
from cner_model.settings import NetworkSettings
from cner_model.tags import Chunk, TagScheme
from cner_model.text.segmentation import Tokens

NO_TARGET = -100
# Attention's memory grows with the square of a passage's length.
_LONGEST_EXAMPLE = 256
_BATCHES_SORTED_TOGETHER = 50


@dataclass(frozen=True, slots=True)
class Example:
    tokens: Tokens
    tags: list[int]
    assertions: list[int]
    # For each tag, whether its label was unknown to the note's annotator.
    untaught: list[bool]


def examples(
    document: Document, settings: NetworkSettings, scheme: TagScheme, *, limit: int | None = None
) -> Iterator[Example]:
    tokens, passages = settings.segment(document.text, limit=limit)
    spans = on_tokens(document.entities or (), tokens.starts, tokens.ends)
    tags = scheme.encode((Chunk(*span[:3]) for span in spans), len(tokens))
    assertions = [NO_TARGET] * len(tokens)
    for span in spans:
        if span.assertion is not None:
            value = ASSERTIONS.index(span.assertion)
            assertions[span.start : span.end] = [value] * (span.end - span.start)
    known = scheme.labels if document.known is None else document.known.labels
    untaught = [bool(label) and label not in known for _, label in scheme.tags]
    start = 0
    for passage in passages:
        for stop in (*range(passage.start, passage.stop, _LONGEST_EXAMPLE)[1:], passage.stop):
            # A cut inside a concept would leave illegal tags on both sides of it.
            if stop == len(tokens) or not scheme.continues[tags[stop]]:
                part = slice(start, stop)
                yield Example(tokens[part], tags[part], assertions[part], untaught)
                start = stop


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
