"""Lays a raw note out as sentences of tokens, for formats that count in tokens."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise

from cner_model import Document
from cner_model.annotations.entities import VISIBLE
from cner_model.text.alignment import aligned
from cner_model.text.segmentation import i2b2_cuts, sentence_ranges

_WORD = re.compile(f"{VISIBLE}+")
_LINE = re.compile(f"{VISIBLE}.*")
# "||" inside a concept would break i2b2's scorer, and "-DOCSTART-" starts a note in CoNLL.
_MUST_PART = re.compile(r"(?<=\|)(?=\|)|(?<=-)(?=DOCSTART-)")


def token_lines(document: Document) -> list[list[tuple[int, int]]]:
    """Each sentence's tokens, as offsets. Every span lies on whole tokens of one sentence."""
    text, spans = document.text, document.entities or ()
    if document.tokenised:
        line_starts = [line.start() for line in _LINE.finditer(text)]
    else:
        line_starts = [start for start, _ in sentence_ranges(text)]
    inside_spans = {
        start
        for span in spans
        for start in line_starts[
            bisect_right(line_starts, span.start) : bisect_left(line_starts, span.end)
        ]
    }
    breaks = set(line_starts) - inside_spans
    cuts = sorted(
        (set() if document.tokenised else i2b2_cuts(text))
        | {edge for span in spans for edge in (span.start, span.end)}
        | {found.start() for found in _MUST_PART.finditer(text)}
    )
    lines: list[list[tuple[int, int]]] = []
    for word in _WORD.finditer(text):
        if not lines or word.start() in breaks:
            lines.append([])
        inner = cuts[bisect_right(cuts, word.start()) : bisect_left(cuts, word.end())]
        lines[-1] += pairwise([word.start(), *inner, word.end()])
    return lines


def tokenised(document: Document) -> Document:
    """A sentence a line, with a space between tokens."""
    text = "".join(
        " ".join(document.text[start:end] for start, end in line) + "\n"
        for line in token_lines(document)
    )
    return replace(aligned(document, text), tokenised=True)
