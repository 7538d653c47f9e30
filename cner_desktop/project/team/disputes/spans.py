"""Which words are marked at a place, with which label and codes."""

from collections.abc import Container, Hashable, Iterable
from functools import cached_property

from cner_desktop.project.review.recording import Recorder
from cner_desktop.project.review.review import Origin
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.project.team.disputes.dispute import Answer, Dispute, Row, folded, undecided
from cner_model import Entity, Relation
from cner_model.annotations.entities import Key
from cner_model.annotations.schemes import Attribute


class SpanDispute(Dispute):
    def __init__(
        self, note: Adjudication, rivals: tuple[Entity, ...], *, near: list[Entity]
    ) -> None:
        """`near` holds at least the note's marks that touch the rivals."""
        self._rivals = {each.key: each for each in rivals}
        self._marks = [
            mark
            for mark in near
            if mark.key in self._rivals
            or (mark.key not in note.claims and any(map(mark.overlaps, rivals)))
        ]
        self._open = [mark for mark in self._marks if not mark.is_confirmed]
        super().__init__(note, (self._open or self._marks or rivals)[0], *rivals)
        self._whole = Entity(self.place.start, self.place.end, "")

    @property
    def order(self) -> tuple[bool, int, int, str]:
        return False, self.place.start, 0, str(min(self._rivals))

    @property
    def question(self) -> str:
        return f"What is marked in {self._quoted(self._whole)}?"

    @property
    def standing(self) -> Hashable | None:
        return None if self._open else self._answer(self._marks).meaning

    @property
    def is_untouched(self) -> bool:
        return len(self._open) == len(self._marks) == len(self._rivals)

    def leaves_a_dispute(self, answer: Answer) -> bool:
        return any(map(undecided, self._spans_of(answer)))

    def record(self, record: Recorder, answer: Answer) -> None:
        wanted = {each.key: each for each in self._spans_of(answer)}
        taken = {mark.key: mark for mark in self._marks if mark.is_confirmed}
        for key, mark in (self._rivals | taken).items():
            if key not in wanted:
                record.drop(mark)
            elif key in taken and mark.codes != wanted[key].codes:
                record.replace(mark, mark._replace(codes=wanted[key].codes))
        record.confirm(wanted.values(), Origin.ACCEPTED)
        if links := self._linked_by_all(wanted.keys() - taken.keys()):
            record.add_relations(links, Origin.ACCEPTED)

    def _linked_by_all(self, keys: Container[Key]) -> list[Relation]:
        """The relations that were open only because people gave one of these ends other edges."""
        note = self.note
        return [
            link
            for link in note.open_relations
            for end, other in ((link.source, link.target), (link.target, link.source))
            if end.key in keys
            and other.is_confirmed
            and other not in self._marks
            and len(note.comparison.relation_counterparts(link)) == len(note.people)
        ]

    @property
    def _about(self) -> Hashable:
        return "span", self._wording(self._whole)

    def _rows(self) -> list[Row]:
        return [
            Row(who, self._answer(spans), spans, self._remark_on(who))
            for who, spans in self._offered_by.items()
        ]

    def _other_answers(self) -> list[Answer]:
        return [self._answer(())]

    @cached_property
    def _offered_by(self) -> dict[str, tuple[Entity, ...]]:
        """By person: their spans, with the attributes that are on offer and their own codes."""
        claims = self.note.claims
        return {
            who: tuple(
                _coded_as(claims[key][who], span)
                for key, span in self._rivals.items()
                if who in claims[key]
            )
            for who in self.note.people
        }

    def _spans_of(self, answer: Answer) -> tuple[Entity, ...]:
        return next(
            (r.marks for r in self.rows if r.answer and r.answer.meaning == answer.meaning), ()
        )

    def _answer(self, spans: Iterable[Entity]) -> Answer:
        text, meaning, words, rules = self.note.text, [], [], []
        for span in spans:
            codes = sorted(f"{code.system} {code.code}" for code in span.codes)
            before = folded(text[self.place.start : span.start])
            meaning.append((before, *self._wording(span), *codes))
            words.append(" ".join([self._label(span), self._quoted(span), *codes]))
            rules.append(" ".join([self._quoted(span), "as", self._label(span), *codes]))
        whole = self._quoted(self._whole)
        if not meaning:
            return Answer((), "not marked", f"Do not mark {whole}")
        is_whole = len(rules) == 1 and rules[0].startswith(whole)
        rule = f"{'Mark' if is_whole else f'In {whole}, mark'} {' and '.join(rules)}"
        return Answer(tuple(meaning), ", ".join(words), rule)

    def _remark_on(self, who: str) -> str:
        """Their attributes, or why they marked nothing."""
        note = self.note
        if theirs := [note.claims[span.key][who] for span in self._offered_by[who]]:
            return ", ".join(
                (note.scheme.attribute(name) or Attribute(name)).title(value)
                for span in theirs
                for name, value in sorted(span.attributes.items())
            )
        known = note.comparison.versions[who].known
        lacked = known and known.labels.isdisjoint(map(self._label, self._rivals.values()))
        return "finished before the label existed" if lacked else ""


def _coded_as(theirs: Entity, offered: Entity) -> Entity:
    """One who gives no code of a terminology says nothing against one who does."""
    systems = {code.system for code in theirs.codes}
    others = (code for code in offered.codes if code.system not in systems)
    return offered._replace(codes=(*theirs.codes, *others))
