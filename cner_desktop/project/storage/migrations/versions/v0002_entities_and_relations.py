"""Entities with fragments, attributes and codes; relations; and a scheme as rows.

Copies of a project are migrated apart and then merged, so the result depends on the rows alone:
no clock, no random id, no new version of any row, and nothing that a later release may change.

A table that loses a column is made anew, as SQLite has DROP COLUMN only from 3.35.
"""

import json
from collections.abc import Callable
from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Float, ForeignKey, Integer, Text

from cner_desktop.project.errors import UnreadableRowError

revision = "0002"
down_revision = "0001"

Row = dict[str, Any]

_KEYS = {
    "present": "P",
    "absent": "N",
    "possible": "U",
    "conditional": "C",
    "hypothetical": "H",
    "associated_with_someone_else": "F",
}
_ASSERTION = {
    "values": list(_KEYS),
    "default": "present",
    "keys": _KEYS,
    "titles": {"associated_with_someone_else": "someone else"},
}
_STAMPED = "id, changed_at, changed_by, deleted"
_OF_A_SPAN = f'{_STAMPED}, note_id, annotator, start, "end", label_id, suggested'
_ASSERTION_KNOWN = "attribute:assertion"
_AS_ATTRIBUTES = "CASE WHEN assertion IS NOT NULL THEN json_object('assertion', assertion) END"
_PAGE, _PART = 500, 2000


def upgrade() -> None:
    for table in ("reviews", "comments", "removals", "pages"):
        op.execute(f"ALTER TABLE {table} RENAME COLUMN lineage TO version_vector")
    op.add_column("notes", Column("date", Text))
    # The old labels can go only after all that refers to them.
    for table in ("labels", "suggestions", "rejections"):
        op.rename_table(table, f"old_{table}")
    _upgrade_scheme()
    _upgrade_suggestions()
    _upgrade_annotations()
    op.drop_table("old_labels")
    _add_tables_of_work()
    op.execute("ALTER TABLE reviews RENAME COLUMN known_labels TO known")
    _rewrite("reviews", "known", "known IS NOT NULL", _known)
    _rewrite("history", "details", "details != '[]'", lambda old: [*map(_logged, old)])
    _rewrite("state", "value", "id LIKE 'proposal:%'", _proposal)
    _rewrite("rivals", "row", "true", _whole_row)
    op.execute(
        "UPDATE rivals SET table_name = 'entities', id = replace(id, 'annotations:', 'entities:') "
        "WHERE table_name = 'annotations'"
    )


def _upgrade_scheme() -> None:
    _create_shared(
        "labels",
        *_required(Text, "name", "colour"),
        Column("key", Text),
        *_required(Integer, "position"),
        *_required(JSON, "attributes", "aliases"),
    )
    _copy(
        "old_labels",
        "labels",
        "true",
        f'{_STAMPED}, name, colour, "key", position, aliases',
        version_vector="lineage",
        attributes="CASE WHEN asserted THEN json_array('assertion') ELSE json_array() END",
    )
    _create_shared("attributes", *_required(Integer, "position"), *_required(JSON, "definition"))
    _create_shared(
        "relation_types",
        *_required(Integer, "position"),
        *_required(JSON, "sources", "targets", "attributes"),
    )
    # A file that is only now being made has no labels, and gets its scheme afterwards.
    op.get_bind().exec_driver_sql(
        "INSERT INTO attributes SELECT 'assertion', '0001:1', '', '', 0, 0, ? "
        "WHERE EXISTS (SELECT 1 FROM labels)",
        (json.dumps(_ASSERTION),),
    )


def _upgrade_suggestions() -> None:
    op.add_column("runs", *_json("kept"))
    _create_suggestions("suggestions", *_range(), *_json("codes"))
    _move(
        "old_suggestions",
        "suggestions",
        "note_id",
        'note_id, start, "end", label_id, score, model_id',
        number='row_number() OVER (PARTITION BY note_id ORDER BY start, "end", label_id) - 1',
        attributes=_AS_ATTRIBUTES,
    )
    _create_suggestions("suggested_relations", _type(), *_required(Integer, "source", "target"))


def _upgrade_annotations() -> None:
    for index in ("ix_rejections_note_id", "ix_annotations_note_id", "ix_annotations_label"):
        op.drop_index(index)
    _create_work("rejections", *_range(), *_json("suggested"))
    _move("old_rejections", "rejections", "rowid", _OF_A_SPAN, version_vector="lineage")
    _create_work(
        "entities",
        *_range(),
        *_json("attributes", "codes", "suggested"),
        Column("file_id", Text),
        *_required(Text, "origin"),
    )
    same = f"{_OF_A_SPAN}, origin"
    _move(
        "annotations",
        "entities",
        "rowid",
        same,
        version_vector="lineage",
        attributes=_AS_ATTRIBUTES,
    )
    for table in ("entities", "rejections"):
        _rewrite(table, "suggested", "suggested IS NOT NULL", _with_attributes)
    op.create_index(
        "ix_entities_label", "entities", ["label_id", "annotator", "deleted", "note_id"]
    )


def _add_tables_of_work() -> None:
    _create_work(
        "relations",
        _type(),
        *_required(Text, "source_id", "target_id", "origin"),
        *_json("attributes", "suggested"),
        Column("file_id", Text),
    )
    _create_work("relation_rejections", _type(), *_required(JSON, "source", "target"))
    _create_work("kept_files", *_required(JSON, "content"))


def _copy(old: str, new: str, where: str, same: str, **changed: str) -> None:
    op.execute(
        f"INSERT INTO {new} ({same}, {', '.join(changed)}) "
        f"SELECT {same}, {', '.join(changed.values())} FROM {old} WHERE {where}"
    )


def _move(old: str, new: str, key: str, same: str, **changed: str) -> None:
    """A part at a time, so that the new table takes the space that the old one gives up."""
    first_part = f"SELECT max(k) FROM (SELECT {key} AS k FROM {old} ORDER BY k LIMIT {_PART})"
    while (last := op.get_bind().exec_driver_sql(first_part).scalar()) is not None:
        _copy(old, new, f"{key} <= {last:d}", same, **changed)
        op.execute(f"DELETE FROM {old} WHERE {key} <= {last:d}")
    op.drop_table(old)


def _rewrite(table: str, column: str, where: str, change: Callable[[Any], Any]) -> None:
    """Changes the JSON in one column, a page of rows at a time."""
    run, last = op.get_bind().exec_driver_sql, 0
    # As bytes, since the driver's error for text that is not UTF-8 would quote it.
    page = f'SELECT rowid, CAST("{column}" AS BLOB) FROM {table} WHERE rowid > ? AND {where}'
    while rows := run(f"{page} ORDER BY rowid LIMIT {_PAGE}", (last,)).all():
        try:
            changed = [(json.dumps(change(json.loads(old))), rowid) for rowid, old in rows]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise UnreadableRowError(table) from error
        run(f'UPDATE {table} SET "{column}" = ? WHERE rowid = ?', changed)
        last = rows[-1][0]


def _with_attributes(old: Row) -> Row:
    """Of a span or a label, however few of its columns are given."""
    new = {name: value for name, value in old.items() if name not in ("assertion", "asserted")}
    if old.get("assertion"):
        new["attributes"] = {"assertion": old["assertion"]}
    if "asserted" in old:
        new["attributes"] = ["assertion"] * bool(old["asserted"])
    return new


def _whole_row(old: Row) -> Row:
    """Just as the same row reads from its migrated table."""
    new = _with_attributes(old)
    new["version_vector"] = new.pop("lineage")
    if "start" in old:
        new |= {"gaps": None, "suggested": old["suggested"] and _with_attributes(old["suggested"])}
    if "origin" in old:
        new = dict.fromkeys(("attributes", "codes", "file_id")) | new
    if "known_labels" in old:
        new["known"] = _known(new.pop("known_labels"))
    return new


def _known(labels: list[str] | None) -> list[str] | None:
    return None if labels is None else [*labels, _ASSERTION_KNOWN]


def _logged(detail: Row) -> Row:
    sides: Row = {
        side: _with_attributes(detail[side]) for side in ("before", "after") if side in detail
    }
    return {"table": detail["table"].replace("annotations", "entities"), **sides}


def _proposal(old: Row) -> Row:
    settled = [
        f"takes assertion {mark.split()[1]}" if mark.startswith("asserted ") else mark
        for mark in old["settled"]
    ]
    first = {"first": _with_attributes(old["first"])} if "first" in old else {}
    return old | first | {"row": _whole_row(old["row"]), "settled": settled}


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _json(*names: str) -> list[Column[Any]]:
    return [Column(name, JSON) for name in names]


def _range() -> list[Column[Any]]:
    label = Column("label_id", Text, ForeignKey("labels.id"), nullable=False)
    return [*_required(Integer, "start", "end"), label, *_json("gaps")]


def _type() -> Column[Any]:
    return Column("type_id", Text, ForeignKey("relation_types.id"), nullable=False)


def _create_shared(name: str, *columns: Column[Any]) -> None:
    stamps = _required(Text, "version_vector", "changed_at", "changed_by")
    id = Column("id", Text, primary_key=True)
    op.create_table(name, id, *stamps, *_required(Boolean, "deleted"), *columns)


def _create_work(name: str, *columns: Column[Any]) -> None:
    note = Column("note_id", Integer, ForeignKey("notes.id"), nullable=False, index=True)
    _create_shared(name, note, *_required(Text, "annotator"), *columns)


def _create_suggestions(name: str, *columns: Column[Any]) -> None:
    op.create_table(
        name,
        Column("note_id", Integer, ForeignKey("notes.id"), primary_key=True),
        Column("number", Integer, primary_key=True),
        *columns,
        Column("file_id", Text),
        Column("score", Float),
        *_json("attributes", "scores"),
        *_required(Text, "model_id"),
        sqlite_with_rowid=False,
    )
