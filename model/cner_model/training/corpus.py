"""Checks that notes can teach a model, and says what they teach and what they do not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec.structs import replace as changed

from cner_model.annotations.built_in import CONCEPTS
from cner_model.annotations.documents import Document
from cner_model.annotations.entities import ASSERTION, Entity, in_pieces, keep_longest
from cner_model.annotations.schemes import MOST_LABELS, Attribute, Known, Label, Scheme
from cner_model.errors import TrainingError

# The network makes a head for any attribute, but the training defaults suit only these.
_LEARNT_ATTRIBUTES = (ASSERTION,)


@dataclass(frozen=True, slots=True)
class Corpus:
    # With only what `scheme` holds, as unbroken entities that do not overlap.
    documents: tuple[Document, ...]
    # What they teach.
    scheme: Scheme
    # Spans left out because a longer one overlaps them.
    overlaps: int
    # What the notes hold and a model will not learn, in sentences for the user.
    not_learnt: tuple[str, ...]

    @classmethod
    def of(cls, notes: Sequence[Document]) -> "Corpus":
        """From finished notes. An attribute takes its values from their scheme, if any."""
        if not notes:
            raise TrainingError("There are no finished notes to learn from. Finish some first.")
        kept = [keep_longest(in_pieces(note.entities or ())) for note in notes]
        entities = [entity for each in kept for entity in each]
        used = Scheme.used_by(entities)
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
            if reason := _why_not_learnt(attribute):
                reasons.append((attribute.name, reason))
            else:
                attributes.append(_with_declared_values(attribute, notes))
        scheme = Scheme(tuple(map(Label, sorted(used.label_names))), tuple(attributes))
        every_label = Known(scheme.known.labels)
        documents = (
            replace(note, entities=each, relations=(), known=note.known or every_label)
            for note, each in zip(notes, kept, strict=True)
        )
        given = [entity for note in notes for entity in note.entities or ()]
        overlaps = sum(len(entity.fragments) for entity in given) - len(entities)
        not_learnt = (*_attributes_left_out(reasons), *_others_left_out(notes, given, overlaps))
        return cls(tuple(note.within(scheme) for note in documents), scheme, overlaps, not_learnt)

    @property
    def words(self) -> int:
        return sum(len(document.text.split()) for document in self.documents)

    def counts(self) -> dict[str, int]:
        return {
            "notes": len(self.documents),
            "words": self.words,
            "spans": sum(len(document.entities or ()) for document in self.documents),
            "overlaps_left_out": self.overlaps,
        }


def _why_not_learnt(used: Attribute) -> str | None:
    if used.name not in _LEARNT_ATTRIBUTES:
        return f"models learn only {', '.join(_LEARNT_ATTRIBUTES)}"
    if used.free_text:
        return "their values are free text"
    # From a corpus that marks only one value, the head would learn to say nothing else.
    return "the notes give them only one value" if len(used.values) < 2 else None


def _with_declared_values(used: Attribute, notes: Sequence[Document]) -> Attribute:
    """As the notes' scheme has it, or else the default scheme, if that has any of its values."""
    schemes = [*{id(note.scheme): note.scheme for note in notes}.values(), CONCEPTS]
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


def _others_left_out(
    notes: Sequence[Document], entities: Sequence[Entity], overlaps: int
) -> Iterator[str]:
    counts = {
        "Spans left out, as a longer one overlaps them": overlaps,
        "Concepts in several fragments, each of which is learnt as a concept of its own": sum(
            bool(entity.gaps) for entity in entities
        ),
        "Relations, which models do not learn": sum(len(note.relations) for note in notes),
        "Codes, which models do not learn": sum(len(entity.codes) for entity in entities),
    }
    return (f"{what}: {count:,}." for what, count in counts.items() if count)
