"""What the keys and the mouse do to the selection in the open note."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review import corrections
from cner_desktop.project.review.review import reading_order
from cner_desktop.ui.note.view import NoteView
from cner_desktop.ui.session import Session
from cner_model import Entity
from cner_model.annotations.entities import Key

_JOINING_WORDS = ("and", "or", "with", "nor")


class Reviewer(QObject):
    """A command that makes no sense just now raises `EditRefusedError`, which says why."""

    # With the span whose words or label a person has just set.
    corrected = Signal(object)

    def __init__(self, session: Session, view: NoteView) -> None:
        super().__init__(view)
        self.session, self.view = session, view
        # The spans in another order than reading order, while the user works down a list.
        self.listed: Callable[[], Sequence[Entity] | None] = lambda: None

    @property
    def target(self) -> Entity:
        """The selected span, or else the shortest under the selected words."""
        view = self.view
        under = self.session.index.touching(*view.selected_text) if view.selected_text else []
        found = view.selected or min(under, key=lambda each: each.end - each.start, default=None)
        if found is None:
            raise EditRefusedError("Select a span first: click it, or press Tab.")
        return found

    def step(self, direction: int, wanted: Callable[[Entity], bool] = lambda mark: True) -> None:
        found = next(filter(wanted, self._onward(direction, wrap=True)), None)
        if found is None:
            raise EditRefusedError("This note has no such span.")
        self.view.select(found)

    def accept_and_go_on(self) -> None:
        """With no span selected, it only goes on: nothing is accepted unseen."""
        selected = self.view.selected
        is_open = selected is not None and not selected.is_confirmed
        onward = self._onward(1, wrap=not is_open)
        if selected is not None and is_open:
            corrections.accept(self.session.note, [selected])
            self._select(selected.key)
        self._go_on(onward)

    def reject_and_go_on(self) -> None:
        target, onward = self.target, self._onward(1)
        corrections.remove(self.session.note, target)
        if not target.is_confirmed:
            self._go_on(onward)

    def accept_in_bulk(self, suggestions: Sequence[Entity]) -> None:
        if self.session.is_adjudicating:
            raise EditRefusedError("Each disputed span needs a decision of its own.")
        still_open = [mark for mark in suggestions if not mark.is_confirmed]
        if not still_open:
            raise EditRefusedError("There are no open suggestions there.")
        corrections.accept(self.session.note, still_open, bulk=True)
        self.session.said.emit(f"Accepted {plural(len(still_open), 'suggestion')}.")

    def accept_sentence(self) -> None:
        if self.view.selection is None:
            raise EditRefusedError("Select something in the sentence first.")
        start, end = self.view.words.sentence(self.view.selection[0])
        self.accept_in_bulk(self.session.index.touching(start, end))
        self._go_on([mark for mark in self.session.index.marks if mark.start >= end])

    def apply_label(self, label_id: str) -> None:
        view, note = self.view, self.session.note
        if view.selection is None:
            raise EditRefusedError("Select some words first: drag, or use the arrow keys.")
        same = (m for m in self.session.index.touching(*view.selection) if m[:2] == view.selection)
        if target := view.selected or next(same, None):
            self._keep(corrections.relabel(note, target, label_id))
        else:
            self._keep(corrections.mark(note, *view.selection, label_id))

    def set_assertion(self, assertion: str) -> None:
        self._select(
            corrections.set_attribute(self.session.note, self.target, "assertion", assertion)
        )

    def resize(self, target: Entity, start: int, end: int) -> None:
        self._keep(corrections.resize(self.session.note, target, start, end))

    def move_edge(self, *, of_start: bool, direction: int, by_word: bool) -> None:
        target, words = self.target, self.view.words
        edge = target.start if of_start else target.end
        beyond = words.after(edge) if direction > 0 else words.before(edge)
        if beyond is None:
            raise EditRefusedError("That is the edge of the note.")
        if not by_word:
            # Over any white space, on which no edge may lie.
            edge = max(edge, beyond[0]) + 1 if direction > 0 else min(edge, beyond[1]) - 1
        else:
            edge = beyond[1] if direction > 0 else beyond[0]
        self.resize(target, *((edge, target.end) if of_start else (target.start, edge)))

    def split(self) -> None:
        """Before the selected word. A comma or an "and" there is left out of both halves."""
        target, text, words = self.target, self.view.text, self.view.words

        def joins(word: tuple[int, int]) -> bool:
            spelt = text[slice(*word)]
            return spelt.lower() in _JOINING_WORDS or not spelt[0].isalnum()

        inner = words.within(target.start, target.end)[1:]
        at = self.view.selected_text or next(filter(joins, inner[:-1]), None)
        at = at or (inner[0] if len(inner) == 1 else None)
        if at is None:
            raise EditRefusedError("Select the word at which to split the span, then split.")
        left_end = right_start = at[0]
        while (word := words.before(left_end)) and word[0] > target.start and joins(word):
            left_end = word[0]
        while (word := words.after(right_start)) and word[1] < target.end and joins(word):
            right_start = word[1]
        self._select(corrections.split(self.session.note, target, left_end, right_start))

    def merge(self) -> None:
        first, marks = self.target, self.session.index.marks
        following = marks[marks.index(first) + 1 :][:1]
        if not following:
            raise EditRefusedError("No span follows this one.")
        self._keep(corrections.merge(self.session.note, first, following[0]))

    def _onward(self, direction: int, *, wrap: bool = False) -> list[Entity]:
        """The spans beyond the selection, nearest first."""
        view, marks = self.view, self.session.index.marks
        if (listed := self.listed()) and view.selected in listed:
            marks, before = list(listed), listed.index(view.selected)
            after = before + 1
        elif view.selected is not None:
            before = bisect_left(marks, view.selected.key, key=reading_order)
            after = bisect_right(marks, view.selected.key, key=reading_order)
        else:
            at = (view.selected_text or view.visible_range())[0]
            before = after = bisect_left(marks, at, key=lambda mark: mark.start)
        if direction > 0:
            return marks[after:] + (marks[:after] if wrap else [])
        return marks[:before][::-1] + (marks[before:][::-1] if wrap else [])

    def _go_on(self, onward: Sequence[Entity]) -> None:
        # A decision may have settled the spans that it touches.
        is_there = self.session.index.touching
        following = next((m for m in onward if not m.is_confirmed and m in is_there(*m[:2])), None)
        if following is not None:
            self.view.select(following)
        elif left := len(self.session.open_suggestions):
            self.session.said.emit(f"That is the end. Space leads back to the {left:,} still open.")
        else:
            self.session.said.emit("No suggestions are open. Ctrl+Enter finishes the note.")

    def _select(self, key: Key) -> Entity | None:
        found = next((m for m in self.session.index.touching(*key[:2]) if m.key == key), None)
        self.view.select(found, scroll=False)
        return found

    def _keep(self, key: Key) -> None:
        if (found := self._select(key)) and not self.session.is_adjudicating:
            self.corrected.emit(found)
