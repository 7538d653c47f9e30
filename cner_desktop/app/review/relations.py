"""The open note's relations: how each is put in words, and stepping through and deciding them."""

from bisect import bisect_left

from cner_desktop.app.review.reviewer import refuse_if_unjudged, what_is_left
from cner_desktop.app.review.selection import Selection
from cner_desktop.app.review.wording import clipped, score_text, values_of
from cner_desktop.app.session import Session
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review import linking
from cner_desktop.project.team.adjudication import Adjudication
from cner_model.annotations.entities import Entity, Relation


class RelationReviewer:
    """A command that makes no sense just now raises `EditRefusedError`, which says why."""

    def __init__(self, session: Session, selection: Selection) -> None:
        self._session, self._selection = session, selection
        # While the user works down the list of relations.
        self.leads = False
        # The span whose relations are being stepped through.
        self._hub: Entity | None = None

    @property
    def has_the_keys(self) -> bool:
        """Whether stepping, accepting and rejecting are meant for relations, and not entities."""
        return self.leads or self._selection.relation is not None

    def ends_of(self, relation: Relation) -> list[str]:
        text = self._session.note.text
        return [" ".join(end.words(text).split()) for end in (relation.source, relation.target)]

    def in_brief(self, relation: Relation) -> str:
        return " → ".join(f"“{clipped(words)}”" for words in self.ends_of(relation))

    def check_ends_judged(self, relation: Relation) -> None:
        """Whatever confirms a relation confirms its ends."""
        still_open = (end for end in (relation.source, relation.target) if not end.is_confirmed)
        refuse_if_unjudged(self._session, self._selection, still_open)

    def remark_on(self, relation: Relation) -> str:
        """Its type and attributes, and if it is open, what stands behind it."""
        note, values = self._session.note, values_of(relation.attributes, self._session.scheme)
        parts = [relation.type, *(each.title for each in values if not each.is_default)]
        if relation.is_confirmed:
            return " · ".join(parts)
        if isinstance(note, Adjudication):
            return " · ".join([*parts, f"by {', '.join(note.makers_of(relation))}"])
        return " · ".join([*parts, f"suggested {score_text(relation.score)}".strip()])

    def step(self, direction: int) -> None:
        if not (onward := self._onward(direction)):
            raise EditRefusedError("This note has no relations.")
        self._selection.select_relation(onward[0])

    def step_in_text(self) -> None:
        """Through the selected span's relations, and back to it. With none, to the next open."""
        selection, note = self._selection, self._session.note
        selected, hub = selection.relation, selection.entity or self._hub
        own = note.relations_of(hub) if hub else []
        if selection.entity is not None and own:
            self._hub = hub
            selection.select_relation(own[0])
        elif hub is not None and selected is not None and selected in own:
            if later := own[own.index(selected) + 1 :]:
                selection.select_relation(later[0])
            else:
                selection.select_key(hub.key)
        else:
            self._hub = None
            if self._session.open_relations:
                self.step_to_open()
            else:
                self.step(1)

    def accept(self, relation: Relation) -> None:
        self.check_ends_judged(relation)
        linking.accept(self._session.note, [relation])

    def reject(self, relation: Relation) -> None:
        linking.remove(self._session.note, relation)

    def step_to_open(self) -> None:
        if following := next((each for each in self._onward(1) if not each.is_confirmed), None):
            self._selection.select_relation(following)
        else:
            self._come_to_end(self._selection.relation)

    def accept_and_go_on(self) -> None:
        """With its ends. With no relation selected, it only goes on."""
        if self._selection.relation is not None:
            self.accept(self._selection.relation)
        self.step_to_open()

    def reject_and_go_on(self) -> None:
        if (selected := self._selection.relation) is None:
            raise EditRefusedError("Select a relation first: click it, or press Tab.")
        following = next((each for each in self._onward(1) if not each.is_confirmed), selected)
        self.reject(selected)
        if selected.is_confirmed:
            return
        if following == selected:
            self._come_to_end(selected)
        else:
            self._selection.select_relation(following)

    def _come_to_end(self, last: Relation | None) -> None:
        """In the text, the keys go back to the spans."""
        self._session.said.emit(what_is_left(self._session))
        if last is not None and not (self.leads or self._session.is_adjudicating):
            self._selection.select_key(last.source.key)

    def _onward(self, direction: int) -> list[Relation]:
        """All of them, from the one beyond the selection round to the selection."""
        relations, selected = self._session.relations[::direction], self._selection.relation
        after = relations.index(selected) + 1 if selected in relations else 0
        if selected is None and direction > 0 and (edges := self._selection.edges):
            after = bisect_left(relations, edges[0], key=lambda each: each.source.start)
        return relations[after:] + relations[:after]
