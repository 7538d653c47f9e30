"""The room under each line: a row of tags, and more in a paragraph whose tags are stacked."""

import re
from collections.abc import Iterable

from PySide6.QtGui import QTextBlockFormat, QTextCursor, QTextDocument

from cner_desktop.ui.note.offsets import TextMap

_BLANK_LINE = re.compile(r"^[ \t\u200b]*$", re.MULTILINE)
_Height = QTextBlockFormat.LineHeightTypes


class Spacing:
    """A paragraph keeps the rows that it has been given, so that its lines do not jump back."""

    def __init__(self, document: QTextDocument, text: TextMap, gap: float, row: float) -> None:
        """Fills the document. `gap` holds one row of tags, and `row` is the height of another."""
        self._document, self._text, self._gap, self._row = document, text, gap, row
        # By the paragraph's position.
        self._extra_rows: dict[int, int] = {}
        cursor = QTextCursor(document)
        cursor.setBlockFormat(_format(gap))
        cursor.beginEditBlock()
        cursor.insertText(text.shown)
        # A blank line has no tags to make room for.
        narrow = _format(row * 0.7, _Height.FixedHeight)
        for blank in _BLANK_LINE.finditer(text.shown):
            cursor.setPosition(text.position(blank.start()))
            cursor.setBlockFormat(narrow)
        cursor.endEditBlock()

    def lacking(self, tags: Iterable[tuple[int, int]]) -> dict[int, int]:
        """Given the offset and row of each tag, the rows that their paragraphs should have."""
        wanted: dict[int, int] = {}
        for offset, row in tags:
            position = self._document.findBlock(self._text.position(offset)).position()
            if row > wanted.get(position, self._extra_rows.get(position, 0)):
                wanted[position] = row
        return wanted

    def give(self, extra_rows: dict[int, int]) -> None:
        cursor = QTextCursor(self._document)
        cursor.beginEditBlock()
        for position, rows in extra_rows.items():
            cursor.setPosition(position)
            cursor.setBlockFormat(_format(self._gap + rows * self._row))
        cursor.endEditBlock()
        self._extra_rows |= extra_rows

    def take_back(self) -> None:
        self.give(dict.fromkeys(self._extra_rows, 0))
        self._extra_rows.clear()


def _format(height: float, kind: _Height = _Height.LineDistanceHeight) -> QTextBlockFormat:
    made = QTextBlockFormat()
    made.setLineHeight(height, kind.value)
    return made
