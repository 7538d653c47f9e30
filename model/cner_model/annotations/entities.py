"""A labelled stretch of a note's text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

# In characters.
LONGEST_NOTE = 2_000_000
# The largest schemes in use, such as the UMLS's semantic types, have under 150.
MOST_LABELS = 500
ASSERTIONS = (
    "present",
    "absent",
    "possible",
    "conditional",
    "hypothetical",
    "associated_with_someone_else",
)
# A byte-order mark or a NUL is as invisible as a space, and cannot stand in a text file.
VISIBLE = r"[^\s\ufeff\0]"
_VISIBLE_STRETCH = re.compile(rf"{VISIBLE}(?:.*{VISIBLE})?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Span:
    """Offsets are code points, end excluded. Only a model's span has a score."""

    start: int
    end: int
    label: str
    assertion: str | None = None
    score: float | None = None

    @property
    def key(self) -> tuple[int, int, str]:
        """What two spans must share to match exactly; also their reading order."""
        return self.start, self.end, self.label

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def moved(self, start: int, end: int) -> "Span":
        return replace(self, start=start, end=end)


def trim(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The range less the white space at its edges, or None if nothing else is in it."""
    found = _VISIBLE_STRETCH.search(text, start, end)
    return found.span() if found else None


def in_order(spans: Iterable[Span]) -> tuple[Span, ...]:
    return tuple(sorted(spans, key=lambda span: span.key))


def relabelled(spans: Iterable[Span], names: Mapping[str, str]) -> tuple[Span, ...]:
    """With labels renamed. Spans that thereby become the same are kept once."""
    renamed = (replace(span, label=names.get(span.label, span.label)) for span in spans)
    return tuple({span.key: span for span in renamed}.values())


def on_tokens(
    spans: Iterable[Span], starts: Sequence[int], ends: Sequence[int]
) -> tuple[Span, ...]:
    """Counted in the whole tokens that they touch. Of those that overlap, the longest stays."""
    widened = (
        span.moved(bisect_right(ends, span.start), bisect_left(starts, span.end)) for span in spans
    )
    return keep_longest(span for span in widened if span.start < span.end)


def keep_longest(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Spans that do not overlap, in order. Of two that do, the longer stays."""
    by_length = sorted(spans, key=lambda span: (span.start - span.end, span.key))
    taken = bytearray(max((span.end for span in by_length), default=0))
    kept = []
    for span in by_length:
        if taken.find(1, span.start, span.end) < 0:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return in_order(kept)
