"""The open note's relations: how each is put in words, and stepping through and deciding them."""

from cner_desktop.app.review.reviewer import what_is_left
from cner_desktop.app.review.selection import Selection
from cner_desktop.app.review.wording import score_text, values_of
from cner_desktop.app.session import Session
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review import linking
from cner_desktop.project.team.adjudication import Adjudication
from cner_model.annotations.entities import Relation


class RelationReviewer:
    """A command that makes no sense just now raises `EditRefusedError`, which says why."""

    def __init__(self, session: Session, selection: Selection) -> None:
        self._session, self._selection = session, selection
        # While the user works down the list of relations.
        self.leads = False

    @property
    def has_the_keys(self) -> bool:
        """Whether stepping, accepting and rejecting are meant for relations, and not entities."""
        return self.leads or self._selection.relation is not None

    def ends_of(self, relation: Relation) -> list[str]:
        text = self._session.note.text
        return [" ".join(end.words(text).split()) for end in (relation.source, relation.target)]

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

    def step_to_open(self) -> None:
        if following := next((each for each in self._onward(1) if not each.is_confirmed), None):
            self._selection.select_relation(following)
        else:
            self._session.said.emit(what_is_left(self._session))

    def accept_and_go_on(self) -> None:
        """With its ends. With no relation selected, it only goes on."""
        if self._selection.relation is not None:
            linking.accept(self._session.note, [self._selection.relation])
        self.step_to_open()

    def reject_and_go_on(self) -> None:
        if (selected := self._selection.relation) is None:
            raise EditRefusedError("Select a relation first: click it, or press Tab.")
        following = next((each for each in self._onward(1) if not each.is_confirmed), selected)
        linking.remove(self._session.note, selected)
        if selected.is_confirmed:
            return
        if following == selected:
            self._session.said.emit(what_is_left(self._session))
        else:
            self._selection.select_relation(following)

    def _onward(self, direction: int) -> list[Relation]:
        """All of them, from the one beyond the selection round to the selection."""
        relations, selected = self._session.relations[::direction], self._selection.relation
        after = relations.index(selected) + 1 if selected in relations else 0
        return relations[after:] + relations[:after]
