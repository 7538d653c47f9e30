"""Whether several people's files agree in the lines that are only kept."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

from cner_desktop.formats.annotations.brat.lines import Kind, Line
from cner_desktop.formats.annotations.brat.standoff import KEPT_AS, Standoff
from cner_desktop.formats.annotations.brat.writing import current_file
from cner_desktop.formats.io.report import Report
from cner_model import Document

# Events may refer to each other, even in a circle.
_DEEPEST = 4


def kept_lines_differ(versions: Iterable[Document]) -> bool:
    """Ids and order aside. A version with no file says nothing, and one file counts once."""
    by_file = {each.kept[KEPT_AS]: each for each in versions if KEPT_AS in each.kept}
    return len(by_file) > 1 and len(set(map(_said_in, by_file.values()))) > 1


def _said_in(note: Document) -> frozenset[Hashable]:
    current = replace(note, kept={**note.kept, KEPT_AS: current_file(note, Report())})
    standoff = Standoff.kept_with(current)
    meanings: dict[tuple[int, int], Hashable] = {}

    def meaning(line: Line | None, depth: int = 0) -> Hashable:
        if line is None or depth > _DEEPEST:
            return None
        if (line.number, depth) not in meanings:
            members = frozenset(
                (_role(line, each.role), meaning(standoff.by_id.get(each.id), depth + 1))
                for each in line.arguments
            )
            words = "" if line.kind is Kind.SPAN else line.tail.strip()
            meanings[line.number, depth] = line.kind, line.type, line.value, members, words
        return meanings[line.number, depth]

    # An event with no arguments says no more than its trigger does.
    lines = standoff.only_kept()
    return frozenset(meaning(e) for e in lines if e.kind is not Kind.EVENT or e.arguments[1:])


def _role(line: Line, role: str) -> str:
    """Theme2 is a second Theme, but Arg2 is no second Arg1."""
    is_numbered = line.kind is Kind.EVENT and not role.startswith("Arg")
    return role.rstrip("0123456789") if is_numbered else role
