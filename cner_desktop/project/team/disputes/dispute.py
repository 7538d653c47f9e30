"""What every kind of dispute has: each person's answer, and a way to make one of them gold."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from cner_desktop.project.records.changes import Place
from cner_desktop.project.review.recording import Recorder, recording
from cner_desktop.project.team.adjudication import Adjudication
from cner_model import Entity, Relation
from cner_model.annotations.schemes import UNDECIDED

_LONGEST_QUOTE = 60


class Answer(NamedTuple):
    # Equal for the same answer to like disputes, whichever notes they are in.
    meaning: Hashable
    words: str
    # For the guide: what to do, in a sentence with no full stop.
    rule: str


class Row(NamedTuple):
    """What one person marked there."""

    person: str
    # None for one who says nothing of it, such as of the assertion of a span that they left out.
    answer: Answer | None
    marks: tuple[Entity, ...] = ()
    remark: str = ""


class Dispute(ABC):
    """Of the note as it stood when this was made. It may be decided, or never in doubt."""

    def __init__(self, note: Adjudication, subject: Entity | Relation, *shown: Entity) -> None:
        self.note = note
        # What to select in the text.
        self.subject = subject
        self.shown = shown
        self.place = Place(note.note_id, min(e.start for e in shown), max(e.end for e in shown))

    @property
    @abstractmethod
    def order(self) -> tuple[bool, int, int, str]:
        """Spans and their attributes in reading order, then relations. Unique in its note."""

    @property
    @abstractmethod
    def question(self) -> str: ...

    @property
    @abstractmethod
    def standing(self) -> Hashable | None:
        """The meaning of the gold version's answer, or None while it is open."""

    @property
    @abstractmethod
    def _about(self) -> Hashable:
        """Its words and its kind, whichever note it is in."""

    @abstractmethod
    def _rows(self) -> list[Row]: ...

    @abstractmethod
    def _other_answers(self) -> list[Answer]:
        """Those that the adjudicator may give, whether or not anyone did."""

    @abstractmethod
    def record(self, record: Recorder, answer: Answer) -> None:
        """Makes the gold version say this, whatever it said."""

    @property
    def is_untouched(self) -> bool:
        """Whether no part of it has been decided."""
        return self.standing is None

    def leaves_a_dispute(self, answer: Answer) -> bool:
        """Whether what the answer takes has an attribute that is still to be decided."""
        return False

    @cached_property
    def rows(self) -> list[Row]:
        return self._rows()

    @cached_property
    def given(self) -> dict[Hashable, Answer]:
        """The different answers that people gave, by meaning."""
        return {row.answer.meaning: row.answer for row in self.rows if row.answer}

    @property
    def unclaimed(self) -> list[Answer]:
        return [each for each in self._other_answers() if each.meaning not in self.given]

    @property
    def likeness(self) -> Hashable:
        """Equal for the same words with the same rival answers, whoever gave which."""
        return self._about, frozenset(self.given)

    def decide(self, answer: Answer) -> None:
        """One step of undo."""
        if answer.meaning != self.standing:
            at = self.subject if isinstance(self.subject, Entity) else self.subject.source
            with recording(self.note, "Decide a dispute", at) as record:
                self.record(record, answer)

    def _label(self, span: Entity) -> str:
        return self.note.labels[span.label].name

    def _quoted(self, span: Entity) -> str:
        words = " … ".join(
            " ".join(self.note.text[slice(*each)].split()) for each in span.fragments
        )
        return f"“{words[:_LONGEST_QUOTE]}{'…' * (len(words) > _LONGEST_QUOTE)}”"

    def _wording(self, span: Entity) -> tuple[str, str]:
        """Its label and its words, in any case or spacing."""
        return span.label, folded(span.words(self.note.text))


def folded(words: str) -> str:
    return " ".join(words.casefold().split())


def undecided(annotation: Entity | Relation) -> list[str]:
    """The names of its attributes that are in dispute."""
    return sorted(name for name, value in annotation.attributes.items() if value == UNDECIDED)
