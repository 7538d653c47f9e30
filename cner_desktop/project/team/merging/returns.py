"""Parts a returned hand-out into its owner's work, which merges, and proposals, which wait.

The lead owns the labels, the guide and the set of notes. Each proposal is a row of the lead's
`state`, with the hand-out's latest version of what it is about.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Table, select

from cner_desktop.formats import Report
from cner_desktop.project.records import version_vectors
from cner_desktop.project.records.edits import rivals_of
from cner_desktop.project.records.row_merging import history_of
from cner_desktop.project.scheme import guide
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id, rows_of, store, store_state
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team.merging.label_edits import as_handed_out, as_marked, as_suggested

PREFIX = "proposal:"
# A proposed label is kept as a removed one with no version, so that its spans have a home.
_PROPOSED_LABEL: Row = {"lineage": "", "deleted": True, "key": None, "aliases": []}


class Return:
    def __init__(self, owner: str, report: Report) -> None:
        self.owner, self._report = owner, report
        self.has_proposed = False
        self._leads_labels: set[str] = set()
        # The label that the hand-out merged each of the lead's into.
        self.heirs: dict[str, str] = {}

    def propose_labels_and_guide(self, ours: Connection, theirs: Connection) -> None:
        own = {row["id"]: row for row in rows_of(ours, tables.labels)}
        self._leads_labels = {id for id, row in own.items() if row["lineage"]}
        labels, history = rows_of(theirs, tables.labels), history_of(theirs, None)
        for label in labels:
            if label["id"] not in self._leads_labels:
                store(ours, tables.labels, [label | _PROPOSED_LABEL])
            if _is_news(label, own.get(label["id"])):
                first, is_added = as_handed_out(label, history)
                heirs = (each for each in labels if label["name"] in each["aliases"])
                into = next((each["id"] for each in heirs if not each["deleted"]), None)
                is_added |= label["id"] not in self._leads_labels
                if into and label["deleted"] and label["id"] in self._leads_labels:
                    self.heirs[label["id"]] = into
                self._propose(ours, tables.labels, label, first=first, added=is_added, into=into)
        page, own_page = (
            rows_by_id(side, tables.pages, [guide.PAGE]).get(guide.PAGE) for side in (theirs, ours)
        )
        if page and _is_news(page, own_page):
            self._propose(ours, tables.pages, page)

    def propose_note(self, ours: Connection, note: Row) -> bool:
        """Returns whether it is proposed for the first time."""
        row = {"id": note["uuid"], "note_id": note["id"], "lineage": ""}
        return self._propose(ours, tables.notes, row)

    def own_work(
        self, ours: Connection, table: Table, rows: list[Row], removed: set[int]
    ) -> list[Row]:
        """The rows to merge. `removed` are the notes that the hand-out no longer holds."""
        person = "author" if table is tables.comments else "annotator"
        own = [row for row in rows if row[person] == self.owner]
        if table is tables.reviews:
            for row in (row for row in rows if row[person] != self.owner and not row["deleted"]):
                self._report.notice(
                    f"Versions left out, as {self.owner}'s file brings only their own work",
                    row[person],
                )
        if table is tables.removals:
            for row in own:
                self._propose(ours, table, row)
            return []
        if table is tables.comments:
            return [row for row in own if row["note_id"] not in removed]
        return own

    def own_spans(
        self, ours: Connection, rows: list[Row], history: Sequence[Row], suggestions: Sequence[Row]
    ) -> list[Row]:
        """The confirmed spans to merge, free of what the hand-out did to the lead's labels."""
        table, own = tables.annotations, [row for row in rows if row["annotator"] == self.owner]
        ids = [row["id"] for row in own]
        rivals = (each["row"] for some in rivals_of(ours, table, ids).values() for each in some)
        held = {
            (row["id"], row["lineage"]) for row in (*rows_by_id(ours, table, ids).values(), *rivals)
        }
        # A version that is here may have been read back otherwise, and must not rival itself.
        fresh = [row for row in own if (row["id"], row["lineage"]) not in held]
        return as_suggested(as_marked(fresh, history, self._leads_labels), suggestions, self.heirs)

    def _propose(self, ours: Connection, table: Table, row: Row, **facts: Any) -> bool:
        id = f"{PREFIX}{table.name}:{row['id']}:{self.owner}"
        earlier = ours.scalar(select(tables.state.c.value).filter_by(id=id))
        if earlier and not _is_news(row, earlier["row"]):
            return False
        value = {"by": self.owner, "table": table.name, "row": row, **facts}
        value["settled"] = earlier["settled"] if earlier else []
        store_state(ours, {id: value})
        self.has_proposed = True
        return True


def _is_news(row: Row, known: Row | None) -> bool:
    return known is None or not version_vectors.includes(known["lineage"], row["lineage"])
