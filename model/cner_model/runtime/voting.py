"""An ensemble's answer: for each token, the tag that most members gave it.

A tie goes to the earliest member. Where those tags would not make a legal sequence, the legal
one with the most votes in all is taken.
"""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from cner_model.annotations.entities import ASSERTION, Entity, Key, on_tokens
from cner_model.decoding import CRF_WEIGHTS, Decoder
from cner_model.description import Calibration, Description
from cner_model.tags import Chunk, TagScheme

Spotting = Callable[[Sequence[str]], list[list[Entity]]]


def voting(description: Description, members: Sequence[Spotting]) -> Spotting:
    def spot(texts: Sequence[str]) -> list[list[Entity]]:
        answers = zip(texts, *(member(texts) for member in members), strict=True)
        return [vote(description, text, ballots) for text, *ballots in answers]

    return spot


def vote(description: Description, text: str, ballots: Sequence[Sequence[Entity]]) -> list[Entity]:
    """A span's score is the mean of the members' scores for it, with 0 from any that lack it."""
    scheme = TagScheme(description.network.scheme, description.labels)
    tokens, passages = description.network.segment(text)
    votes = np.zeros((len(tokens), len(scheme)))
    scores: dict[Key, float] = {}
    assertions: list[Counter[str]] = [Counter() for _ in range(len(tokens))]
    for rank, ballot in enumerate(ballots, 1):
        spans = on_tokens(ballot, tokens.starts, tokens.ends)
        tags = scheme.encode((Chunk(*span[:3]) for span in spans), len(tokens))
        # All the bonuses together are worth less than a vote, and each more than all after it.
        votes[np.arange(len(tokens)), tags] += 1 + 0.5**rank / len(ballots)
        for span in spans:
            scores[span.key] = scores.get(span.key, 0) + (span.score or 0) / len(ballots)
            for token in range(span.start, span.end) if span.assertion else ():
                assertions[token][span.assertion or ""] += 1
    indifferent = np.zeros((len(scheme),) * 2), np.zeros(len(scheme)), np.zeros(len(scheme))
    decoder = Decoder(scheme, dict(zip(CRF_WEIGHTS, indifferent, strict=True)), Calibration())
    passages.sort(key=lambda part: part.start - part.stop)
    decoded = decoder.decode([votes[part] for part in passages]) if passages else []
    found = []
    for part, chunks in zip(passages, decoded, strict=True):
        for chunk, _ in chunks:
            start, stop = part.start + chunk.start, part.start + chunk.stop
            stated = sum(assertions[start:stop], Counter[str]()).most_common(1)
            is_asserted = stated and chunk.label in description.asserted_labels
            score = round(scores.get((start, stop, chunk.label, ()), 0), 4)
            edges = tokens.starts[start], tokens.ends[stop - 1]
            found.append(
                Entity(
                    *edges,
                    chunk.label,
                    {ASSERTION: stated[0][0]} if is_asserted else {},
                    model=str(description.id),
                    score=score,
                )
            )
    return sorted(found, key=lambda span: span.key)
