"""One change that a hand-out proposes, which the lead takes or declines as one step of undo."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id


@dataclass(frozen=True)
class Proposal:
    by: str
    # What follows "proposes to".
    wish: str
    effect: str
    # The state rows that hold it, and the word that marks it settled in them.
    record_ids: Sequence[str]
    mark: str
    # None where it cannot be taken, and `effect` says why.
    carry_out: Callable[[Edit], object] | None
    drop: Callable[[Edit], object] = lambda edit: None
    # The one note that it is about.
    note_id: int | None = None

    def settle(self, project: Project, *, take: bool) -> None:
        with project.edit(f"{'Take' if take else 'Decline'} a proposal by {self.by}") as edit:
            (self.carry_out if take and self.carry_out else self.drop)(edit)
            for row in rows_by_id(edit.connection, tables.state, self.record_ids).values():
                settled = [*row["value"]["settled"], self.mark]
                edit.put(tables.state, row["id"], value=row["value"] | {"settled": settled})
            # A wish that names a note would outlast the note's removal.
            if self.note_id is None:
                id = digest(" ".join([*self.record_ids, self.mark]))
                outcome = "Taken." if take and self.carry_out else "Declined."
                put_reply(edit, id, project.user, self.by, self.wish, outcome)


def put_reply(edit: Edit, id: str, author: str, to: str, wish: str, text: str) -> None:
    values = {"author": author, "addressee": to, "wish": wish, "text": text}
    edit.put(tables.proposal_replies, id, deleted=False, **values)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def person_named(name: str) -> str:
    return "the adjudicator" if name == GOLD else name
