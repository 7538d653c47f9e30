"""Replies to comments and proposals; and the search index's words, to find parts of them."""

from alembic import op
from sqlalchemy import Boolean, Column, Text

revision = "0003"
down_revision = "0002"

_SEARCH_WORDS = (
    "CREATE VIRTUAL TABLE note_search_terms USING fts5vocab(note_search, 'row')",
    "CREATE TABLE note_search_words (word TEXT PRIMARY KEY) WITHOUT ROWID",
    "INSERT INTO note_search_words SELECT term FROM note_search_terms",
    "CREATE TABLE note_search_due (added_id INTEGER, removed_text TEXT)",
    """CREATE TRIGGER note_search_words_insert AFTER INSERT ON note_texts BEGIN
        INSERT INTO note_search_due (added_id) VALUES (new.id);
    END""",
    """CREATE TRIGGER note_search_words_delete AFTER DELETE ON note_texts BEGIN
        INSERT INTO note_search_due (removed_text) VALUES (old.text);
    END""",
)


def upgrade() -> None:
    op.add_column("comments", Column("addressee", Text))
    op.execute(
        "UPDATE rivals SET row = json_set(row, '$.addressee', NULL) WHERE table_name = 'comments'"
    )
    stamps = ("version_vector", "changed_at", "changed_by")
    op.create_table(
        "proposal_replies",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in stamps),
        Column("deleted", Boolean, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("author", "addressee", "wish", "text")),
    )
    for statement in _SEARCH_WORDS:
        op.execute(statement)
