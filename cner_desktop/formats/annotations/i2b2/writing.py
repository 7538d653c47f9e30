"""Writes a note so that every i2b2 parser reads the same concepts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from cner_desktop.formats.annotations.common.pieces import unbroken
from cner_desktop.formats.annotations.common.tokenising import tokenised
from cner_desktop.formats.annotations.i2b2.grid import Token, grid
from cner_desktop.formats.annotations.i2b2.relations import KEPT_AS, kept_line, readings
from cner_desktop.formats.io.report import Report
from cner_desktop.formats.losses import left_out
from cner_model import Document, Entity
from cner_model.annotations.built_in import ASSERTIONS, I2B2
from cner_model.annotations.entities import Key, Range, Relation


def render(document: Document, report: Report) -> dict[str, str]:
    document = unbroken(document, report)
    if not document.tokenised:
        # The eight relations hold within a line.
        linked = (each for each in document.relations if I2B2.relation(each.type))
        document = tokenised(document, [_reach(each) for each in linked])
    if document.entities is None:
        return {".txt": document.text}
    concepts = _Concepts(document, report)
    records = {
        f'{concepts.stated(each)}||t="{each.label}"': each.assertion for each in concepts.pieces
    }
    files = {".txt": document.text, ".con": "".join(f"{record}\n" for record in records)}
    others = sum(value not in (None, *ASSERTIONS) for value in records.values())
    report.notice(left_out("A scheme's own assertions", KEPT_AS), document.id, count=others)
    if asserted := [f'{each}||a="{a}"\n' for each, a in records.items() if a in ASSERTIONS]:
        files[".ast"] = "".join(asserted)
    if document.relations or (document.known and document.known.relations):
        files[".rel"] = "".join(dict.fromkeys(_relation_lines(document, concepts, report)))
    return files


def _reach(relation: Relation) -> Range:
    source, target = relation.source, relation.target
    return min(source.start, target.start), max(source.end, target.end)


class _Concepts:
    """A note's entities in pieces, each on whole tokens of one line.

    A text that came as i2b2 may not change, so there a span is fitted to the text instead.
    """

    def __init__(self, document: Document, report: Report) -> None:
        self._note, self._report = document, report
        self._tokens = [token for line in grid(document.text) for token in line]
        self._starts = [token.start for token in self._tokens]
        self._ends = [token.end for token in self._tokens]
        # The piece of each entity that its relations are given to.
        self.firsts: dict[Key, Entity] = {}
        pieces: dict[Key, Entity] = {}
        for entity in document.entities or ():
            for piece in self._pieces_of(entity):
                self.firsts.setdefault(entity.key, piece)
                if pieces.setdefault(piece.key, piece) is not piece:
                    report.refuse(
                        f"Note {document.id}, {self._position(piece)}",
                        "two concepts share these tokens of an imported i2b2 text, which may not "
                        "change, so they were written as one.",
                    )
        self.pieces = list(pieces.values())

    def stated(self, piece: Entity) -> str:
        text = self._note.text
        words = " ".join(text[token.start : token.end] for token in self._under(piece))
        return f'c="{words.lower()}" {self._position(piece)}'

    def line_of(self, piece: Entity) -> int:
        return self._under(piece)[0].line

    def _position(self, piece: Entity) -> str:
        tokens = self._under(piece)
        return f"{tokens[0].line}:{tokens[0].number} {tokens[-1].line}:{tokens[-1].number}"

    def _under(self, entity: Entity) -> list[Token]:
        first = bisect_right(self._ends, entity.start)
        return self._tokens[first : bisect_left(self._starts, entity.end)]

    def _pieces_of(self, entity: Entity) -> Iterator[Entity]:
        notice, note_id = self._report.notice, self._note.id
        covered = self._under(entity)
        if (covered[0].start, covered[-1].end) != (entity.start, entity.end):
            notice("Concepts widened to whole tokens of an imported i2b2 text", note_id)
        if covered[0].line != covered[-1].line:
            notice("Concepts split at a line break of an imported i2b2 text", note_id)
        for _, group in groupby(covered, key=lambda token: token.line):
            part = list(group)
            yield entity._replace(start=part[0].start, end=part[-1].end)


def _relation_lines(document: Document, concepts: _Concepts, report: Report) -> Iterator[str]:
    rivals: dict[Range, list[Entity]] = defaultdict(list)
    for piece in concepts.pieces:
        rivals[piece.start, piece.end].append(piece)
    turned = set(document.kept.get(KEPT_AS, "").splitlines())
    for relation in document.relations:
        ends = [concepts.firsts[end.key] for end in (relation.source, relation.target)]
        meant = readings(relation.type, *(rivals[end.start, end.end] for end in ends))
        read_back = [{each.source.key, each.target.key} for each in meant]
        if read_back != [{end.key for end in ends}] or "|" in relation.type:
            what = "Relations left out, as a line of a .rel could not say which is meant"
            report.notice(what, document.id)
            continue
        if concepts.line_of(ends[0]) != concepts.line_of(ends[1]):
            report.notice("Relations across lines, which some i2b2 tools skip", document.id)
        first, second = map(concepts.stated, ends[::-1] if kept_line(relation) in turned else ends)
        yield f'{first}||r="{relation.type}"||{second}\n'
