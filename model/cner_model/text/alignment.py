"""Carries spans between two copies of a note that differ only in white space."""

import re
from bisect import bisect_left
from itertools import takewhile
from operator import eq

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import VISIBLE, Span
from cner_model.errors import CnerError

_VISIBLE = re.compile(VISIBLE)


def spans_in(text: str, document: Document) -> tuple[Span, ...]:
    """The document's spans, as offsets into `text`, less any white space at their edges."""
    source = [match.start() for match in _VISIBLE.finditer(document.text)]
    target = [match.start() for match in _VISIBLE.finditer(text)]
    ours, theirs = "".join(_VISIBLE.findall(text)), "".join(_VISIBLE.findall(document.text))
    if ours != theirs:
        same = sum(1 for _ in takewhile(bool, map(eq, ours, theirs)))
        line = text.count("\n", 0, target[same] if same < len(target) else len(text)) + 1
        raise CnerError(
            f"The two texts of note {document.id} differ in more than spacing, from line {line}."
        )
    ranges = (
        (span, bisect_left(source, span.start), bisect_left(source, span.end))
        for span in document.spans or ()
    )
    return tuple(
        span.moved(target[first], target[stop - 1] + 1)
        for span, first, stop in ranges
        if first < stop
    )
