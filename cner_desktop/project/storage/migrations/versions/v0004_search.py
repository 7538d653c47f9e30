"""Lists the search index's distinct words, so that a search can find parts of them."""

from alembic import op

revision = "0004"
down_revision = "0003"

_STATEMENTS = (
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
    for statement in _STATEMENTS:
        op.execute(statement)
