"""Clicks and drags in the text."""

from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from cner_desktop.ui.note.words import Range
from cner_model import Entity

if TYPE_CHECKING:
    from cner_desktop.ui.note.view import NoteView

_GRIP_PIXELS = 3.5
# For the shortcut sheet.
GESTURES = {
    "Select a span": "Click it, or its tag",
    "Pick among overlapping spans": "Click again",
    "Accept a suggestion": "Double-click",
    "Reject or delete": "Middle-click",
    "Select words to mark": "Drag, or double-click",
    "Move an edge": "Drag the edge",
    "By characters, not words": "Drag with Shift",
    "More": "Right-click",
}


class _Grip(NamedTuple):
    mark: Entity
    is_start: bool


class Mouse:
    def __init__(self, view: "NoteView") -> None:
        self._view = view
        self._pressed_at: QPointF | None = None
        self._grip: _Grip | None = None
        self._is_drag = False
        # Where the span would lie, while its edge is held.
        self.dragged_to: Range | None = None

    def press(self, event: QMouseEvent) -> None:
        view, point = self._view, self._point(event)
        marks = self._marks_at(point)
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at, self._grip, self._is_drag = point, self._grip_at(point), False
        elif event.button() == Qt.MouseButton.MiddleButton and marks:
            view.middle_clicked.emit(view.selected if view.selected in marks else marks[0])
        elif event.button() == Qt.MouseButton.RightButton:
            offset, chosen = view.places.offset_at(point, on_character=True), view.selection
            if not (chosen and chosen[0] <= offset < chosen[1]):
                self._click(point)

    def move(self, event: QMouseEvent) -> None:
        view, point = self._view, self._point(event)
        if self._pressed_at is None:
            shapes = Qt.CursorShape
            view.viewport().setCursor(
                shapes.SizeHorCursor if self._grip_at(point) else shapes.IBeamCursor
            )
            return
        travel = (point - self._pressed_at).manhattanLength()
        self._is_drag |= travel >= QApplication.startDragDistance() / 2
        if not self._is_drag:
            return
        by_character = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if self._grip is None:
            view.select_text(self._between(self._pressed_at, point, by_character))
        else:
            self.dragged_to = self._resized(self._grip, point, by_character) or self.dragged_to
            view.viewport().update()
        beyond = event.position().y() - min(max(event.position().y(), 0), view.viewport().height())
        view.verticalScrollBar().setValue(round(view.scrolled.y() + beyond))

    def release(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self.move(event)
        view, grip, edges = self._view, self._grip, self.dragged_to
        self._pressed_at = self._grip = self.dragged_to = None
        view.viewport().update()
        if not self._is_drag:
            self._click(self._point(event))
        elif grip is None:
            view.text_picked.emit()
        elif edges is not None and edges != grip.mark[:2]:
            view.edge_dragged.emit(grip.mark, *edges)

    def double_click(self, event: QMouseEvent) -> None:
        view, point = self._view, self._point(event)
        if event.button() != Qt.MouseButton.LeftButton:
            self.press(event)
        elif marks := self._marks_at(point):
            view.double_clicked.emit(view.selected if view.selected in marks else marks[0])
        else:
            self._click(point)
            view.text_picked.emit()

    def _point(self, event: QMouseEvent) -> QPointF:
        return event.position() + self._view.scrolled

    def _click(self, point: QPointF) -> None:
        view, marks = self._view, self._marks_at(point)
        if not marks:
            offset = view.places.offset_at(point, on_character=True)
            is_on_text = view.text[offset : offset + 1].strip()
            view.select_text(view.words.after(offset) if is_on_text else view.words.nearest(offset))
            return
        turn = marks.index(view.selected) + 1 if view.selected in marks else 0
        view.select(marks[turn % len(marks)], scroll=False)

    def _marks_at(self, point: QPointF) -> list[Entity]:
        """Shortest first. A tag stands for its span alone."""
        shown = self._view.highlights()
        marks = [each.mark for each in shown if each.tag_box.contains(point)]
        marks = marks or [each.mark for each in shown if each.contains(point)]
        return sorted(marks, key=lambda mark: mark.end - mark.start)

    def _grip_at(self, point: QPointF) -> _Grip | None:
        """The selected span's edge, where several meet; else the nearest."""
        near = []
        for each in self._view.highlights():
            for box, is_start in ((each.boxes[0], True), (each.boxes[-1], False)):
                distance = abs(point.x() - (box.left() if is_start else box.right()))
                if distance <= _GRIP_PIXELS and box.top() <= point.y() <= box.bottom():
                    rank = each.mark != self._view.selected, distance
                    near.append((rank, _Grip(each.mark, is_start)))
        return min(near, key=lambda entry: entry[0])[1] if near else None

    def _between(self, first: QPointF, second: QPointF, by_character: bool) -> Range | None:
        start, end = sorted(map(self._view.places.offset_at, (first, second)))
        if by_character:
            return (start, end) if start < end else None
        words = self._view.words
        return words.snapped(start, end) if start < end else words.nearest(start)

    def _resized(self, grip: _Grip, point: QPointF, by_character: bool) -> Range | None:
        offset, (start, end) = self._view.places.offset_at(point), grip.mark[:2]
        words = self._view.words
        word = None if by_character else (words.after if grip.is_start else words.before)(offset)
        if grip.is_start:
            start = word[0] if word else offset
        else:
            end = word[1] if word else offset
        return (start, end) if start < end else None
