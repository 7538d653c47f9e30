"""What an .ann file's lines come to: which of them make up each entity and each relation."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Self

from cner_desktop.formats.annotations.brat.attribute_lines import said_of_entity, said_of_relation
from cner_desktop.formats.annotations.brat.lines import Kind, Line, Roles, parsed, roles_in
from cner_desktop.formats.annotations.common.offsets import Statement, best_counting, verified
from cner_desktop.formats.intake.checking import fitted
from cner_desktop.formats.io.report import FormatError, Report
from cner_model import Document, Entity
from cner_model.annotations.entities import Key, trim

# The key of `Document.kept` that holds the .ann.
KEPT_AS = "brat"
# And the one that lists its relations' named roles, in the order that annotation.conf gave them.
KEPT_ROLES = "brat.roles"


@dataclass(eq=False, kw_only=True)
class Group:
    """The lines of one annotation. A file may state it more than once."""

    lines: list[Line] = field(default_factory=list)
    attributes: list[Line] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class SpanGroup(Group):
    # Its place and label, as a checked note has them.
    entity: Entity
    # Those that it triggers. Whatever refers to one of them belongs to the entity.
    events: list[Line] = field(default_factory=list)
    codes: list[Line] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class RelationGroup(Group):
    source: SpanGroup
    target: SpanGroup


class Standoff:
    def __init__(
        self, content: str, text: str, place: object, report: Report, roles: Collection[Roles]
    ) -> None:
        self._text, self._place, self._report = text, place, report
        self.lines = list(parsed(content, roles))
        # Of lines that share an id, the first is the one meant.
        self.by_id = {line.id: line for line in reversed(self.lines) if line.id}
        # The lines that are wrong about the text, or about each other.
        self.refused: set[Line] = set()
        # By id: each span in our offsets, before it is trimmed.
        self.stated: dict[str, Entity] = {}
        self.spans: dict[Key, SpanGroup] = {}
        self.relations: dict[tuple[SpanGroup, SpanGroup, str], RelationGroup] = {}
        self._groups: dict[str, Group] = {}

        for line in self._of_kind(Kind.DAMAGED):
            cause = "it is not a brat line, such as: T1  problem 11 21  chest pain"
            report.refuse(self._place_of(line), cause)
        statements = self._statements()
        self.counting = best_counting(text, statements.values())
        self._group_spans(statements)
        self._group_events()
        self._group_relations()
        self._group_details()

    @classmethod
    def kept_with(cls, note: Document) -> Self:
        roles = roles_in(note.kept.get(KEPT_ROLES, ""))
        return cls(note.kept.get(KEPT_AS, ""), note.text, note.id, Report(), roles)

    def group_named(self, id: str | None) -> Group | None:
        return self._groups.get(id or "")

    def only_kept(self, as_spelt: Collection[str] = ()) -> list[Line]:
        """The lines whose content no entity or relation holds."""
        held = set(self.refused)
        for group in (*self.spans.values(), *self.relations.values()):
            held.update(group.lines)
            if isinstance(group, SpanGroup):
                held.update(group.codes)
                said = said_of_entity(group.attributes, as_spelt)
            else:
                said = said_of_relation(group.attributes)
            for lines in said.values():
                held.update(line for line, value in lines if value == lines[0][1])
        return [line for line in self.lines if line.kind is not Kind.BLANK and line not in held]

    def _of_kind(self, kind: Kind) -> Iterator[Line]:
        return (line for line in self.lines if line.kind is kind)

    def _place_of(self, line: Line) -> str:
        return f"{self._place}, line {line.number}"

    def _refuse(self, line: Line, cause: str) -> None:
        self.refused.add(line)
        self._report.refuse(self._place_of(line), cause)

    def _join(self, line: Line, group: Group) -> None:
        if self.by_id[line.id] is line:
            self._groups[line.id] = group

    def _statements(self) -> dict[Line, Statement]:
        statements = {}
        for line in self._of_kind(Kind.SPAN):
            try:
                if self.by_id[line.id] is not line:
                    raise FormatError(f"an earlier span has the id {line.id}.")
                if not self._marks_no_words(line):
                    place, quote = self._place_of(line), line.tail.strip() or None
                    statement = Statement.of(place, line.fragments, line.type, quote, id=line.id)
                    statements[line] = statement
            except FormatError as error:
                self._refuse(line, str(error))
        return statements

    def _marks_no_words(self, line: Line) -> bool:
        """brat lets a span be a point or a space, which is no fault, but no entity either."""
        return line.tail.isspace() and all(
            start <= end <= len(self._text) and not trim(self._text, start, end)
            for start, end in line.fragments
        )

    def _group_spans(self, statements: dict[Line, Statement]) -> None:
        found = verified(self._text, statements, self._report)
        self.refused.update(statements.keys() - found.keys())
        for line, stated in found.items():
            try:
                entity = fitted(stated, self._text)
            except FormatError as error:
                self._refuse(line, str(error))
                continue
            self.stated[line.id] = stated
            group = self.spans.setdefault(entity.key, SpanGroup(entity=entity))
            group.lines.append(line)
            self._join(line, group)

    def _group_events(self) -> None:
        for line in self._of_kind(Kind.EVENT):
            group = self.group_named(line.target)
            if isinstance(group, SpanGroup) and line.target in self.stated:
                group.events.append(line)
                self._join(line, group)

    def _group_relations(self) -> None:
        for line in self._of_kind(Kind.RELATION):
            if missing := [end.id for end in line.ends if not self._is_sound(end.id)]:
                cause = f"its end, {missing[0]}, is not among the note's spans, or was refused."
                self._refuse(line, cause)
                continue
            match [self.group_named(end.id) for end in line.ends]:
                # A link between two events of one trigger does not relate that entity to itself.
                case [SpanGroup() as source, SpanGroup() as target] if (
                    source is not target or line.ends[0].id == line.ends[1].id
                ):
                    group = self.relations.setdefault(
                        (source, target, line.type), RelationGroup(source=source, target=target)
                    )
                    group.lines.append(line)
                    self._join(line, group)

    def _is_sound(self, id: str) -> bool:
        line = self.by_id.get(id)
        if line and line.kind is Kind.EVENT:
            line = self.by_id.get(line.target)
        return line is not None and line.kind is not Kind.DAMAGED and line not in self.refused

    def _group_details(self) -> None:
        for line in self._of_kind(Kind.ATTRIBUTE):
            if group := self.group_named(line.target):
                group.attributes.append(line)
        for line in self._of_kind(Kind.CODE):
            if isinstance(group := self.group_named(line.target), SpanGroup):
                group.codes.append(line)


def count_only_kept(note: Document) -> Counter[str]:
    return Counter(line.kind for line in Standoff.kept_with(note).only_kept())
