"""An ensemble's answer: for each token, the tag that most members gave it.

A tie goes to the earliest member. Where those tags would not make a legal sequence, the legal
one with the most votes in all is taken.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from statistics import fmean
from typing import Protocol

import numpy as np

from cner_model.annotations.entities import (
    Entity,
    Key,
    Relation,
    RelationKey,
    in_tokens,
    keep_longest,
)
from cner_model.annotations.schemes import Attribute, Known, Scheme
from cner_model.description import UNSET, Calibration, Description
from cner_model.embedders.features import Floats
from cner_model.runtime.decoding import CRF_WEIGHTS, Decoder
from cner_model.runtime.predictor import Found
from cner_model.text.tag_encoding import TagEncoding


class Predict(Protocol):
    def __call__(self, texts: Sequence[str], *, wanted: Known | None = None) -> list[Found]: ...


def voting(description: Description, members: Sequence[Predict]) -> Predict:
    def predict(texts: Sequence[str], *, wanted: Known | None = None) -> list[Found]:
        found = []
        answers = (member(texts, wanted=wanted) for member in members)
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
    counted = [in_tokens(ballot, tokens.starts, tokens.ends) for ballot in ballots]
    givers: dict[Key, list[Entity]] = defaultdict(list)
    for entity in chain.from_iterable(counted):
        givers[entity.key].append(entity)
    peeled = [list(_peeled(each)) for each in counted]
    nested = {each.key for layers in peeled for layer in layers[1:] for each in layer}
    found: dict[Key, Entity] = {}
    # The outermost spans are voted on first, and then those that were nested in them.
    for layer in zip_longest(*peeled, fillvalue=()):
        for entity in _elected(description.scheme, encoding, layer, passages):
            found.setdefault(entity.key, entity)
    # Members may have one span at different depths, which splits its votes.
    for key, voters in givers.items():
        if key not in found and 2 * len(voters) > len(ballots) and key in nested:
            attributes = description.scheme.attributes_of(voters[0].label)
            found[key] = _with_voted_values(voters[0], attributes, voters)
    return [
        entity._replace(
            start=tokens.starts[entity.start],
            end=tokens.ends[entity.end - 1],
            model=str(description.id),
            score=round(sum(each.score or 0 for each in givers[key]) / len(ballots), 4),
        )
        for key, entity in sorted(found.items())
    ]


def _peeled(entities: Sequence[Entity]) -> Iterator[tuple[Entity, ...]]:
    while layer := keep_longest(entities):
        yield layer
        taken = {each.key for each in layer}
        entities = [each for each in entities if each.key not in taken]


def _elected(
    scheme: Scheme,
    encoding: TagEncoding,
    ballots: Sequence[Sequence[Entity]],
    passages: list[slice],
) -> Iterator[Entity]:
    """Each ballot's entities lie apart, and are counted in tokens."""
    length = passages[-1].stop
    votes = np.zeros((length, len(encoding)))
    # For each token, the members' entities that hold it.
    holders: list[list[Entity]] = [[] for _ in range(length)]
    for rank, entities in enumerate(ballots, 1):
        # All the bonuses together are worth less than a vote, and each more than all after it.
        votes[np.arange(length), encoding.encode(entities, length)] += 1 + 0.5**rank / len(ballots)
        for entity in entities:
            for held in holders[entity.start : entity.end]:
                held.append(entity)
    for entity in _most_voted(encoding, votes, passages):
        voters = [each for held in holders[entity.start : entity.end] for each in held]
        yield _with_voted_values(entity, scheme.attributes_of(entity.label), voters)


def _most_voted(encoding: TagEncoding, votes: Floats, passages: list[slice]) -> Iterator[Entity]:
    """Counted in the note's tokens. `votes` is (tokens, tags)."""
    tags = len(encoding)
    indifferent = np.zeros((tags, tags)), np.zeros(tags), np.zeros(tags)
    decoder = Decoder(encoding, dict(zip(CRF_WEIGHTS, indifferent, strict=True)), Calibration())
    longest_first = sorted(passages, key=lambda part: part.start - part.stop)
    decoded = decoder.decode([votes[part] for part in longest_first])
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
