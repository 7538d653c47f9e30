"""The value of one attribute, of a span or a relation that has been taken."""

from collections.abc import Hashable

from cner_desktop.project.records.annotation_rows import attribute_columns
from cner_desktop.project.review.recording import Recorder
from cner_desktop.project.review.review import Origin
from cner_desktop.project.storage import tables
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.project.team.disputes.dispute import Answer, Dispute, Row
from cner_model import Entity, Relation
from cner_model.annotations.consensus import UNSET
from cner_model.annotations.entities import with_value
from cner_model.annotations.schemes import FLAG, UNDECIDED, Attribute


class AttributeDispute(Dispute):
    def __init__(self, note: Adjudication, subject: Entity | Relation, name: str) -> None:
        super().__init__(note, subject, *_spans_in(subject))
        self.attribute = note.scheme.attribute(name) or Attribute(name)

    @property
    def order(self) -> tuple[bool, int, int, str]:
        which = f"{self.subject.key} {self.attribute.name}"
        return isinstance(self.subject, Relation), self.place.start, 1, which

    @property
    def question(self) -> str:
        return f"What is the {self.attribute.name} of {self._named}?"

    @property
    def standing(self) -> Hashable | None:
        value = self.subject.attributes.get(self.attribute.name, UNSET)
        return None if value == UNDECIDED else value

    def record(self, record: Recorder, answer: Answer) -> None:
        old, value = self.subject, str(answer.meaning) or None
        new = old._replace(attributes=with_value(old.attributes, self.attribute.name, value))
        if isinstance(old, Relation):
            record.edit.delete_all(tables.relations, self.note.repeats_of(old))
        table = tables.relations if isinstance(old, Relation) else tables.entities
        record.edit.put(table, old.id, origin=Origin.MARKED, **attribute_columns(new))

    @property
    def _about(self) -> Hashable:
        type = self.subject.type if isinstance(self.subject, Relation) else None
        return "attribute", self.attribute.name, type, *map(self._wording, self.shown)

    @property
    def _named(self) -> str:
        words = " → ".join(map(self._quoted, self.shown))
        return f"{self.subject.type} {words}" if isinstance(self.subject, Relation) else words

    def _rows(self) -> list[Row]:
        comparison, subject = self.note.comparison, self.subject
        said = comparison.values_given(subject).get(self.attribute.name, {})
        theirs = (
            comparison.counterparts(subject)
            if isinstance(subject, Entity)
            else comparison.relation_counterparts(subject)
        )
        rows = []
        for who in self.note.people:
            marks = _spans_in(theirs[who]) if who in theirs else ()
            if who in said:
                rows.append(Row(who, self._answer(said[who]), marks))
            else:
                rows.append(Row(who, None, marks, "gave none" if marks else "did not mark it"))
        return rows

    def _other_answers(self) -> list[Answer]:
        attribute = self.attribute
        values = (
            attribute.values if self.note.comparison.takes(self.subject, attribute.name) else ()
        )
        may_be_unset = not (attribute.default and values)
        return [self._answer(each) for each in (*values, *[UNSET] * may_be_unset)]

    def _answer(self, value: str) -> Answer:
        name = self.attribute.name
        if value == UNSET:
            return Answer(value, "not set", f"Leave {name} unset on {self._named}")
        if value == FLAG:
            return Answer(value, name, f"Set {name} on {self._named}")
        title = " ".join(self.attribute.title(value).split())
        return Answer(value, title, f"The {name} of {self._named} is {title}")


def _spans_in(subject: Entity | Relation) -> tuple[Entity, ...]:
    return (subject,) if isinstance(subject, Entity) else (subject.source, subject.target)
