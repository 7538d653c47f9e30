"""Draws relations: a line over the words from one span to the other, with its type on it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from cner_desktop.ui.note.highlights import TagFont
from cner_desktop.ui.widgets.theme import current_colours, legible
from cner_model import Relation

# In pixels, as are all of these.
_LOWEST_LANE, _LANE_STEP = 6.5, 6.0
_CORNER = 4.0
_HEAD = 3.0
_DOT = 7.0
# Two ends that lie one over the other are drawn this far apart.
_LEAST_RUN = 16.0
# How far an arc runs towards an end that is out of view.
_STUB = 26.0
# Of the way from the source. A dot says which arc it is on by lying near the target.
_CAPTION_PLACES, _DOT_PLACES = (0.5, 0.75, 0.25, 1.0, 0.0), (1.0, 0.85, 0.7, 0.5, 0.25)


class Link(NamedTuple):
    # The boxes of its ends. One that is out of view has none.
    source: QRectF | None
    target: QRectF | None
    caption: str
    colour: str
    is_selected: bool = False
    # None for a link that is being made.
    relation: Relation | None = None


class Arc(NamedTuple):
    link: Link
    # From the source to the target.
    corners: tuple[QPointF, ...]
    # What is clicked: its caption, or a dot.
    handle: QRectF

    @property
    def bounds(self) -> QRectF:
        xs, ys = [each.x() for each in self.corners], [each.y() for each in self.corners]
        line = QRectF(QPointF(min(xs), min(ys)), QPointF(max(xs), max(ys)))
        line.adjust(-_HEAD, -_HEAD, _HEAD, _HEAD)
        return line.united(self.handle).adjusted(-3, -3, 3, 3)


class _Run(NamedTuple):
    """An arc's level stretch, which lies in the gap over the lower of its ends."""

    link: Link
    start: QPointF
    end: QPointF
    floor: float

    @property
    def left(self) -> float:
        return min(self.start.x(), self.end.x())

    @property
    def right(self) -> float:
        return max(self.start.x(), self.end.x())


def lay_out(links: Sequence[Link], font: TagFont, room: float, width: float) -> list[Arc]:
    """Shorter arcs lie lower, so that few cross. `room` is the clear height over a line."""
    lanes = 1 + max(1, int((room - _LOWEST_LANE) / _LANE_STEP))
    over_line: dict[int, list[tuple[_Run, int]]] = defaultdict(list)
    handles: dict[int, list[QRectF]] = defaultdict(list)
    step = min(_LANE_STEP, max(room - _LOWEST_LANE, _HEAD))
    runs = sorted(filter(None, map(_run_of, links)), key=lambda run: run.right - run.left)
    for run in (each for each in runs if each.link.target):
        # No caption should cover an arrow's head.
        head = QRectF(run.end, run.end).adjusted(-_HEAD, -2 * _HEAD, _HEAD, 0)
        handles[round(run.floor)].append(head)
    arcs = []
    for run in runs:
        line = round(run.floor)
        crossed = [
            n for each, n in over_line[line] if each.left <= run.right and run.left <= each.right
        ]
        lane = min(range(lanes), key=crossed.count)
        over_line[line].append((run, lane))
        y = run.floor - _LOWEST_LANE - lane * step
        corners = [QPointF(run.start.x(), y), QPointF(run.end.x(), y)]
        corners = [run.start] * bool(run.link.source) + corners + [run.end] * bool(run.link.target)
        handles[line].append(handle := _handle(run, y, font, width, handles[line]))
        arcs.append(Arc(run.link, tuple(corners), handle))
    return arcs


def _run_of(link: Link) -> _Run | None:
    source, target = link.source, link.target
    if source is None or target is None:
        if (seen := source or target) is None:
            return None
        here = QPointF(seen.center().x(), seen.top())
        away = here + QPointF(_STUB, 0)
        return _Run(link, *((here, away) if source else (away, here)), seen.top())
    floor = max(source.top(), target.top())

    def foot(box: QRectF, side: int) -> QPointF:
        if box.bottom() < floor:
            # Clear of its tag, if that is short.
            return QPointF(box.right() - min(5, box.width() / 2), box.bottom())
        # Off centre, so that arcs that come and go on different sides stay apart.
        return QPointF(box.center().x() + side * min(box.width() / 4, 8), box.top())

    way = 1 if source.center().x() <= target.center().x() else -1
    start, end = foot(source, way), foot(target, -way)
    if abs(start.x() - end.x()) < _LEAST_RUN and source.intersects(target):
        start.setX(start.x() - way * _LEAST_RUN / 2)
        end.setX(end.x() + way * _LEAST_RUN / 2)
    return _Run(link, start, end, floor)


def _handle(run: _Run, y: float, font: TagFont, limit: float, others: list[QRectF]) -> QRectF:
    """On the run, where it covers least of the others."""
    link = run.link
    width, height = (font.width_of(link.caption), font.height - 1) if link.caption else (_DOT, _DOT)
    slack = run.right - run.left - width - 2 * _CORNER
    if link.source is None or link.target is None:
        lefts = [run.right, *(each.right() + 2 for each in others if each.right() > run.right)]
    else:
        places = _CAPTION_PLACES if link.caption else _DOT_PLACES
        is_rightward = run.start.x() <= run.end.x()
        lefts = [run.left + _CORNER + slack * (p if is_rightward else 1 - p) for p in places]
        if slack < 0:
            # Too short to carry it. Between two lines, it then stands to one side.
            aside = [run.right + 1, run.left - width - 1]
            lefts = lefts[:1] if run.start.y() == run.end.y() else aside
    is_over_ends = slack < 0 and len(lefts) == 1 and None not in link[:2]
    top = min(y - height / 2, run.floor - height - (2 * _HEAD if is_over_ends else 2))
    boxes = [QRectF(max(0, min(left, limit - width)), top, width, height) for left in lefts]
    return min(boxes, key=lambda box: sum(box.intersected(each).width() for each in others))


def paint(painter: QPainter, arcs: Sequence[Arc], font: TagFont) -> None:
    """All lines first, so that none strikes a caption through."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font.font)
    arcs = sorted(arcs, key=lambda arc: arc.link.is_selected)
    for arc in arcs:
        _paint_line(painter, arc)
    for arc in arcs:
        if arc.link.relation is not None:
            _paint_handle(painter, arc)


def _pen(link: Link, width: float) -> QPen:
    is_confirmed = link.relation is not None and link.relation.is_confirmed
    style = Qt.PenStyle.SolidLine if is_confirmed else Qt.PenStyle.DashLine
    return QPen(legible(link.colour), width, style)


def _paint_line(painter: QPainter, arc: Arc) -> None:
    corners, pen = arc.corners, _pen(arc.link, 2.2 if arc.link.is_selected else 1.2)
    path = QPainterPath(corners[0])
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        path.lineTo(_towards(corner, before))
        path.quadTo(corner, _towards(corner, after))
    path.lineTo(tip := corners[-1])
    painter.strokePath(path, pen)
    if arc.link.target is not None:
        back = _HEAD * (1.6 if corners[-2].y() > tip.y() else -1.6)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(pen.color())
        painter.drawPolygon([tip, tip + QPointF(-_HEAD, back), tip + QPointF(_HEAD, back)])


def _towards(corner: QPointF, other: QPointF) -> QPointF:
    way = other - corner
    return corner + way * min(0.5, _CORNER / (way.manhattanLength() or 1))


def _paint_handle(painter: QPainter, arc: Arc) -> None:
    link, pen, page = arc.link, _pen(arc.link, 1.0), QColor(current_colours().page)
    painter.setPen(pen if link.caption else pen.color())
    painter.setBrush(pen.color() if link.is_selected else page)
    radius = arc.handle.height() / 2
    painter.drawRoundedRect(arc.handle, radius, radius)
    painter.setPen(page if link.is_selected else pen.color())
    painter.drawText(arc.handle, Qt.AlignmentFlag.AlignCenter, link.caption)
