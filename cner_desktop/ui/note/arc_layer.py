"""Which relations are drawn over the page: the selection's, or all that have an end in view."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from cner_desktop.app.review.wording import clipped, values_of
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.note import arcs
from cner_desktop.ui.note.arcs import Arc, Link
from cner_desktop.ui.note.highlights import Highlight
from cner_desktop.ui.note.page import NotePage
from cner_desktop.ui.widgets.theme import current_colours
from cner_model import Entity, Relation
from cner_model.annotations.entities import Range

# In pixels around a handle, within which a click is on it.
_REACH = 2.0


class ArcLayer:
    def __init__(self, page: NotePage, workspace: Workspace) -> None:
        self._page, self._session, self._selection = page, workspace.session, workspace.selection
        self._arcs: list[Arc] = []
        # The highlights that the arcs were placed beside. Any new layout makes new ones.
        self._beside: list[Highlight] | None = None
        self._pointer: QPointF | None = None

    def arcs(self) -> list[Arc]:
        page = self._page
        if (highlights := page.highlights()) is not self._beside:
            self._beside, width = highlights, page.viewport().width()
            self._arcs = arcs.lay_out(self._links(), page.tag_font, page.arc_room, width)
        return self._arcs

    def relation_at(self, point: QPointF) -> Relation | None:
        """The selected one, where several are there."""
        near = QRectF(point, point).adjusted(-_REACH, -_REACH, _REACH, _REACH)
        there = [arc.link for arc in self.arcs() if arc.handle.intersects(near)]
        return max(there[::-1], key=lambda link: link.is_selected).relation if there else None

    def lead_to(self, pointer: QPointF | None) -> None:
        """Where a link that is being dragged from the held span now ends."""
        self._pointer = pointer
        self.refresh()

    def refresh(self) -> None:
        before, self._beside = self._arcs, None
        if (after := self.arcs()) != before:
            self._page.repaint_within(arc.bounds for arc in (*before, *after))

    def paint(self, area: QRectF) -> None:
        if due := [arc for arc in self.arcs() if arc.bounds.intersects(area)]:
            with QPainter(self._page.viewport()) as painter:
                painter.translate(-self._page.scrolled)
                arcs.paint(painter, due, self._page.tag_font)

    def _links(self) -> list[Link]:
        session, selection = self._session, self._selection
        if session.review is None:
            return []
        own = session.review.relations_of(selection.entity) if selection.entity else []
        own += [selection.relation] if selection.relation else []
        relations = {each.key: each for each in own}
        if selection.shows_all_arcs and session.scheme.relations:
            for entity in session.index.touching(*self._page.visible_range()):
                relations |= {each.key: each for each in session.review.relations_of(entity)}
        stand_out = own if selection.shows_all_arcs or selection.relation else []
        links = [self._link(each, each in stand_out) for each in relations.values()]
        return links + self._link_being_made()

    def _link(self, relation: Relation, is_selected: bool) -> Link:
        session, (source, target) = self._session, relation[1:3]
        boxes = self._box(source, target.start), self._box(target, source.start)
        values = values_of(relation.attributes, session.scheme)
        parts = [clipped(each.title) for each in values if not each.is_default]
        # The only type there is goes without saying.
        caption = " · ".join([relation.type] * (len(session.scheme.relations) > 1) + parts)
        if None in boxes:
            far, near = (source, target) if boxes[0] is None else (target, source)
            words = clipped(" ".join(far.words(session.note.text).split()))
            caption = f"{caption} {'↑' if far.start < near.start else '↓'} {words}".strip()
        return Link(*boxes, caption, session.labels[source.label].colour, is_selected, relation)

    def _link_being_made(self) -> list[Link]:
        held, edges = self._selection.held, self._selection.edges
        if held is None:
            return []
        target: QRectF | None
        if self._pointer is not None:
            target, towards = QRectF(self._pointer, self._pointer).adjusted(-1, -1, 1, 1), 0
        elif edges is not None and edges != held[:2]:
            target, towards = self._box_among((edges,), held.start), edges[0]
        else:
            return []
        return [Link(self._box(held, towards), target, "", current_colours().accent, True)]

    def _box(self, entity: Entity, towards: int) -> QRectF | None:
        return self._box_among(entity.fragments, towards)

    def _box_among(self, fragments: tuple[Range, ...], towards: int) -> QRectF | None:
        """Of those in view, the one nearest to the other end."""
        first, last = self._page.visible_range()
        boxes = [
            box
            for start, end in fragments
            if start < last and first < end
            for box in self._page.places.boxes(max(start, first), min(end, last))
        ]
        return boxes[-(towards >= fragments[-1][1])].adjusted(0, -1, 0, 1) if boxes else None
