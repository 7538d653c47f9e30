"""brat standoff: NAME.txt, untouched, with its spans in NAME.ann."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from cner_desktop.formats.annotations.attributes import attributes_among
from cner_desktop.formats.annotations.offsets import Statement, verified
from cner_desktop.formats.annotations.spelling import underscored, without_spaces
from cner_desktop.formats.base import FilesPerNote, Format, ReadOptions
from cner_desktop.formats.checking import checked
from cner_desktop.formats.io.pool import SourcePool
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source
from cner_desktop.formats.losses import Detail
from cner_model import Document
from cner_model.annotations.built_in import ASSERTIONS
from cner_model.annotations.entities import trim
from cner_model.annotations.schemes import Scheme

_PIECES = r"\d{1,9} +\d{1,9}(?: *; *\d{1,9} +\d{1,9})*"
_SPAN = re.compile(rf"(T\S*)\s+(\S+) +({_PIECES})(?:\s(.*))?")
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+)\s+(\S+)(?:\s+(.*))?")
_LEFT_OUT = {"R": "Relations", "*": "Relations", "E": "Events", "N": "Codes", "#": "Comments"}
# Any of these ends a line for one reader or another, and a tab ends a field.
_ONE_LINE = re.compile(r"[^\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]+")


def _read(pool: SourcePool, options: ReadOptions, report: Report) -> Iterator[Document]:
    pool.take(lambda source: source.path.name in ("annotation.conf", "visual.conf", "tools.conf"))
    for labels in pool.take(lambda source: source.suffix == ".ann"):
        with report.guard(labels):
            source = pool.take_text_of(labels, f"{labels.path.stem}.txt")
            text, has_refused = source.text(), report.watch()
            claims = [] if options.ignore_labels else _claims(labels, report)
            document = Document(
                source.note_id, text, (*verified(text, dict(enumerate(claims)), report).values(),)
            )
            yield checked(document, source, options, report, lacks_spans=has_refused())


def _claims(source: Source, report: Report) -> list[Statement]:
    claims: dict[str, Statement] = {}
    attributes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for place, whole_line in source.lines():
        with report.guard(place):
            line = whole_line.strip()
            if span := _SPAN.fullmatch(line):
                if span[1] in claims:
                    raise FormatError(f"an earlier span has the id {span[1]}.")
                numbers = [int(number) for number in re.findall(r"\d+", span[3])]
                pieces = list(zip(numbers[::2], numbers[1::2], strict=True))
                claims[span[1]] = Statement.of(place, pieces, span[2], span[4])
            elif attribute := _ATTRIBUTE.fullmatch(line):
                attributes[attribute[2]].append((attribute[1], attribute[3] or ""))
            elif line[0] in _LEFT_OUT:
                report.notice(f"{_LEFT_OUT[line[0]]} left out", source)
            else:
                raise FormatError("it is not a brat line, such as: T1  problem 11 21  chest pain")
    for owner in attributes.keys() - claims.keys():
        for name, _ in attributes[owner]:
            report.notice("Attributes left out", name)
    return [
        claim._replace(
            entity=claim.entity._replace(attributes=attributes_among(attributes[id], report))
        )
        for id, claim in claims.items()
    ]


def _render(document: Document, report: Report) -> dict[str, str]:
    text, lines, attribute_ids = document.text, [], count(1)
    for number, span in enumerate(document.entities or (), 1):
        stretches = _ONE_LINE.finditer(text, span.start, span.end)
        pieces = [edges for each in stretches if (edges := trim(text, *each.span()))]
        offsets = ";".join(f"{start} {end}" for start, end in pieces)
        words = " ".join(text[start:end] for start, end in pieces)
        lines.append(f"T{number}\t{without_spaces(span.label, report)} {offsets}\t{words}\n")
        if span.assertion:
            lines.append(f"A{next(attribute_ids)}\tAssertion T{number} {span.assertion}\n")
    return {".txt": text} | ({} if document.entities is None else {".ann": "".join(lines)})


def _configuration(scheme: Scheme, _folder: Path) -> dict[str, str]:
    entities = "".join(f"{underscored(label)}\n" for label in sorted(scheme.label_names))
    return {
        "annotation.conf": f"[entities]\n{entities}\n"
        "[relations]\n<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>\n\n[events]\n\n"
        f"[attributes]\nAssertion\tArg:<ENTITY>, Value:{'|'.join(ASSERTIONS)}\n"
    }


def _partners(path: Path) -> list[Path]:
    return [path.with_suffix(".txt")] if path.suffix.lower() == ".ann" else []


FORMAT = Format(
    name="brat",
    title="brat standoff",
    patterns=("*.ann",),
    read=_read,
    partners=_partners,
    writer=FilesPerNote((".txt", ".ann"), _render, _configuration, underscored),
    loses=(Detail.SCORE, Detail.ANNOTATOR, Detail.PATIENT, Detail.METADATA),
)
