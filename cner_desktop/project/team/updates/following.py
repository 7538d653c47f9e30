"""Brings a hand-out's scheme and guide up to the lead's, and keeps its owner's proposals.

Each part becomes the lead's version, with those of the owner's changes that the lead has yet to
settle. A version older than the one that the hand-out has had is passed over.
"""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Table, or_, select

from cner_desktop.project.records import version_vectors
from cner_desktop.project.records.history import history_of
from cner_desktop.project.records.kinds import KIND_OF
from cner_desktop.project.records.version_vectors import includes
from cner_desktop.project.scheme import guide
from cner_desktop.project.scheme.labels import MERGING, REMOVING
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks, rows_of, store
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team import sent
from cner_desktop.project.team.merging.label_edits import as_handed_out, as_marked, first_state
from cner_desktop.project.team.three_way import changed, changed_text, shared_lines
from cner_model.annotations.scheme_files import LABEL_KEYS

_VERSION = "version_vector"
# Stands for the lead's guide until they write one.
_NO_GUIDE: Row = {
    "id": guide.PAGE,
    _VERSION: "",
    "changed_at": "",
    "changed_by": "",
    "deleted": False,
    "text": "",
}


class Follower:
    def __init__(self, ours: Connection, settled: Mapping[str, Row], shipped_guide: str) -> None:
        """`settled` has the lead's records of the proposals that no longer wait."""
        self._ours, self._settled, self._shipped = ours, settled, shipped_guide
        self._bases, self._history = sent.bases_in(ours), history_of(ours, None)

    def follow_scheme(self, theirs: Connection) -> bool:
        """Returns whether it changed."""
        has_changed = False
        for table in (tables.labels, tables.attributes, tables.relation_types):
            arriving = {row["id"]: row for row in rows_of(theirs, table)}
            before = {row["id"]: row for row in rows_of(self._ours, table)}
            rows = before | {
                id: self._followed(table, row, before.get(id)) for id, row in arriving.items()
            }
            if table is tables.labels:
                self._tidy_labels(rows, before)
            store(self._ours, table, [row for id, row in rows.items() if row != before.get(id)])
            has_changed |= any(
                self._says(table, row) != self._says(table, before.get(id))
                for id, row in rows.items()
            )
        return has_changed

    def follow_guide(self, theirs: Connection) -> bool:
        own, leads = (
            next((row for row in rows_of(side, tables.pages) if row["id"] == guide.PAGE), None)
            for side in (self._ours, theirs)
        )
        if not (own or leads):
            return False
        row = self._followed(tables.pages, leads or _NO_GUIDE, own)
        store(self._ours, tables.pages, [row])
        return self._text(row) != self._text(own or _NO_GUIDE)

    def _followed(self, table: Table, leads: Row, own: Row | None) -> Row:
        if not leads[_VERSION] and table is not tables.pages:
            # No more than someone's proposal, which is there for work to refer to.
            return own or leads
        held = self._bases.get(sent.base_id(table, leads["id"]))
        base, seen = (held["row"], held["settled"]) if held else (None, "")
        if own and base and _is_older(leads, base):
            return own
        record = self._settled.get(f"{table.name}:{leads['id']}")
        version = record["row"][_VERSION] if record else ""
        if not (own and includes(own[_VERSION], version)) or includes(seen, version):
            record, version = None, seen
        self._keep_base(table, leads, version)
        if own is None or includes(leads[_VERSION], own[_VERSION]):
            return leads
        base = base or self._first(table, leads, own)
        if record:
            # What the lead has settled is no longer the owner's change.
            base = self._joined(table, base, record.get("first") or base, record["row"])
        if own["deleted"] and not base["deleted"] and not leads["deleted"]:
            return own
        row = self._joined(table, leads, base, own)
        if table is tables.labels:
            names = {*leads["aliases"], *own["aliases"], leads["name"], own["name"]}
            row["aliases"] = sorted(names - {row["name"]})
        elif leads["deleted"] and self._says(table, own) != self._says(table, base):
            return own
        return own if _content(row) == _content(own) else _advanced(row, own)

    def _keep_base(self, table: Table, row: Row, settled: str) -> None:
        sent.store_base(self._ours, table, row, settled)
        self._bases[sent.base_id(table, row["id"])] = {"row": row, "settled": settled}

    def _first(self, table: Table, leads: Row, own: Row) -> Row:
        """The base of a part that was added here, or that an earlier release handed out."""
        if includes(own[_VERSION], leads[_VERSION]):
            return leads
        if table is tables.labels:
            first, is_added = as_handed_out(own, self._history)
            # A label that was added here stays until the lead has it, as its spans do.
            first["deleted"] = is_added and leads["deleted"]
        elif table is not tables.pages:
            first = first_state(table, own, self._history)
        elif sent.writers_of(own) & sent.writers_of(leads):
            # An earlier release's hand-out does not say what its guide was.
            first = {"text": shared_lines(self._text(leads), self._text(own))}
        else:
            first = {"text": ""}
        return dict.fromkeys(KIND_OF[table].compared) | {"deleted": False} | first

    def _joined(self, table: Table, held: Row, first: Row, wished: Row) -> Row:
        if table is tables.pages:
            text = changed_text(*map(self._text, (held, first, wished)))
            return held if text == self._text(held) else held | {"text": text, "deleted": False}
        values = {n: changed(held[n], first.get(n), wished[n]) for n in KIND_OF[table].compared}
        is_deleted = changed(held["deleted"], first.get("deleted", False), wished["deleted"])
        return held | values | {"deleted": is_deleted}

    def _text(self, page: Row) -> str:
        return ("" if page.get("deleted") else page["text"]) or self._shipped

    def _says(self, table: Table, row: Row | None) -> list[Any]:
        columns = (name for name in KIND_OF[table].compared if name != "aliases")
        return [] if row is None or row["deleted"] else [row[name] for name in columns]

    def _tidy_labels(self, rows: dict[str, Row], before: Mapping[str, Row]) -> None:
        self._give_up_taken_names(rows)
        self._keep_own_keys(rows)
        back = {
            id: row["name"]
            for id, row in rows.items()
            if not row["deleted"] and before.get(id, row)["deleted"]
        }
        for id, row in rows.items():
            leads = self._leads(id) or {"aliases": ()}
            if stale := {*row["aliases"]} & {*back.values()} - {*leads["aliases"]}:
                rows[id] = _advanced(row | {"aliases": sorted({*row["aliases"]} - stale)}, row)
        if back:
            self._bring_back_spans(set(back))

    def _leads(self, label_id: str) -> Row | None:
        held = self._bases.get(sent.base_id(tables.labels, label_id))
        return held["row"] if held else None

    def _give_up_taken_names(self, rows: dict[str, Row]) -> None:
        """A label that the owner added then counts as the lead's of that name."""

        def is_as_leads(row: Row) -> bool:
            leads = self._leads(row["id"])
            return bool(leads and not leads["deleted"] and leads["name"] == row["name"])

        while True:
            live = [row for row in rows.values() if not row["deleted"]]
            taken = {row["name"] for row in live if is_as_leads(row)}
            row = next((r for r in live if r["name"] in taken and not is_as_leads(r)), None)
            if row is None:
                return
            leads = self._leads(row["id"])
            change = (
                {"name": leads["name"]} if leads and not leads["deleted"] else {"deleted": True}
            )
            rows[row["id"]] = _advanced(row | change, row)

    def _keep_own_keys(self, rows: dict[str, Row]) -> None:
        """A label that arrives with a key that the owner has given out gets a free one here."""
        live = [(row, self._leads(id)) for id, row in rows.items() if not row["deleted"]]
        given = {row["key"] for row, leads in live if not leads or leads["key"] != row["key"]}
        for row, leads in live:
            if leads and row["key"] and leads["key"] == row["key"] and row["key"] in given:
                taken = {each["key"] for each in rows.values() if not each["deleted"]}
                free = {"key": next((key for key in LABEL_KEYS if key not in taken), None)}
                rows[row["id"]] = row | free
                settled = self._bases[sent.base_id(tables.labels, row["id"])]["settled"]
                self._keep_base(tables.labels, leads | free, settled)

    def _bring_back_spans(self, label_ids: set[str]) -> None:
        """Of labels whose merging or removal was declined: as the lead has them, as marked."""
        ours, history = self._ours, tables.history.c
        query = select(history.note_id).distinct().where(history.note_id.is_not(None))
        query = query.where(or_(*map(history.action.endswith, (MERGING, REMOVING))))
        for page in chunks(ours.scalars(query).all()):
            spans = rows_of(ours, tables.entities, page)
            marked = as_marked(spans, history_of(ours, page), label_ids)
            store(ours, tables.entities, [b for a, b in zip(spans, marked, strict=True) if a != b])


def _is_older(row: Row, other: Row) -> bool:
    return row[_VERSION] != other[_VERSION] and includes(other[_VERSION], row[_VERSION])


def _content(row: Row) -> Row:
    return row | dict.fromkeys((_VERSION, "changed_at", "changed_by"))


def _advanced(row: Row, own: Row) -> Row:
    """The same in every copy of the hand-out that takes this update."""
    return row | {_VERSION: version_vectors.advanced(sent.UPDATE, row[_VERSION], own[_VERSION])}
