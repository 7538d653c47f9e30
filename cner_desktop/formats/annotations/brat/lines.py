"""The syntax of an .ann file's lines."""

import re
from collections.abc import Collection, Iterator
from enum import StrEnum
from typing import NamedTuple

from cner_model.annotations.entities import Code, Range

_LINE = re.compile(r"(?!\Z)([^\r\n]*)(\r\n|\r|\n|\Z)")
_OFFSETS = r"\d{1,9} +\d{1,9}(?: *; *\d{1,9} +\d{1,9})*"
# Where tabs part the fields, a label may have spaces, as some converters write it.
_SPAN_WITH_TABS = re.compile(rf"(T\S*)\t(\S[^\t]{{0,500}}?) ({_OFFSETS})( *\t.*)")
_SPAN = re.compile(rf"\s*(T\S*)\s+(\S+) +({_OFFSETS})(\s.*|)")
_WITH_ID = re.compile(r"\S+\t")
# A system may be an address, and a code may have a colon of its own.
_CODE = re.compile(r"(\S+?):(?!//)(\S+)")
USUAL_ROLES = ("Arg1", "Arg2")
# A relation type, and then the roles of its source and its target.
Roles = tuple[str, ...]


class Kind(StrEnum):
    SPAN = "Spans"
    EVENT = "Events"
    RELATION = "Relations"
    EQUIVALENCE = "Equivalences"
    ATTRIBUTE = "Attributes"
    CODE = "Normalisations"
    NOTE = "Comments"
    # In brat's shape, but of a kind that we do not know.
    UNKNOWN = "Other lines"
    DAMAGED = "Unreadable lines"
    BLANK = "Blank lines"


class Argument(NamedTuple):
    id: str
    role: str = ""

    def __str__(self) -> str:
        return f"{self.role}:{self.id}" if self.role else self.id


class Line(NamedTuple):
    kind: Kind
    id: str = ""
    type: str = ""
    # What it refers to. An event's first is its trigger.
    arguments: tuple[Argument, ...] = ()
    # A span's offsets, an attribute's value or a normalisation's code.
    value: str = ""
    # Trailing blanks, or a tab and free text.
    tail: str = ""
    # Its place in its file, from 1.
    number: int = 0
    # For a relation: the roles of its source and its target, if it has these.
    direction: tuple[str, ...] = USUAL_ROLES

    def __str__(self) -> str:
        words = [self.type, *map(str, self.arguments), self.value]
        if self.kind is Kind.EVENT:
            words[:2] = [f"{self.type}:{self.arguments[0].id}"]
        return f"{self.id}\t{' '.join(filter(None, words))}{self.tail}"

    @property
    def target(self) -> str:
        return self.arguments[0].id

    @property
    def fragments(self) -> list[Range]:
        numbers = [int(number) for number in self.value.replace(";", " ").split()]
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    @property
    def code(self) -> Code:
        system, code = _CODE.findall(self.value)[0]
        return Code(system, code, " ".join(self.tail.split()))

    @property
    def ends(self) -> tuple[Argument, ...]:
        """A relation's source, and then its target."""
        is_reversed = tuple(each.role for each in self.arguments[::-1]) == self.direction
        return self.arguments[::-1] if is_reversed else self.arguments


def split(content: str) -> list[tuple[str, str]]:
    """Each line, and its line end."""
    return _LINE.findall(content)


def parsed(content: str, declared: Collection[Roles] = ()) -> Iterator[Line]:
    for number, (raw, _) in enumerate(split(content), 1):
        line = _parsed(raw)._replace(number=number)
        if declared and line.kind is Kind.RELATION:
            roles = tuple(each.role for each in line.arguments)
            if (line.type, *roles) not in declared and (line.type, *roles[::-1]) in declared:
                line = line._replace(direction=roles[::-1])
        yield line


def roles_in(listed: str) -> set[Roles]:
    return {tuple(line.split()) for line in listed.splitlines()}


def _parsed(line: str) -> Line:
    if not line.strip():
        return Line(Kind.BLANK)
    if span := _SPAN_WITH_TABS.fullmatch(line) or _SPAN.fullmatch(line):
        return Line(Kind.SPAN, span[1], span[2].strip(), (), span[3], span[4])
    id, *words = line.split()
    body = line.lstrip()[len(id) :].lstrip()
    fields = body.partition("\t")[0].rstrip()
    # Some tools put a tab where brat has a space.
    readings = [(fields.split(), body[len(fields) :]), (words, line[len(line.rstrip()) :])]
    for each in readings[1:] if id[0] in "AM" else readings:
        if known := _of_known_kind(id, *each):
            return known
    # Any word of it may be an id.
    mentioned = tuple(Argument(word.rpartition(":")[2]) for word in fields.split()[1:])
    if id[0] == "#":
        return Line(Kind.NOTE, id)
    if _WITH_ID.match(line) and id[0] not in "TR":
        return Line(Kind.UNKNOWN, id, arguments=mentioned)
    return Line(Kind.DAMAGED, id, arguments=mentioned)


def _of_known_kind(id: str, words: list[str], tail: str) -> Line | None:
    match id[0], words:
        case "E", [_, *_] if arguments := _with_roles(words):
            return Line(Kind.EVENT, id, arguments[0].role, arguments, tail=tail)
        case "R", [type, _, _, *_] if arguments := _with_roles(words[1:]):
            return Line(Kind.RELATION, id, type, arguments, tail=tail)
        case "*", [type, _, *_]:
            return Line(Kind.EQUIVALENCE, id, type, tuple(map(Argument, words[1:])), tail=tail)
        case "A" | "M", [name, target, *value]:
            return Line(Kind.ATTRIBUTE, id, name, (Argument(target),), " ".join(value), tail)
        case "N", [type, target, code, *name] if _CODE.fullmatch(code):
            tail = f"\t{' '.join(name)}{tail}" if name else tail
            return Line(Kind.CODE, id, type, (Argument(target),), code, tail)
        case "#", [type, target, *_]:
            return Line(Kind.NOTE, id, type, (Argument(target),), tail=tail)
    return None


def _with_roles(words: list[str]) -> tuple[Argument, ...]:
    """Empty unless each word is ROLE:ID."""
    parts = [word.rpartition(":") for word in words]
    is_whole = all(role and id for role, _, id in parts)
    return tuple(Argument(id, role) for role, _, id in parts) if is_whole else ()
