"""annotation.conf as a scheme. Its event types are labels, as their triggers are entities."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from cner_desktop.formats.annotations.brat.lines import USUAL_ROLES, split
from cner_desktop.formats.annotations.common.attributes import assertion_meant
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source
from cner_model.annotations.built_in import assertion_on
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.schemes import (
    FLAG,
    MOST_LABELS,
    Attribute,
    Label,
    RelationType,
    Scheme,
)

FILE_NAME = "annotation.conf"
SECTIONS = ("entities", "relations", "events", "attributes")
# Our comments, each before a list of attributes, which say what brat's syntax cannot.
FREE_TEXT = "# Free text:"
AS_SPELT = "# Read as spelt:"

_SECTION = re.compile(r"\[(.*)\]")
_MACRO = re.compile(r"(<[^<>\s]+>)\s*=(.*)")
_MACRO_USE = re.compile(r"<[^<>\s]+>")
# Macros that use each other can double a line with each one.
_LONGEST_LINE = 200_000
_LONGEST_FILE = 5_000_000
_MOST_LINES = 20_000


class Conf(NamedTuple):
    scheme: Scheme | None = None
    # Attributes to take as they are, though they look like another tool's assertion.
    as_spelt: frozenset[str] = frozenset()


class _Entry(NamedTuple):
    name: str
    depth: int
    # Marked with "!": a heading in the hierarchy, which nothing can be labelled as.
    is_heading: bool
    arguments: dict[str, list[str]]


def read_conf(source: Source, report: Report) -> Conf:
    lines = [line for line, _ in split(source.text())]
    sections = _sections(lines, source, report)
    for section, entries in sections.items():
        if len({each.name for each in entries}) > MOST_LABELS:
            raise FormatError(f"its [{section}] pass the limit of {MOST_LABELS} in a scheme.")
    kinds = _kinds_of_span(sections)
    if not (labels := kinds["<ANY>"]):
        return Conf()
    relations = Scheme().widened(Scheme(relations=tuple(_relations(sections["relations"], kinds))))
    types = [each.name for each in relations.relations]
    free, own = (_listed(lines, comment) for comment in (FREE_TEXT, AS_SPELT))
    attributes = tuple(
        each
        for entry in sections["attributes"]
        for each in _as_ours(_attribute(entry, kinds, types, free), own)
    )
    return Conf(relations.widened(Scheme(tuple(map(Label, labels)), attributes)), own)


def _listed(lines: Iterable[str], comment: str) -> frozenset[str]:
    lists = (line.removeprefix(comment) for line in lines if line.startswith(comment))
    return frozenset(name for names in lists for name in names.split())


def _sections(lines: Iterable[str], source: Source, report: Report) -> dict[str, list[_Entry]]:
    sections: dict[str, list[_Entry]] = {name: [] for name in SECTIONS}
    macros: dict[str, str] = {}
    section, room = "", _LONGEST_FILE
    for number, line in enumerate(lines, 1):
        bare = line.strip()
        if not bare.strip("-") or bare.startswith("#"):
            continue
        room -= (
            length := len(line) + sum(len(macros.get(m, "")) for m in _MACRO_USE.findall(line))
        )
        if length > _LONGEST_LINE or room < 0 or number > _MOST_LINES:
            raise FormatError(f"at line {number}, it grows too large to be a scheme.")
        if heading := _SECTION.fullmatch(bare):
            section = heading[1].strip().lower()
        elif macro := _MACRO.fullmatch(bare):
            macros[macro[1]] = _expanded(macro[2].strip(), macros)
        elif section in sections and (entry := _entry(_expanded(line, macros))):
            sections[section].append(entry)
        else:
            report.notice(f"Lines of {FILE_NAME} not understood", f"{source}, line {number}")
    return sections


def _expanded(line: str, macros: Mapping[str, str]) -> str:
    return _MACRO_USE.sub(lambda use: macros.get(use[0], use[0]), line)


def _entry(line: str) -> _Entry | None:
    terms, *rest = line.split(None, 1) or [""]
    name, arguments = terms.partition("|")[0], {}
    for argument in filter(str.strip, "".join(rest).split(",")):
        role, colon, types = argument.strip().partition(":")
        if not colon:
            return None
        arguments[role] = [" ".join(each.split()) for each in types.split("|") if each.strip()]
    if not (bare := name.lstrip("!")) or not bare.isprintable():
        return None
    return _Entry(bare, len(line) - len(line.lstrip()), bare != name, arguments)


def _kinds_of_span(sections: Mapping[str, Sequence[_Entry]]) -> dict[str, list[str]]:
    """The labels that each name in an argument stands for. A heading stands for those under it."""
    kinds: dict[str, dict[str, None]] = defaultdict(dict)
    for section, whole in (("entities", "<ENTITY>"), ("events", "<EVENT>")):
        headings: dict[str, int] = {}
        for entry in sections[section]:
            headings = {name: depth for name, depth in headings.items() if depth < entry.depth}
            if entry.is_heading:
                headings[entry.name] = entry.depth
            else:
                for name in (entry.name, whole, "<ANY>", *headings):
                    kinds[name][entry.name] = None
    return defaultdict(list, {name: list(labels) for name, labels in kinds.items()})


def _meant(names: Iterable[str], kinds: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    once = dict.fromkeys(names)
    return tuple(dict.fromkeys(each for name in once for each in kinds.get(name, ())))


def _relations(
    entries: Iterable[_Entry], kinds: Mapping[str, Sequence[str]]
) -> Iterator[RelationType]:
    for name, _, is_heading, arguments in entries:
        roles = [role for role in arguments if not role.startswith("<")]
        # The other two say which spans may overlap.
        if len(roles) == 2 and not is_heading and name not in ("<OVERLAP>", "ENTITY-NESTING"):
            ends = USUAL_ROLES if set(roles) == set(USUAL_ROLES) else roles
            yield RelationType(name, *(_meant(arguments[role], kinds) for role in ends))


def _attribute(
    entry: _Entry, kinds: Mapping[str, Sequence[str]], types: Sequence[str], free: frozenset[str]
) -> Attribute:
    takers = entry.arguments.get("Arg", [])
    values = tuple(dict.fromkeys(entry.arguments.get("Value") or [FLAG]))
    default = next((each for each in entry.arguments.get("<DEFAULT>", ()) if each in values), None)
    return Attribute(
        entry.name,
        () if entry.name in free else values,
        free_text=entry.name in free,
        default=default,
        labels=_meant(takers, kinds),
        relations=tuple(each for each in types if each in takers or "<RELATION>" in takers),
    )


def _as_ours(attribute: Attribute, own: frozenset[str]) -> Iterator[Attribute]:
    """The values that are read as an assertion go to that attribute, and the rest stay."""
    meant = {value: assertion_meant(attribute.name, value, own) for value in attribute.values}
    if not (attribute.labels and any(meant.values())):
        yield attribute
        return
    asserted = Attribute(ASSERTION, tuple(filter(None, meant.values())))
    yield assertion_on(attribute.labels).widened(asserted)
    rest = tuple(value for value, assertion in meant.items() if not assertion)
    if attribute.relations:
        yield replace(attribute, labels=attribute.labels if rest else ())
    elif rest:
        default = attribute.default if attribute.default in rest else None
        yield replace(attribute, values=rest, default=default)
