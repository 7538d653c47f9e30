"""Which of a note's concepts are confirmed, and which of them the user wants written."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from cner_model import Document
from cner_model.annotations.entities import Entity, Relation

IsConfirmed = Callable[[Entity | Relation], bool]


def confirmed_in(document: Document) -> IsConfirmed:
    """Tells a person's work from suggestions, among this note's entities and relations."""
    if document.is_finished:
        return lambda each: True
    if document.annotator is None or any(each.is_confirmed for each in document.entities or ()):
        return lambda each: each.is_confirmed
    # A file names its annotator once for the whole note, so only a score marks a suggestion.
    return lambda each: each.score is None


@dataclass(frozen=True)
class ConceptFilter:
    # None keeps all.
    labels: Collection[str] | None = None
    # The values to keep, by attribute. A None among them keeps the entities that lack it.
    attributes: Mapping[str, Collection[str | None]] = field(default_factory=dict)
    confirmed_only: bool = False
    # Bears on suggestions that have a score.
    least_score: float = 0.0

    def applied(self, document: Document) -> Document:
        """A relation goes with either of its ends."""
        if self == ConceptFilter():
            return document
        is_confirmed = confirmed_in(document)

        def is_sure(each: Entity | Relation) -> bool:
            is_likely = each.score is None or each.score >= self.least_score
            return is_confirmed(each) or (is_likely and not self.confirmed_only)

        kept = document.mapped(lambda each: each if self._wants(each) and is_sure(each) else None)
        entities, relations = kept.entities or (), tuple(filter(is_sure, kept.relations))
        if (len(entities), len(relations)) == (
            len(document.entities or ()),
            len(document.relations),
        ):
            return document
        # What is left must not pass for finished, or for the annotator's, by what has gone.
        is_theirs = document.is_finished or any(map(is_confirmed, entities))
        annotator = document.annotator if is_theirs else None
        return replace(
            kept, relations=relations, finished=document.is_finished, annotator=annotator
        )

    def _wants(self, entity: Entity) -> bool:
        return (self.labels is None or entity.label in self.labels) and all(
            entity.attributes.get(name) in values for name, values in self.attributes.items()
        )
