"""The notes' side of a merge: finds each arriving note here, or adds it, and follows removals."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select, update

from cner_desktop.formats import Report
from cner_desktop.project.records.rivals import removal_of
from cner_desktop.project.records.row_merging import erase_in_place
from cner_desktop.project.review.notes import ERASED
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.database import purge_search_index
from cner_desktop.project.storage.rows import add_missing
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team.merging.returns import Return

_notes, _texts = tables.notes.c, tables.note_texts.c


class NoteMatcher:
    def __init__(self, connection: Connection, arriving: Sequence[Row], report: Report) -> None:
        self._report = report
        notes = [dict(row) for row in connection.execute(select(tables.notes)).mappings()]
        self._by_uuid = {note["uuid"]: note for note in notes}
        self._names = {note["name"] for note in notes if not note["removed"]}
        # Two people who import the same note have added one note, under two UUIDs.
        theirs = {note["uuid"] for note in arriving}
        self._namesakes: dict[str, list[Row]] = {}
        for note in notes:
            if note["uuid"] not in theirs and note["name"]:
                self._namesakes.setdefault(_plain_name(note), []).append(note)
        self._has_erased = False
        # The notes that were added, removed or brought back.
        self.changed: set[int] = set()

    def place(self, connection: Connection, note: Row, content: str | None) -> Row | None:
        """This project's row for the note. None where the two files differ on its text."""
        if (own := self._by_uuid.get(note["uuid"])) is not None:
            if content is None or _text_of(connection, own) in (None, content):
                return own
            self._report.refuse(f"Note {own['name']}", "the returned file has altered its text.")
            return None
        for own in self._namesakes.get(_plain_name(note), ()):
            if _text_of(connection, own) == content:
                return own
        own = {name: value for name, value in note.items() if name != "id"} | ERASED
        own["id"] = connection.execute(insert(tables.notes), own).lastrowid
        return own

    def follow_removals(
        self, connection: Connection, own: Row, note: Row, content: str | None
    ) -> None:
        """A removal stands, unless it would take work that its maker could not see."""
        removers, unseen = removal_of(connection, own["id"])
        if removers and not unseen:
            self._erase(connection, own)
        elif own["removed"] and not note["removed"] and content is not None:
            name = _plain_name(note)
            if name in self._names:
                name += name_suffix(own)
            self._names.add(name)
            values = {"name": name, **_facts(note)}
            self._update(connection, own, values | {"removed": False})
            add_missing(connection, tables.note_texts, [{"id": own["id"], "text": content}])
            self._report.notice("Notes added", _plain_name(note))

    def hold_back(
        self, connection: Connection, own: Row, note: Row, content: str | None, back: Return
    ) -> None:
        """For a hand-out's note, which changes nothing here. One that is new waits out of sight."""
        if own["name"]:
            return
        is_new = content is not None and not removal_of(connection, own["id"])[0]
        if is_new and back.propose_note(connection, own):
            values = {"name": _plain_name(note), **_facts(note)}
            connection.execute(update(tables.notes).filter_by(id=own["id"]).values(values))
            connection.execute(insert(tables.note_texts), {"id": own["id"], "text": content})
            own.update(values)
        else:
            self._erase(connection, own)

    def finish(self, connection: Connection) -> None:
        """Of notes with one id, the first imported keeps it, whatever order they came back in."""
        query = select(*_notes["id", "uuid", "name"]).where(~_notes.removed)
        claims: dict[str, list[Row]] = {}
        for row in connection.execute(query.order_by(_notes.added_at, _notes.uuid)).mappings():
            claims.setdefault(_plain_name(dict(row)), []).append(dict(row))
        for name, (first, *others) in claims.items():
            for note, wanted in [
                *((each, name + name_suffix(each)) for each in others),
                (first, name),
            ]:
                if note["name"] != wanted:
                    self._update(connection, note, {"name": wanted})
                if note is not first and note["id"] in self.changed:
                    self._report.notice("Notes renamed, as another text has their id", wanted)
        if self._has_erased:
            purge_search_index(connection)

    def _erase(self, connection: Connection, own: Row) -> None:
        erase_in_place(connection, own["id"])
        if not own["removed"]:
            self._report.notice("Notes removed", own["name"])
            self._names.discard(own["name"])
            connection.execute(delete(tables.note_texts).filter_by(id=own["id"]))
            self._update(connection, own, ERASED)
            self._has_erased = True

    def _update(self, connection: Connection, own: Row, values: Row) -> None:
        connection.execute(update(tables.notes).filter_by(id=own["id"]).values(values))
        own.update(values)
        self.changed.add(own["id"])


def _text_of(connection: Connection, note: Row) -> str | None:
    content: str | None = connection.scalar(select(_texts.text).filter_by(id=note["id"]))
    return content


def _facts(note: Row) -> Row:
    return {name: note[name] for name in ("patient", "date", "meta")}


def name_suffix(note: Row) -> str:
    return f" ({note['uuid'][:6]})"


def _plain_name(note: Row) -> str:
    return str(note["name"]).removesuffix(name_suffix(note))
