"""A ruling as it is being previewed: its answer, the ticked places, and what else it does."""

from collections.abc import Callable
from functools import partial

from cner_desktop.app.judging.judge import Judge
from cner_desktop.app.workspace import Workspace
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records.changes import Place
from cner_desktop.project.review.search import Hit, hit_in
from cner_desktop.project.team.disputes.attributes import AttributeDispute
from cner_desktop.project.team.disputes.dispute import Dispute
from cner_desktop.project.team.disputes.rulings import (
    MOST_CASES,
    Case,
    Outcome,
    like_cases,
    notes_settled,
    rule,
)

# In characters. The ends of a relation may lie pages apart.
_LONGEST_PLACE = 80


def prepare_ruling(workspace: Workspace, then: Callable[["Ruling"], object]) -> None:
    """On the dispute in hand, which may have been decided already."""
    dispute = Judge(workspace).in_hand
    if dispute is None or len(dispute.given) < 2:
        raise EditRefusedError("Select a place where the annotators differ, then rule on it.")
    session, text = workspace.session, dispute.note.text
    words = {text[slice(*each)] for span in dispute.shown for each in span.fragments}
    session.scheduler.behind_dialog(
        "Finding like disputes…",
        partial(like_cases, session.project, dispute.likeness, words),
        lambda cases: then(Ruling(workspace, dispute, cases)),
    )


class Ruling:
    def __init__(self, workspace: Workspace, dispute: Dispute, cases: list[Case]) -> None:
        self._workspace, self.dispute = workspace, dispute
        self._cases = sorted(cases, key=lambda each: not self._is_in_hand(each))
        self.answers = [*dispute.given.values(), *dispute.unclaimed]
        # There is no default: only the adjudicator's own decision is chosen for them.
        self.answer = next((e for e in self.answers if e.meaning == dispute.standing), None)
        # A value, such as an assertion, follows from its sentence, so each place must be read.
        self.must_read_each = isinstance(dispute, AttributeDispute)
        self.ticked = [self._is_in_hand(each) or not self.must_read_each for each in self._cases]
        self.finishes = False
        # For the guide, or empty.
        self.sentence = ""

    @property
    def hits(self) -> list[Hit]:
        return list(map(_hit_of, self._cases))

    @property
    def summary(self) -> str:
        if not self._cases:
            return "No open dispute has these words and these rival answers."
        notes = len({each.dispute.place.note_id for each in self._cases})
        found = f"{plural(len(self._cases), 'like dispute')} in {plural(notes, 'note')}."
        more = " Rule again for any further ones." * (len(self._cases) == MOST_CASES)
        how = "The answer depends on each sentence: tick those that it fits."
        return f"{found}{more} {how if self.must_read_each else 'Space ticks or clears one.'}"

    @property
    def chosen(self) -> list[Case]:
        return [case for case, ticked in zip(self._cases, self.ticked, strict=True) if ticked]

    @property
    def notes_it_could_finish(self) -> int:
        return len(notes_settled(self.chosen, self.answer)) if self.answer else 0

    def check(self) -> None:
        """Saving a draft of the guide would overwrite the sentence."""
        if self.sentence and self._workspace.guide.draft is not None:
            raise EditRefusedError("Save or discard your changes to the guide first.")

    def apply(self) -> None:
        if self.answer is None:
            raise EditRefusedError("Choose an answer first.")
        self.check()
        session = self._workspace.session
        also = partial(rule, finish=self.finishes, sentence=self.sentence)
        work = partial(also, session.project, self.chosen, self.answer)
        session.scheduler.behind_dialog("Applying the ruling…", work, self._conclude)

    def _conclude(self, outcome: Outcome) -> None:
        workspace, done = self._workspace, []
        if outcome.decided:
            Judge(workspace).go_on_from(self.dispute)
            disputes, notes = plural(outcome.decided, "dispute"), plural(outcome.notes, "note")
            done.append(f"Decided {disputes} in {notes}.")
        if outcome.finished:
            done.append(f"Finished {plural(outcome.finished, 'note')}.")
        if self.sentence:
            workspace.guide.settled.emit()
            done.append("The guide has the ruling.")
        workspace.session.said.emit(" ".join([*done, "Ctrl+Z undoes that."]))

    def _is_in_hand(self, case: Case) -> bool:
        theirs, ours = case.dispute, self.dispute
        return (theirs.place, theirs.order) == (ours.place, ours.order)


def _hit_of(case: Case) -> Hit:
    dispute, place = case.dispute, case.dispute.place
    if place.end - place.start > _LONGEST_PLACE:
        place = Place(place.note_id, *dispute.shown[0][:2])
    said = [f"{row.person}: {row.answer.words}" for row in dispute.rows if row.answer]
    remark = " · ".join([*["its last dispute"] * (case.disputes_in_note == 1), *said])
    return hit_in(dispute.note.text, place, dispute.note.name, remark)
