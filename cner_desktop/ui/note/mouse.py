"""Clicks and drags in the text."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.note.page import NotePage
from cner_model import Entity
from cner_model.annotations.entities import Range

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
    entity: Entity
    is_start: bool


class Mouse:
    def __init__(self, page: NotePage, workspace: Workspace, picked: Callable[[], object]) -> None:
        """`picked` is called when some text has been selected."""
        self._page, self._picked = page, picked
        self._session, self._reviewer = workspace.session, workspace.reviewer
        self._selection = workspace.selection
        self._pressed_at: QPointF | None = None
        self._grip: _Grip | None = None
        self._is_drag = False
        # Where the entity would lie, while its edge is held.
        self._dragged_to: Range | None = None

    def press(self, event: QMouseEvent) -> None:
        point = self._point(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at, self._grip, self._is_drag = point, self._grip_at(point), False
        elif event.button() == Qt.MouseButton.MiddleButton and (entity := self._meant_at(point)):
            with self._session.remarked():
                self._reviewer.reject(entity)
        elif event.button() == Qt.MouseButton.RightButton and not self._is_on_selection(point):
            self._click(point)

    def move(self, event: QMouseEvent) -> None:
        page, point = self._page, self._point(event)
        if self._pressed_at is None:
            shapes = Qt.CursorShape
            page.viewport().setCursor(
                shapes.SizeHorCursor if self._grip_at(point) else shapes.IBeamCursor
            )
            return
        travel = (point - self._pressed_at).manhattanLength()
        self._is_drag |= travel >= QApplication.startDragDistance() / 2
        if not self._is_drag:
            return
        by_character = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if self._grip is None:
            self._selection.select_text(self._between(self._pressed_at, point, by_character))
        else:
            self._dragged_to = self._resized(self._grip, point, by_character) or self._dragged_to
            page.shade(self._dragged_to)
        beyond = event.position().y() - min(max(event.position().y(), 0), page.viewport().height())
        page.verticalScrollBar().setValue(round(page.scrolled.y() + beyond))

    def release(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self.move(event)
        grip, edges = self._grip, self._dragged_to
        self._pressed_at = self._grip = self._dragged_to = None
        self._page.shade(self._selection.text)
        if not self._is_drag:
            self._click(self._point(event))
        elif grip is None:
            self._picked()
        elif edges is not None and edges != grip.entity[:2]:
            with self._session.remarked():
                self._reviewer.resize(grip.entity, *edges)

    def double_click(self, event: QMouseEvent) -> None:
        point = self._point(event)
        if event.button() != Qt.MouseButton.LeftButton:
            self.press(event)
        elif entity := self._meant_at(point):
            with self._session.remarked():
                self._reviewer.accept(entity)
        else:
            self._click(point)
            self._picked()

    def _point(self, event: QMouseEvent) -> QPointF:
        return event.position() + self._page.scrolled

    def _click(self, point: QPointF) -> None:
        selection, entities = self._selection, self._entities_at(point)
        if not entities:
            offset, words = self._page.places.offset_at(point, on_character=True), selection.words
            is_on_text = self._page.text[offset : offset + 1].strip()
            selection.select_text(words.after(offset) if is_on_text else words.nearest(offset))
            return
        turn = entities.index(selection.entity) + 1 if selection.entity in entities else 0
        selection.select(entities[turn % len(entities)], scroll=False)

    def _is_on_selection(self, point: QPointF) -> bool:
        selection, offset = self._selection, self._page.places.offset_at(point, on_character=True)
        ranges = selection.entity.fragments if selection.entity else filter(None, [selection.text])
        return any(start <= offset < end for start, end in ranges)

    def _meant_at(self, point: QPointF) -> Entity | None:
        """The selected entity if it is there, or else the shortest."""
        selected, there = self._selection.entity, self._entities_at(point)
        return selected if selected in there else next(iter(there), None)

    def _entities_at(self, point: QPointF) -> list[Entity]:
        """Shortest first. A tag stands for its entity alone."""
        shown = self._page.highlights()
        there = [each for each in shown if each.tag_box.contains(point)]
        there = there or [each for each in shown if each.contains(point)]
        there.sort(key=lambda each: each.edges[1] - each.edges[0])
        return [each.entity for each in there]

    def _grip_at(self, point: QPointF) -> _Grip | None:
        """An outer edge: the selected entity's where several meet, and else the nearest."""
        near = []
        for each in self._page.highlights():
            for side, box, x in (
                (0, each.boxes[0], each.boxes[0].left()),
                (1, each.boxes[-1], each.boxes[-1].right()),
            ):
                distance = abs(point.x() - x)
                is_near = distance <= _GRIP_PIXELS and box.top() <= point.y() <= box.bottom()
                if is_near and each.edges[side] == each.entity[side]:
                    rank = each.entity != self._selection.entity, distance
                    near.append((rank, _Grip(each.entity, is_start=side == 0)))
        return min(near, key=lambda entry: entry[0])[1] if near else None

    def _between(self, first: QPointF, second: QPointF, by_character: bool) -> Range | None:
        start, end = sorted(map(self._page.places.offset_at, (first, second)))
        if by_character:
            return (start, end) if start < end else None
        words = self._selection.words
        return words.snapped(start, end) if start < end else words.nearest(start)

    def _resized(self, grip: _Grip, point: QPointF, by_character: bool) -> Range | None:
        offset, (start, end) = self._page.places.offset_at(point), grip.entity[:2]
        words = self._selection.words
        word = None if by_character else (words.after if grip.is_start else words.before)(offset)
        if grip.is_start:
            start = word[0] if word else offset
        else:
            end = word[1] if word else offset
        return (start, end) if start < end else None
