"""What a format may have no place for, and how much of it a note has."""

from collections.abc import Callable, Collection
from enum import StrEnum

from cner_model import Document
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.schemes import Known


class Detail(StrEnum):
    """What a note may have besides its text and the places and labels of its spans."""

    ASSERTION = "Assertions"
    # Those of entities, other than the assertion.
    ATTRIBUTE = "Attributes"
    CODE = "Codes"
    # The writer gives each fragment as a span of its own, with `in_pieces`.
    FRAGMENTS = "Discontinuous spans"
    RELATION = "Relations"
    RELATION_ATTRIBUTE = "Attributes of relations"
    SCORE = "Scores of spans"
    ATTRIBUTE_SCORE = "Scores of attributes"
    RELATION_SCORE = "Scores of relations"
    ANNOTATOR = "Annotators' names"
    PATIENT = "Patient ids"
    DATE = "Dates"
    METADATA = "Metadata values"
    # What only another format's file holds, such as brat's events.
    KEPT = "Kept lines"

    def count_in(self, document: Document) -> int:
        return _COUNTS[self](document)

    def notice(self, format_name: str) -> str:
        if self is Detail.FRAGMENTS:
            return f"{self} written as one span a piece, as {format_name} cannot join them"
        return left_out(self, format_name)


_COUNTS: dict[Detail, Callable[[Document], int]] = {
    Detail.ASSERTION: lambda note: sum(ASSERTION in e.attributes for e in note.entities or ()),
    Detail.ATTRIBUTE: lambda note: sum(
        name != ASSERTION for each in note.entities or () for name in each.attributes
    ),
    Detail.CODE: lambda note: sum(len(each.codes) for each in note.entities or ()),
    Detail.FRAGMENTS: lambda note: sum(bool(each.gaps) for each in note.entities or ()),
    Detail.RELATION: lambda note: len(note.relations),
    Detail.RELATION_ATTRIBUTE: lambda note: sum(len(each.attributes) for each in note.relations),
    Detail.SCORE: lambda note: sum(each.score is not None for each in note.entities or ()),
    Detail.ATTRIBUTE_SCORE: lambda note: sum(
        len(each.scores) for some in (note.entities or (), note.relations) for each in some
    ),
    Detail.RELATION_SCORE: lambda note: sum(each.score is not None for each in note.relations),
    Detail.ANNOTATOR: lambda note: note.annotator is not None,
    Detail.PATIENT: lambda note: note.patient is not None,
    Detail.DATE: lambda note: note.date is not None,
    Detail.METADATA: lambda note: len(note.meta),
    Detail.KEPT: lambda note: len(note.kept),
}


def all_but(*held: Detail) -> tuple[Detail, ...]:
    """The losses of a format that holds only these. A new kind of detail then counts as lost."""
    return tuple(detail for detail in Detail if detail not in held)


def left_out(kind: str, format_name: str) -> str:
    return f"{kind} left out, as {format_name} has no place for them"


def still_known(known: Known, lost: Collection[Detail]) -> Known:
    """A file with no place for relations must not say that its annotator looked and found none."""
    attributes = (
        name
        for name in known.attributes
        if (Detail.ASSERTION if name == ASSERTION else Detail.ATTRIBUTE) not in lost
    )
    relations = frozenset() if Detail.RELATION in lost else known.relations
    return Known(known.labels, frozenset(attributes), relations)
