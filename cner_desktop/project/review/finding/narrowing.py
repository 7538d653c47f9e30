"""Rules out notes that cannot meet a query, without reading them in Python."""

import json
from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, and_, or_

from cner_desktop.project.review.finding.query import Clause, Query, Term
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.search_words import indexed_words

# So few notes are read sooner than they are narrowed further.
FEW_NOTES = 3000
# Looking up more words than this takes longer than reading the notes.
_MOST_WORDS = 3000
# For the parts of "s/p": most notes that have both do not have the term.
_MOST_WORDS_A_PART = 200
_MOST_LOOKUPS = 3
_WORDS_LIKE = "SELECT word FROM note_search_words WHERE word GLOB ? LIMIT ?"
_NOTES_WITH_ANY = """
SELECT json_group_array(note_search.rowid) FROM json_each(?) AS phrase
CROSS JOIN note_search WHERE note_search.text MATCH phrase.value
"""


def quoted(phrase: str) -> str:
    """As one string of the index's query language, in which nothing is syntax."""
    return '"{}"'.format(phrase.replace('"', '""').replace("\0", " "))


def indexed_candidates(connection: Connection, query: Query) -> set[int] | None:
    """None where the index is no help, as for a sign or a single letter."""
    found: set[int] = set()
    for clause in query.clauses:
        if (some := _candidates_for(connection, clause)) is None:
            return None
        found |= some
    return found


def text_may_meet(query: Query) -> ColumnElement[bool]:
    def holds(word: str) -> ColumnElement[bool]:
        # LIKE ignores case only in ASCII, so any other letter is left open.
        parts = (
            f"/{each}" if each in "/%_" else each if each.isascii() or _is_caseless(each) else "_"
            for each in word
        )
        return tables.note_texts.c.text.like(f"%{''.join(parts)}%", escape="/")

    return or_(
        *(
            and_(*(holds(word) for term in clause.terms for word in term.text.split()))
            for clause in query.clauses
        )
    )


def _is_caseless(character: str) -> bool:
    return character.lower() == character.upper()


def _candidates_for(connection: Connection, clause: Clause) -> set[int] | None:
    needs = []
    for term in clause.terms:
        for phrases in _needs_of(connection, term):
            if not phrases:
                return set()
            needs.append(phrases)
    found: set[int] | None = None
    for phrases in sorted(needs, key=len)[:_MOST_LOOKUPS]:
        ids = connection.exec_driver_sql(_NOTES_WITH_ANY, (json.dumps(phrases),)).scalar_one()
        found = set(json.loads(ids)) if found is None else found.intersection(json.loads(ids))
        if len(found) <= FEW_NOTES:
            break
    return found


def _needs_of(connection: Connection, term: Term) -> Iterator[list[str]]:
    """Lists of the index's phrases. A note that holds the term has one from each list."""
    words = indexed_words(term.text)
    if term.starts_word and words:
        # The index takes Word's bullets, which are private-use characters, for letters.
        bulleted = connection.exec_driver_sql(
            _WORDS_LIKE, (f"*[\ue000-\uf8ff]{words[0]}*", _MOST_WORDS)
        )
        yield [quoted(term.text) + "*" * (not term.ends_word), *map(quoted, bulleted.scalars())]
        return
    most = _MOST_WORDS if len(words) == 1 else _MOST_WORDS_A_PART
    for number, word in enumerate(words):
        pattern = f"{'*' * (number == 0)}{word}{'*' * (number == len(words) - 1)}"
        found = connection.exec_driver_sql(_WORDS_LIKE, (pattern, most + 1)).scalars().all()
        if len(found) <= most:
            yield list(map(quoted, found))
