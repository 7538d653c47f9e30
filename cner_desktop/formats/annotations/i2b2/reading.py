"""Reads i2b2 files, allowing for the ways in which tools have numbered their tokens."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from cner_desktop.formats.annotations.common.attributes import assertion_named
from cner_desktop.formats.annotations.common.kept import bound_to
from cner_desktop.formats.annotations.i2b2.grid import Token, grid
from cner_desktop.formats.annotations.i2b2.relations import KEPT_AS, kept_line, readings
from cner_desktop.formats.base import ReadOptions
from cner_desktop.formats.intake.checking import checked
from cner_desktop.formats.io.pool import SourcePool
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source
from cner_model import Document, Entity
from cner_model.annotations.built_in import I2B2
from cner_model.annotations.entities import ASSERTION, Key, Range

_QUOTE = '["“”]'
# Quotes inside the text are not escaped, so the last position ends it.
_CONCEPT = re.compile(
    rf"c={_QUOTE}(?P<text>.*){_QUOTE}\s+(\d{{1,9}}):(\d{{1,9}})\s+(\d{{1,9}}):(\d{{1,9}})\s*"
)
_RECORD = re.compile(
    _CONCEPT.pattern
    + rf"\|\|\s*t={_QUOTE}(?P<label>.*?){_QUOTE}(?:\s*\|\|\s*a={_QUOTE}(?P<assertion>.*){_QUOTE})?"
)
_RELATION_TYPE = re.compile(rf"\|\|\s*r={_QUOTE}([^|]*){_QUOTE}\s*\|\|\s*")
_NOT_A_RELATION = 'it is not of the form c="lasix" 1:0 1:0||r="TrAP"||c="edema" 1:2 1:2.'


def read(pool: SourcePool, options: ReadOptions, report: Report) -> Iterator[Document]:
    # The release keeps each kind of file in a folder of its own, so they pair by their text.
    labels: dict[Source, list[Source]] = {}
    for source in pool.take(lambda source: source.suffix in (".con", ".ast", ".rel")):
        with report.guard(source):
            text = pool.take_text_of(source, f"{source.path.stem}.txt")
            labels.setdefault(text, []).append(source)
    for text, sources in labels.items():
        with report.guard(text):
            has_refused = report.watch()
            document = _document(text, [] if options.ignore_labels else sources, report)
            yield checked(document, text, options, report, lacks_spans=has_refused())


def _document(text_source: Source, label_sources: list[Source], report: Report) -> Document:
    text = text_source.text()
    concept_files = [source for source in label_sources if source.suffix == ".con"]
    if len(concept_files) > 1:
        first, second, *_ = concept_files
        raise FormatError(f"both {first} and {second} label it. Import one of them at a time.")
    lines = grid(text)
    spans: dict[Key, Entity] = {}
    finished = None if concept_files else False
    for source in concept_files + [each for each in label_sources if each.suffix == ".ast"]:
        for place, line in _lines(source):
            with report.guard(place):
                span = _span(line, text, lines, place, report)
                if source.suffix == ".ast" and concept_files and span.key not in spans:
                    raise FormatError(f"no line of {concept_files[0].path.name} has this concept.")
                if span.assertion or span.key not in spans:
                    spans[span.key] = span
    if label_sources and not concept_files:
        report.notice("Notes with an .ast or a .rel but no .con, so not finished", text_source)
    note = Document(
        text_source.note_id, text, tuple(spans.values()), finished=finished, tokenised=True
    )
    relation_files = [source for source in label_sources if source.suffix == ".rel"]
    return _with_relations(note, relation_files, lines, report) if relation_files else note


def _with_relations(
    note: Document, sources: list[Source], lines: list[list[Token]], report: Report
) -> Document:
    concepts: dict[Range, list[Entity]] = defaultdict(list)
    for entity in note.entities or ():
        concepts[entity.start, entity.end].append(entity)
    relations, turned = [], []
    for place, line in chain.from_iterable(map(_lines, sources)):
        with report.guard(place):
            type, *ends = _relation_parts(line)
            firsts, seconds = (concepts[_located(e, note.text, lines, place, report)] for e in ends)
            if not (firsts and seconds):
                raise FormatError("no line of the .con has the concept at one of its ends.")
            relation, *others = readings(type, firsts, seconds)
            if others:
                raise FormatError("concepts of several types lie at one of its ends.")
            relations.append(relation)
            if relation.source not in firsts:
                turned.append(kept_line(relation))
    return replace(
        note,
        relations=tuple(relations),
        kept=bound_to(note.text, {KEPT_AS: "\n".join(turned)}),
        scheme=I2B2 if relations and all(map(I2B2.permits, relations)) else None,
    )


def _relation_parts(line: str) -> tuple[str, re.Match[str], re.Match[str]]:
    parts = _RELATION_TYPE.split(line.strip())
    if len(parts) != 3:
        raise FormatError(_NOT_A_RELATION)
    first, second = map(_CONCEPT.fullmatch, parts[::2])
    if first is None or second is None:
        raise FormatError(_NOT_A_RELATION)
    return parts[1].strip(), first, second


def _lines(source: Source) -> list[tuple[str, str]]:
    try:
        return list(source.lines())
    except FormatError as error:
        raise FormatError(f"its labels in {source} cannot be used: {error}") from error


def _span(line: str, text: str, lines: list[list[Token]], place: str, report: Report) -> Entity:
    record = _RECORD.fullmatch(line.strip())
    if record is None:
        raise FormatError('it is not of the form c="chest pain" 1:2 1:3||t="problem".')
    entity = Entity(*_located(record, text, lines, place, report), record["label"])
    return entity.with_attribute(ASSERTION, assertion_named(record["assertion"]))


def _located(
    record: re.Match[str], text: str, lines: list[list[Token]], place: str, report: Report
) -> Range:
    first_line, first, last_line, last = map(int, record.group(2, 3, 4, 5))
    if not 1 <= first_line <= last_line <= len(lines):
        raise FormatError(f"lines {first_line} to {last_line} lie outside the text.")
    opening, closing = lines[first_line - 1], lines[last_line - 1]
    quoted = _folded(record["text"])

    # The release's numbering; then with no empty token 0; then with a token at each space.
    for numbering in (_by_number, _by_order, _by_spaces):
        start, end = numbering(opening, text).get(first), numbering(closing, text).get(last)
        if start and end and _folded(text[start.start : end.end]) == quoted:
            return start.start, end.end
    found = [
        (abs(start.number - first), start.start, end.end)
        for index, start in enumerate(opening)
        if quoted.startswith(_folded(text[start.start : start.end]))
        for end in opening[index : index + len(record["text"].split()) + 2]
        if _folded(text[start.start : end.end]) == quoted
    ]
    if not found:
        raise FormatError(
            f"the quoted words are not at {first_line}:{first} {last_line}:{last} of the text, "
            "nor elsewhere on that line."
        )
    report.notice("Concepts found on their line, but not at their stated tokens", place)
    return min(found)[1:]


def _folded(words: str) -> str:
    return "".join(words.split()).lower().casefold()


def _by_number(line: list[Token], text: str) -> dict[int, Token]:
    return {token.number: token for token in line}


def _by_order(line: list[Token], text: str) -> dict[int, Token]:
    return dict(enumerate(line))


def _by_spaces(line: list[Token], text: str) -> dict[int, Token]:
    line_start = text.rfind("\n", 0, line[0].start) + 1 if line else 0
    return {text.count(" ", line_start, token.start): token for token in line}
