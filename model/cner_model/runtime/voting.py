"""An ensemble's answer: for each token, the tag that most members gave it.

A tie goes to the earliest member. Where those tags would not make a legal sequence, the legal
one with the most votes in all is taken.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Protocol

import numpy as np

from cner_model.annotations.entities import Entity, Key, Relation, RelationKey, in_order, on_tokens
from cner_model.annotations.schemes import Attribute
from cner_model.description import UNSET, Calibration, Description
from cner_model.embedders.features import Floats
from cner_model.runtime.decoding import CRF_WEIGHTS, Decoder
from cner_model.runtime.predictor import Found
from cner_model.text.tag_encoding import TagEncoding


class Predict(Protocol):
    def __call__(self, texts: Sequence[str], *, relations: bool = True) -> list[Found]: ...


def voting(description: Description, members: Sequence[Predict]) -> Predict:
    def predict(texts: Sequence[str], *, relations: bool = True) -> list[Found]:
        found = []
        answers = (member(texts, relations=relations) for member in members)
        for text, *ballots in zip(texts, *answers, strict=True):
            entities = vote(description, text, [each.entities for each in ballots])
            found.append(Found(tuple(entities), vote_on_relations(entities, ballots)))
        return found

    return predict


def vote_on_relations(entities: Sequence[Entity], ballots: Sequence[Found]) -> tuple[Relation, ...]:
    """Those between two elected entities that at least half of the members gave."""
    elected = {entity.key: entity for entity in entities}
    scores: dict[RelationKey, list[float]] = defaultdict(list)
    for relation in (each for ballot in ballots for each in ballot.relations):
        scores[relation.key].append(relation.score or 0)
    return tuple(
        Relation(
            kind,
            elected[source],
            elected[target],
            model=elected[source].model,
            score=round(sum(given) / len(ballots), 4),
        )
        for (source, target, kind), given in sorted(scores.items())
        if source in elected and target in elected and 2 * len(given) >= len(ballots)
    )


def vote(description: Description, text: str, ballots: Sequence[Sequence[Entity]]) -> list[Entity]:
    """An entity's score is the mean of the members' scores for it, with 0 from any that lack it."""
    encoding = TagEncoding(description.network.tag_encoding, description.scheme.label_names)
    tokens, passages = description.network.segment(text)
    votes = np.zeros((len(tokens), len(encoding)))
    scores: dict[Key, float] = defaultdict(float)
    # For each token, the members' entities that hold it.
    holders: list[list[Entity]] = [[] for _ in range(len(tokens))]
    for rank, ballot in enumerate(ballots, 1):
        entities = on_tokens(ballot, tokens.starts, tokens.ends)
        tags = encoding.encode(entities, len(tokens))
        # All the bonuses together are worth less than a vote, and each more than all after it.
        votes[np.arange(len(tokens)), tags] += 1 + 0.5**rank / len(ballots)
        for entity in entities:
            scores[entity.key] += (entity.score or 0) / len(ballots)
            for held in holders[entity.start : entity.end]:
                held.append(entity)
    found = []
    for entity in _most_voted(encoding, votes, passages):
        voters = [each for held in holders[entity.start : entity.end] for each in held]
        voted = _with_voted_values(entity, description.scheme.attributes_of(entity.label), voters)
        found.append(
            voted._replace(
                start=tokens.starts[entity.start],
                end=tokens.ends[entity.end - 1],
                model=str(description.id),
                score=round(scores[entity.key], 4),
            )
        )
    return list(in_order(found))


def _most_voted(encoding: TagEncoding, votes: Floats, passages: list[slice]) -> Iterator[Entity]:
    """Counted in the note's tokens. `votes` is (tokens, tags)."""
    tags = len(encoding)
    indifferent = np.zeros((tags, tags)), np.zeros(tags), np.zeros(tags)
    decoder = Decoder(encoding, dict(zip(CRF_WEIGHTS, indifferent, strict=True)), Calibration())
    longest_first = sorted(passages, key=lambda part: part.start - part.stop)
    decoded = decoder.decode([votes[part] for part in longest_first]) if passages else []
    for part, entities in zip(longest_first, decoded, strict=True):
        yield from (each.moved(part.start + each.start, part.start + each.end) for each in entities)


def _with_voted_values(
    entity: Entity, attributes: Sequence[Attribute], voters: Sequence[Entity]
) -> Entity:
    """A value's score is the mean over the votes cast, with 0 from those for another value."""
    values, chances = {}, {}
    for attribute in attributes:
        name = attribute.name
        cast = [
            (voter.attributes.get(name, UNSET), voter.scores.get(name, 1))
            for voter in voters
            if name in voter.attributes or UNSET in attribute.values
        ]
        for winner, _ in Counter(value for value, _ in cast).most_common(1):
            if winner != UNSET:
                values[name] = winner
                chances[name] = round(fmean(score * (value == winner) for value, score in cast), 4)
    return entity._replace(attributes=values, scores=chances)
