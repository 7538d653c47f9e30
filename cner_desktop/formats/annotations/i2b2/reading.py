"""Reads i2b2 files, allowing for the ways in which tools have numbered their tokens."""

import re
from collections.abc import Iterator

from cner_desktop.formats.annotations.attributes import assertion_named
from cner_desktop.formats.annotations.i2b2.grid import Token, grid
from cner_desktop.formats.base import ReadOptions
from cner_desktop.formats.checking import checked
from cner_desktop.formats.io.pool import SourcePool
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source
from cner_model import Document, Entity
from cner_model.annotations.entities import ASSERTION, Key

_QUOTE = '["“”]'
# Quotes inside the text are not escaped, so the last position ends it.
_RECORD = re.compile(
    rf"c={_QUOTE}(?P<text>.*){_QUOTE}\s+(\d{{1,9}}):(\d{{1,9}})\s+(\d{{1,9}}):(\d{{1,9}})\s*"
    rf"\|\|\s*t={_QUOTE}(?P<label>.*?){_QUOTE}(?:\s*\|\|\s*a={_QUOTE}(?P<assertion>.*){_QUOTE})?"
)


def read(pool: SourcePool, options: ReadOptions, report: Report) -> Iterator[Document]:
    # The release keeps each kind of file in a folder of its own, so they pair by their text.
    labels: dict[Source, list[Source]] = {}
    for source in pool.take(lambda source: source.suffix in (".con", ".ast")):
        with report.guard(source):
            text = pool.take_text_of(source, f"{source.path.stem}.txt")
            labels.setdefault(text, []).append(source)
    for relations in pool.take(lambda source: source.suffix == ".rel"):
        with report.guard(relations):
            count = 0 if options.ignore_labels else len(list(relations.lines()))
            report.notice("Relations left out", relations, count=count)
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
    for source in sorted(label_sources, key=lambda source: source.suffix == ".ast"):
        for place, line in _lines(source):
            with report.guard(place):
                span = _span(line, text, lines, place, report)
                if source.suffix == ".ast" and concept_files and span.key not in spans:
                    raise FormatError(f"no line of {concept_files[0].path.name} has this concept.")
                if span.assertion or span.key not in spans:
                    spans[span.key] = span
    if label_sources and not concept_files:
        report.notice("Notes with an .ast but no .con, so not finished", text_source)
    return Document(
        text_source.note_id, text, tuple(spans.values()), finished=finished, tokenised=True
    )


def _lines(source: Source) -> list[tuple[str, str]]:
    try:
        return list(source.lines())
    except FormatError as error:
        raise FormatError(f"its labels in {source} cannot be used: {error}") from error


def _span(line: str, text: str, lines: list[list[Token]], place: str, report: Report) -> Entity:
    record = _RECORD.fullmatch(line.strip())
    if record is None:
        raise FormatError('it is not of the form c="chest pain" 1:2 1:3||t="problem".')
    first_line, first, last_line, last = map(int, record.group(2, 3, 4, 5))
    if not 1 <= first_line <= last_line <= len(lines):
        raise FormatError(f"lines {first_line} to {last_line} lie outside the text.")
    opening, closing = lines[first_line - 1], lines[last_line - 1]
    quoted = _folded(record["text"])
    label, assertion = record["label"], assertion_named(record["assertion"])

    # The release's numbering; then with no empty token 0; then with a token at each space.
    for numbering in (_by_number, _by_order, _by_spaces):
        start, end = numbering(opening, text).get(first), numbering(closing, text).get(last)
        if start and end and _folded(text[start.start : end.end]) == quoted:
            return Entity(start.start, end.end, label).with_attribute(ASSERTION, assertion)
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
    return Entity(*min(found)[1:], label).with_attribute(ASSERTION, assertion)


def _folded(words: str) -> str:
    return "".join(words.split()).lower().casefold()


def _by_number(line: list[Token], text: str) -> dict[int, Token]:
    return {token.number: token for token in line}


def _by_order(line: list[Token], text: str) -> dict[int, Token]:
    return dict(enumerate(line))


def _by_spaces(line: list[Token], text: str) -> dict[int, Token]:
    line_start = text.rfind("\n", 0, line[0].start) + 1 if line else 0
    return {text.count(" ", line_start, token.start): token for token in line}
