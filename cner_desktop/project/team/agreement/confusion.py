"""What one person said where the other said something else, with places to look."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cner_desktop.project.records.changes import Place
from cner_desktop.project.review.marks import MarkIndex, likeness
from cner_desktop.project.review.search import Hit, hit_in
from cner_desktop.project.team.agreement.tally import compared_values
from cner_model import Document, Entity, Relation, Scheme
from cner_model.annotations.consensus import UNSET
from cner_model.annotations.schemes import Attribute

MOST_EXAMPLES = 50
NOT_MARKED, OTHER_EDGES = "(not marked)", "(other edges)"
NOT_LINKED, REVERSED, OTHER_ENDS = "(not linked)", "(reversed)", "(other ends)"

# The first person's answer, and the second's.
Cell = tuple[str, str]


class Topic(NamedTuple):
    # "spans", "attribute" or "relations".
    of: str
    name: str | None = None

    @property
    def title(self) -> str:
        return ": ".join(filter(None, (self.of.capitalize(), self.name)))


class Observation(NamedTuple):
    topic: Topic
    cell: Cell
    at: Entity | Relation


@dataclass
class ConfusionTable:
    counts: Counter[Cell] = field(default_factory=Counter)
    # The first `MOST_EXAMPLES` of each cell.
    examples: dict[Cell, list[Hit]] = field(default_factory=dict)

    def add_example(
        self, seen: Observation, note_id: int, note: Document, pair: tuple[str, str]
    ) -> None:
        if len(examples := self.examples.setdefault(seen.cell, [])) < MOST_EXAMPLES:
            remark = ", ".join(map("{}: {}".format, pair, seen.cell))
            if isinstance(at := seen.at, Relation):
                ends = (" ".join(end.words(note.text).split()) for end in (at.source, at.target))
                remark, at = f"{' → '.join(ends)} · {remark}", at.source
            examples.append(hit_in(note.text, Place(note_id, at.start, at.end), note.id, remark))

    @property
    def differences(self) -> list[tuple[Cell, int]]:
        """The commonest first."""
        return [(cell, count) for cell, count in self.counts.most_common() if cell[0] != cell[1]]

    def axes(self) -> tuple[list[str], list[str]]:
        """The first person's answers and the second's. Those most often in dispute come first."""
        disputed: Counter[str] = Counter()
        for cell, count in self.differences:
            disputed.update(dict.fromkeys(cell, count))
        rows, columns = (
            sorted({cell[side] for cell in self.counts}, key=lambda each: (-disputed[each], each))
            for side in (0, 1)
        )
        return rows, columns

    def as_list(self) -> list[dict[str, Any]]:
        """With offsets, and none of the notes' text."""
        return [
            {"first": cell[0], "second": cell[1], "count": count}
            | {
                "examples": [
                    {"note": hit.note, "start": hit.place.start, "end": hit.place.end}
                    for hit in self.examples.get(cell, ())
                    if cell[0] != cell[1]
                ]
            }
            for cell, count in self.counts.most_common()
        ]


def observations(scheme: Scheme, first: Document, second: Document) -> Iterator[Observation]:
    """Each span, value and relation of both people is in exactly one."""
    yield from _of_spans(first, second)
    for each in compared_values(scheme, first, second):
        one, other = (_shown(each.attribute, value) for value in each.values)
        if one == other and len(set(each.values)) > 1:
            other = "(other text)"
        yield Observation(Topic("attribute", each.attribute.name), (one, other), each.annotation)
    yield from _of_relations(first, second)


def _shown(attribute: Attribute, value: str) -> str:
    """Free text may quote the note."""
    if value == UNSET:
        return "(not set)"
    return value if value in attribute.values else "(free text)"


def _of_spans(first: Document, second: Document) -> Iterator[Observation]:
    """Spans that overlap are paired, the most alike first."""
    topic, index = Topic("spans"), MarkIndex(second.entities or ())
    ours, theirs = ({each.key: each for each in note.entities or ()} for note in (first, second))
    pairs = [(one, other) for one in ours.values() for other in index.touching(*one[:2])]
    pairs.sort(key=lambda pair: (pair[0].key == pair[1].key, likeness(*pair)), reverse=True)
    found = []
    for one, other in pairs:
        if one.key in ours and other.key in theirs:
            del ours[one.key], theirs[other.key]
            has_moved = one.label == other.label and one.key != other.key
            cell = one.label, OTHER_EDGES if has_moved else other.label
            found.append(Observation(topic, cell, one))
    found += (Observation(topic, (each.label, NOT_MARKED), each) for each in ours.values())
    found += (Observation(topic, (NOT_MARKED, each.label), each) for each in theirs.values())
    return iter(sorted(found, key=lambda each: each.at.key))


def _of_relations(first: Document, second: Document) -> Iterator[Observation]:
    topic = Topic("relations")
    ours, theirs = ({each.key: each for each in note.relations} for note in (first, second))
    for key in sorted(ours.keys() & theirs.keys()):
        yield Observation(topic, (ours.pop(key).type,) * 2, theirs.pop(key))
    between: dict[frozenset[object], list[Relation]] = {}
    for each in theirs.values():
        between.setdefault(frozenset(each.key[:2]), []).append(each)
    our_spans, their_spans = ({each.key for each in n.entities or ()} for n in (first, second))
    for one in ours.values():
        if rivals := between.get(frozenset(one.key[:2])):
            other = rivals.pop()
            said = REVERSED if other.type == one.type else other.type
        else:
            said = NOT_LINKED if their_spans.issuperset(one.key[:2]) else OTHER_ENDS
        yield Observation(topic, (one.type, said), one)
    for other in (each for rivals in between.values() for each in rivals):
        said = NOT_LINKED if our_spans.issuperset(other.key[:2]) else OTHER_ENDS
        yield Observation(topic, (said, other.type), other)
