"""Draws spans: a box behind the words, and a tag beneath them that says what they are."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, reduce
from itertools import groupby, zip_longest
from math import inf
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from cner_desktop.ui.note.geometry import Geometry
from cner_desktop.ui.widgets.theme import current_colours, faded, legible
from cner_model import Entity
from cner_model.annotations.entities import Key, Range

_LANE_STEP = 2.5
_LANES_SHOWN = 3
_TAG_PADDING = 3.0
_TAG_DROP = 2.0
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
        return self._replace(tags=(f"… {self.tags[-1]}", "…"))


@dataclass
class Highlight:
    """One fragment of an entity."""

    entity: Entity
    edges: Range
    look: Look
    boxes: list[QRectF]
    tag: str = ""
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
    tag_font: QFont,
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
    metrics = QFontMetricsF(tag_font)
    # Given the method itself, `cache` would have PySide load every signature, in 60 ms.
    width_of, height = cache(lambda tag: metrics.horizontalAdvance(tag)), metrics.height()
    for _, line in groupby(highlights, key=lambda each: round(each.tag_box.top())):
        _fit_tags(list(line), width_of, height, right_margin)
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


def _fit_tags(
    line: list[Highlight], width_of: Callable[[str], float], height: float, right_margin: float
) -> None:
    """No tag covers another: each is shortened to its room, and failing that pushes the next."""
    free_from = -inf
    for each, following in zip_longest(line, line[1:]):
        left = max(each.tag_box.left(), free_from)
        limit = right_margin
        if following is not None and following.edges[0] >= each.edges[1]:
            limit = following.tag_box.left() - 2
        for tag in each.look.tags:
            each.tag, width = tag, width_of(tag) + 2 * _TAG_PADDING
            if left + width <= limit:
                break
        each.tag_box = QRectF(left, each.tag_box.top(), width, height)
        free_from = left + width + 2


def paint(
    painter: QPainter, highlights: Sequence[Highlight], selected: Collection[Key], tag_font: QFont
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(tag_font)
    for each in highlights:
        _paint_one(painter, each, is_selected=each.entity.key in selected)


def _paint_one(painter: QPainter, highlight: Highlight, *, is_selected: bool) -> None:
    """Suggested or confirmed shows in the outline as well as the fill, and never by hue alone."""
    look, ink = highlight.look, legible(highlight.look.colour)
    outline = QPen(ink, 1.0, Qt.PenStyle.SolidLine if look.confirmed else Qt.PenStyle.DashLine)
    fill = faded(look.colour, 0.3 if look.confirmed else 0.07)
    painter.setPen(outline)
    painter.setBrush(faded(_DOUBT, 0.33) if look.doubtful else fill)
    for box in highlight.boxes:
        painter.drawRoundedRect(box, 3, 3)
    if is_selected:
        painter.setPen(QPen(QColor(current_colours().text), 2.0))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for box in highlight.boxes:
            painter.drawRoundedRect(box.adjusted(-1.5, -1.5, 1.5, 1.5), 4, 4)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        painter.drawRoundedRect(highlight.tag_box, 3, 3)
    painter.setPen(QColor(current_colours().page) if is_selected else ink)
    painter.drawText(highlight.tag_box, Qt.AlignmentFlag.AlignCenter, highlight.tag)
