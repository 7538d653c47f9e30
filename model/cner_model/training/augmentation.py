"""Augments a labelled note: rewrites it in the styles that hospitals' systems produce."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import accumulate
from random import Random

from cner_model.annotations.documents import Document
from cner_model.text.segmentation import i2b2_cuts, sentence_ranges

# Start, end, and the text that replaces that range.
Rewrite = tuple[int, int, str]
Augmentation = Callable[[Document, Random], Document]

_IDENTIFIER = re.compile(
    r"\b\d{1,2}/\d{1,2}(?:/\d{2,4})\b|\b(?:19|20)\d\d\b|\b\d+(?=[- ]year)"
    r"|(?<=[a-z.] )(?<![a-z]{3}\. )(?:[A-Z][a-z]+|[A-Z]{1,3})\b(?![a-z:]| [A-Z]+:)"
)
_REMOVED_MARKS = ("___", "[**Last Name (NamePattern1) 1234**]", "[**2151-7-16**]", "[**Hospital**]")


def rewrite(document: Document, rewrites: Iterable[Rewrite]) -> Document:
    """Applies rewrites that come in order, and of which none straddles a span's edge."""
    ordered = list(rewrites)
    ranges = [(end, start) for start, end, _ in ordered]
    shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in ordered)]
    parts, position = [], 0
    for start, end, new in ordered:
        parts += [document.text[position:start], new]
        position = end
    # Text inserted exactly at a span's edge stays outside it.
    moved = document.mapped(
        lambda span: span.moved(
            span.start + shifts[bisect_right(ranges, (span.start, span.start))],
            span.end + shifts[bisect_right(ranges, (span.end, span.end - 1))],
        )
    )
    return replace(moved, text="".join(parts) + document.text[position:])


def _recased(document: Document, change: Callable[[str], str]) -> Document:
    # A few letters change length with their case, which would shift offsets.
    letters = (new if len(new := change(old)) == 1 else old for old in document.text)
    return replace(document, text="".join(letters))


def capitals(document: Document, _: Random) -> Document:
    return _recased(document, str.upper)


def lower_case(document: Document, _: Random) -> Document:
    return _recased(document, str.lower)


def hard_wrapped(document: Document, random: Random, *, width: int | None = None) -> Document:
    width = width or random.randint(60, 100)
    full_line = re.compile(rf"(.{{1,{width}}}|\S+)(?: |$)", re.MULTILINE)
    spaces = [line.end(1) for line in full_line.finditer(document.text) if line.end() > line.end(1)]
    return rewrite(document, ((space, space + 1, "\n") for space in spaces))


def pre_tokenised(document: Document, _: Random) -> Document:
    """A sentence a line, with spaces around punctuation, as in the i2b2 release."""
    text = document.text
    rewrites = [
        (edge, edge, " ")
        for edge in i2b2_cuts(text)
        if 0 < edge < len(text) and not (text[edge - 1].isspace() or text[edge].isspace())
    ]
    inside = _covered(document)
    rewrites += [
        (end, end + 1, "\n")
        for _start, end in sentence_ranges(text)
        if text[end : end + 1] == " " and end not in inside
    ]
    return rewrite(document, sorted(rewrites))


def de_identified(document: Document, random: Random) -> Document:
    """MIMIC's marks in place of dates, ages and names."""
    inside = _covered(document)
    return rewrite(
        document,
        (
            (*found.span(), random.choice(_REMOVED_MARKS))
            for found in _IDENTIFIER.finditer(document.text)
            if inside.isdisjoint(range(*found.span()))
        ),
    )


def _covered(document: Document) -> set[int]:
    return {offset for span in document.entities or () for offset in range(span.start, span.end)}


STYLES: dict[str, Augmentation] = {
    "capitals": capitals,
    "lower case": lower_case,
    "hard-wrapped": hard_wrapped,
    "pre-tokenised": pre_tokenised,
    "MIMIC marks": de_identified,
}
