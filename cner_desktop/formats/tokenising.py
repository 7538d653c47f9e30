"""Lays a raw note out as sentences of tokens, for formats that count in tokens."""

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from cner_model import Document
from cner_model.segmentation import i2b2_cuts, sentence_ranges
from cner_model.spans import VISIBLE

_WORD = re.compile(f"{VISIBLE}+")
# "||" inside a concept would break i2b2's scorer.
_BETWEEN_BARS = re.compile(r"(?<=\|)(?=\|)")


def token_lines(document: Document) -> list[list[tuple[int, int]]]:
    """Each sentence's tokens, as offsets. Every span lies on whole tokens of one sentence."""
    text, spans = document.text, document.spans or ()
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
        i2b2_cuts(text)
        | {edge for span in spans for edge in (span.start, span.end)}
        | {found.start() for found in _BETWEEN_BARS.finditer(text)}
    )
    lines: list[list[tuple[int, int]]] = []
    for word in _WORD.finditer(text):
        if not lines or word.start() in breaks:
            lines.append([])
        inner = cuts[bisect_right(cuts, word.start()) : bisect_left(cuts, word.end())]
        lines[-1] += pairwise([word.start(), *inner, word.end()])
    return lines
