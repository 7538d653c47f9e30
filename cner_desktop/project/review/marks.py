"""Finds the entities at a place in a note. A mark is one on show: confirmed, or suggested."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from operator import gt, itemgetter

from cner_model import Entity

# The same as `Entity.key`, but quicker.
reading_order = itemgetter(0, 1, 2, 4)
_start, _end = itemgetter(0), itemgetter(1)
# In characters.
_LONG = 500


class MarkIndex:
    """Finds the marks at a place without looking at them all."""

    def __init__(self, marks: Iterable[Entity], *, in_order: bool = False) -> None:
        self.marks = list(marks) if in_order else sorted(marks, key=reading_order)
        self._short, self._long = self.marks, list[Entity]()
        # How far the first so many short marks reach.
        self._reach = [0, *map(_end, self.marks)]
        if self._reach != sorted(self._reach):
            # One long mark would make all that it encloses seem near to one another.
            self._short = [mark for mark in self.marks if mark.end - mark.start <= _LONG]
            self._long = [mark for mark in self.marks if mark.end - mark.start > _LONG]
            self._reach = list(accumulate(map(_end, self._short), max, initial=0))

    @cached_property
    def has_overlaps(self) -> bool:
        return bool(self._long) or any(map(gt, self._reach, map(_start, self._short)))

    def touching(self, start: int, end: int) -> list[Entity]:
        """Those that share a character with the range, in reading order."""
        first = max(0, bisect_right(self._reach, start) - 1)
        near = self._short[first : bisect_left(self._short, end, key=_start)]
        if long := [mark for mark in self._long if mark.start < end]:
            near = sorted(near + long, key=reading_order)
        return [mark for mark in near if mark.end > start]


def share_words(first: Entity, second: Entity) -> bool:
    """What lies in a gap is no part of an entity."""
    return any(a < d and c < b for a, b in first.fragments for c, d in second.fragments)


def likeness(first: Entity, second: Entity) -> tuple[float, bool, bool]:
    """Greater for entities that are more alike."""
    shared = min(first.end, second.end) - max(first.start, second.start)
    whole = max(first.end, second.end) - min(first.start, second.start)
    return shared / whole, first.label == second.label, first.gaps == second.gaps
