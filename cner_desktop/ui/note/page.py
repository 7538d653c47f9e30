"""Lays a note's text out, and draws its entities and the selection on it."""

import re
from collections.abc import Callable, Collection, Iterable
from math import ceil
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QTextEdit

from cner_desktop.app.review.selection import Selection
from cner_desktop.project.review.marks import MarkIndex
from cner_desktop.ui.note import highlights
from cner_desktop.ui.note.geometry import Geometry
from cner_desktop.ui.note.highlights import Highlight, Look
from cner_desktop.ui.note.offsets import TextMap
from cner_desktop.ui.widgets.theme import current_colours, faded
from cner_model import Entity
from cner_model.annotations.entities import Key, Range

_MARGIN = 22
_TAG_SCALE = 0.64
_BLANK_LINE = re.compile(r"^[ \t\u200b]*$", re.MULTILINE)


class _LaidOut(NamedTuple):
    # The visible range and the width that they were placed for.
    frame: tuple[Range, int]
    highlights: list[Highlight]


class NotePage(QTextEdit):
    """It is the selection's `Viewport`. All offsets are the note's own."""

    def __init__(self, selection: Selection, points: int) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName("Note text")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(False)
        self.setMouseTracking(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        # Were it to come and go, the text would wrap anew under the user's eyes.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setStyleSheet("QTextEdit { border: none; }")
        self._selection, self._points = selection, points
        # What is drawn as selected.
        self._ringed: Collection[Key] = ()
        self._shaded: Range | None = None
        self._laid_out: _LaidOut | None = None
        self._look_of: Callable[[Entity], Look] = lambda entity: Look("gray", ("",), False)
        self.show_text("")
        selection.viewport = self
        selection.changed.connect(self._show_selection)

    def show_text(self, text: str) -> None:
        self.text = text
        self._index = MarkIndex(())
        self._map = TextMap(text)
        self._lay_text_out()
        self.verticalScrollBar().setValue(0)

    def show_entities(self, index: MarkIndex, look_of: Callable[[Entity], Look]) -> None:
        before, self._laid_out = self._laid_out, None
        self._index, self._look_of = index, look_of
        if before and before.frame == self._frame():
            self._repaint(highlights.differing(before.highlights, self.highlights()))
        else:
            self.viewport().update()

    def shade(self, edges: Range | None) -> None:
        """Selected words, or where an entity would lie while its edge is held."""
        if edges != self._shaded:
            self._shaded = edges
            self.viewport().update()

    def set_points(self, points: int) -> None:
        top = self.visible_range()[0]
        self._points = points
        self._lay_text_out()
        self.scroll_to_top(top)

    def visible_range(self) -> Range:
        top = self.verticalScrollBar().value()
        return self.places.lines_between(top, top + self.viewport().height())

    def shows_whole(self, entity: Entity) -> bool:
        return all(map(QRectF(self.viewport().rect()).contains, self.boxes(*entity[:2])))

    def boxes(self, start: int, end: int) -> list[QRectF]:
        """In the viewport."""
        return [box.translated(-self.scrolled) for box in self.places.boxes(start, end)]

    def reveal(self, offset: int) -> None:
        """Scrolls only if it must, and then leaves what follows in view."""
        top, height = self._line_top(offset) - self.scrolled.y(), self.viewport().height()
        if not 0 <= top <= height - self.line_pitch:
            self._scroll(top + self.scrolled.y() - height / 4)

    def scroll_to_top(self, offset: int) -> None:
        self._scroll(ceil(self._line_top(offset)) if offset else 0)

    @property
    def scrolled(self) -> QPointF:
        return QPointF(0, self.verticalScrollBar().value())

    def highlights(self) -> list[Highlight]:
        """Those in view, placed in the document."""
        frame = visible, width = self._frame()
        if self._laid_out is None or self._laid_out.frame != frame:
            entities, font = self._index.touching(*visible), self._tag_font
            placed = highlights.lay_out(entities, self._look_of, self.places, visible, font, width)
            self._laid_out = _LaidOut(frame, placed)
        return self._laid_out.highlights

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.translate(-self.scrolled)
            area = QRectF(event.rect()).translated(self.scrolled)
            due = [each for each in self.highlights() if each.bounds.intersects(area)]
            highlights.paint(painter, due, self._ringed, self._tag_font)
            if self._shaded:
                self._paint_shade(painter, self._shaded)
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The same words stay at the top, however the text wraps anew."""
        rewraps = event.oldSize().width() != event.size().width()
        top = self.visible_range()[0] if rewraps and self.scrolled.y() else 0
        super().resizeEvent(event)
        if top:
            self.scroll_to_top(top)

    def _frame(self) -> tuple[Range, int]:
        return self.visible_range(), self.viewport().width()

    def _paint_shade(self, painter: QPainter, edges: Range) -> None:
        first, last = self.visible_range()
        accent = current_colours().accent
        painter.setPen(QPen(faded(accent, 1), 1.5))
        painter.setBrush(faded(accent, 0.22))
        for box in self.places.boxes(max(edges[0], first), min(edges[1], last)):
            painter.drawRect(box.adjusted(-1, -2, 1, 2))

    def _show_selection(self) -> None:
        before, self._ringed = {*self._ringed}, {each.key for each in self._selection.entities}
        self.shade(self._selection.text)
        # With nothing laid out, all of it is about to be painted.
        if self._laid_out and (changed := before.symmetric_difference(self._ringed)):
            self._repaint(each for each in self._laid_out.highlights if each.entity.key in changed)

    def _repaint(self, changed: Iterable[Highlight]) -> None:
        """Only where they lie: drawing the whole page would be most of an edit's time."""
        for each in changed:
            self.viewport().update(each.bounds.translated(-self.scrolled).toAlignedRect())

    def _lay_text_out(self) -> None:
        font = QFont(self.font())
        font.setPointSizeF(self._points)
        # Room for the edges of two boxes between words.
        font.setWordSpacing(self._points / 6)
        # On the widget too, which hands its own font to the document at each change of style.
        self.setFont(font)
        self._tag_font = QFont(font)
        self._tag_font.setWordSpacing(0)
        self._tag_font.setPointSizeF(self._points * _TAG_SCALE)
        gap = QFontMetricsF(self._tag_font).height() + 5
        self.line_pitch = QFontMetricsF(font).height() + gap
        document = QTextDocument(self, undoRedoEnabled=False, defaultFont=font)
        document.setDocumentMargin(_MARGIN)
        spacing = QTextBlockFormat()
        spacing.setLineHeight(gap, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
        cursor = QTextCursor(document)
        cursor.setBlockFormat(spacing)
        cursor.beginEditBlock()
        cursor.insertText(self._map.shown)
        # A blank line has no tags to make room for.
        spacing.setLineHeight(gap / 2, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
        for blank in _BLANK_LINE.finditer(self._map.shown):
            cursor.setPosition(self._map.position(blank.start()))
            cursor.setBlockFormat(spacing)
        cursor.endEditBlock()
        self.places = Geometry(document, self._map)
        self._laid_out = None
        previous = self.document()
        is_ours = previous.parent() is self
        self.setDocument(document)
        if is_ours:
            previous.deleteLater()

    def _line_top(self, offset: int) -> float:
        boxes = self.places.boxes(offset, offset + 1)
        boxes = boxes or self.places.boxes(*self._selection.words.nearest(offset) or (0, 0))
        return boxes[0].top() if boxes else 0.0

    def _scroll(self, y: float) -> None:
        # Layout is lazy, and the scroll bar's range is a guess until it is complete.
        self.document().size()
        self.verticalScrollBar().setValue(round(y))
