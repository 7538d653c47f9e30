"""What several people's versions of one note have in common."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import TypeVar

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity, Key, Relation, RelationKey
from cner_model.annotations.schemes import FLAG, Known

Annotation = TypeVar("Annotation", Entity, Relation)
_Vote = TypeVar("_Vote")


class Consensus:
    """One who leaves an attribute or a code out says nothing against one who gives it.

    A flag is the exception: whoever could have set it and did not has said no.
    """

    def __init__(self, versions: Sequence[Document]) -> None:
        self._known = {each.annotator or "": each.known or Known(frozenset()) for each in versions}
        # By key: who marked it, and how.
        self.entities: dict[Key, dict[str, Entity]] = {}
        self.relations: dict[RelationKey, dict[str, Relation]] = {}
        for version in versions:
            for entity in version.entities or ():
                self.entities.setdefault(entity.key, {})[version.annotator or ""] = entity
            for relation in version.relations:
                self.relations.setdefault(relation.key, {})[version.annotator or ""] = relation

    @property
    def is_complete(self) -> bool:
        entities, relations = self.entities.values(), self.relations.values()
        return all(map(self.is_agreed, entities)) and all(map(self.is_agreed, relations))

    def is_agreed(self, claims: Mapping[str, Annotation]) -> bool:
        votes: tuple[Sized, ...] = (
            *self._values(claims).values(),
            *_codes(claims.values()).values(),
        )
        return len(claims) == len(self._known) and all(len(each) == 1 for each in votes)

    def commonest(self, claims: Mapping[str, Annotation], *, ids_of: str | None) -> Annotation:
        """With the values and codes that most gave it, and the id that one person has for it."""
        first = next(iter(claims.values()))
        chosen = {name: _most(votes) for name, votes in self._values(claims).items()}
        attributes = {name: value for name, value in chosen.items() if value is not None}
        id = claims[ids_of].id if ids_of and ids_of in claims else None
        if isinstance(first, Relation):
            return Relation(first.type, first.source, first.target, attributes, id)
        systems = {system: _most(votes) for system, votes in _codes(claims.values()).items()}
        given = {code[:2]: code for each in claims.values() for code in each.codes}
        codes = tuple(code for code in given.values() if code.code in systems[code.system])
        return Entity(first.start, first.end, first.label, attributes, first.gaps, codes, id)

    def _values(self, claims: Mapping[str, Annotation]) -> dict[str, Counter[str | None]]:
        """How many gave each value of each attribute. None stands for an unset flag."""
        votes: dict[str, Counter[str | None]] = {}
        for annotation in claims.values():
            for name, value in annotation.attributes.items():
                votes.setdefault(name, Counter())[value] += 1
        for name in [name for name, values in votes.items() if FLAG in values]:
            could = (each for who, each in claims.items() if name in self._known[who].attributes)
            votes[name].update(None for each in could if name not in each.attributes)
        return votes


def _codes(claims: Iterable[Entity | Relation]) -> dict[str, Counter[frozenset[str]]]:
    """How many gave each set of codes, by terminology."""
    votes: dict[str, Counter[frozenset[str]]] = {}
    for entity in (each for each in claims if isinstance(each, Entity)):
        for system in dict.fromkeys(code.system for code in entity.codes):
            given = frozenset(code.code for code in entity.codes if code.system == system)
            votes.setdefault(system, Counter())[given] += 1
    return votes


def _most(votes: Counter[_Vote]) -> _Vote:
    return votes.most_common(1)[0][0]
