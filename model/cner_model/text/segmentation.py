"""Cuts a note into tokens and sentences, with offsets into the untouched text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from math import log2
from typing import NamedTuple

from cner_model.annotations.entities import VISIBLE

# MIMIC's marks for a removed name or date are one token, so nothing inside them is tagged.
_REMOVED = r"\[\*\*[^*]{0,100}\*\*\]|_{3,}"
TOKEN = re.compile(rf"{_REMOVED}|[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*|\d+|{VISIBLE}")
_SPACED_TOKEN = re.compile(f"{VISIBLE}+")
_SET_APART = re.compile(r"'s\b|[;()\[\]%?!\"]|[,:](?!\d)|(?<=\w\w)\.(?=\s|$)|(?<=\))\.")
LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_ITEM_OR_HEADING = re.compile(r"\s*(?:[-*•#]\s|\d{1,2}[.)]\s|[A-Z][A-Z /&-]{1,40}:)")
_ABBREVIATIONS = frozenset(
    {"dr", "mr", "mrs", "ms", "st", "vs", "fig", "approx", "prof", "sp", "spp", "subq", "tab"}
)
_WRAP_WIDTHS = range(40, 133)
# Wrapping by hand or in a proportional font leaves lines a little short of the width.
_FULL_LINE_SHARE = 0.9
# In tokens.
_USUAL_LINE = 20
REMOVED_WORD = "___"


class Gap(IntEnum):
    """What lies between a token and the one before it."""

    NONE = 0
    SPACE = 1
    WRAP = 2  # a line break that only keeps the line within a width
    LINE = 3


class Heading(NamedTuple):
    start: int
    words: tuple[str, ...]
    gaps: tuple[Gap, ...]


Identity = tuple[tuple[object, ...], ...]


@dataclass(frozen=True, slots=True)
class Tokens:
    """A run of tokens, as parallel lists."""

    words: list[str]
    gaps: list[Gap]
    starts: list[int]
    ends: list[int]
    # Empty unless the layout was read: each token's `Mark`s, and the headings that it stands under.
    marks: list[int] = field(default_factory=list)
    headings: list[tuple[Heading, ...]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.words)

    @property
    def identity(self) -> Identity:
        """All that a network reads of them."""
        return tuple(self.words), tuple(self.gaps), tuple(self.marks), tuple(self.lead)

    @property
    def lead(self) -> list[tuple[str, Gap]]:
        """The words of the headings that it begins under, and does not itself hold."""
        above = (each for some in self.headings[:1] for each in some if each.start < self.starts[0])
        return [word for each in above for word in zip(each.words, each.gaps, strict=True)]

    @property
    def line_doublings(self) -> float:
        """How many times their mean line is twice a usual one. Negative if it is shorter."""
        mean = len(self) / max(1, self.gaps.count(Gap.LINE))
        return log2(min(max(mean / _USUAL_LINE, 1 / 4), 4))

    def __getitem__(self, part: slice) -> "Tokens":
        edges = self.starts[part], self.ends[part]
        layout = self.marks[part], self.headings[part]
        return Tokens(self.words[part], self.gaps[part], *edges, *layout)


def tokenise(text: str, *, at_spaces: bool = False, token: re.Pattern[str] = TOKEN) -> Tokens:
    """Tokens are runs of letters, runs of digits and single signs.

    With `at_spaces` the text is taken as already tokenised, one sentence a line.
    """
    wraps = set() if at_spaces else set(_wrapped_line_starts(text))
    tokens = Tokens([], [], [], [])
    previous_end = 0
    for match in (_SPACED_TOKEN if at_spaces else token).finditer(text):
        start, end = match.span()
        if not tokens.words:
            gap = Gap.LINE
        elif start == previous_end:
            gap = Gap.NONE
        elif line_break := LINE_BREAK.search(text, previous_end, start):
            gap = Gap.WRAP if line_break.end() in wraps else Gap.LINE
        else:
            gap = Gap.SPACE
        word = match[0]
        tokens.words.append(REMOVED_WORD if word.startswith(("[**", "___")) else word)
        tokens.gaps.append(gap)
        tokens.starts.append(start)
        tokens.ends.append(end)
        previous_end = end
    return tokens


def sentences(tokens: Tokens, *, lines_only: bool = False) -> list[slice]:
    """Sentences end at full stops and at line breaks, other than those of hard wrapping."""
    starts = [
        index
        for index, gap in enumerate(tokens.gaps)
        if gap is Gap.LINE or index == 0 or (not lines_only and _follows_stop(tokens, index))
    ]
    return [slice(start, stop) for start, stop in pairwise([*starts, len(tokens)])]


def passages(sentence_slices: list[slice], limit: int) -> list[slice]:
    """Neighbouring sentences joined up to `limit` tokens, so that each is read in context."""
    joined: list[slice] = []
    for sentence in sentence_slices:
        if joined and sentence.stop - joined[-1].start <= limit:
            joined[-1] = slice(joined[-1].start, sentence.stop)
        else:
            joined.append(sentence)
    return joined


def sentence_ranges(text: str) -> list[tuple[int, int]]:
    """The start and end offset of each sentence."""
    tokens = tokenise(text)
    return [(tokens.starts[part.start], tokens.ends[part.stop - 1]) for part in sentences(tokens)]


def i2b2_cuts(text: str) -> set[int]:
    """Where i2b2 would part punctuation from words. Hyphens, decimals and "p.o." stay whole."""
    return {edge for sign in _SET_APART.finditer(text) for edge in sign.span()}


def _follows_stop(tokens: Tokens, index: int) -> bool:
    if index < 2 or tokens.words[index - 1] not in (".", "!", "?"):
        return False
    if tokens.gaps[index] is Gap.NONE:
        return False
    before = tokens.words[index - 2]
    is_initial = len(before) == 1 and before.isalpha() and tokens.gaps[index - 1] is Gap.NONE
    is_item_number = before.isdigit() and tokens.gaps[index - 2] is Gap.LINE
    return not (is_initial or is_item_number or before.lower() in _ABBREVIATIONS)


def _wrapped_line_starts(text: str) -> Iterator[int]:
    """Offsets of the lines that began only because their first word did not fit above."""
    lines = [line.rstrip() for line in LINE_BREAK.split(text)]
    widths = sorted(len(line) for line in lines if line)
    # Not the very longest: a wrapped note may hold a few rules or table rows that are wider.
    width = widths[-1 - len(widths) // 20] if widths else 0
    if width not in _WRAP_WIDTHS:
        return
    for (above, below), line_break in zip(pairwise(lines), LINE_BREAK.finditer(text), strict=True):
        if not above or not below or _ITEM_OR_HEADING.match(below):
            continue
        if len(above) + 1 + len(below.split(maxsplit=1)[0]) > width * _FULL_LINE_SHARE:
            yield line_break.end()
