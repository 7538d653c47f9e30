"""Changes to a kept .ann file, line by line. Whatever is not changed goes out as it came."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from cner_desktop.formats.annotations.brat.lines import Kind, Line, split
from cner_desktop.formats.annotations.brat.standoff import Standoff

_NUMBERED = re.compile(r"([A-Z])(\d{1,18})")
_DEPENDENTS = "{} left out with the annotation that they refer to"
_LOST_A_MEMBER = "{} that lost a member, as it is no longer in the note"
_REFUSED = "Lines left out, as they were refused on reading"


class Revision:
    def __init__(self, content: str, standoff: Standoff, wished_ids: Iterable[str]) -> None:
        self._raw, self._standoff = split(content), standoff
        # By number: the lines that are still there, as they now read.
        self._lines = {line.number: line for line in standoff.lines}
        self._removed: list[Line] = list(standoff.refused)
        self._added: list[Line] = []
        mentioned = (each.id for line in standoff.lines for each in line.arguments)
        self._taken = {*standoff.by_id, *mentioned}
        self._highest: dict[str, int] = defaultdict(int)
        for found in filter(None, map(_NUMBERED.fullmatch, [*self._taken, *wished_ids])):
            self._highest[found[1]] = max(self._highest[found[1]], int(found[2]))
        # What the export should say of it, with how often.
        self.notices = Counter({_REFUSED: len(standoff.refused)})

    def change(self, line: Line) -> None:
        self._lines[line.number] = line

    def remove(self, lines: Iterable[Line]) -> None:
        self._removed += lines

    def add(self, line: Line, letter: str, wished_id: str | None = None) -> str:
        """Gives it the id wished for, if that is free and in brat's form, and returns its id."""
        id = wished_id or ""
        while not (id.startswith(letter) and _NUMBERED.fullmatch(id)) or id in self._taken:
            self._highest[letter] += 1
            id = f"{letter}{self._highest[letter]}"
        self._taken.add(id)
        self._added.append(line._replace(id=id))
        return id

    def written(self) -> str:
        gone = self._remove_with_dependents()
        ending = next((end for _, end in self._raw if end), "\n")
        kept = "".join(self._kept_lines(gone))
        if self._added and kept and kept[-1] not in "\r\n":
            kept += ending
        return kept + "".join(f"{line}{ending}" for line in self._added)

    def _remove_with_dependents(self) -> set[str]:
        """Returns the ids that no line defines any more."""
        dependents = defaultdict(list)
        for line in self._lines.values():
            for each in line.arguments[: {Kind.EVENT: 1, Kind.EQUIVALENCE: 0}.get(line.kind)]:
                dependents[each.id].append(line)
        gone, waiting = set[str](), list(self._removed)
        counted = set(self._standoff.refused)
        while waiting:
            line = waiting.pop()
            is_there = self._lines.pop(line.number, None) is not None
            if is_there and self._standoff.by_id[line.id].number == line.number:
                gone.add(line.id)
                waiting += dependents[line.id]
                newly = set(dependents[line.id]) - counted
                self.notices.update(_DEPENDENTS.format(each.kind) for each in newly)
                counted |= newly
        return gone

    def _kept_lines(self, gone: set[str]) -> Iterator[str]:
        for number, line in self._lines.items():
            members = tuple(each for each in line.arguments if each.id not in gone)
            if members != line.arguments:
                if line.kind is Kind.EQUIVALENCE and len(members) < 2:
                    self.notices[_DEPENDENTS.format(line.kind)] += 1
                    continue
                self.notices[_LOST_A_MEMBER.format(line.kind)] += 1
                line = line._replace(arguments=members)
            raw, ending = self._raw[number - 1]
            yield (raw if line == self._standoff.lines[number - 1] else str(line)) + ending
