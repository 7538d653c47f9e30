"""What the attribute lines of one annotation say."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from cner_desktop.formats.annotations.brat.lines import Line
from cner_desktop.formats.annotations.common.attributes import assertion_meant, precedence
from cner_desktop.formats.annotations.common.spelling import underscored
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.schemes import FLAG

ASSERTION_NAME = "Assertion"

# By attribute: its lines, each with its value. The first stands, and further values are only kept.
Said = dict[str, list[tuple[Line, str]]]


def said_of_entity(lines: Iterable[Line], as_spelt: Collection[str]) -> Said:
    """Every name for an assertion is that one attribute, so a name means the same all through."""
    said: Said = defaultdict(list)
    for line in sorted(lines, key=lambda line: precedence(line.type, line.value)):
        assertion = assertion_meant(line.type, line.value, as_spelt)
        said[ASSERTION if assertion else line.type].append((line, assertion or line.value or FLAG))
    return said


def said_of_relation(lines: Iterable[Line]) -> Said:
    said: Said = defaultdict(list)
    for line in lines:
        said[line.type].append((line, line.value or FLAG))
    return said


def standing(said: Said) -> dict[str, str]:
    return {name: lines[0][1] for name, lines in said.items()}


def line_name(attribute: str) -> str:
    return ASSERTION_NAME if attribute == ASSERTION else underscored(attribute)
