"""Writes a note as brat, by revising the .ann that it came from. Most notes start from none."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from cner_desktop.formats.annotations.brat.attribute_lines import (
    ASSERTION_NAME,
    Said,
    line_name,
    said_of_entity,
    said_of_relation,
)
from cner_desktop.formats.annotations.brat.lines import USUAL_ROLES, Argument, Kind, Line
from cner_desktop.formats.annotations.brat.matching import matched_relations, matched_spans
from cner_desktop.formats.annotations.brat.revision import Revision
from cner_desktop.formats.annotations.brat.settings import kept_roles
from cner_desktop.formats.annotations.brat.standoff import (
    KEPT_AS,
    RelationGroup,
    SpanGroup,
    Standoff,
)
from cner_desktop.formats.annotations.common.attributes import is_taken_for_another
from cner_desktop.formats.annotations.common.offsets import Counting, Ruler
from cner_desktop.formats.annotations.common.spelling import underscored, without_spaces
from cner_desktop.formats.intake.checking import BREAKS, joined
from cner_desktop.formats.io.report import Report
from cner_model import Document, Entity
from cner_model.annotations.entities import ASSERTION, Code, Key, Relation, trim
from cner_model.annotations.schemes import FLAG, Scheme

_ONE_LINE = re.compile(f"[^{BREAKS}]+")


def render(note: Document, report: Report) -> dict[str, str]:
    if note.entities is None:
        return {".txt": note.text}
    writer = _Writer(note, report)
    # brat counts a byte-order mark, so offsets that do are right only with one.
    mark = "\ufeff" * (Counting.WITH_MARK in writer.standoff.counting)
    return {".txt": mark + note.text, ".ann": writer.written(report)}


def current_file(note: Document, report: Report) -> str:
    """The .ann that an export would have. How it spells names is nothing to another format."""
    return _Writer(note, Report()).written(report)


class _Writer:
    def __init__(self, note: Document, report: Report) -> None:
        self._note, self._report = note, report
        content = note.kept.get(KEPT_AS, "")
        self.standoff = Standoff.kept_with(note)
        # New lines count as the kept ones do, or no one counting would fit the file.
        self._ruler = Ruler(note.text, self.standoff.counting)
        annotations: list[Entity | Relation] = [*(note.entities or ()), *note.relations]
        self._revision = Revision(content, self.standoff, (each.id or "" for each in annotations))
        self._spans: dict[Key, SpanGroup] = {}
        # The id by which a new line refers to each entity.
        self._names: dict[Key, str] = {}
        self._roles = kept_roles(note.kept) | {
            type: tuple(end.role for end in group.lines[0].ends)
            for (_, _, type), group in self.standoff.relations.items()
        }
        declared = note.scheme.attributes if note.scheme else ()
        used = Scheme.used_by(note.entities or (), note.relations).attributes
        # Those for which "true" is one value among others, and so must be written out.
        self._valued = {each.name for each in (*used, *declared) if each.values != (FLAG,)}
        pairs = {pair for entity in note.entities or () for pair in entity.attributes.items()}
        pairs |= {(each.name, value) for each in declared if each.labels for value in each.values}
        # Those that look like another tool's name for an assertion, but are not.
        self._own = {line_name(pair[0]) for pair in pairs if is_taken_for_another([pair])}

    def written(self, report: Report) -> str:
        """`report` is told what became of the kept lines."""
        note, standoff, revision = self._note, self.standoff, self._revision
        spans = matched_spans(note, standoff)
        for entity in note.entities or ():
            self._write_entity(entity, spans.get(entity))
        relations = matched_relations(note, standoff, self._spans)
        for relation in note.relations:
            self._write_relation(relation, relations.get(relation))
        staying = {*spans.values(), *relations.values()}
        for group in (*standoff.spans.values(), *standoff.relations.values()):
            if group not in staying:
                revision.remove(group.lines)
        content = revision.written()
        for what, count in revision.notices.items():
            report.notice(what, note.id, count=count)
        return content

    def _write_entity(self, entity: Entity, group: SpanGroup | None) -> None:
        if group is None:
            line = self._placed(Line(Kind.SPAN, type=self._label(entity)), entity)
            name, group = self._revision.add(line, "T", entity.id), SpanGroup(entity=entity)
        else:
            self._revise_span(entity, group)
            self._spans[entity.key] = group
            # brat lets only an event refer to a trigger.
            events = (each for each in group.events if self.standoff.by_id[each.id] is each)
            name = next(events, group.lines[0]).id
        self._names[entity.key] = name
        said = said_of_entity(group.attributes, self._read_as_spelt(entity, group.attributes))
        self._write_attributes(entity.attributes, name, said)
        self._write_codes(entity.codes, name, group.codes)

    def _read_as_spelt(self, entity: Entity, lines: Sequence[Line]) -> set[str]:
        """Our own names, less one that the entity shows to have been read as its assertion."""
        if not lines or not self._own:
            return set()
        first, value = said_of_entity(lines, ()).get(ASSERTION, [(lines[0], "")])[0]
        was_converted = value == entity.assertion and not any(
            name != ASSERTION and line_name(name) == first.type for name in entity.attributes
        )
        return self._own - {first.type} if was_converted else self._own

    def _revise_span(self, entity: Entity, group: SpanGroup) -> None:
        is_moved = joined(entity, self._note.text).fragments != group.entity.fragments
        is_relabelled = not _is_same(entity.label, group.entity.label)
        for line in (*group.lines, *group.events):
            if is_relabelled:
                line = line._replace(type=self._label(entity))
            if is_moved and line.kind is Kind.SPAN:
                line = self._placed(line, entity)
            self._revision.change(line)

    def _placed(self, line: Line, entity: Entity) -> Line:
        text, theirs = self._note.text, self._ruler.theirs
        stretches = (
            each for edges in entity.fragments for each in _ONE_LINE.finditer(text, *edges)
        )
        pieces = [edges for each in stretches if (edges := trim(text, *each.span()))]
        return line._replace(
            value=";".join(f"{theirs(start)} {theirs(end)}" for start, end in pieces),
            tail="\t" + " ".join(text[start:end] for start, end in pieces),
        )

    def _write_relation(self, relation: Relation, group: RelationGroup | None) -> None:
        keys = relation.source.key, relation.target.key
        if group is None:
            type = self._spelt(relation.type)
            roles = self._roles.get(type, USUAL_ROLES)
            ends = tuple(map(Argument, (self._names[key] for key in keys), roles))
            name = self._revision.add(Line(Kind.RELATION, "", type, ends), "R", relation.id)
            self._write_attributes(relation.attributes, name, {})
            return
        for line in group.lines:
            if not _is_same(line.type, relation.type):
                line = line._replace(type=self._spelt(relation.type))
            ends = tuple(
                end if self._spans.get(key) is was else end._replace(id=self._names[key])
                for end, key, was in zip(line.ends, keys, (group.source, group.target), strict=True)
            )
            if keys[0] == keys[1] and ends != line.ends:
                # Two events of one trigger would not be read as a relation.
                ends = tuple(end._replace(id=self._names[keys[0]]) for end in ends)
            self._revision.change(line if ends == line.ends else line._replace(arguments=ends))
        self._write_attributes(
            relation.attributes, group.lines[0].id, said_of_relation(group.attributes)
        )

    def _write_attributes(self, attributes: Mapping[str, str], owner: str, kept: Said) -> None:
        for name, value in attributes.items():
            said = kept.pop(underscored(name), [])
            if said and _is_same(said[0][1], value):
                continue
            type = ASSERTION_NAME if name == ASSERTION else self._spelt(name)
            is_binary = value == FLAG and name not in self._valued
            spelt = "" if is_binary else self._spelt(value)
            if not said:
                self._revision.add(Line(Kind.ATTRIBUTE, "", type, (Argument(owner),), spelt), "A")
            for line, was in said:
                # Further values stay, but a second assertion would contradict the new one.
                if was == said[0][1] or name == ASSERTION:
                    is_named_so = line.type.lower() == type.lower()
                    self._revision.change(
                        line._replace(type=line.type if is_named_so else type, value=spelt)
                    )
        self._revision.remove(line for said in kept.values() for line, _ in said)

    def _write_codes(self, codes: Sequence[Code], owner: str, lines: Sequence[Line]) -> None:
        wanted = dict.fromkeys(map(_as_written, codes))
        kept = {_as_written(line.code) for line in lines}
        stale = [line for line in lines if _as_written(line.code) not in wanted]
        for line, new in zip_longest(stale, [each for each in wanted if each not in kept]):
            if new is None:
                self._revision.remove([line])
            elif line is None:
                self._revision.add(Line(Kind.CODE, "", "Reference", (Argument(owner),), *new), "N")
            else:
                self._revision.change(line._replace(value=new[0], tail=new[1]))

    def _label(self, entity: Entity) -> str:
        return without_spaces(entity.label, self._report)

    def _spelt(self, name: str) -> str:
        spelt = underscored(name)
        self._report.notice("Names and values with _ for their spaces", spelt, count=spelt != name)
        return spelt


def _is_same(first: str, second: str) -> bool:
    return underscored(first) == underscored(second)


def _as_written(code: Code) -> tuple[str, str]:
    """A normalisation's value and tail."""
    return underscored(f"{code.system}:{code.code}"), "\t" + " ".join(code.name.split())
