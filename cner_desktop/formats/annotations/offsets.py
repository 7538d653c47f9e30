"""Checks a file's offsets against the words that it quotes, however its tool counted."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import Flag, auto
from itertools import accumulate, product
from typing import NamedTuple

from cner_desktop.formats.io.report import Report
from cner_model import Entity
from cner_model.annotations.entities import ASSERTION, with_value

_INVISIBLE = re.compile(r"[\s\ufeff\0]+")


class Counting(Flag):
    """How a tool's offsets depart from code points in the untouched text."""

    CODE_POINTS = 0
    UTF16 = auto()
    UTF8 = auto()
    CRLF_AS_ONE = auto()
    # The text was labelled with CRLF, and has since been saved with LF.
    LF_AS_TWO = auto()
    WITH_MARK = auto()


_UNEVEN = {
    Counting.UTF16: r"[\U00010000-\U0010ffff]",
    Counting.UTF8: r"[^\x00-\x7f]",
    Counting.CRLF_AS_ONE: r"\r\n",
    Counting.LF_AS_TWO: r"(?<!\r)\n",
}
_ALL = [
    mark | lines | units
    for mark, lines, units in product(
        (Counting.CODE_POINTS, Counting.WITH_MARK),
        (Counting.CODE_POINTS, Counting.CRLF_AS_ONE, Counting.LF_AS_TWO),
        (Counting.CODE_POINTS, Counting.UTF16, Counting.UTF8),
    )
]


class Ruler:
    """Converts between our offsets into one text and a tool's."""

    def __init__(self, text: str, counting: Counting) -> None:
        pattern = "|".join(_UNEVEN[way] for way in _UNEVEN if way in counting)
        uneven = list(re.finditer(pattern, text)) if pattern else []
        extras = (_extra(found[0], counting) for found in uneven)
        # After each uneven stretch: our offset, theirs, and how far theirs has run ahead.
        self._ahead = list(accumulate(extras, initial=int(Counting.WITH_MARK in counting)))
        self._ours = [found.end() for found in uneven]
        self._theirs = [end + ahead for end, ahead in zip(self._ours, self._ahead[1:], strict=True)]

    def ours(self, offset: int) -> int:
        return offset - self._ahead[bisect_right(self._theirs, offset)]

    def theirs(self, offset: int) -> int:
        return offset + self._ahead[bisect_left(self._ours, offset + 1)]


def _extra(stretch: str, counting: Counting) -> int:
    if stretch == "\r\n":
        return -1
    return len(stretch.encode()) - 1 if Counting.UTF8 in counting and stretch != "\n" else 1


class Claim(NamedTuple):
    """A span as a file states it."""

    place: str
    # More than one where it is discontinuous, or was cut at line breaks.
    pieces: Sequence[tuple[int, int]]
    quote: str | None
    label: str
    assertion: str | None = None
    score: float | None = None


def verified(
    text: str, claims: Sequence[Claim], report: Report, usual: Counting = Counting.CODE_POINTS
) -> tuple[Entity, ...]:
    """The spans whose words are where they claim, under the counting that fits most of them."""
    best: list[list[tuple[int, int]] | None] = []
    for counting in dict.fromkeys([usual, *_ALL]):
        ruler = Ruler(text, counting)
        placed = [_placed(text, claim, ruler) for claim in claims]
        if not best or placed.count(None) < best.count(None):
            best, used = placed, counting
        if None not in best:
            break
    if used != usual:
        report.notice("Notes whose offsets were recounted to fit the quoted words", claims[0].place)
    spans: list[Entity] = []
    for claim, pieces in zip(claims, best, strict=True):
        if pieces is None:
            stated = ", ".join(f"{start}-{end}" for start, end in claim.pieces)
            report.refuse(claim.place, f"the quoted words are not at {stated} of the text.")
            continue
        joined = list(_joined(text, pieces))
        if len(joined) > 1:
            report.notice("Discontinuous spans kept as one span for each piece", claim.place)
        spans += (
            Entity(
                *piece, claim.label, with_value({}, ASSERTION, claim.assertion), score=claim.score
            )
            for piece in joined
        )
    return tuple(spans)


def _placed(text: str, claim: Claim, ruler: Ruler) -> list[tuple[int, int]] | None:
    pieces = [(ruler.ours(start), ruler.ours(end)) for start, end in claim.pieces]
    if claim.quote is None:
        return pieces
    words = _bare("".join(text[max(start, 0) : end] for start, end in pieces))
    quote = claim.quote
    # eHOST quotes the gaps of a discontinuous span as dots, and Label Studio a line break as \n.
    spellings = (quote, quote.replace(" ... ", " "), quote.replace("\\n", " ").replace("\\r", " "))
    return pieces if words in map(_bare, spellings) else None


def _bare(words: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", words).casefold())


def _joined(text: str, pieces: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Pieces with only white space between them are one span."""
    (start, end), *others = sorted(pieces)
    for next_start, next_end in others:
        if _bare(text[end:next_start]):
            yield start, end
            start = next_start
        end = max(end, next_end)
    yield start, end
