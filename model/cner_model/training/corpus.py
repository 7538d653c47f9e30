"""Checks that notes can teach a model, and says what they teach and what they do not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from msgspec.structs import replace as changed

from cner_model.annotations.built_in import CHART_REVIEW
from cner_model.annotations.documents import Document
from cner_model.annotations.entities import ASSERTION, Entity, in_order, in_pieces
from cner_model.annotations.schemes import MOST_LABELS, Attribute, Known, Label, Scheme
from cner_model.description import UNSET
from cner_model.errors import TrainingError


@dataclass(frozen=True, slots=True)
class Corpus:
    # With only what `scheme` holds, as unbroken entities.
    documents: tuple[Document, ...]
    # What they teach.
    scheme: Scheme
    # What the notes hold and a model will not learn, in sentences for the user.
    not_learnt: tuple[str, ...]
    # Attributes of which the notes use a single value.
    one_valued: tuple[Attribute, ...]

    @classmethod
    def of(cls, notes: Sequence[Document]) -> "Corpus":
        """From finished notes. An attribute takes its values from their scheme, if any."""
        if not notes:
            raise TrainingError("There are no finished notes to learn from. Finish some first.")
        kept = [_learnable(note) for note in notes]
        entities = [entity for note in kept for entity in note.entities or ()]
        relations = [relation for note in kept for relation in note.relations]
        used = Scheme.used_by(entities, relations)
        if not used.labels:
            raise TrainingError(
                "The finished notes hold no concepts, so there is nothing to learn."
            )
        if len(used.labels) > MOST_LABELS:
            raise TrainingError(
                f"The notes have {len(used.labels):,} labels, past the limit of {MOST_LABELS}."
            )
        attributes, reasons = [], []
        for attribute in used.attributes:
            declared = _with_declared_values(attribute, notes)
            unset = (UNSET,) if _is_left_unset(declared, kept) else ()
            if reason := _why_not_learnt(changed(attribute, values=attribute.values + unset)):
                reasons.append((attribute.name, reason))
            else:
                attributes.append(changed(declared, values=declared.values + unset))
        labels = tuple(map(Label, sorted(used.label_names)))
        scheme = Scheme(labels, tuple(attributes), used.relations)
        documents = (replace(note, known=note.known or scheme.known) for note in kept)
        given = [entity for note in notes for entity in note.entities or ()]
        one_valued = tuple(
            a for a in used.attributes if len(a.values) == 1 and not scheme.attribute(a.name)
        )
        not_learnt = (*_attributes_left_out(reasons), *_others_left_out(given))
        return cls(tuple(note.within(scheme) for note in documents), scheme, not_learnt, one_valued)

    @property
    def known(self) -> Known:
        """All that any of its notes was finished under, whether or not it is used."""
        return reduce(or_, (note.known or Known() for note in self.documents))

    @property
    def words(self) -> int:
        return sum(len(document.text.split()) for document in self.documents)

    def counts(self) -> dict[str, int]:
        return {
            "notes": len(self.documents),
            "words": self.words,
            "spans": sum(len(document.entities or ()) for document in self.documents),
        }


def _learnable(note: Document) -> Document:
    """Its entities unbroken. A relation goes to the first piece of each end."""
    pieces = {piece.key: piece for piece in in_pieces(note.entities or ())}

    def first(end: Entity) -> Entity:
        return pieces[next(in_pieces([end])).key]

    relations = (r._replace(source=first(r.source), target=first(r.target)) for r in note.relations)
    return replace(note, entities=in_order(pieces.values()), relations=tuple(relations))


def _is_left_unset(attribute: Attribute, notes: Sequence[Document]) -> bool:
    """Whether having none is an answer, as for a flag. A missing assertion was only not marked."""
    if attribute.default or attribute.name == ASSERTION:
        return False
    return any(
        entity.label in attribute.labels and attribute.name not in entity.attributes
        for note in notes
        if note.known is None or attribute.name in note.known.attributes
        for entity in note.entities or ()
    )


def _why_not_learnt(used: Attribute) -> str | None:
    if not used.labels:
        return "they belong to relations"
    if used.free_text:
        return "their values are free text"
    # From a corpus that marks only one value, the head would learn to say nothing else.
    return "the notes give them only one value" if len(used.values) < 2 else None


def _with_declared_values(used: Attribute, notes: Sequence[Document]) -> Attribute:
    """As the notes' scheme has it, or else a built-in one, if that has any of its values."""
    schemes = [*{id(note.scheme): note.scheme for note in notes}.values(), CHART_REVIEW]
    declared = (scheme.attribute(used.name) for scheme in schemes if scheme)
    fitting = (each for each in declared if each and not {*used.values}.isdisjoint(each.values))
    attribute = next(fitting, Attribute(used.name))
    values = attribute.values + tuple(sorted({*used.values} - {*attribute.values}))
    labels = tuple(sorted(used.labels))
    return changed(attribute, values=values, free_text=False, labels=labels, relations=())


def _attributes_left_out(reasons: Sequence[tuple[str, str]]) -> Iterator[str]:
    for reason in dict.fromkeys(reason for _, reason in reasons):
        names = ", ".join(name for name, each in reasons if each == reason)
        yield f"Attributes not learnt, as {reason}: {names}."


def _others_left_out(entities: Sequence[Entity]) -> Iterator[str]:
    counts = {
        "Concepts in several fragments, each of which is learnt as a concept of its own": sum(
            bool(entity.gaps) for entity in entities
        ),
        "Codes, which models do not learn": sum(len(entity.codes) for entity in entities),
    }
    return (f"{what}: {count:,}." for what, count in counts.items() if count)
