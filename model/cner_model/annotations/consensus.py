"""What several people's versions of one note have in common."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Code, Entity, Key, Relation
from cner_model.annotations.schemes import FLAG, Known

Annotation = TypeVar("Annotation", Entity, Relation)


class Consensus:
    """One who leaves an attribute or a code out says nothing against one who gives it.

    A flag is the exception: whoever could have set it and did not has said no.
    """

    def __init__(self, versions: Sequence[Document]) -> None:
        self._known = {each.annotator or "": each.known or Known(frozenset()) for each in versions}
        # By key: who marked it, and how.
        self.entities: dict[Key, dict[str, Entity]] = {}
        self.relations: dict[tuple[Key, Key, str], dict[str, Relation]] = {}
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
        if len(claims) < len(self._known):
            return False
        said: dict[tuple[str, str], set[Hashable]] = {}
        for annotation in claims.values():
            for name, value in annotation.attributes.items():
                said.setdefault(("attribute", name), set()).add(value)
            codes: Sequence[Code] = annotation.codes if isinstance(annotation, Entity) else ()
            for system in {code.system for code in codes}:
                given = frozenset(code.code for code in codes if code.system == system)
                said.setdefault(("code", system), set()).add(given)
        for (_, name), values in said.items():
            could = (each for who, each in claims.items() if name in self._known[who].attributes)
            if FLAG in values and any(name not in each.attributes for each in could):
                return False
        return all(len(values) == 1 for values in said.values())


def likeliest(claims: Mapping[str, Annotation], *, ids_of: str | None = None) -> Annotation:
    """Nobody's own: the commonest value of each attribute, and one person's id for it."""
    first, *_ = given = list(claims.values())
    names = dict.fromkeys(name for each in given for name in each.attributes)
    attributes = {n: _commonest(e.attributes[n] for e in given if n in e.attributes) for n in names}
    id = claims[ids_of].id if ids_of in claims and ids_of else None
    if isinstance(first, Relation):
        return Relation(first.type, first.source, first.target, attributes, id)
    codes = tuple({code[:2]: code for each in given for code in each.codes}.values())
    return Entity(first.start, first.end, first.label, attributes, first.gaps, codes, id)


def _commonest(values: Iterable[str]) -> str:
    return Counter(values).most_common(1)[0][0]
