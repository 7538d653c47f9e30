"""The one place where offsets into a note become positions in Qt, and back."""

import re
from bisect import bisect_left

# Each character that Qt would drop, or read as something else, and one that takes its place.
_STAND_INS = {
    0: 0x2400,
    0xFEFF: 0x200B,
    **dict.fromkeys([0xFFFC, 0xFFFE, 0xFFFF, 0xFDD0, 0xFDD1, *range(0xD800, 0xE000)], 0xFFFD),
    **dict.fromkeys(map(ord, "\r\v\f\x85\u2028\u2029"), ord("\n")),
}
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class TextMap:
    """`shown` has a character for each of the note's, so only Qt's UTF-16 units shift anything."""

    def __init__(self, text: str) -> None:
        self.shown = text.replace("\r\n", "\u200b\n").translate(_STAND_INS)
        self._wide_offsets = [match.start() for match in _ASTRAL.finditer(text)]
        self._wide_positions = [offset + before for before, offset in enumerate(self._wide_offsets)]

    def position(self, offset: int) -> int:
        return offset + bisect_left(self._wide_offsets, offset)

    def offset(self, position: int) -> int:
        return position - bisect_left(self._wide_positions, position)
