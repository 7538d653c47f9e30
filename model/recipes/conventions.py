"""Brings labels made under an earlier wording of the guide into line with today's.

Each rule restates a line of the labelling guide, and changes nothing when run twice.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from cner_model.documents import Document
from cner_model.spans import Span, in_order

_SITE = r"(?:peripheral|distal|pedal|radial|femoral|carotid|dorsalis pedis|posterior tibial) "
_ASSESSED = re.compile(
    r"\b(?:(?:bowel|breath|heart) (?:sounds|tones)"
    rf"|(?:{_SITE})?pulses|(?:deep tendon )?reflexes|capillary refill"
    r"|(?<=regular )rate(?=,? (?:and |& )?rhythm)|(?<=rate and )rhythm|(?<=regular rate, )rhythm"
    r"|sinus rhythm|vital signs(?=:)|(?-i:PERRLA?|EOMI|RRR))\b",
    re.IGNORECASE,
)
# S1 is also a vertebra and a nerve root; the heart sounds come as a pair.
_HEART_SOUNDS = re.compile(r"\b(S1)(?:,? and |, |/| )(S2)\b")
_TIME_WORD = re.compile(r"(?:prior|previous|recent)\s+(?=\w)", re.IGNORECASE)
_NEVER_MARKED = re.compile(
    r"\bphysical exam(?:ination)?(?=:)|\bcranial nerves\b(?! pals)", re.IGNORECASE
)


def in_line_with_guide(note: Document) -> Document:
    text = note.text
    unmarked = {found.start() for found in _NEVER_MARKED.finditer(text)}
    spans = [
        _without_time_word(text, span)
        for span in note.spans or ()
        if not (span.label == "test" and span.start in unmarked)
    ]
    for assessed in _assessed(text):
        if not any(assessed.overlaps(span) for span in spans):
            spans.append(assessed)
    return replace(note, spans=in_order(spans))


def _without_time_word(text: str, span: Span) -> Span:
    found = _TIME_WORD.match(text, span.start, span.end)
    return span.moved(found.end(), span.end) if found else span


def _assessed(text: str) -> Iterator[Span]:
    for found in _ASSESSED.finditer(text):
        yield Span(*found.span(), "test")
    for found in _HEART_SOUNDS.finditer(text):
        yield from (Span(*found.span(sound), "test") for sound in (1, 2))
