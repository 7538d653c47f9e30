"""The words around a dispute, cut alike for each person so that their rows line up."""

import re
from itertools import pairwise
from typing import NamedTuple

from cner_desktop.project.team.disputes.dispute import Dispute

# In characters.
_AROUND, _LONGEST_PIECE = 120, 48


class Piece(NamedTuple):
    words: str
    # The id of the label that this person gave them, if any.
    label: str | None = None
    # Whether one of their spans ends with them.
    is_last: bool = False


def in_context(dispute: Dispute) -> list[list[Piece]]:
    """For each row: what comes before, the disputed words piece by piece, and what comes after."""
    text = dispute.note.text
    spans = [*dispute.shown, *(mark for row in dispute.rows for mark in row.marks)]
    cuts = sorted({edge for span in spans for fragment in span.fragments for edge in fragment})
    before = Piece(_in_a_line(text[max(0, cuts[0] - _AROUND) : cuts[0]]))
    after = Piece(_in_a_line(text[cuts[-1] : cuts[-1] + _AROUND]))
    rows = []
    for row in dispute.rows:
        innermost_first = sorted(row.marks, key=lambda mark: mark.end - mark.start)
        fragments = [(*each, mark.label) for mark in innermost_first for each in mark.fragments]
        pieces = [
            Piece(
                _shortened(_in_a_line(text[start:end])),
                next((label for first, last, label in fragments if first <= start < last), None),
                any(last == end for _, last, _ in fragments),
            )
            for start, end in pairwise(cuts)
        ]
        rows.append([before, *pieces, after])
    return rows


def _in_a_line(words: str) -> str:
    """A line break stays visible, as what stands on another line may not bear on these words."""
    return re.sub(r"\s+", lambda space: " ¶ " if "\n" in space[0] else " ", words)


def _shortened(words: str) -> str:
    half = _LONGEST_PIECE // 2
    return words if len(words) <= _LONGEST_PIECE + 3 else f"{words[:half]} … {words[-half:]}"
