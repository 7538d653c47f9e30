"""Writes a note so that every i2b2 parser reads the same concepts."""

from bisect import bisect_left, bisect_right
from itertools import groupby

from cner_desktop.formats.annotations.i2b2.grid import grid
from cner_desktop.formats.annotations.tokenising import tokenised
from cner_desktop.formats.io.report import Report
from cner_model import Document


def render(document: Document, report: Report) -> dict[str, str]:
    if not document.tokenised:
        document = tokenised(document)
    if document.entities is None:
        return {".txt": document.text}
    records = _records(document, report)
    files = {".txt": document.text, ".con": "".join(f"{record}\n" for record in records)}
    if asserted := [f'{record}||a="{value}"\n' for record, value in records.items() if value]:
        files[".ast"] = "".join(asserted)
    return files


def _records(document: Document, report: Report) -> dict[str, str | None]:
    """Each concept's line, with its assertion.

    A text that came as i2b2 may not change, so there a span is fitted to the text instead.
    """
    text = document.text
    tokens = [token for line in grid(text) for token in line]
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    records: dict[str, str | None] = {}
    for span in document.entities or ():
        covered = tokens[bisect_right(ends, span.start) : bisect_left(starts, span.end)]
        if (covered[0].start, covered[-1].end) != (span.start, span.end):
            report.notice("Concepts widened to whole tokens of an imported i2b2 text", document.id)
        if covered[0].line != covered[-1].line:
            report.notice("Concepts split at a line break of an imported i2b2 text", document.id)
        for line, group in groupby(covered, key=lambda token: token.line):
            part = list(group)
            words = " ".join(text[token.start : token.end] for token in part).lower()
            position = f"{line}:{part[0].number} {line}:{part[-1].number}"
            record = f'c="{words}" {position}||t="{span.label}"'
            if record in records:
                report.refuse(
                    f"Note {document.id}, {position}",
                    "two concepts share these tokens of an imported i2b2 text, which may not "
                    "change, so they were written as one.",
                )
            records.setdefault(record, span.assertion)
    return records
