"""Lays a raw note out as sentences of tokens, for formats that count in tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from cner_model import Document
from cner_model.annotations.entities import VISIBLE, Range
from cner_model.text.alignment import aligned
from cner_model.text.segmentation import i2b2_cuts, sentence_ranges

_WORD = re.compile(f"{VISIBLE}+")
_LINE = re.compile(f"{VISIBLE}.*")
# "||" inside a concept would break i2b2's scorer, and "-DOCSTART-" starts a note in CoNLL.
_MUST_PART = re.compile(r"(?<=\|)(?=\|)|(?<=-)(?=DOCSTART-)")


def token_lines(document: Document, unbroken: Iterable[Range] = ()) -> list[list[Range]]:
    """Each sentence's tokens, as offsets.

    Every fragment lies on whole tokens of one sentence, and no sentence starts within `unbroken`.
    """
    text = document.text
    fragments = [each for entity in document.entities or () for each in entity.fragments]
    if document.tokenised:
        line_starts = [line.start() for line in _LINE.finditer(text)]
    else:
        line_starts = [start for start, _ in sentence_ranges(text)]
    inside_spans = {
        start
        for first, last in (*fragments, *unbroken)
        for start in line_starts[bisect_right(line_starts, first) : bisect_left(line_starts, last)]
    }
    breaks = set(line_starts) - inside_spans
    cuts = sorted(
        (set() if document.tokenised else i2b2_cuts(text))
        | {edge for fragment in fragments for edge in fragment}
        | {found.start() for found in _MUST_PART.finditer(text)}
    )
    lines: list[list[Range]] = []
    for word in _WORD.finditer(text):
        if not lines or word.start() in breaks:
            lines.append([])
        inner = cuts[bisect_right(cuts, word.start()) : bisect_left(cuts, word.end())]
        lines[-1] += pairwise([word.start(), *inner, word.end()])
    return lines


def tokenised(document: Document, unbroken: Iterable[Range] = ()) -> Document:
    """A sentence a line, with a space between tokens."""
    text = "".join(
        " ".join(document.text[start:end] for start, end in line) + "\n"
        for line in token_lines(document, unbroken)
    )
    return replace(aligned(document, text), tokenised=True)
