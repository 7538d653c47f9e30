"""The syntax of annotation.conf: sections of entries, with macros and headings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cner_desktop.formats.annotations.brat.lines import split
from cner_desktop.formats.io.report import FormatError

FILE_NAME = "annotation.conf"
SECTIONS = ("entities", "relations", "events", "attributes")
NOTHING = "<NONE>"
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


class Entry(NamedTuple):
    name: str
    arguments: dict[str, list[str]]
    depth: int = 0
    # Marked with "!": a heading in the hierarchy, which nothing can be labelled as.
    is_heading: bool = False
    # Its line, from 1.
    number: int = 0

    @property
    def roles(self) -> list[str]:
        """Less the options, such as <REL-TYPE>."""
        return [role for role in self.arguments if not role.startswith("<")]


class ConfFile:
    """Raises `FormatError` if it is too large to be a scheme."""

    def __init__(self, text: str) -> None:
        # Each with its line end.
        self.lines = split(text)
        self.sections: dict[str, list[Entry]] = {name: [] for name in SECTIONS}
        # By section: the number of its last entry's line, or else of its own.
        self.ends: dict[str, int] = {}
        self.not_understood: list[int] = []
        self._parse()
        # The labels that each name in an argument stands for.
        self.kinds = _kinds_of_span(self.sections)

    def listed(self, comment: str) -> list[str]:
        lists = (line.removeprefix(comment) for line, _ in self.lines if line.startswith(comment))
        return [name for names in lists for name in names.split()]

    def labels_meant(self, names: Iterable[str]) -> tuple[str, ...]:
        once = dict.fromkeys(names)
        return tuple(dict.fromkeys(each for name in once for each in self.kinds.get(name, ())))

    def revised(self, changed: Iterable[Entry], added: Mapping[str, Sequence[str]]) -> str:
        """As it was, but for these entries' arguments, and further lines in each section."""
        ending = next((end for _, end in self.lines if end), "\n")
        lines = [line + end for line, end in self.lines]
        for entry in changed:
            line, end = self.lines[entry.number - 1]
            terms = line[: entry.depth] + line.split()[0]
            lines[entry.number - 1] = entry_line(entry._replace(name=terms)) + end
        for section in sorted(filter(added.get, added), key=lambda name: name not in self.ends):
            heading = [] if section in self.ends else [f"[{section}]"]
            lines = lines or [""]
            after = self.ends.get(section, len(lines)) - 1
            if lines[after] and lines[after][-1] not in "\r\n":
                lines[after] += ending
            lines[after] += "".join(line + ending for line in (*heading, *added[section]))
        return "".join(lines)

    def _parse(self) -> None:
        macros: dict[str, str] = {}
        section, room = "", _LONGEST_FILE
        for number, (line, _) in enumerate(self.lines, 1):
            bare = line.strip()
            if not bare.strip("-") or bare.startswith("#"):
                continue
            length = len(line) + sum(len(macros.get(m, "")) for m in _MACRO_USE.findall(line))
            room -= length
            if length > _LONGEST_LINE or room < 0 or number > _MOST_LINES:
                raise FormatError(f"at line {number}, it grows too large to be a scheme.")
            if heading := _SECTION.fullmatch(bare):
                section = heading[1].strip().lower()
            elif macro := _MACRO.fullmatch(bare):
                macros[macro[1]] = _expanded(macro[2].strip(), macros)
            elif section in self.sections and (entry := _entry(_expanded(line, macros))):
                self.sections[section].append(entry._replace(number=number))
            else:
                self.not_understood.append(number)
            self.ends[section] = number


def entry_line(entry: Entry) -> str:
    arguments = (f"{role}:{'|'.join(types) or NOTHING}" for role, types in entry.arguments.items())
    return f"{entry.name}\t{', '.join(arguments)}".rstrip()


def _expanded(line: str, macros: Mapping[str, str]) -> str:
    return _MACRO_USE.sub(lambda use: macros.get(use[0], use[0]), line)


def _entry(line: str) -> Entry | None:
    terms, *rest = line.split(None, 1) or [""]
    name, arguments = terms.partition("|")[0], {}
    for argument in filter(str.strip, "".join(rest).split(",")):
        role, colon, types = argument.strip().partition(":")
        if not colon:
            return None
        arguments[role] = [" ".join(each.split()) for each in types.split("|") if each.strip()]
    if not (bare := name.lstrip("!")) or not bare.isprintable():
        return None
    return Entry(bare, arguments, len(line) - len(line.lstrip()), bare != name)


def _kinds_of_span(sections: Mapping[str, Sequence[Entry]]) -> dict[str, list[str]]:
    """A heading stands for the labels under it."""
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
    return {name: list(labels) for name, labels in kinds.items()}
