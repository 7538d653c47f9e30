"""Carries annotations between two copies of a note that differ only in white space."""

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import takewhile
from operator import eq

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import VISIBLE, Entity
from cner_model.errors import CnerError

_VISIBLE = re.compile(VISIBLE)


def aligned(document: Document, text: str) -> Document:
    """The document on `text`, less any white space at its entities' edges."""
    if text == document.text:
        return document
    source = [match.start() for match in _VISIBLE.finditer(document.text)]
    target = [match.start() for match in _VISIBLE.finditer(text)]
    ours, theirs = "".join(_VISIBLE.findall(text)), "".join(_VISIBLE.findall(document.text))
    if ours != theirs:
        same = sum(1 for _ in takewhile(bool, map(eq, ours, theirs)))
        line = text.count("\n", 0, target[same] if same < len(target) else len(text)) + 1
        raise CnerError(
            f"The two texts of note {document.id} differ in more than spacing, from line {line}."
        )

    def carried(entity: Entity) -> Entity | None:
        ranges = ((bisect_left(source, a), bisect_left(source, b)) for a, b in entity.fragments)
        fragments = [
            (target[first], target[stop - 1] + 1) for first, stop in ranges if first < stop
        ]
        return entity.at(fragments) if fragments else None

    # What is kept of a file counts in that file's text.
    return replace(document.mapped(carried), text=text, kept={})
