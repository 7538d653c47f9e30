"""Checks that notes can teach a model, and says what they teach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import ASSERTION, in_pieces, keep_longest
from cner_model.annotations.schemes import MOST_LABELS, Known
from cner_model.errors import TrainingError


@dataclass(frozen=True, slots=True)
class Corpus:
    documents: tuple[Document, ...]
    labels: tuple[str, ...]
    asserted_labels: tuple[str, ...]
    # Spans left out because a longer one overlaps them.
    overlaps: int

    @classmethod
    def of(cls, notes: Sequence[Document]) -> "Corpus":
        """From finished notes."""
        if not notes:
            raise TrainingError("There are no finished notes to learn from. Finish some first.")
        kept = [keep_longest(in_pieces(note.entities or ())) for note in notes]
        spans = [span for note_spans in kept for span in note_spans]
        if not spans:
            raise TrainingError(
                "The finished notes hold no concepts, so there is nothing to learn."
            )
        labels = frozenset(span.label for span in spans)
        if len(labels) > MOST_LABELS:
            raise TrainingError(
                f"The notes have {len(labels):,} labels, past the limit of {MOST_LABELS}."
            )
        # From a corpus that marks only "absent", say, the head would learn to say nothing else.
        if len({span.assertion for span in spans} - {None}) < 2:
            kept = [tuple(span.with_attribute(ASSERTION, None) for span in each) for each in kept]
        return cls(
            documents=tuple(
                replace(note, entities=each, relations=(), known=note.known or Known(labels))
                for note, each in zip(notes, kept, strict=True)
            ),
            labels=tuple(sorted(labels)),
            asserted_labels=tuple(
                sorted({span.label for each in kept for span in each if span.assertion})
            ),
            overlaps=sum(len(e.fragments) for note in notes for e in note.entities or ())
            - len(spans),
        )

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
