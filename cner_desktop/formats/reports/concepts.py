"""Which of a note's concepts are confirmed, and which of them the user wants written."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from cner_model import Document, Entity


@dataclass(frozen=True, slots=True)
class Draft(Document):
    """An unfinished note of a project, which knows which of its spans a person confirmed.

    A score cannot tell: suggestions that came from a file may have none.
    """

    confirmed: frozenset[tuple[int, int]] = frozenset()


def is_confirmed(document: Document, span: Entity) -> bool:
    if isinstance(document, Draft):
        return (span.start, span.end) in document.confirmed
    return document.is_finished or (span.score is None and document.annotator is not None)


@dataclass(frozen=True)
class ConceptFilter:
    # None keeps all.
    labels: Collection[str] | None = None
    # None keeps all. A None among them keeps the spans that have no assertion.
    assertions: Collection[str | None] | None = None
    confirmed_only: bool = False
    # Bears on suggestions that have a score.
    least_score: float = 0.0

    def applied(self, document: Document) -> Document:
        kept = tuple(span for span in document.entities or () if self._keeps(document, span))
        if len(kept) == len(document.entities or ()):
            return document
        # Were it left unsaid, model output that lost all its scores would pass for finished.
        return replace(document, entities=kept, finished=document.is_finished)

    def _keeps(self, document: Document, span: Entity) -> bool:
        if self.labels is not None and span.label not in self.labels:
            return False
        if self.assertions is not None and span.assertion not in self.assertions:
            return False
        if is_confirmed(document, span):
            return True
        return not self.confirmed_only and (span.score is None or span.score >= self.least_score)
