"""Lays a note's text out, and draws its entities and the selection on it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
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
    QTextDocument,
)
from PySide6.QtWidgets import QTextEdit

from cner_desktop.app.review.selection import Selection
from cner_desktop.project.review.marks import MarkIndex
from cner_desktop.ui.note import highlights
from cner_desktop.ui.note.geometry import Geometry
from cner_desktop.ui.note.highlights import Highlight, Look, TagFont
from cner_desktop.ui.note.offsets import TextMap
from cner_desktop.ui.note.spacing import Spacing
from cner_desktop.ui.widgets.theme import current_colours, faded
from cner_model import Entity
from cner_model.annotations.entities import Key, Range

_MARGIN = 22
_TAG_SCALE = 0.64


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
        # In pixels over each line.
        self.arc_room = 0
        self._is_moving_lines = False
        # What is drawn as selected.
        self._ringed: Collection[Key] = ()
        self._shaded: Range | None = None
        self._laid_out: _LaidOut | None = None
        self._look_of: Callable[[Entity], Look] = lambda entity: Look("gray", ("",), False)
        self.show_text("")
        selection.viewport = self
        selection.changed.connect(self._show_selection)
        self.verticalScrollBar().valueChanged.connect(lambda: self._make_room())

    def show_text(self, text: str) -> None:
        self.text = text
        self._index = MarkIndex(())
        self._map = TextMap(text)
        self._lay_text_out()
        self.verticalScrollBar().setValue(0)

    def show_entities(self, index: MarkIndex, look_of: Callable[[Entity], Look]) -> None:
        before, self._laid_out = self._laid_out, None
        self._index, self._look_of = index, look_of
        has_moved = self._make_room(self._selection.edges if before else None)
        if before and not has_moved and before.frame == self._frame():
            self._repaint(highlights.differing(before.highlights, self.highlights()))
        else:
            self.viewport().update()

    def shade(self, edges: Range | None) -> None:
        """Selected words, or where an entity would lie while its edge is held."""
        if edges != self._shaded:
            self._shaded = edges
            self.viewport().update()

    def set_points(self, points: int) -> None:
        self._points = points
        self._lay_out_again()

    def set_arc_room(self, pixels: int) -> None:
        if pixels != self.arc_room:
            self.arc_room = pixels
            self._lay_out_again()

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
        # Twice, as what comes into view may need more room for its tags.
        for _ in range(2):
            top, height = self._line_top(offset) - self.scrolled.y(), self.viewport().height()
            if 0 <= top <= height - self.line_pitch:
                break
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
            entities, font = self._index.touching(*visible), self.tag_font
            placed = highlights.lay_out(entities, self._look_of, self.places, visible, font, width)
            self._laid_out = _LaidOut(frame, placed)
        return self._laid_out.highlights

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.translate(-self.scrolled)
            area = QRectF(event.rect()).translated(self.scrolled)
            due = [each for each in self.highlights() if each.bounds.intersects(area)]
            highlights.paint(painter, due, self._ringed, self.tag_font)
            if self._shaded:
                self._paint_shade(painter, self._shaded)
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The same words stay at the top, however the text wraps anew."""
        rewraps = event.oldSize().width() != event.size().width()
        top = self.visible_range()[0] if rewraps and self.scrolled.y() else 0
        with self._moving_lines():
            if rewraps:
                self._spacing.take_back()
            super().resizeEvent(event)
        if top:
            self.scroll_to_top(top)
        self._make_room()

    def repaint_within(self, areas: Iterable[QRectF]) -> None:
        """Only there: drawing the whole page would be most of an edit's time."""
        scrolled = self.scrolled
        for each in areas:
            self.viewport().update(each.translated(-scrolled).toAlignedRect())

    def _make_room(self, steady: Range | None = None) -> bool:
        """For the stacked tags in view. These words stay where they are, or else the top line."""
        has_moved = False
        while not self._is_moving_lines:
            first, last = self.visible_range()
            tags = ((max(each.edges[0], first), each.row) for each in self.highlights() if each.row)
            if not (lacking := self._spacing.lacking(tags)):
                break
            anchor = steady[0] if steady and first <= steady[0] < last else first
            height = self._line_top(anchor) - self.scrolled.y()
            with self._moving_lines():
                self._spacing.give(lacking)
                self.places.forget()
                if self.scrolled.y():
                    self._scroll(self._line_top(anchor) - height)
            has_moved = True
        return has_moved

    @contextmanager
    def _moving_lines(self) -> Iterator[None]:
        """Qt may scroll meanwhile, and its layout must not be changed from within."""
        was_moving, self._is_moving_lines = self._is_moving_lines, True
        try:
            yield
        finally:
            self._is_moving_lines, self._laid_out = was_moving, None
            self.places.forget()
            self.viewport().update()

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
        ringed = filter(None, (*self._selection.entities, self._selection.held))
        before, self._ringed = {*self._ringed}, {each.key for each in ringed}
        self.shade(self._selection.text)
        # With nothing laid out, all of it is about to be painted.
        if self._laid_out and (changed := before.symmetric_difference(self._ringed)):
            self._repaint(each for each in self._laid_out.highlights if each.entity.key in changed)

    def _repaint(self, changed: Iterable[Highlight]) -> None:
        self.repaint_within(each.bounds for each in changed)

    def _lay_out_again(self) -> None:
        top = self.visible_range()[0]
        self._lay_text_out()
        self.scroll_to_top(top)
        self._make_room()

    def _lay_text_out(self) -> None:
        font = QFont(self.font())
        font.setPointSizeF(self._points)
        # Room for the edges of two boxes between words.
        font.setWordSpacing(self._points / 6)
        small = QFont(font)
        small.setWordSpacing(0)
        small.setPointSizeF(self._points * _TAG_SCALE)
        self.tag_font = TagFont(small)
        gap = self.tag_font.height + 5 + self.arc_room
        self.line_pitch = QFontMetricsF(font).height() + gap
        # Qt's own step is about half a line here, as the tags make lines so tall.
        self.verticalScrollBar().setSingleStep(round(self.line_pitch - self.arc_room))
        document = QTextDocument(self, undoRedoEnabled=False, defaultFont=font)
        document.setDocumentMargin(_MARGIN)
        margins = document.rootFrame().frameFormat()
        margins.setTopMargin(max(_MARGIN, self.arc_room + 8))
        document.rootFrame().setFrameFormat(margins)
        self._spacing = Spacing(document, self._map, gap, self.tag_font.height)
        self.places = Geometry(document, self._map)
        previous = self.document()
        is_ours = previous.parent() is self
        with self._moving_lines():
            # On the widget too, which hands its own font to the document at each change of style.
            self.setFont(font)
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
