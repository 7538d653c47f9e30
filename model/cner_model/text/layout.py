"""What a reader sees besides the words: cells, paragraphs, tick boxes and headings."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise

from cner_model.text import ticks
from cner_model.text.segmentation import LINE_BREAK, TOKEN, Gap, Heading, Tokens, tokenise


class Mark(IntEnum):
    """Bits. A network's weights follow their order."""

    CELL = 1  # after a tab or several spaces
    PARAGRAPH = 2  # after a blank line
    INDENTED = 4
    TICK = 8  # a box, or an answer that a tick chose or passed over
    HEADING = 16
    APART = 32  # a blank line parts it from the first lines under its heading
    LEAD = 64  # of a heading that stands above the passage


# Invisible characters belong to the word that they stand in or beside.
_UNSEEN = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060"
_TOKEN = re.compile(
    rf"{ticks.BOX.pattern}|[^\W\d_]+(?:[{_UNSEEN}]+[^\W\d_]+)+|(?![{_UNSEEN}])(?:{TOKEN.pattern})"
)
_SIGNS = {"∅": "no", "⊘": "no", "Ø": "no", "ø": "no", "⊕": "+", "⊖": "-", "✗": "x", "✘": "x"}
_WIDE_SPACE = re.compile(r"\s{2,}|\t")
_BULLETS = frozenset("-*•·–—●○■▪◦>#")
_RULES = frozenset("-=_~*")
# How the names of sections end. Other headings are known by their colon or their place.
_SECTION = re.compile(
    r"(?:\b(?:history|[a-z]{0,3}hx|pmh|psh|fh|hpi|ros|list|medications?|meds|drugs|prescriptions"
    r"|allergies|assessment|plan|impression|diagnos[ie]s|differentials?|systems|examination|exam"
    r"|findings|results|labs|vitals|instructions|precautions|present illness|course|vital signs"
    r"|subjective|objective|negatives|positives|[a-z]+tive for"
    r"|discontinued|recommendations|orders|dx|(?:chief|presenting) complaints?|taking)"
    r"|^(?:active |current |medical )?(?:problems|symptoms)"
    r"|^(?:(?:the )?patient |pt |symptoms )?(?:denies|denied|reports|endorses))$"
)
_DENIALS, _OPEN_ENDS = ("no", "nil", "denies"), ("of", "for", "taking", "following", "o")
# In tokens.
_LONGEST_BARE_HEADING, _LONGEST_HEADING, _LONGEST_PROMPT = 7, 12, 20


def laid_out(text: str) -> Tokens:
    """Tokens with their marks and headings. A tick box is one token."""
    tokens = tokenise(text, token=_TOKEN)
    # Before a number, Ø is a diameter.
    following = [*tokens.words, ""][1:]
    tokens.words[:] = [
        word if after.isdigit() else _SIGNS.get(word, word)
        for word, after in zip(tokens.words, following, strict=True)
    ]
    tokens.marks.extend([0] * len(tokens))
    _mark_spacing(text, tokens)
    for start, end, word in ticks.readings(text):
        for index in range(bisect_left(tokens.starts, start), bisect_left(tokens.starts, end)):
            tokens.words[index] = word
            tokens.marks[index] |= Mark.TICK
    _doubt_wraps(text, tokens)
    _mark_headings(tokens)
    return tokens


def with_their_answers(tokens: Tokens, sentences: list[slice]) -> Iterator[slice]:
    """A heading or a question is joined to the sentence after it, so no passage ends on one."""
    start, joined = 0, 0
    for sentence in sentences:
        last = sentence.stop - 1
        is_open = tokens.words[last] in (":", "?") or tokens.marks[last] & Mark.HEADING
        joined += 1
        if not is_open or joined > 2 or sentence.stop == len(tokens):
            yield slice(start, sentence.stop)
            start, joined = sentence.stop, 0


def _mark_spacing(text: str, tokens: Tokens) -> None:
    for space in _WIDE_SPACE.finditer(text):
        if 0 < (index := bisect_left(tokens.starts, space.end())) < len(tokens):
            *ended, indent = LINE_BREAK.split(space[0])
            if ended:
                tokens.marks[index] |= Mark.PARAGRAPH * (len(ended) > 1) | Mark.INDENTED * bool(
                    indent
                )
            else:
                tokens.marks[index] |= Mark.CELL


def _doubt_wraps(text: str, tokens: Tokens) -> None:
    """A typed line may be full by chance. Where a note is wrapped, lines begin in mid-sentence."""
    wraps = [index for index, gap in enumerate(tokens.gaps) if gap is Gap.WRAP]
    in_mid_sentence = {index for index in wraps if text[tokens.starts[index]].islower()}
    is_wrapped = len(in_mid_sentence) > 1 or (len(wraps) > 1 and text.isupper())
    for index in wraps:
        begins_anew = tokens.words[index - 1] == "." or ":" in tokens.words[index : index + 6]
        is_wrap = index in in_mid_sentence or (is_wrapped and not begins_anew)
        if tokens.marks[index] & Mark.TICK or not is_wrap:
            tokens.gaps[index] = Gap.LINE


def _mark_headings(tokens: Tokens) -> None:
    """A line stands under the last heading, and the rest of a line under its opening label."""
    starts = [index for index, gap in enumerate(tokens.gaps) if gap is Gap.LINE]
    section: tuple[Heading, ...] = ()
    lines_under, is_apart = 0, False
    for start, stop in pairwise([*starts, len(tokens)]):
        words = tokens.words[start:stop]
        is_break = bool(tokens.marks[start] & Mark.PARAGRAPH and (lines_under or not section))
        is_apart |= is_break and bool(section)
        lines_under += not _RULES.issuperset(words)
        label = words[:_LONGEST_HEADING].index(":") + 1 if ":" in words[:_LONGEST_HEADING] else 0
        own: tuple[Heading, ...] = ()
        if 0 < label < len(words):
            own = (_heading(tokens, start, start + label),)
            if is_break or _names_section(words[:label]):
                section, lines_under, is_apart = (), 1, False
        if first := _heading_length(tokens, start, stop, is_break):
            tokens.headings.extend([section + own] * (len(words) - first))
            section, lines_under, is_apart = (_heading(tokens, stop - first, stop),), 0, False
            tokens.headings.extend([section] * first)
            for index in range(stop - first, stop):
                tokens.marks[index] |= Mark.HEADING
            continue
        tokens.headings.extend([section + own] * len(words))
        if is_apart:
            tokens.marks[start:stop] = [mark | Mark.APART for mark in tokens.marks[start:stop]]
        if own and not section and _is_item(tokens, stop):
            section = own


def _heading(tokens: Tokens, start: int, stop: int) -> Heading:
    gaps = (Gap.LINE, *tokens.gaps[start + 1 : stop])
    return Heading(tokens.starts[start], tuple(tokens.words[start:stop]), gaps)


def _heading_length(tokens: Tokens, start: int, stop: int, opens_paragraph: bool) -> int:
    """How many of this line's last tokens head the lines below it."""
    words = tokens.words[start:stop]
    if words[-1] == ":" or words[-2:] == [":", "-"]:
        return min(len(words), _LONGEST_PROMPT)
    is_item, heads_items = _is_item(tokens, start), _is_item(tokens, stop)
    if heads_items and not is_item and (words[-1] == "?" or "following" in words):
        return min(len(words), _LONGEST_PROMPT)
    named = [word for word in words if word.isalnum()]
    if not 0 < len(named) <= _LONGEST_BARE_HEADING or len(words) > _LONGEST_HEADING:
        return 0
    if ":" in words or words[-1] == "." or tokens.marks[start] & Mark.TICK:
        return 0
    # "No known allergies" is a statement, and "No history of" is not.
    if named[0].lower() in _DENIALS and named[1:] and named[-1].lower() not in _OPEN_ENDS:
        return 0
    below = tokens.words[stop : stop + 3]
    is_underlined = below[:1] == ["___"] or (len(below) == 3 and _RULES.issuperset(below))
    is_followed = bool(below) and not tokens.marks[stop] & Mark.PARAGRAPH
    is_title = opens_paragraph and is_followed and all(map(str.isalpha, named))
    is_placed = not is_item and (is_title or (heads_items and (opens_paragraph or not start)))
    # "** PLAN **" and "# Plan" have no bullet.
    is_named = _names_section(named) and (words[0] not in _BULLETS - {"#"} or words[-1] == words[0])
    return len(words) if is_underlined or is_placed or is_named else 0


def _names_section(words: list[str]) -> bool:
    return bool(_SECTION.search(" ".join(filter(str.isalpha, words)).lower()))


def _is_item(tokens: Tokens, start: int) -> bool:
    """Whether the line that starts here is indented, or has a bullet, a box or a number."""
    first, second = [*tokens.words[start : start + 2], "", ""][:2]
    if first in _BULLETS or (first.isdigit() and second in (".", ")")):
        return True
    return bool(first and tokens.marks[start] & (Mark.INDENTED | Mark.TICK))
