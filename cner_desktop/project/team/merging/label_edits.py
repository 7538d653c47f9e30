"""What a hand-out's owner did to its labels, read back from its history.

Merging or removing a label there also changes their spans. Whether that happens is for the lead to
say, so the spans are taken back as the person marked them.
"""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Table

from cner_desktop.project.scheme.labels import MERGING, REMOVING
from cner_desktop.project.storage.tables import Row

LABEL_COLUMNS = ("name", "colour", "key", "attributes")
# A note, an annotator, a start and an end.
_Place = tuple[int, str, int, int]
_Span = tuple[_Place, str]


def as_handed_out(label: Row, history: Sequence[Row]) -> tuple[Row, bool]:
    """The label's first values in this file, and whether it was added here."""
    values, is_live = {name: label[name] for name in LABEL_COLUMNS}, not label["deleted"]
    details = [each for entry in history for each in entry["details"] if each["table"] == "labels"]
    for detail in reversed(details):
        before, after = detail.get("before"), detail.get("after")
        if (after == values) if is_live else (after is None and before == values):
            values, is_live = before or values, before is not None
    return values, not is_live


def first_state(table: Table, part: Row, history: Sequence[Row]) -> Row:
    """Of an attribute or a relation type, in this file. Empty if it was added here."""
    for detail in (each for entry in history for each in entry["details"]):
        logged = detail.get("before") or detail.get("after") or {}
        if detail["table"] == table.name and logged.get("id") == part["id"]:
            return dict(detail.get("before", {}))
    return {}


def as_marked(spans: Sequence[Row], history: Sequence[Row], labels: Collection[str]) -> list[Row]:
    """Takes back each merging or removal of one of these labels. Versions stay as they are."""
    # The label that the person gave: to spans that now have another, and to deleted ones.
    moved: dict[_Span, str] = {}
    deleted: dict[_Span, str] = {}
    swept: dict[tuple[_Place, str], str] = {}
    for entry in history:
        is_label_edit = entry["action"].endswith((MERGING, REMOVING))
        for detail in (each for each in entry["details"] if each["table"] == "entities"):
            before, after = (_span(entry, detail.get(side)) for side in ("before", "after"))
            given = (
                moved.pop(before, None) if before else deleted.pop(after, None) if after else None
            )
            if before and is_label_edit and before[1] in labels:
                given = given or before[1]
            if given is None:
                if after and not is_label_edit:
                    # An update has taken the merging back, and this label is the person's choice.
                    moved.pop(after, None)
                continue
            if after and (is_label_edit or before is None or after[1] == before[1]):
                moved[after] = given
            elif before and not after:
                deleted[before] = given
                if is_label_edit:
                    swept[before[0], entry["at"]] = given

    def restored(row: Row) -> Row:
        place = _place(row, row)
        key = place, row["changed_at" if row["deleted"] else "label_id"]
        label = (swept if row["deleted"] else moved).get(key)
        return row if label is None else row | {"label_id": label, "deleted": False}

    return list(map(restored, spans))


def as_suggested(
    spans: Sequence[Row], suggestions: Sequence[Row], heirs: Mapping[str, str]
) -> list[Row]:
    """A suggestion that was accepted after its label had been merged gets that label back."""
    given = {
        (row["note_id"], row["start"], row["end"], heirs[row["label_id"]]): row["label_id"]
        for row in suggestions
        if row["label_id"] in heirs
    }

    def restored(row: Row) -> Row:
        shown = row["suggested"]
        if not shown or shown["label_id"] != row["label_id"]:
            return row
        key = row["note_id"], shown["start"], shown["end"], shown["label_id"]
        return row | {"label_id": given.get(key, row["label_id"])}

    return list(map(restored, spans))


def _place(in_note: Row, span: Row) -> _Place:
    return in_note["note_id"], span["annotator"], span["start"], span["end"]


def _span(entry: Row, logged: Row | None) -> _Span | None:
    return None if logged is None else (_place(entry, logged), logged["label_id"])
