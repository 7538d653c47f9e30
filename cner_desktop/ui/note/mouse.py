"""Clicks and drags in the text."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from cner_desktop.app.editing import fragments, links
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.ui.note.arc_layer import ArcLayer
from cner_desktop.ui.note.highlights import Highlight
from cner_desktop.ui.note.page import NotePage
from cner_model import Entity
from cner_model.annotations.entities import Range

_GRIP_PIXELS = 3.5
# A drag that ends this near to the far edge of another span selects words, and does not link.
_FAR_EDGE_PIXELS = 6.0
# For the shortcut sheet.
GESTURES = {
    "Select a span": "Click it, or its tag",
    "Pick among overlapping spans": "Click again",
    "Accept a suggestion": "Double-click",
    "Accept it with its links": "Shift+double-click",
    "Reject or delete": "Middle-click",
    "Select words to mark": "Drag, or double-click",
    "Move an edge": "Drag the edge",
    "By characters, not words": "Drag with Shift",
    "Link two spans": "Drag one onto the other",
    "Add words to a span, or take them out": "Ctrl+click, or Ctrl+drag",
    "More": "Right-click",
}
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


class _Grip(NamedTuple):
    entity: Entity
    is_start: bool


@dataclass
class _Gesture:
    """From a press of the left button to its release."""

    start: QPointF
    grip: _Grip | None = None
    # The span that a link would begin at, and whether its tag was pressed, which always links.
    source: Entity | None = None
    is_from_tag: bool = False
    # With Ctrl, the span that gains or loses the words.
    reshaped: Entity | None = None
    is_drag: bool = False
    # Where the gripped entity would lie, or what the link would end at, if it were released now.
    edges: Range | None = None
    target: Entity | None = None


class Mouse:
    def __init__(
        self, page: NotePage, arcs: ArcLayer, workspace: Workspace, picked: Callable[[], object]
    ) -> None:
        """`picked` is called when some text has been selected."""
        self._page, self._arcs, self._workspace, self._picked = page, arcs, workspace, picked
        self._session, self._reviewer = workspace.session, workspace.reviewer
        self._selection = workspace.selection
        self._gesture: _Gesture | None = None
        # What it holds belongs to the note that it began in.
        self._session.note_opened.connect(self._end_gesture)

    def press(self, event: QMouseEvent) -> None:
        point = self._point(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._gesture = self._begun_at(point, event.modifiers())
        elif event.button() == Qt.MouseButton.MiddleButton:
            with self._session.remarked():
                if relation := self._arcs.relation_at(point):
                    self._workspace.relations.reject(relation)
                elif entity := self._meant_at(point):
                    self._reviewer.reject(entity)
        elif event.button() == Qt.MouseButton.RightButton and not self._is_on_selection(point):
            self._click(point)

    def move(self, event: QMouseEvent) -> None:
        page, point, gesture = self._page, self._point(event), self._gesture
        if gesture is None:
            self._hover(point)
            return
        travel = (point - gesture.start).manhattanLength()
        gesture.is_drag |= travel >= QApplication.startDragDistance() / 2
        if not gesture.is_drag:
            return
        by_character = bool(event.modifiers() & _SHIFT)
        if gesture.grip is not None:
            gesture.edges = self._resized(gesture.grip, point, by_character) or gesture.edges
            page.shade(gesture.edges)
        elif not self._drag_link(gesture, point, by_character):
            self._selection.select_text(self._between(gesture.start, point, by_character))
        beyond = event.position().y() - min(max(event.position().y(), 0), page.viewport().height())
        page.verticalScrollBar().setValue(round(page.scrolled.y() + beyond))

    def release(self, event: QMouseEvent) -> None:
        if (gesture := self._gesture) is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self.move(event)
        self._end_gesture()
        self._page.shade(self._selection.text)
        with self._session.remarked():
            if gesture.reshaped is not None:
                self._reshape(gesture.reshaped, gesture)
            elif not gesture.is_drag:
                self._click(self._point(event))
            elif gesture.grip is not None:
                if gesture.edges is not None and gesture.edges != gesture.grip.entity[:2]:
                    self._reviewer.resize(self._now(gesture.grip.entity), *gesture.edges)
            elif gesture.source is not None and (gesture.target or gesture.is_from_tag):
                links.give_up(self._workspace)
                if gesture.target is not None:
                    links.link(self._workspace, *map(self._now, (gesture.source, gesture.target)))
            else:
                self._picked()

    def double_click(self, event: QMouseEvent) -> None:
        point = self._point(event)
        if event.button() != Qt.MouseButton.LeftButton or event.modifiers() & _CONTROL:
            self.press(event)
            return
        with self._session.remarked():
            if relation := self._arcs.relation_at(point):
                self._workspace.relations.accept(relation)
            elif (entity := self._meant_at(point)) is None:
                self._click(point)
                self._picked()
            elif event.modifiers() & _SHIFT:
                self._reviewer.accept_with_links(entity)
            else:
                self._reviewer.accept(entity)

    def _begun_at(self, point: QPointF, held: Qt.KeyboardModifier) -> _Gesture:
        if not self._session.may_edit:
            return _Gesture(point)
        if held & _CONTROL and self._selection.entity is not None:
            return _Gesture(point, reshaped=self._selection.entity)
        if (grip := self._grip_at(point)) or not self._session.scheme.relations:
            return _Gesture(point, grip)
        return _Gesture(point, source=self._meant_at(point), is_from_tag=bool(self._tag_at(point)))

    def _end_gesture(self) -> None:
        self._gesture = None
        self._arcs.lead_to(None)

    def _now(self, entity: Entity) -> Entity:
        """A key or a model may have changed it while the button was down."""
        if entity not in self._session.index.touching(*entity[:2]):
            raise EditRefusedError("That span changed while you dragged it.")
        return entity

    def _hover(self, point: QPointF) -> None:
        shapes, viewport, tag = Qt.CursorShape, self._page.viewport(), self._tag_at(point)
        if tag or self._arcs.relation_at(point):
            viewport.setCursor(shapes.PointingHandCursor)
        else:
            viewport.setCursor(shapes.SizeHorCursor if self._grip_at(point) else shapes.IBeamCursor)
        # Qt reads a tip as markup if it looks like it, so it always is, with the text escaped.
        viewport.setToolTip(f"<nobr>{escape(tag.look.tags[0])}</nobr>" if tag else "")

    def _drag_link(self, gesture: _Gesture, point: QPointF, by_character: bool) -> bool:
        """Shows the link that releasing would make, and says whether the drag is now about one."""
        if (source := gesture.source) is None:
            return False
        there = [each for each in self._entities_at(point) if each.key != source.key]
        fitting = [each for each in there if links.permitted(self._session, source, each)]
        if gesture.is_from_tag:
            gesture.target = next(iter(fitting or there), None)
        else:
            apart = (e for e in fitting if not (e.overlaps(source) or by_character))
            gesture.target = next((e for e in apart if self._is_well_in(e, source, point)), None)
        is_link = gesture.is_from_tag or gesture.target is not None
        self._selection.hold(source if is_link else None)
        if is_link:
            self._selection.select(gesture.target or source, scroll=False)
            self._arcs.lead_to(None if gesture.target else point)
        return is_link

    def _is_well_in(self, entity: Entity, coming_from: Entity, point: QPointF) -> bool:
        boxes = self._page.places.boxes(*entity[:2])
        is_forward = coming_from.start < entity.start
        box = boxes[-1] if is_forward else boxes[0]
        left_over = box.right() - point.x() if is_forward else point.x() - box.left()
        is_on_its_line = box.top() <= point.y() <= box.bottom()
        return not is_on_its_line or left_over > min(_FAR_EDGE_PIXELS, box.width() / 4)

    def _reshape(self, entity: Entity, gesture: _Gesture) -> None:
        entity, there = self._now(entity), self._entities_at(gesture.start)
        if not gesture.is_drag and entity in there and self._tag_at(gesture.start):
            return
        if not gesture.is_drag and there and entity not in there:
            fragments.join(self._workspace, entity, there[0])
        elif words := self._selection.text if gesture.is_drag else self._word_at(gesture.start):
            fragments.toggle_words(self._workspace, entity, words)

    def _point(self, event: QMouseEvent) -> QPointF:
        return event.position() + self._page.scrolled

    def _click(self, point: QPointF) -> None:
        selection, entities = self._selection, self._entities_at(point)
        if relation := self._arcs.relation_at(point):
            selection.select_relation(relation, scroll=False)
        elif entities:
            turn = entities.index(selection.entity) + 1 if selection.entity in entities else 0
            selection.select(entities[turn % len(entities)], scroll=False)
        else:
            selection.select_text(self._word_at(point))

    def _word_at(self, point: QPointF) -> Range | None:
        offset, words = self._page.places.offset_at(point, on_character=True), self._selection.words
        is_on_text = self._page.text[offset : offset + 1].strip()
        return words.after(offset) if is_on_text else words.nearest(offset)

    def _is_on_selection(self, point: QPointF) -> bool:
        selection, offset = self._selection, self._page.places.offset_at(point, on_character=True)
        ranges = selection.entity.fragments if selection.entity else filter(None, [selection.text])
        is_on_other = self._tag_at(point) or self._arcs.relation_at(point)
        return not is_on_other and any(start <= offset < end for start, end in ranges)

    def _tag_at(self, point: QPointF) -> Highlight | None:
        return next((e for e in self._page.highlights() if e.tag_box.contains(point)), None)

    def _meant_at(self, point: QPointF) -> Entity | None:
        """The selected entity if it is there, or else the shortest."""
        selected, there = self._selection.entity, self._entities_at(point)
        return selected if selected in there else next(iter(there), None)

    def _entities_at(self, point: QPointF) -> list[Entity]:
        """Shortest first. A tag stands for its entity alone."""
        if tag := self._tag_at(point):
            return [tag.entity]
        there = [each for each in self._page.highlights() if each.contains(point)]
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
