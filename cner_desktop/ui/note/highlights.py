"""Draws spans: a box behind the words, and a tag beneath them that says what they are."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from cner_desktop.ui.note.geometry import Geometry
from cner_desktop.ui.widgets.theme import current_colours, legible, tinted
from cner_model import Entity
from cner_model.annotations.entities import Key, Range

_LANE_STEP = 2.5
_LANES_SHOWN = 3
_TAG_PADDING = 3.0
_TAG_DROP = 2.0
_TAG_SPACE = 2.0
# A tag may begin this far before its words, if that saves a row.
_TAG_SLIDE = 7.0
_MOST_ROWS = 6
_WIDTHS_KEPT = 4000
# The selection's ring lies this far outside a box, with its pen and antialiasing.
_HALO = 4.0
_DOUBT = "#F0C419"


class Look(NamedTuple):
    colour: str
    # From fullest to shortest. The first that fits is used.
    tags: tuple[str, ...]
    confirmed: bool
    doubtful: bool = False

    def continued(self) -> "Look":
        """For a fragment after the first."""
        return self._replace(tags=(*(f"… {tag}" for tag in self.tags[-2:]), "…"))


class TagFont:
    def __init__(self, font: QFont) -> None:
        self.font, metrics = font, QFontMetricsF(font)
        self.height = metrics.height()
        self.width_of: Callable[[str], float] = lru_cache(maxsize=_WIDTHS_KEPT)(
            lambda tag: metrics.horizontalAdvance(tag) + 2 * _TAG_PADDING
        )


@dataclass
class Highlight:
    """One fragment of an entity."""

    entity: Entity
    edges: Range
    look: Look
    boxes: list[QRectF]
    tag: str = ""
    # Of tags under its line. The first is 0.
    row: int = 0
    tag_box: QRectF = field(default_factory=QRectF)

    @cached_property
    def bounds(self) -> QRectF:
        """Of all that is drawn for it, selected or not."""
        whole = reduce(QRectF.united, self.boxes, self.tag_box)
        return whole.adjusted(-_HALO, -_HALO, _HALO, _HALO)

    def contains(self, point: QPointF) -> bool:
        return any(box.contains(point) for box in self.boxes)


def lay_out(
    entities: Sequence[Entity],
    look_of: Callable[[Entity], Look],
    geometry: Geometry,
    visible: Range,
    font: TagFont,
    right_margin: float,
) -> list[Highlight]:
    """Longest first, so that a span inside another is drawn on it, and smaller."""
    highlights = []
    reach: list[int] = []
    pieces = [(edges, entity) for entity in entities for edges in entity.fragments]
    for (start, end), entity in sorted(pieces, key=lambda piece: (piece[0][0], -piece[0][1])):
        lane = next((n for n, reached in enumerate(reach) if reached <= start), len(reach))
        reach[lane : lane + 1] = [end]
        inset = min(lane, _LANES_SHOWN) * _LANE_STEP
        boxes = geometry.boxes(max(start, visible[0]), min(end, visible[1]))
        if boxes:
            boxes = [box.adjusted(-1.5, inset - 1, 1.5, 1 - inset / 2) for box in boxes]
            line_bottom = boxes[0].bottom() + inset / 2
            tag_box = QRectF(boxes[0].left(), line_bottom + _TAG_DROP, 0, 0)
            look = look_of(entity) if start == entity.start else look_of(entity).continued()
            highlights.append(Highlight(entity, (start, end), look, boxes, tag_box=tag_box))
    for _, line in groupby(highlights, key=lambda each: round(each.tag_box.top())):
        _stack_tags(list(line), font, right_margin)
    return highlights


def differing(before: Sequence[Highlight], after: Sequence[Highlight]) -> list[Highlight]:
    """Those of either that the other does not draw alike."""
    old, new = ({(each.entity.key, each.edges): each for each in side} for side in (before, after))
    return [
        each
        for side, other in ((before, new), (after, old))
        for each in side
        if other.get((each.entity.key, each.edges)) != each
    ]


def _stack_tags(line: list[Highlight], font: TagFont, right_margin: float) -> None:
    """Each tag begins at its own words. It is shortened to its room, and failing that goes lower.

    They are placed from the right, so an inner span's tag lies over that of the span around it.
    """
    taken_from = [right_margin]
    placed: list[tuple[float, int]] = []
    for each in sorted(line, key=lambda each: each.tag_box.left())[::-1]:
        left, top, tags = each.tag_box.left(), each.tag_box.top(), each.look.tags
        # It runs on under the next span only if even its shortest form must.
        next_span = next(
            (x for x, start in reversed(placed) if start >= each.edges[1]), right_margin
        )
        placed.append((left - _TAG_SPACE, each.edges[0]))
        least = font.width_of(tags[-1])
        rows = (
            n
            for n, x in enumerate(taken_from)
            if left + least <= x + _TAG_SLIDE or x == right_margin
        )
        if (row := next(rows, len(taken_from))) == _MOST_ROWS:
            continue
        if row == len(taken_from):
            taken_from.append(right_margin)
        room = min(taken_from[row], next_span) - left
        each.tag = next((tag for tag in tags if font.width_of(tag) <= room), tags[-1])
        width = font.width_of(each.tag)
        left = min(left, taken_from[row] - width)
        each.row, each.tag_box = row, QRectF(left, top + row * font.height, width, font.height)
        taken_from[row] = left - _TAG_SPACE


def paint(
    painter: QPainter, highlights: Sequence[Highlight], selected: Collection[Key], font: TagFont
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font.font)
    for each in highlights:
        _paint_one(painter, each)
    for each in highlights:
        if each.entity.key in selected:
            _paint_ring(painter, each)


def _paint_one(painter: QPainter, highlight: Highlight) -> None:
    """Suggested or confirmed shows in the outline as well as the fill, and never by hue alone."""
    look, ink = highlight.look, legible(highlight.look.colour)
    outline = QPen(ink, 1.0, Qt.PenStyle.SolidLine if look.confirmed else Qt.PenStyle.DashLine)
    fill = tinted(look.colour, 0.3 if look.confirmed else 0.07)
    painter.setPen(outline)
    painter.setBrush(tinted(_DOUBT, 0.33) if look.doubtful else fill)
    for box in highlight.boxes:
        painter.drawRoundedRect(box, 3, 3)
    painter.setPen(ink)
    if highlight.row:
        # A stem leads from the box down to its tag.
        x, y = highlight.boxes[0].left(), highlight.tag_box.center().y()
        stem = QPointF(x, highlight.boxes[0].bottom() - 2), QPointF(x, y), QPointF(x + 2, y)
        painter.drawPolyline(stem)
    painter.drawText(highlight.tag_box, Qt.AlignmentFlag.AlignCenter, highlight.tag)


def _paint_ring(painter: QPainter, highlight: Highlight) -> None:
    painter.setPen(QPen(QColor(current_colours().text), 2.0))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for box in highlight.boxes:
        painter.drawRoundedRect(box.adjusted(-1.5, -1.5, 1.5, 1.5), 4, 4)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(legible(highlight.look.colour))
    painter.drawRoundedRect(highlight.tag_box, 3, 3)
    painter.setPen(QColor(current_colours().page))
    painter.drawText(highlight.tag_box, Qt.AlignmentFlag.AlignCenter, highlight.tag)
