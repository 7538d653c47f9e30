"""The first schema."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Float, ForeignKey, Integer, Text, text

revision = "0001"
down_revision = None

_SEARCH = (
    "CREATE VIRTUAL TABLE note_search USING fts5(text, content='note_texts', content_rowid='id')",
    """CREATE TRIGGER note_search_insert AFTER INSERT ON note_texts BEGIN
        INSERT INTO note_search (rowid, text) VALUES (new.id, new.text);
    END""",
    """CREATE TRIGGER note_search_delete AFTER DELETE ON note_texts BEGIN
        INSERT INTO note_search (note_search, rowid, text) VALUES ('delete', old.id, old.text);
    END""",
    """CREATE TRIGGER note_texts_fixed BEFORE UPDATE ON note_texts BEGIN
        SELECT RAISE(ABORT, 'the text of a note never changes');
    END""",
)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _text_id() -> Column[Any]:
    return Column("id", Text, primary_key=True)


def _note(name: str = "note_id", **options: Any) -> Column[Any]:
    options.setdefault("nullable", False)
    return Column(name, Integer, ForeignKey("notes.id"), **options)


def _create_shared(name: str, *columns: Column[Any]) -> None:
    stamps = _required(Text, "lineage", "changed_at", "changed_by")
    op.create_table(name, _text_id(), *stamps, *_required(Boolean, "deleted"), *columns)


def _span_columns() -> list[Column[Any]]:
    return [
        _note(index=True),
        *_required(Text, "annotator"),
        *_required(Integer, "start", "end"),
        Column("label_id", Text, ForeignKey("labels.id"), nullable=False),
        Column("suggested", JSON),
    ]


def upgrade() -> None:
    op.create_table("state", _text_id(), Column("value", JSON))
    op.create_table(
        "notes",
        Column("id", Integer, primary_key=True),
        Column("uuid", Text, nullable=False, unique=True),
        *_required(Text, "name", "added_at"),
        Column("patient", Text, index=True),
        *_required(Boolean, "tokenised", "removed"),
        *_required(Integer, "characters"),
        *_required(JSON, "meta"),
    )
    op.create_index(
        "ix_notes_name", "notes", ["name"], unique=True, sqlite_where=text("removed = 0")
    )
    op.create_table("note_texts", _note("id", primary_key=True), *_required(Text, "text"))
    for statement in _SEARCH:
        op.execute(statement)
    op.create_table("splits", _note(primary_key=True), *_required(Boolean, "held_out"))
    _create_shared(
        "labels",
        *_required(Text, "name", "colour"),
        Column("key", Text),
        *_required(Integer, "position"),
        *_required(Boolean, "asserted"),
        *_required(JSON, "aliases"),
    )
    op.create_table(
        "models", _text_id(), *_required(Text, "name", "added_at"), Column("comparison", JSON)
    )
    op.create_table(
        "runs", _note(primary_key=True), *_required(Text, "model_id"), *_required(Boolean, "stale")
    )
    op.create_table(
        "suggestions",
        _note(primary_key=True),
        Column("start", Integer, primary_key=True),
        Column("end", Integer, primary_key=True),
        Column("label_id", Text, ForeignKey("labels.id"), primary_key=True),
        Column("assertion", Text),
        Column("score", Float),
        *_required(Text, "model_id"),
        sqlite_with_rowid=False,
    )
    _create_shared(
        "annotations", *_span_columns(), Column("assertion", Text), *_required(Text, "origin")
    )
    op.create_index(
        "ix_annotations_label", "annotations", ["label_id", "annotator", "deleted", "note_id"]
    )
    _create_shared("rejections", *_span_columns())
    _create_shared(
        "reviews",
        _note(index=True),
        *_required(Text, "annotator", "status"),
        *_required(Boolean, "assigned", "flagged", "blind"),
        Column("known_labels", JSON),
    )
    op.create_index("ix_reviews_annotator", "reviews", ["annotator", "note_id"], unique=True)
    _create_shared("comments", _note(index=True), *_required(Text, "author", "text"))
    _create_shared(
        "removals", _note(index=True), *_required(Text, "annotator"), *_required(JSON, "seen")
    )
    _create_shared("pages", *_required(Text, "text"))
    op.create_table(
        "rivals",
        _text_id(),
        *_required(Text, "table_name"),
        Column("row_id", Text, nullable=False, index=True),
        *_required(JSON, "row"),
    )
    op.create_table(
        "history",
        _text_id(),
        Column("at", Text, nullable=False, index=True),
        *_required(Text, "by", "action"),
        _note(nullable=True, index=True),
        *_required(JSON, "details"),
    )
