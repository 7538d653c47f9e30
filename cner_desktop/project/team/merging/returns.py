"""Parts a returned hand-out into its owner's work, which merges, and proposals, which wait.

The lead owns the scheme, the guide and the set of notes. Each proposal is a row of the lead's
`state`, with the hand-out's latest version of what it is about.
"""

import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Table, select

from cner_desktop.formats import Report
from cner_desktop.project.records import version_vectors
from cner_desktop.project.records.history import history_of
from cner_desktop.project.records.kinds import KIND_OF, Kind
from cner_desktop.project.records.rivals import rivals_of
from cner_desktop.project.scheme import guide
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id, rows_of, store, store_state
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team import sent
from cner_desktop.project.team.merging.label_edits import (
    LABEL_COLUMNS,
    as_handed_out,
    as_marked,
    as_suggested,
    first_state,
)

PREFIX = "proposal:"
# A proposed part is kept as a removed one with no version, so that the work with it has a home.
_PROPOSED: Row = {"version_vector": "", "deleted": True}


class Return:
    def __init__(self, owner: str, report: Report) -> None:
        self.owner, self._report = owner, report
        self.has_proposed = False
        # How often the hand-out's scheme and guide have been edited.
        self._edits = 0
        self._leads_labels: set[str] = set()
        self._bases: dict[str, Row] = {}
        # The label that the hand-out merged each of the lead's into.
        self.heirs: dict[str, str] = {}

    def propose_scheme_and_guide(self, ours: Connection, theirs: Connection) -> None:
        own = {row["id"]: row for row in rows_of(ours, tables.labels)}
        self._leads_labels = {id for id, row in own.items() if row["version_vector"]}
        labels, history = rows_of(theirs, tables.labels), history_of(theirs, None)
        self._edits, self._bases = len(history), sent.bases_in(theirs)
        for label in labels:
            if label["id"] not in self._leads_labels:
                store(ours, tables.labels, [label | _PROPOSED | {"key": None, "aliases": []}])
            if _is_news(label, own.get(label["id"])):
                first, is_added = as_handed_out(label, history)
                if base := self._base(tables.labels, label):
                    first, is_added = {n: base[n] for n in LABEL_COLUMNS}, base["deleted"]
                heirs = (each for each in labels if label["name"] in each["aliases"])
                into = next((each["id"] for each in heirs if not each["deleted"]), None)
                is_added |= label["id"] not in self._leads_labels
                if into and label["deleted"] and label["id"] in self._leads_labels:
                    self.heirs[label["id"]] = into
                self._propose(ours, tables.labels, label, first=first, added=is_added, into=into)
        for table in (tables.attributes, tables.relation_types):
            self._propose_parts(ours, theirs, table, history)
        page, own_page = (
            rows_by_id(side, tables.pages, [guide.PAGE]).get(guide.PAGE) for side in (theirs, ours)
        )
        if page and _is_news(page, own_page):
            base = self._base(tables.pages, page)
            self._propose(ours, tables.pages, page, **{"first": base} if base else {})

    def _propose_parts(
        self, ours: Connection, theirs: Connection, table: Table, history: Sequence[Row]
    ) -> None:
        own = {row["id"]: row for row in rows_of(ours, table)}
        labels = [row for row in rows_of(theirs, tables.labels) if not row["deleted"]]
        for part in rows_of(theirs, table):
            if part["id"] not in own:
                store(ours, table, [{**part, **_PROPOSED, **KIND_OF[table].cleared}])
            if _is_news(part, own.get(part["id"])):
                takers = [label["id"] for label in labels if part["id"] in label["attributes"]]
                first = self._base(table, part) or first_state(table, part, history)
                self._propose(ours, table, part, takers=takers, first=first)

    def _base(self, table: Table, row: Row) -> Row | None:
        """The lead's version that the hand-out last had, where it says so."""
        held = self._bases.get(sent.base_id(table, row["id"]))
        return held["row"] if held else None

    def propose_note(self, ours: Connection, note: Row) -> bool:
        """Returns whether it is proposed for the first time."""
        row = {"id": note["uuid"], "note_id": note["id"], "version_vector": ""}
        return self._propose(ours, tables.notes, row)

    def own_work(
        self, ours: Connection, kind: Kind, rows: list[Row], removed: set[int]
    ) -> list[Row]:
        """The rows to merge. `removed` are the notes that the hand-out no longer holds."""
        person = kind.owner or ""
        own = [row for row in rows if row[person] == self.owner]
        if kind.table is tables.reviews:
            for row in (row for row in rows if row[person] != self.owner and not row["deleted"]):
                self._report.notice(
                    f"Versions left out, as {self.owner}'s file brings only their own work",
                    row[person],
                )
        if kind.table is tables.removals:
            for row in own:
                self._propose(ours, kind.table, row)
            return []
        if kind.table is tables.comments:
            # In a hand-out of format 0001, removing a note deleted its comments. That is no more
            # than proposed.
            return [row for row in own if row["note_id"] not in removed]
        return own

    def as_marked(
        self, ours: Connection, own: list[Row], history: Sequence[Row], suggestions: Sequence[Row]
    ) -> list[Row]:
        """The entities to merge, free of what the hand-out did to the lead's labels."""
        table = tables.entities
        ids = [row["id"] for row in own]
        rivals = (each["row"] for some in rivals_of(ours, table, ids).values() for each in some)
        held = {
            (row["id"], row["version_vector"])
            for row in (*rows_by_id(ours, table, ids).values(), *rivals)
        }
        # A version that is here may have been read back otherwise, and must not rival itself.
        fresh = [row for row in own if (row["id"], row["version_vector"]) not in held]
        return as_suggested(as_marked(fresh, history, self._leads_labels), suggestions, self.heirs)

    def _propose(self, ours: Connection, table: Table, row: Row, **facts: Any) -> bool:
        id = f"{PREFIX}{table.name}:{row['id']}:{self.owner}"
        earlier = ours.scalar(select(tables.state.c.value).filter_by(id=id))
        value = {"by": self.owner, "table": table.name, "row": row, "edits": self._edits, **facts}
        value["settled"] = earlier["settled"] if earlier else []
        if (base := self._base(table, row)) and _says_the_same(table, row, base):
            # Kept, so that an older copy of the hand-out does not bring the proposal back.
            value["as_sent"] = True
        if earlier and _lateness(value) <= _lateness(earlier):
            return False
        store_state(ours, {id: value})
        is_new = not earlier or sent.own_edits(earlier["row"], base) != sent.own_edits(row, base)
        self.has_proposed |= is_new and "as_sent" not in value
        return is_new


def _lateness(proposal: Row) -> tuple[int, str, str, int, str]:
    """Of two copies of a hand-out, the one with more edits speaks, whichever is merged first."""
    row, vector = proposal["row"], proposal["row"]["version_vector"]
    said = json.dumps([proposal.get(fact) for fact in ("first", "into", "takers")], sort_keys=True)
    edits = version_vectors.length(vector)
    return edits, row.get("changed_at", ""), vector, proposal.get("edits", 0), said


def _says_the_same(table: Table, row: Row, base: Row) -> bool:
    if row["deleted"] or base["deleted"]:
        return bool(row["deleted"] == base["deleted"])
    return all(row[name] == base[name] for name in KIND_OF[table].compared if name != "aliases")


def _is_news(row: Row, known: Row | None) -> bool:
    return known is None or not version_vectors.includes(
        known["version_vector"], row["version_vector"]
    )
