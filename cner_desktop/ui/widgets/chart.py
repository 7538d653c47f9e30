"""Two small charts: a line, and bars with their names."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame

from cner_desktop.ui.widgets.theme import current_colours, faded

_Side = Qt.AlignmentFlag
_PADDING = 12
_MOST_DOTS = 30


class Bar(NamedTuple):
    name: str
    value: float
    colour: str | None = None


class _Chart(QFrame):
    def __init__(self, title: str, when_empty: str, number_format: str) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setProperty("role", "card")
        self.setMinimumSize(260, 160)
        self._title, self._when_empty, self._format = title, when_empty, number_format

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        area = QRectF(self.rect()).adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawText(area, _Side.AlignTop, self._title)
            area.setTop(area.top() + self.fontMetrics().height() + 8)
            painter.setPen(QColor(current_colours().muted))
            if not self._draw(painter, area):
                painter.drawText(
                    area, _Side.AlignCenter | Qt.TextFlag.TextWordWrap, self._when_empty
                )

    def _draw(self, painter: QPainter, area: QRectF) -> bool:
        """Says whether there was anything to draw."""
        raise NotImplementedError


class LineChart(_Chart):
    points: Sequence[tuple[float, float]] = ()

    def show_points(
        self,
        points: Sequence[tuple[float, float]],
        ends: tuple[str, str],
        x_range: tuple[float, float],
        *,
        from_zero: bool = False,
        intervals: Sequence[tuple[float, float]] = (),
        has_scale: bool = True,
    ) -> None:
        """`ends` name the two ends of the x axis. With intervals, each point is numbered."""
        self._intervals, self._has_scale = intervals, has_scale
        self.points, self._ends, self._x_range, self._from_zero = points, ends, x_range, from_zero
        self.setAccessibleDescription(format(points[-1][1], self._format) if points else "")
        self.update()

    def _draw(self, painter: QPainter, area: QRectF) -> bool:
        if not self.points:
            return False
        values = [*(y for _, y in self.points), *chain.from_iterable(self._intervals)]
        metrics = self.fontMetrics()
        low, high = 0 if self._from_zero else min(values), max(values)
        top, bottom = (format(value, self._format) * self._has_scale for value in (high, low))
        left = max(map(metrics.horizontalAdvance, (top, bottom))) + 8
        plot = area.adjusted(left, 4, -20 if self._intervals else -4, -metrics.height() - 6)
        marks = QRectF(area.left(), area.top(), left - 8, plot.height() + 8)
        painter.drawText(marks, _Side.AlignRight | _Side.AlignBottom, bottom)
        if top != bottom:
            painter.drawText(marks, _Side.AlignRight | _Side.AlignTop, top)
        for end, side in zip(self._ends, (_Side.AlignLeft, _Side.AlignRight), strict=True):
            painter.drawText(area.adjusted(left, 0, 0, 0), side | _Side.AlignBottom, end)
        painter.setPen(QColor(current_colours().line))
        painter.drawPolyline([plot.topLeft(), plot.bottomLeft(), plot.bottomRight()])
        first, last = self._x_range

        def placed(x: float, y: float) -> QPointF:
            return QPointF(
                plot.left() + plot.width() * (x - first) / (last - first or 1),
                plot.bottom() - plot.height() * (y - low) / (high - low or 1),
            )

        line = [placed(*each) for each in self.points]
        if self._intervals:
            bounds = [
                [placed(x, y) for y in ys]
                for (x, _), ys in zip(self.points, self._intervals, strict=True)
            ]
            self._annotate(painter, line, bounds, plot.bottom())
        painter.setPen(QPen(QColor(current_colours().accent), 2))
        painter.setBrush(QColor(current_colours().accent))
        painter.drawPolyline(line)
        for point in line if len(line) <= _MOST_DOTS else ():
            painter.drawEllipse(point, 2, 2)
        return True

    def _annotate(
        self, painter: QPainter, line: list[QPointF], bounds: list[list[QPointF]], axis: float
    ) -> None:
        colours, height = current_colours(), self.fontMetrics().height()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(colours.accent, 0.18))
        painter.drawPolygon([low for low, _ in bounds] + [high for _, high in reversed(bounds)])
        for (x, y), point in zip(self.points, line, strict=True):
            box = QRectF(point.x() - 30, axis + 6, 60, height)
            painter.setPen(QColor(colours.muted))
            painter.drawText(box, _Side.AlignCenter, f"{x:,.0f}")
            if x != self._x_range[0]:
                box.moveBottom(point.y() - 4)
                painter.setPen(QColor(colours.text))
                painter.drawText(box, _Side.AlignCenter, format(y, self._format))


class BarChart(_Chart):
    bars: Sequence[Bar] = ()

    def show_bars(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self.setAccessibleDescription(", ".join(f"{b.name} {b.value:{self._format}}" for b in bars))
        self.setMinimumHeight(max(160, (len(bars) + 2) * (self.fontMetrics().height() + 4) + 8))
        self.update()

    def _draw(self, painter: QPainter, area: QRectF) -> bool:
        longest = max((bar.value for bar in self.bars), default=0)
        if not longest:
            return False
        metrics, colours = self.fontMetrics(), current_colours()
        names = min(max(metrics.horizontalAdvance(bar.name) for bar in self.bars), area.width() / 2)
        room = area.width() - names - metrics.horizontalAdvance(format(longest, self._format)) - 18
        pitch = min(area.height() / len(self.bars), metrics.height() + 12)
        painter.setPen(QColor(colours.text))
        for number, bar in enumerate(self.bars):
            line = QRectF(area.left(), area.top() + number * pitch, area.width(), pitch)
            name = metrics.elidedText(bar.name, Qt.TextElideMode.ElideRight, int(names) + 1)
            painter.drawText(line, _Side.AlignVCenter, name)
            box = line.adjusted(names + 10, pitch / 5, 0, -pitch / 5)
            box.setWidth(room * bar.value / longest)
            painter.fillRect(box, QColor(bar.colour or colours.accent))
            line.setLeft(box.right() + 6)
            painter.drawText(line, _Side.AlignVCenter, format(bar.value, self._format))
        return True
