"""Stepping through the open note's disputes, and deciding them."""

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.session import Session
from cner_desktop.app.workspace import Workspace
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records.changes import Place
from cner_desktop.project.review.review import Status
from cner_desktop.project.team.adjudication import (
    Adjudication,
    open_to_adjudication,
    take_what_is_agreed,
)
from cner_desktop.project.team.disputes.attributes import AttributeDispute
from cner_desktop.project.team.disputes.dispute import Answer, Dispute
from cner_desktop.project.team.disputes.finding import Disputes
from cner_model import Entity


def show_versions_at(session: Session, place: Place) -> None:
    """Adjudication is where everyone's work on a place is seen side by side."""
    if not session.is_adjudicating:
        session.adjudicate(open_to_adjudication(session.project))
    session.go_to(place)
    session.screen_wanted.emit(Screen.TEXT)


def stop_adjudicating(session: Session) -> None:
    session.work_as(session.project.user)


class Judge:
    """Good until the note next changes. What makes no sense now raises `EditRefusedError`."""

    def __init__(self, workspace: Workspace) -> None:
        self._session, self._selection = workspace.session, workspace.selection
        if not isinstance(note := self._session.note, Adjudication):
            raise EditRefusedError("That is for adjudication: choose Team ▸ Adjudicate first.")
        self.note, self.disputes = note, Disputes(note)

    @property
    def in_hand(self) -> Dispute | None:
        """The one at the selection."""
        selection = self._selection
        if subject := selection.entity or selection.relation:
            return self.disputes.about(subject)
        return self.disputes.at(selection.text) if selection.text else None

    @property
    def advice(self) -> str:
        """For when no dispute is in hand."""
        if not self.note.people:
            return "Nobody has finished this note."
        if self.note.status is Status.FINISHED:
            return "This note is adjudicated. Select a span to see what each person marked."
        if self.disputes.open:
            return "What all agreed on is taken. Alt+↓ leads to the next dispute."
        if self.note.awaited:
            return f"Nothing to decide yet. This note waits for {' and '.join(self.note.awaited)}."
        return "Nothing is left to decide. Ctrl+Enter finishes the note."

    def step(self, direction: int) -> None:
        if not (disputes := self.disputes.open):
            raise EditRefusedError(self.advice)
        here, edges = self.in_hand, self._selection.edges
        at = here.order if here else (False, edges[0] if edges else -1, 0, "")
        if direction > 0:
            self._turn_to(next((each for each in disputes if each.order > at), disputes[0]))
        else:
            self._turn_to(next((each for each in disputes[::-1] if each.order < at), disputes[-1]))

    def may_finish(self) -> bool:
        """If not, it leads to a dispute, unless one is in hand."""
        # A version may have arrived since the note was opened.
        take_what_is_agreed([self.note])
        self._session.refresh()
        self.disputes = Disputes(self.note)
        if left := len(self.disputes.open):
            if (here := self.in_hand) is None or here.standing is not None:
                self.step(1)
            are = "is" if left == 1 else "are"
            self._session.said.emit(f"{plural(left, 'dispute')} {are} undecided.")
            self._session.screen_wanted.emit(Screen.TEXT)
        return not left

    def take(self, position: int) -> None:
        """That person's answer. With no dispute in hand it only goes on, and takes nothing."""
        if (dispute := self.in_hand) is None:
            self.step(1)
            return
        if position >= len(dispute.rows):
            raise EditRefusedError(f"This note has no version number {position + 1}.")
        if (row := dispute.rows[position]).answer is None:
            raise EditRefusedError(f"{row.person} gave no answer here.")
        self.decide(dispute, row.answer)

    def decide(self, dispute: Dispute, answer: Answer) -> None:
        dispute.decide(answer)
        self.go_on_from(dispute)

    def go_on_from(self, decided: Dispute) -> None:
        self.disputes = Disputes(self.note)
        if left := self.disputes.open:
            self._turn_to(next((each for each in left if each.order >= decided.order), left[0]))
        else:
            self._session.said.emit(self.advice)

    def _turn_to(self, dispute: Dispute) -> None:
        self.note.attribute_in_question = (
            dispute.attribute.name if isinstance(dispute, AttributeDispute) else None
        )
        if isinstance(dispute.subject, Entity):
            self._selection.select(dispute.subject)
        else:
            self._selection.select_relation(dispute.subject)
