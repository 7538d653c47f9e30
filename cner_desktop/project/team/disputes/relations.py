"""How two spans are linked: by which types of relation, and in which direction."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

from cner_desktop.project.review.recording import Recorder
from cner_desktop.project.review.review import Origin
from cner_desktop.project.storage import tables
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.project.team.disputes.dispute import Answer, Dispute, Row, undecided
from cner_model import Relation
from cner_model.annotations.entities import Key


def ends_of(link: Relation) -> tuple[Key, Key]:
    """In reading order, whichever way it points."""
    return min(link.source.key, link.target.key), max(link.source.key, link.target.key)


class RelationDispute(Dispute):
    def __init__(self, note: Adjudication, links: Sequence[Relation]) -> None:
        """With all the relations on show between one pair of ends."""
        self._links = links
        self._open = [each for each in links if not each.is_confirmed]
        first = (self._open or links)[0]
        ends = sorted((first.source, first.target), key=lambda end: end.key)
        super().__init__(note, first, *ends)

    @property
    def order(self) -> tuple[bool, int, int, str]:
        return True, self.place.start, 0, str([end.key for end in self.shown])

    @property
    def question(self) -> str:
        return f"How are {' and '.join(map(self._quoted, self.shown))} linked?"

    @property
    def standing(self) -> Hashable | None:
        return None if self._open else self._answer(self._links).meaning

    @property
    def is_untouched(self) -> bool:
        return len(self._open) == len(self._links) == len(self._claimed)

    def leaves_a_dispute(self, answer: Answer) -> bool:
        return any(map(undecided, self._links_of(answer)))

    def record(self, record: Recorder, answer: Answer) -> None:
        wanted = {each.key: each for each in self._links_of(answer)}
        for link in self._links:
            if link.key not in wanted:
                record.bar_relation(link)
                if link.is_confirmed:
                    ids = [link.id, *self.note.repeats_of(link)]
                    record.edit.delete_all(tables.relations, ids)
            elif link.is_confirmed:
                del wanted[link.key]
        record.add_relations(list(wanted.values()), Origin.ACCEPTED)

    @property
    def _about(self) -> Hashable:
        return "relation", *map(self._wording, self.shown)

    @cached_property
    def _claimed(self) -> list[tuple[Relation, set[str]]]:
        """Each relation that is on show or that anyone marked, with who did."""
        note = self.note
        claimed = {link.key: (link, set(note.makers_of(link))) for link in self._links}
        for who, link in note.comparison.relations_between(*self.shown):
            if link.key in claimed or link.key in note.relation_claims or note.permits(link):
                claimed.setdefault(link.key, (link, set()))[1].add(who)
        return list(claimed.values())

    def _rows(self) -> list[Row]:
        ends, rows = [self.note.comparison.counterparts(end) for end in self.shown], []
        for who in self.note.people:
            links = [link for link, makers in self._claimed if who in makers]
            marks = tuple(theirs[who] for theirs in ends if who in theirs)
            remark = "" if links or len(marks) == len(ends) else "did not mark both"
            rows.append(Row(who, self._answer(links), marks, remark))
        return rows

    def _other_answers(self) -> list[Answer]:
        return [self._answer(())]

    def _links_of(self, answer: Answer) -> list[Relation]:
        who = next(
            (r.person for r in self.rows if r.answer and r.answer.meaning == answer.meaning), None
        )
        return [link for link, makers in self._claimed if who in makers]

    def _answer(self, links: Iterable[Relation]) -> Answer:
        said = {
            (link.type, link.source.key == self.shown[0].key): (
                link.type,
                self._quoted(link.source),
                self._quoted(link.target),
            )
            for link in links
        }
        if not said:
            both = " and ".join(map(self._quoted, self.shown))
            return Answer(frozenset(), "not linked", f"Do not link {both}")
        words = ", ".join("{}: {} → {}".format(*each) for each in said.values())
        rule = " and ".join("{1} to {2} as {0}".format(*each) for each in said.values())
        return Answer(frozenset(said), words, f"Link {rule}")
