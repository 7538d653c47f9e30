"""Finds words in the notes, and gives each place with the text around it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sqlalchemy import column, func, select, table

from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.storage import tables

MOST_HITS = 500
_CONTEXT = 60
_PAGE = 50
_WORD_CHARACTER = r"[^\W_]"
_index = table("note_search", column("rowid"), column("text"))


class Hit(NamedTuple):
    """A keyword in its context."""

    place: Place
    note: str
    before: str
    words: str
    after: str
    # What the list that holds it has to say about it.
    remark: str = ""


def hit_in(text: str, place: Place, note: str, remark: str = "") -> Hit:
    _, start, end = place
    parts = text[max(0, start - _CONTEXT) : start], text[start:end], text[end : end + _CONTEXT]
    before, words, after = (re.sub(r"\s+", " ", part) for part in parts)
    return Hit(place, note, before, words, after, remark)


def phrase_pattern(phrase: str, *, whole: bool) -> re.Pattern[str]:
    """In any case and spacing, from the start of a word; if `whole`, to the end of one too."""
    words = phrase.split()
    pattern = r"\s+".join(map(re.escape, words))
    if words[0][0].isalnum():
        pattern = f"(?<!{_WORD_CHARACTER}){pattern}"
    if whole and words[-1][-1].isalnum():
        pattern += f"(?!{_WORD_CHARACTER})"
    return re.compile(pattern, re.IGNORECASE)


def notes_that_may_hold(
    project: Project, phrase: str, *, whole: bool
) -> Iterator[tuple[int, str, str]]:
    """Id, name and text. The index ignores signs and accents, so check with `phrase_pattern`."""
    notes, texts = tables.notes.c, tables.note_texts.c
    query = select(notes.id, notes.name, texts.text).join(tables.note_texts).where(~notes.removed)
    if re.search(_WORD_CHARACTER, phrase):
        # As one quoted string, nothing that was typed is query syntax.
        quoted = '"{}"'.format(phrase.replace('"', '""').replace("\0", " "))
        query = query.join(_index, _index.c.rowid == notes.id)
        query = query.where(_index.c.text.match(quoted if whole else f"{quoted}*"))
        order = _index.c.rowid
    else:
        query = query.where(func.instr(texts.text, phrase.split()[0]) > 0)
        order = notes.id
    last = 0
    while True:
        with project.read() as connection:
            page = connection.execute(query.where(order > last).order_by(order).limit(_PAGE)).all()
        yield from ((note_id, name, text) for note_id, name, text in page)
        if len(page) < _PAGE:
            return
        last = page[-1].id


def search(project: Project, typed: str) -> list[Hit]:
    """The first `MOST_HITS` places where a word begins with what was typed."""
    if not typed.strip():
        return []
    pattern = phrase_pattern(typed, whole=False)
    hits = (
        hit_in(text, Place(note_id, *match.span()), name)
        for note_id, name, text in notes_that_may_hold(project, typed, whole=False)
        for match in pattern.finditer(text)
    )
    return list(islice(hits, MOST_HITS))
