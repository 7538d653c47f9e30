"""A note as it passes between files, projects and models."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import count
from typing import Any, Self, TypeVar

from cner_model.annotations.entities import Entity, Key, Relation, RelationKey, in_order
from cner_model.annotations.schemes import Attribute, Known, Scheme

# In characters.
LONGEST_NOTE = 2_000_000

_Kind = TypeVar("_Kind", bound="Document")
_Annotation = TypeVar("_Annotation", Entity, Relation)


@dataclass(frozen=True, slots=True)
class MadeId:
    """Where a note came from that has no id of its own.

    The id made for it depends on what else was read, so another reading may have made another.
    """

    # The file's folders, then its name less the suffix.
    parts: tuple[str, ...]
    suffix: str
    # Whether the id ends in the note's number among the file's notes.
    numbered: bool = False
    # Whether we wrote the file, so that it may be a copy of a note that another file gives.
    is_export: bool = False

    def stems(self) -> list[str]:
        """All that the file may have been called in an id, shortest first."""
        paths = ("/".join(self.parts[-depth:]) for depth in range(1, len(self.parts) + 1))
        return [path + suffix for path in paths for suffix in ("", self.suffix)]


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    # None means unlabelled; an empty tuple means labelled, with no concepts.
    entities: tuple[Entity, ...] | None = None
    # Their ends are among the entities. Change those with `mapped`, which keeps it so.
    relations: tuple[Relation, ...] = ()
    # None where the source does not say.
    finished: bool | None = None
    annotator: str | None = None
    patient: str | None = None
    # In ISO 8601: a day, with or without a time.
    date: str | None = None
    meta: Mapping[str, str] = field(default_factory=dict)
    # The text came as i2b2 has it, a sentence a line, and must go back out unchanged.
    tokenised: bool = False
    # What the annotator could choose from. None means whatever its corpus uses.
    known: Known | None = None
    # Some of its file's annotations were refused, so that nothing may make it a finished note.
    incomplete: bool = False
    # By the name of a format: what that needs of the source file to write back all that it held.
    kept: Mapping[str, str] = field(default_factory=dict, repr=False)
    # The scheme that its project has, or that its files declare.
    scheme: Scheme | None = field(default=None, compare=False, repr=False)
    made_id: MadeId | None = field(default=None, compare=False, repr=False)

    @property
    def is_finished(self) -> bool:
        """Whether it is a person's complete work, and not a model's or a draft."""
        if self.finished is not None:
            return self.finished
        return self.entities is not None and all(
            each.score is None for some in (self.entities, self.relations) for each in some
        )

    def as_a(self, kind: type[_Kind], **changes: Any) -> _Kind:
        """As one of the subclasses, which hold more."""
        return kind(**{each.name: getattr(self, each.name) for each in fields(Document)} | changes)

    def unlabelled(self) -> Self:
        """The note alone, without anyone's work on it."""
        nobodys: dict[str, Any] = dict.fromkeys(("entities", "finished", "annotator", "known"))
        return replace(self, relations=(), kept={}, scheme=None, incomplete=False, **nobodys)

    def mapped(self, change: Callable[[Entity], Entity | None]) -> Self:
        """With each entity changed, or with None, dropped; all in reading order.

        A relation follows its ends, and goes with either. Whatever becomes the same is kept once.
        """
        if self.entities is None:
            return self
        kept: dict[Key, Entity] = {}
        became: dict[Key, Key] = {}
        for old in self.entities:
            if (new := change(old)) is not None:
                became[old.key] = key = new.key
                kept[key] = kept[key].united_with(new) if key in kept else new
        relations: dict[RelationKey, Relation] = {}
        for relation in self.relations:
            source, target = became.get(relation.source.key), became.get(relation.target.key)
            if source and target:
                moved = relation._replace(source=kept[source], target=kept[target])
                relations.setdefault(moved.key, moved)
        linked = tuple(relations[key] for key in sorted(relations))
        return replace(self, entities=in_order(kept.values()), relations=linked)

    def relabelled(self, names: Mapping[str, str]) -> Self:
        """With labels renamed, wherever it names them."""
        note = self.mapped(lambda each: each._replace(label=names.get(each.label, each.label)))
        known = self.known and self.known._replace(
            labels=frozenset(names.get(label, label) for label in self.known.labels)
        )
        return replace(note, known=known, scheme=self.scheme and self.scheme.relabelled(names))

    def within(self, scheme: Scheme) -> Self:
        """Less whatever the scheme does not hold, as a model's suggestions must be."""
        taken = {label: scheme.attributes_of(label) for label in scheme.label_names}

        def held(entity: Entity) -> Entity | None:
            if entity.label not in taken:
                return None
            return with_only(entity, taken[entity.label]) if entity.attributes else entity

        note = self.mapped(held)
        relations = (
            with_only(each, [a for a in scheme.attributes if each.type in a.relations])
            for each in filter(scheme.permits, note.relations)
        )
        return replace(note, relations=tuple(relations))

    def with_ids(self, taken: Iterable[str] = ()) -> Self:
        """Each entity and relation with an id of its own. New ones are none of those `taken`."""
        had = [each.id for some in (self.entities or (), self.relations) for each in some]
        barred, given = {*taken, *had}, set[str]()
        fresh = {
            letter: filter(lambda id: id not in barred, map(f"{letter}{{}}".format, count(1)))
            for letter in "TR"
        }

        def own(id: str | None, letter: str) -> str:
            given.add(id := id if id and id not in given else next(fresh[letter]))
            return id

        note = self.mapped(lambda entity: entity._replace(id=own(entity.id, "T")))
        relations = tuple(each._replace(id=own(each.id, "R")) for each in note.relations)
        return replace(note, relations=relations)

    def judged(self, predicted: Iterable[Entity]) -> list[Entity]:
        """The predicted entities that this note can judge: those whose label its annotator had."""
        known = self.known
        return [entity for entity in predicted if known is None or entity.label in known.labels]


def with_only(annotation: _Annotation, attributes: Iterable[Attribute]) -> _Annotation:
    """Less the values that these attributes do not take. Itself, if it has none."""
    values = annotation.attributes
    held = [a.name for a in attributes if a.name in values and a.takes(values[a.name])]
    if len(held) == len(values):
        return annotation
    scores = {name: score for name, score in annotation.scores.items() if name in held}
    return annotation._replace(attributes={name: values[name] for name in held}, scores=scores)
