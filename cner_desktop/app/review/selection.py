"""What is selected in the open note, and how much of the note is in view."""

from typing import Protocol

from cner_desktop.app.events import Event
from cner_desktop.app.review.words import Words
from cner_desktop.app.session import Session
from cner_desktop.project.records.changes import Place
from cner_model.annotations.entities import Entity, Key, Range, Relation, RelationKey


class Viewport(Protocol):
    """What only a widget that lays the text out can know or do."""

    def visible_range(self) -> Range: ...

    def shows_whole(self, entity: Entity) -> bool: ...

    def reveal(self, offset: int) -> None: ...

    def scroll_to_top(self, offset: int) -> None: ...


class _Unseen:
    """The viewport of a note that no widget shows."""

    def visible_range(self) -> Range:
        return 0, 0

    def shows_whole(self, entity: Entity) -> bool:
        return False

    def reveal(self, offset: int) -> None:
        pass

    def scroll_to_top(self, offset: int) -> None:
        pass


class Selection:
    """An entity, a relation, some text, or nothing."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.entity: Entity | None = None
        self.relation: Relation | None = None
        self.text: Range | None = None
        # Where a link or a join begins, while the selection goes to find its other end.
        self.held: Entity | None = None
        # Whether every relation is drawn, and not only the selection's.
        self.shows_all_arcs = bool(session.project.recall("all_arcs"))
        self.words = Words("")
        self.viewport: Viewport = _Unseen()
        self.changed = Event[()]()
        session.note_opened.connect(self._change_note)
        session.marks_changed.connect(self._follow_marks)
        session.revealed.connect(self._go_to)

    @property
    def edges(self) -> Range | None:
        return self.entity[:2] if self.entity else self.text

    @property
    def entities(self) -> tuple[Entity, ...]:
        """The selected entity, or the selected relation's ends."""
        if self.relation is not None:
            return self.relation.source, self.relation.target
        return (self.entity,) if self.entity else ()

    @property
    def spelling(self) -> str:
        """The selected characters of the note."""
        if self.entity is not None:
            return self.entity.words(self._session.note.text)
        return self._session.note.text[slice(*self.text)] if self.text else ""

    def clear(self) -> None:
        self.held = None
        self._set()

    def hold(self, entity: Entity | None) -> None:
        if entity != self.held:
            self.held = entity
            self.changed.emit()

    def show_all_arcs(self, shown: bool) -> None:
        self.shows_all_arcs = shown
        self._session.remember("all_arcs", shown)
        self.changed.emit()

    def select(self, entity: Entity, *, scroll: bool = True) -> None:
        self._set(entity=entity)
        if scroll:
            self.viewport.reveal(entity.start)

    def select_relation(self, relation: Relation, *, scroll: bool = True) -> None:
        """Where both ends do not fit in view, its source is shown."""
        self._set(relation=relation)
        for end in (relation.target, relation.source) if scroll else ():
            self.viewport.reveal(end.start)

    def select_key(self, key: Key) -> None:
        """The entity that has this key, or else its words. It does not scroll."""
        entity = self._entity_with(key)
        self._set(entity=entity, text=None if entity else key[:2])

    def select_relation_key(self, key: RelationKey) -> None:
        """The relation that has this key, or else nothing. It does not scroll."""
        source = self._entity_with(key[0])
        there = self._session.note.relations_of(source) if source else []
        self._set(relation=next((each for each in there if each.key == key), None))

    def select_text(self, edges: Range | None, *, scroll_to: int | None = None) -> None:
        self._set(text=edges)
        if scroll_to is not None:
            self.viewport.reveal(scroll_to)

    def _entity_with(self, key: Key) -> Entity | None:
        there = self._session.index.touching(*key[:2])
        return next((each for each in there if each.key == key), None)

    def _set(
        self,
        *,
        entity: Entity | None = None,
        relation: Relation | None = None,
        text: Range | None = None,
    ) -> None:
        self.entity, self.relation, self.text = entity, relation, text
        self.changed.emit()

    def _change_note(self) -> None:
        review = self._session.review
        self.words = Words(review.text if review else "")
        self.clear()

    def _follow_marks(self) -> None:
        if self.held is not None:
            self.hold(self._entity_with(self.held.key))
        if self.entity is not None:
            self.select_key(self.entity.key)
        elif self.relation is not None:
            self.select_relation_key(self.relation.key)

    def _go_to(self, place: Place) -> None:
        edges = place.start, place.end
        there = self._session.index.touching(*edges)
        entity = next((each for each in there if each[:2] == edges), None)
        self._set(entity=entity, text=None if entity else edges)
        self.viewport.reveal(place.start)
