"""The list of the notes' distinct words, in which a search finds those that hold a fragment.

The full-text index finds only whole words and their beginnings, and listing its words means
reading all of it. A trigger cannot split a text, so triggers queue each added or removed text in
`note_search_due`, and the same transaction empties that queue before it commits.
"""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing

from sqlalchemy import Connection

# ASCII as the index reads it. Other bytes stay, for its own tokeniser to decide.
_FOLDED = bytes(
    byte if byte > 127 else ord(chr(byte).lower() if chr(byte).isalnum() else " ")
    for byte in range(256)
)
# The index cuts a very long word short, perhaps inside a character.
_LONGEST_WHOLE = 1000
_ADDED = "SELECT text FROM note_search_due JOIN note_texts ON id = added_id"
_REMOVED = "SELECT removed_text FROM note_search_due WHERE removed_text IS NOT NULL"
_ADD = "INSERT OR IGNORE INTO note_search_words SELECT value FROM json_each(?)"
_DROP_UNUSED = """
DELETE FROM note_search_words WHERE word IN (
    SELECT value FROM json_each(?)
    WHERE NOT EXISTS (SELECT 1 FROM note_search WHERE text MATCH '"' || value || '"')
)
"""
_DIFFERENCES = f"""
WITH indexed(word) AS (SELECT term FROM note_search_terms)
SELECT 1 FROM (
    SELECT word FROM indexed UNION ALL SELECT word FROM note_search_words
) WHERE length(word) < {_LONGEST_WHOLE} GROUP BY word HAVING count(*) = 1
UNION ALL
SELECT 1 FROM (
    SELECT id FROM note_texts UNION ALL SELECT id FROM note_search_docsize
) GROUP BY id HAVING count(*) = 1
"""


def keep_words_in_step(connection: Connection) -> None:
    run = connection.exec_driver_sql
    if run("SELECT 1 FROM note_search_due LIMIT 1").first():
        run(_ADD, (json.dumps(_distinct_words(run(_ADDED).scalars())),))
        if removed := _distinct_words(run(_REMOVED).scalars()):
            run(_DROP_UNUSED, (json.dumps(removed),))
            # A rebalanced page keeps copies of its old cells, and only a freed page is wiped.
            kept = run("SELECT json_group_array(word) FROM note_search_words").scalar_one()
            run("DELETE FROM note_search_words")
            run(_ADD, (kept,))
            run("REINDEX notes")
        run("DELETE FROM note_search_due")


def is_index_whole(connection: Connection) -> bool:
    """Whether it holds every text and no other, and the list has just its words."""
    return connection.exec_driver_sql(_DIFFERENCES).first() is None


def indexed_words(text: str) -> list[str]:
    """In order, as the index splits and folds them."""
    if text.isascii() and len(text) < _LONGEST_WHOLE:
        return text.encode().translate(_FOLDED).decode().split()
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.text_factory = lambda stored: stored.decode(errors="ignore")
        scratch.execute("PRAGMA temp_store = MEMORY")
        scratch.execute("CREATE VIRTUAL TABLE one USING fts5(text)")
        scratch.execute("CREATE VIRTUAL TABLE words USING fts5vocab(one, 'instance')")
        scratch.execute("INSERT INTO one VALUES (?)", (text,))
        found = scratch.execute("SELECT term FROM words ORDER BY offset")
        return [word for (word,) in found if word]


def _distinct_words(texts: Iterable[str]) -> list[str]:
    pieces: set[bytes] = set()
    for text in texts:
        pieces.update(text.encode().translate(_FOLDED).split())
    others = {each for each in pieces if not each.isascii() or len(each) >= _LONGEST_WHOLE}
    plain = b" ".join(pieces - others).decode().split()
    return sorted({*plain, *indexed_words(b" ".join(others).decode())})
