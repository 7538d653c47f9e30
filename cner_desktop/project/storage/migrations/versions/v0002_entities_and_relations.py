"""Entities with fragments, attributes and codes; relations; and a scheme as rows.

Copies of a project are migrated apart and then merged, so the result depends on the rows alone:
no clock, no random id, and no new version of any row.
"""

import json
from collections.abc import Callable
from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Float, ForeignKey, Integer, Text

from cner_model.annotations.built_in import assertion_on

revision = "0002"
down_revision = "0001"

Row = dict[str, Any]

_SHARED = ("labels", "annotations", "rejections", "reviews", "comments", "removals", "pages")
_ASSERTION_KNOWN = "attribute:assertion"
_AS_ATTRIBUTES = "CASE WHEN assertion IS NOT NULL THEN json_object('assertion', assertion) END"
_PAGE = 500


def upgrade() -> None:
    for table in _SHARED:
        op.execute(f"ALTER TABLE {table} RENAME COLUMN lineage TO version_vector")
    op.add_column("notes", Column("date", Text))
    _upgrade_scheme()
    _upgrade_annotations()
    _upgrade_suggestions()
    _add_tables_of_work()
    op.execute("ALTER TABLE reviews RENAME COLUMN known_labels TO known")
    op.execute(f"UPDATE reviews SET known = json_insert(known, '$[#]', '{_ASSERTION_KNOWN}')")
    _rewrite("history", "details", "details != '[]'", lambda old: [*map(_logged, old)])
    _rewrite("state", "value", "id LIKE 'proposal:%'", _proposal)
    _rewrite("rivals", "row", "true", _whole_row)
    op.execute(
        "UPDATE rivals SET table_name = 'entities', id = replace(id, 'annotations:', 'entities:') "
        "WHERE table_name = 'annotations'"
    )


def _upgrade_scheme() -> None:
    op.add_column("labels", Column("attributes", JSON, nullable=False, server_default="[]"))
    op.execute("UPDATE labels SET attributes = json_array('assertion') WHERE asserted")
    op.execute("ALTER TABLE labels DROP COLUMN asserted")
    _create_shared("attributes", *_required(Integer, "position"), *_required(JSON, "definition"))
    _create_shared(
        "relation_types",
        *_required(Integer, "position"),
        *_required(JSON, "sources", "targets", "attributes"),
    )
    assertion = assertion_on(())
    definition = {n: getattr(assertion, n) for n in ("values", "default", "keys", "titles")}
    # A file that is only now being made has no labels, and gets its scheme afterwards.
    op.get_bind().exec_driver_sql(
        "INSERT INTO attributes SELECT 'assertion', '0001:1', '', '', 0, 0, ? "
        "WHERE EXISTS (SELECT 1 FROM labels)",
        (json.dumps(definition),),
    )


def _upgrade_annotations() -> None:
    op.rename_table("annotations", "entities")
    for column in (*_json("gaps", "attributes", "codes"), Column("file_id", Text)):
        op.add_column("entities", column)
    op.add_column("rejections", *_json("gaps"))
    op.execute(f"UPDATE entities SET attributes = {_AS_ATTRIBUTES} WHERE assertion IS NOT NULL")
    op.execute("ALTER TABLE entities DROP COLUMN assertion")
    for table in ("entities", "rejections"):
        _rewrite(table, "suggested", "suggested IS NOT NULL", _with_attributes)
    op.drop_index("ix_annotations_note_id")
    op.drop_index("ix_annotations_label")
    op.create_index("ix_entities_note_id", "entities", ["note_id"])
    op.create_index(
        "ix_entities_label", "entities", ["label_id", "annotator", "deleted", "note_id"]
    )


def _upgrade_suggestions() -> None:
    op.add_column("runs", *_json("kept"))
    op.rename_table("suggestions", "old_suggestions")
    _create_suggestions(
        "suggestions",
        *_required(Integer, "start", "end"),
        Column("label_id", Text, ForeignKey("labels.id"), nullable=False),
        *_json("gaps", "codes"),
    )
    same = 'note_id, start, "end", label_id, score, model_id'
    number = 'row_number() OVER (PARTITION BY note_id ORDER BY start, "end", label_id) - 1'
    op.execute(
        f"INSERT INTO suggestions ({same}, number, attributes) "
        f"SELECT {same}, {number}, {_AS_ATTRIBUTES} FROM old_suggestions"
    )
    op.drop_table("old_suggestions")
    _create_suggestions("suggested_relations", _type(), *_required(Integer, "source", "target"))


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


def _rewrite(table: str, column: str, where: str, change: Callable[[Any], Any]) -> None:
    """Changes the JSON in one column, a page of rows at a time."""
    run, last = op.get_bind().exec_driver_sql, 0
    page = f'SELECT rowid, "{column}" FROM {table} WHERE rowid > ? AND {where} ORDER BY rowid'
    while rows := run(f"{page} LIMIT {_PAGE}", (last,)).all():
        changed = [(json.dumps(change(json.loads(old))), rowid) for rowid, old in rows]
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
        known = new.pop("known_labels")
        new["known"] = None if known is None else [*known, _ASSERTION_KNOWN]
    return new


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
