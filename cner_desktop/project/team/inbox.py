"""What people have raised: flags, comments and proposals, each with its replies."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, select

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.names import GOLD
from cner_desktop.project.people import handed_to
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.review.comments import Comment, put_comment
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks, new_id, rows_by_id, rows_of
from cner_desktop.project.team.merging.proposal import Proposal, digest, put_reply
from cner_desktop.project.team.merging.proposals import proposals
from cner_desktop.project.team.sent import DEALT_WITH

_reviews, _notes = tables.reviews.c, tables.notes.c
# As the history words it.
_FLAGGING = "Flag a note"


@dataclass
class Item:
    """One person's flag and comments on one note, or one proposal of theirs."""

    # The same in every copy of the project.
    id: str
    person: str
    # The note's name, or what follows "proposes to".
    subject: str
    note_id: int | None = None
    messages: list[Comment] = field(default_factory=list)
    is_flagged: bool = False
    # While it waits for the lead's decision.
    proposal: Proposal | None = None
    at: str = ""
    # One for each thing in it that asks for attention. A new one opens the item again.
    calls: set[str] = field(default_factory=set)
    is_open: bool = True

    @property
    def is_proposal(self) -> bool:
        return self.proposal is not None or self.note_id is None

    @property
    def kind(self) -> str:
        return "Proposal" if self.is_proposal else "Flag" if self.is_flagged else "Comment"

    @property
    def title(self) -> str:
        if self.is_proposal:
            return f"{self.person} {'proposes' if self.proposal else 'proposed'} to {self.subject}."
        return f"{self.person} {'flagged' if self.is_flagged else 'commented on'} {self.subject}."


class Inbox(NamedTuple):
    # Newest first.
    items: list[Item]
    # How many are on notes that the user is still working on, and might sway them.
    withheld: int

    @property
    def open_items(self) -> list[Item]:
        return [item for item in self.items if item.is_open]


def read_inbox(project: Project) -> Inbox:
    """A hand-out's holds what has been answered."""
    user, is_hand_out, waiting = project.user, bool(handed_to(project)), proposals(project)
    unfinished = select(_reviews.note_id).filter_by(annotator=user, deleted=False)
    unfinished = unfinished.where(
        (_reviews.status == Status.STARTED) | _reviews.assigned & (_reviews.status == Status.NEW)
    )
    with project.read() as connection:
        threads, at_work = _on_notes(connection), set(connection.scalars(unfinished))
        shown = [
            item
            for (note_id, person), item in threads.items()
            if person in (user, GOLD) or note_id not in at_work
        ]
        items = [*shown, *_on_proposals(connection, waiting, threads)]
        seen = rows_by_id(connection, tables.state, [DEALT_WITH + item.id for item in items])
    for item in items:
        item.at = max([item.at, *(each.at for each in item.messages)])
        item.calls |= {
            each.id
            for each in item.messages
            if each.addressee == user or not (each.addressee or is_hand_out)
        }
        dealt_with = seen.get(DEALT_WITH + item.id, {}).get("value") or ()
        item.is_open = item.proposal is not None or not item.calls.issubset(dealt_with)
    if is_hand_out:
        items = [item for item in items if any(each.addressee for each in item.messages)]
    items.sort(key=lambda item: (item.at, item.id), reverse=True)
    return Inbox(items, len(threads) - len(shown))


def can_reply(project: Project, item: Item) -> bool:
    """In one's own thread on a note, a reply is one more comment."""
    return item.person != GOLD and (item.note_id is not None or item.person != project.user)


def reply(project: Project, item: Item, text: str) -> None:
    """That deals with it, unless it waits for a decision."""
    if not text.strip():
        raise EditRefusedError("Write the reply first.")
    if not can_reply(project, item):
        raise EditRefusedError("There is nobody to reply to. Comment on a note instead.")
    with project.edit("Reply") as edit:
        if item.note_id is None:
            put_reply(edit, new_id(), project.user, item.person, item.subject, text.strip())
        elif rows_by_id(edit.connection, tables.notes, [item.note_id])[item.note_id]["removed"]:
            raise EditRefusedError("That note has been removed.")
        else:
            put_comment(edit, item.note_id, project.user, text, item.person)
        if item.proposal is None:
            _put_dealt_with(edit, item, item.calls)


def set_dealt_with(project: Project, item: Item, dealt_with: bool) -> None:
    if item.proposal is not None:
        raise EditRefusedError("A proposal is dealt with by taking or declining it.")
    with project.edit("Mark as dealt with" if dealt_with else "Put back in the inbox") as edit:
        _put_dealt_with(edit, item, item.calls if dealt_with else set())


def _put_dealt_with(edit: Edit, item: Item, calls: set[str]) -> None:
    """In this project alone: a new version of the person's own row would rival their next."""
    edit.put(tables.state, DEALT_WITH + item.id, value=sorted(calls))


def _on_notes(connection: Connection) -> dict[tuple[int, str], Item]:
    threads: dict[tuple[int, str], Item] = {}

    def thread(note_id: int, uuid: str, name: str, person: str) -> Item:
        return threads.setdefault(
            (note_id, person), Item(f"{uuid}:{person}", person, name, note_id)
        )

    note = _notes["id", "uuid", "name"]
    flags = select(*note, _reviews.annotator, _reviews.changed_at).join(tables.reviews)
    flags = flags.where(_reviews.flagged, ~_reviews.deleted, ~_notes.removed)
    for flag in connection.execute(flags):
        item = thread(flag.id, flag.uuid, flag.name, flag.annotator)
        item.is_flagged, item.at, item.calls = True, flag.changed_at, {"flag"}
    history = tables.history.c
    flaggings = select(*history["id", "note_id", "by", "at"]).filter_by(action=_FLAGGING)
    for page in chunks(sorted({note_id for note_id, _ in threads})):
        query = flaggings.where(history.note_id.in_(page)).order_by(history.at)
        for id, note_id, person, at in connection.execute(query):
            if flagged := threads.get((note_id, person)):
                flagged.at, flagged.calls = at, {id}
    comments = tables.comments.c
    said = select(*note, *comments["id", "author", "changed_at", "text", "addressee"])
    said = said.join_from(tables.notes, tables.comments).where(~comments.deleted, ~_notes.removed)
    for note_id, uuid, name, *rest in connection.execute(said.order_by(comments.changed_at)):
        comment = Comment(*rest)
        thread(note_id, uuid, name, comment.thread).messages.append(comment)
    return threads


def _on_proposals(
    connection: Connection, waiting: list[Proposal], threads: dict[tuple[int, str], Item]
) -> Iterator[Item]:
    items: dict[tuple[str, str], Item] = {}

    def item_for(person: str, wish: str) -> Item:
        return items.setdefault((person, wish), Item(f"{digest(wish)}:{person}", person, wish))

    records = rows_by_id(connection, tables.state, [each.record_ids[0] for each in waiting])
    for proposal in waiting:
        item = item_for(proposal.by, proposal.wish)
        item.proposal, item.note_id = proposal, proposal.note_id
        item.at = records[proposal.record_ids[0]]["value"]["row"].get("changed_at", "")
        if proposal.note_id is not None and (
            thread := threads.get((proposal.note_id, proposal.by))
        ):
            item.messages = [each for each in thread.messages if each.addressee]
    replies = (row for row in rows_of(connection, tables.proposal_replies) if not row["deleted"])
    for row in sorted(replies, key=lambda row: row["changed_at"]):
        item_for(row["addressee"], row["wish"]).messages.append(
            Comment(row["id"], row["author"], row["changed_at"], row["text"], row["addressee"])
        )
    yield from items.values()
