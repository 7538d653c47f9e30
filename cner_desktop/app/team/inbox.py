"""The inbox as it is filtered, and what can be done with its selected item."""

from collections.abc import Callable
from functools import partial

from cner_desktop.app.events import Event
from cner_desktop.app.host.screens import Screen
from cner_desktop.app.workspace import Workspace
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.names import GOLD
from cner_desktop.project.records.changes import Change, Place
from cner_desktop.project.records.kinds import Topic
from cner_desktop.project.team import inbox
from cner_desktop.project.team.inbox import Inbox, Item

FILTERS: dict[str, Callable[[Item], bool]] = {
    "To deal with": lambda item: item.is_open,
    "Flags": lambda item: item.is_open and item.is_flagged,
    "Proposals": lambda item: item.is_open and item.is_proposal,
    "Dealt with": lambda item: not item.is_open,
    "Everything": lambda item: True,
}
_TOPICS = (Topic.COMMENTS, Topic.REVIEWS, Topic.STATE, Topic.SCHEME, Topic.GUIDE, Topic.NOTES)


class InboxList:
    def __init__(self, workspace: Workspace) -> None:
        self._session, self._comments = workspace.session, workspace.comments
        self._switch, self._tracker = workspace.switch, workspace.tracker
        self._project = workspace.session.project
        # None until it has been read.
        self._inbox: Inbox | None = None
        self._filter, self._person = next(iter(FILTERS)), ""
        self._readings = 0
        self._done_here: list[Change] = []
        self.items: list[Item] = []
        self.selected: Item | None = None
        self.changed = Event[()]()
        self.selection_changed = Event[()]()
        self.read()

    def read(self) -> None:
        def take(reading: int, found: Inbox) -> None:
            if reading == self._readings:
                self._inbox = found
                self._show()

        self._readings += 1
        work = partial(inbox.read_inbox, self._project)
        self._session.scheduler.in_background(work, partial(take, self._readings))

    def follow(self, change: Change) -> None:
        if any(topic in change for topic in _TOPICS):
            self.read()

    @property
    def people(self) -> list[str]:
        return sorted({item.person for item in self._inbox.items}) if self._inbox else []

    @property
    def summary(self) -> str:
        if self._inbox is None:
            return "Reading…"
        words = f"{plural(len(self._inbox.open_items), 'item')} to deal with."
        if withheld := self._inbox.withheld:
            words += f" {withheld:,} more will show once you have finished those notes yourself."
        return words

    def filter_by(self, title: str, person: str = "") -> None:
        """One of `FILTERS`."""
        self._filter, self._person, self.selected = title, person, None
        self._show()

    def select(self, position: int) -> None:
        self.selected = self.items[position] if 0 <= position < len(self.items) else None
        self.selection_changed.emit()

    @property
    def may_write(self) -> bool:
        return self.selected is not None and not self._project.read_only

    @property
    def may_reply(self) -> bool:
        return self.may_write and inbox.can_reply(self._project, self._item)

    @property
    def may_undo(self) -> bool:
        done, undoable = self._done_here, self._project.undoable
        return bool(done and undoable) and done[-1] is undoable[-1]

    def reply(self, text: str) -> None:
        self._do(partial(inbox.reply, self._project, self._item, text))

    def toggle_dealt_with(self) -> None:
        self._do(partial(inbox.set_dealt_with, self._project, self._item, self._item.is_open))

    def decide(self, *, take: bool) -> None:
        if (proposal := self._item.proposal) is None:
            raise EditRefusedError("That has been decided already.")
        self._do(partial(proposal.settle, self._project, take=take))
        # A second click must not decide it again while the list is read.
        self._item.proposal = None
        self.selection_changed.emit()

    def undo(self) -> None:
        if self.may_undo:
            self._done_here.pop()
            self._project.undo()

    def open_note(self, draft: str = "") -> None:
        """As that person marked it, beside their thread and what has been typed of a reply."""
        session, item = self._session, self._item
        if item.note_id is None:
            raise EditRefusedError("That is not about one note.")
        if session.is_adjudicating and item.note_id in (session.scope or ()):
            session.go_to(Place(item.note_id))
        elif session.chose_blind or not self._tracker.is_team:
            self._switch.show_own(item.note_id)
        elif item.person == GOLD:
            self._switch.show_gold(item.note_id)
        else:
            self._switch.show_person(item.person, item.note_id)
        self._comments.show_thread_of(item.person)
        self._comments.set_draft(draft)
        session.screen_wanted.emit(Screen.COMMENTS)

    @property
    def _item(self) -> Item:
        if self.selected is None:
            raise EditRefusedError("Select an item first.")
        return self.selected

    def _do(self, edit: Callable[[], object]) -> None:
        steps = len(self._project.undoable)
        edit()
        self._done_here += self._project.undoable[steps:]

    def _show(self) -> None:
        """If the selected item has left the list, the one in its place is selected."""
        ids, wanted = [item.id for item in self.items], FILTERS[self._filter]
        selected = self.selected.id if self.selected else None
        position = ids.index(selected) if selected in ids else 0
        found = self._inbox.items if self._inbox else []
        self.items = [item for item in found if wanted(item) and self._person in ("", item.person)]
        in_its_place = self.items[min(position, len(self.items) - 1)] if self.items else None
        self.selected = next((each for each in self.items if each.id == selected), in_its_place)
        self.changed.emit()
        self.selection_changed.emit()
