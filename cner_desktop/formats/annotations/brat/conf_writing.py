"""An export's .conf files: those that its notes came with, or else one made from its scheme."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cner_desktop.formats.annotations.brat.attribute_lines import line_name
from cner_desktop.formats.annotations.brat.conf_syntax import (
    AS_SPELT,
    FILE_NAME,
    FREE_TEXT,
    NOTHING,
    SECTIONS,
    ConfFile,
)
from cner_desktop.formats.annotations.brat.conf_widening import widened
from cner_desktop.formats.annotations.brat.lines import USUAL_ROLES, Kind, Line, parsed, roles_in
from cner_desktop.formats.annotations.brat.settings import FILE_NAMES, key_of
from cner_desktop.formats.annotations.brat.standoff import KEPT_ROLES
from cner_desktop.formats.annotations.common.attributes import is_taken_for_another
from cner_desktop.formats.annotations.common.kept import unpacked
from cner_desktop.formats.annotations.common.spelling import underscored
from cner_desktop.formats.base import Export
from cner_model.annotations.schemes import FLAG, Attribute, Scheme

_ANY_OVERLAP = "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>"
_EQUIVALENCE = "<REL-TYPE>:symmetric-transitive"
# What would part a name, or make a comment, a macro, a section or a rule of its line.
_SYNTAX = re.compile(r"[\s,|]|^[#!<\[]|^-(?=-*$)")
# Dictionaries serve as ordered sets.
_Names = dict[str, None]


def render(export: Export) -> dict[str, str]:
    uses, roles = _Uses(), roles_in("\n".join(export.kept.get(KEPT_ROLES, ())))
    for path in sorted(export.folder.glob("*.ann")):
        uses.add(list(parsed(path.read_bytes().decode(), roles)))
    files = {}
    for name in FILE_NAMES:
        if kept := export.kept.get(key_of(name)):
            with export.report.guard(f"The kept {name}"):
                files[name] = _as_one(name, [*map(unpacked, kept)], uses, export)
    if FILE_NAME not in files:
        uses.add_scheme(export.scheme)
        files[FILE_NAME] = _conf(uses, [_ANY_OVERLAP, *_relations(uses)], export.scheme)
    return files


def _as_one(name: str, texts: Sequence[str], uses: "_Uses", export: Export) -> str:
    if name != FILE_NAME:
        what = "Settings files left out, as an earlier note has another of that name"
        export.report.notice(what, name, count=len(texts) - 1)
        return texts[0]
    conf, *others = map(ConfFile, texts)
    for other in others:
        conf = widened(conf, other, with_counts=True)
    declared = {each.name for each in conf.sections["attributes"]}
    used = tuple(each for each in export.scheme.attributes if line_name(each.name) in uses.takers)
    new = (Attribute(a.name, a.values) for a in used if line_name(a.name) not in declared)
    uses.add_scheme(Scheme(attributes=tuple(new)))
    needed = ConfFile(_conf(uses, _links(uses), Scheme(attributes=used)))
    text = widened(conf, needed, with_counts=False).revised((), {})
    what = "Settings files widened, to allow all that the notes have"
    export.report.notice(what, name, count=text != texts[0])
    return text


def _conf(uses: "_Uses", relations: Iterable[str], scheme: Scheme) -> str:
    sections = map(_name, uses.entities), relations, _events(uses), _attributes(uses, scheme)
    blocks = ([f"[{name}]", *lines, ""] for name, lines in zip(SECTIONS, sections, strict=True))
    return "\n".join("\n".join(block) for block in blocks)


class _Uses:
    """The types that an export's lines have, with the types that each refers to."""

    def __init__(self) -> None:
        self.entities: _Names = {}
        # By type, and then by role.
        self.events: dict[str, dict[str, _Names]] = {}
        # By type and the names of its two roles.
        self.relations: dict[tuple[str, ...], tuple[_Names, _Names]] = defaultdict(lambda: ({}, {}))
        self.equivalences: dict[str, _Names] = defaultdict(dict)
        # The same two, as narrowly as the lines have them: by source too, and line by line.
        self.links: dict[tuple[str, ...], _Names] = defaultdict(dict)
        self.sets: dict[tuple[str, ...], None] = {}
        self.takers: dict[str, _Names] = defaultdict(dict)
        self.values: dict[str, _Names] = defaultdict(dict)

    def add(self, lines: list[Line]) -> None:
        types = {line.id: line.type for line in reversed(lines) if line.type}
        triggers = {line.target for line in lines if line.kind is Kind.EVENT}
        for line in lines:
            referred = [(each.role, types[each.id]) for each in line.ends if each.id in types]
            if line.kind is Kind.SPAN and line.id not in triggers:
                self.entities[underscored(line.type)] = None
            elif line.kind is Kind.EVENT:
                roles = self.events.setdefault(line.type, defaultdict(dict))
                for each in line.arguments[1:]:
                    # Theme2 is a second Theme.
                    filling = roles[each.role.rstrip("0123456789") or each.role]
                    filling |= dict.fromkeys([types[each.id]] if each.id in types else [])
            elif line.kind is Kind.RELATION and len(referred) == len(line.arguments) == 2:
                (first, source), (second, target) = referred
                sources, targets = self.relations[line.type, first, second]
                sources[source] = targets[target] = None
                self.links[line.type, first, second, source][target] = None
            elif line.kind is Kind.EQUIVALENCE:
                members = dict.fromkeys(type for _, type in referred)
                self.equivalences[line.type] |= members
                self.sets[line.type, *sorted(members)] = None
            elif line.kind is Kind.ATTRIBUTE:
                self.takers[line.type] |= dict.fromkeys(type for _, type in referred)
                self.values[line.type] |= dict.fromkeys([line.value] if line.value else [])

    def add_scheme(self, scheme: Scheme) -> None:
        labels = (name for name in _spelt(scheme.label_names) if name not in self.events)
        self.entities = dict.fromkeys(labels) | self.entities
        for kind in scheme.relations:
            name = underscored(kind.name)
            keys = [key for key in self.relations if key[0] == name]
            if name in self.equivalences and not keys:
                self.equivalences[name] |= _spelt(kind.sources + kind.targets)
                continue
            for key in keys or [(name, *USUAL_ROLES)]:
                sources, targets = self.relations[key]
                self.relations[key] = _spelt(kind.sources) | sources, _spelt(kind.targets) | targets
        for each in scheme.attributes:
            name = line_name(each.name)
            self.takers[name] = _spelt(each.labels + each.relations) | self.takers[name]
            if each.values != (FLAG,):
                self.values[name] = _spelt(each.values) | self.values[name]


def _relations(uses: _Uses) -> Iterator[str]:
    for (type, *roles), ends in uses.relations.items():
        yield _entry(
            type, [f"{_name(r)}:{_any_of(end)}" for r, end in zip(roles, ends, strict=True)]
        )
    for type, members in uses.equivalences.items():
        yield _equivalence(type, members)


def _links(uses: _Uses) -> Iterator[str]:
    """No pair of types but those that a line has."""
    for (type, first, second, source), targets in uses.links.items():
        yield _entry(
            type, [f"{_name(first)}:{_name(source)}", f"{_name(second)}:{_any_of(targets)}"]
        )
    for type, *members in uses.sets:
        yield _equivalence(type, members)


def _equivalence(type: str, members: Iterable[str]) -> str:
    return _entry(type, [*(f"{role}:{_any_of(members)}" for role in USUAL_ROLES), _EQUIVALENCE])


def _events(uses: _Uses) -> Iterator[str]:
    """Each role may be filled any number of times, as a correction may have emptied it."""
    for type, roles in uses.events.items():
        yield _entry(type, [f"{_name(role)}*:{_any_of(types)}" for role, types in roles.items()])


def _attributes(uses: _Uses, scheme: Scheme) -> Iterator[str]:
    declared = {line_name(each.name): each for each in scheme.attributes}
    free = [name for name, each in declared.items() if each.free_text]
    own = [
        name
        for name, each in declared.items()
        if each.labels
        and is_taken_for_another(
            (each.name, value) for value in (uses.values[name] if each.free_text else each.values)
        )
    ]
    for comment, names in ((FREE_TEXT, free), (AS_SPELT, own)):
        if names:
            yield " ".join([comment, *names])
    for name, takers in uses.takers.items():
        arguments = [f"Arg:{_any_of(takers)}"]
        if values := uses.values[name]:
            arguments.append(f"Value:{_any_of(values)}")
        if name in declared and (default := declared[name].default) and values:
            arguments.append(f"<DEFAULT>:{_name(default)}")
        yield _entry(name, arguments)


def _entry(type: str, arguments: list[str]) -> str:
    return f"{_name(type)}\t{', '.join(arguments)}".rstrip()


def _any_of(names: Iterable[str]) -> str:
    return "|".join(dict.fromkeys(map(_name, names))) or NOTHING


def _spelt(names: Iterable[str]) -> _Names:
    return dict.fromkeys(map(underscored, names))


def _name(name: str) -> str:
    return _SYNTAX.sub("_", name)
