"""Finds words in the notes, and gives each place with the text around it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sqlalchemy import JSON, column, func, select, table

from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.review.finding import narrowing
from cner_desktop.project.review.finding.ordering import date_shown
from cner_desktop.project.review.finding.query import WORD_CHARACTER, Query, Term
from cner_desktop.project.review.finding.spans import SpanFilter, WantedSpans
from cner_desktop.project.review.marks import MarkIndex
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks
from cner_model import Entity

MOST_HITS = 500
_CONTEXT = 60
_PAGE = 50
# How many notes a search sifts in one read: few at first, as a common word needs no more.
_FIRST_STRIDE, _LONGEST_STRIDE = 250, 8000
_index = table("note_search", column("rowid"), column("text"))
_notes, _texts = tables.notes.c, tables.note_texts.c


class Hit(NamedTuple):
    """A keyword in its context."""

    place: Place
    note: str
    before: str
    words: str
    after: str
    # What the list that holds it has to say about it.
    remark: str = ""
    patient: str = ""
    date: str = ""


def hit_in(text: str, place: Place, note: str, remark: str = "") -> Hit:
    _, start, end = place
    parts = text[max(0, start - _CONTEXT) : start], text[start:end], text[end : end + _CONTEXT]
    before, words, after = (re.sub(r"\s+", " ", part) for part in parts)
    return Hit(place, note, before, words, after, remark)


def phrase_pattern(phrase: str, *, whole: bool) -> re.Pattern[str]:
    """In any case and spacing, from the start of a word; if `whole`, to the end of one too."""
    return re.compile(Term(phrase, True, whole).pattern, re.IGNORECASE)


def notes_that_may_hold(
    project: Project, phrase: str, *, whole: bool
) -> Iterator[tuple[int, str, str]]:
    """Id, name and text. The index ignores signs and accents, so check with `phrase_pattern`."""
    query = select(_notes.id, _notes.name, _texts.text)
    query = query.join(tables.note_texts).where(~_notes.removed)
    if re.search(WORD_CHARACTER, phrase):
        quoted = narrowing.quoted(phrase)
        query = query.join(_index, _index.c.rowid == _notes.id)
        query = query.where(_index.c.text.match(quoted if whole else f"{quoted}*"))
        order = _index.c.rowid
    else:
        query = query.where(func.instr(_texts.text, phrase.split()[0]) > 0)
        order = _notes.id
    last = 0
    while True:
        with project.read() as connection:
            page = connection.execute(query.where(order > last).order_by(order).limit(_PAGE)).all()
        yield from ((note_id, name, text) for note_id, name, text in page)
        if len(page) < _PAGE:
            return
        last = page[-1].id


def search(
    project: Project,
    typed: str,
    *,
    within: SpanFilter | None = None,
    among: Sequence[int] | None = None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> list[Hit]:
    """The first `MOST_HITS` places in the notes `among`, in their order, or else in all.

    With `within`, only places that touch such a span; or if nothing is typed, the spans themselves.
    """
    query = Query(typed)
    if not (query.clauses or within):
        return []
    if among is None:
        with project.read() as connection:
            among = range(1, (connection.scalar(select(func.max(_notes.id))) or 0) + 1)
    sieve = _Sieve(project, query, WantedSpans(project, within) if within else None)
    return list(islice(sieve.hits(among, is_cancelled), MOST_HITS))


class _Sieve:
    def __init__(self, project: Project, query: Query, spans: WantedSpans | None) -> None:
        self._project, self._query, self._spans = project, query, spans

    def hits(self, ids: Sequence[int], is_cancelled: Callable[[], bool]) -> Iterator[Hit]:
        """What is common is found soonest by reading on, and what is rare through the index."""
        stride, sifted, found, is_narrowed = _FIRST_STRIDE, 0, 0, False
        while ids:
            some, ids = ids[:stride], ids[stride:]
            for page in chunks(self._likely(some), _PAGE):
                if is_cancelled():
                    return
                for hit in self._hits_in(page):
                    found += 1
                    yield hit
            if is_cancelled():
                return
            sifted, stride = sifted + stride, min(2 * stride, _LONGEST_STRIDE)
            is_rare = sifted * MOST_HITS > found * _LONGEST_STRIDE
            if ids and is_rare and not is_narrowed:
                ids, stride, is_narrowed = self._narrowed(ids), _FIRST_STRIDE, True

    def _narrowed(self, ids: Sequence[int]) -> Sequence[int]:
        with self._project.read() as connection:
            if self._query.clauses:
                ids = _only(ids, narrowing.indexed_candidates(connection, self._query))
            if self._spans and len(ids) > narrowing.FEW_NOTES:
                ids = _only(ids, self._spans.candidates(connection))
        return ids

    def _likely(self, ids: Sequence[int]) -> list[int]:
        query = select(func.json_group_array(_texts.id, type_=JSON))
        if isinstance(ids, range):
            query = query.where(_texts.id.between(ids[0], ids[-1]))
        else:
            given = func.json_each(json.dumps(list(ids))).table_valued("value")
            query = query.where(_texts.id.in_(select(given.c.value)))
        if self._query.clauses:
            query = query.where(narrowing.text_may_meet(self._query))
        if self._spans:
            query = query.where(self._spans.may_lie_in(_texts.id))
        with self._project.read() as connection:
            return list(_only(ids, set(connection.execute(query).scalar_one())))

    def _hits_in(self, ids: Sequence[int]) -> Iterator[Hit]:
        query = select(*_notes["id", "name", "patient", "date", "meta"], _texts.text)
        query = query.join(tables.note_texts).where(_notes.id.in_(ids), ~_notes.removed)
        with self._project.read() as connection:
            notes = {note.id: note for note in connection.execute(query)}
            spans = self._spans.in_notes(connection, ids) if self._spans else {}
        for note in (notes[id] for id in ids if id in notes):
            patient, date = note.patient or "", date_shown(note.date, note.meta)
            for start, end, remark in self._places(note.text, spans.get(note.id, [])):
                hit = hit_in(note.text, Place(note.id, start, end), note.name, remark)
                yield hit._replace(patient=patient, date=date)

    def _places(self, text: str, spans: list[Entity]) -> Iterator[tuple[int, int, str]]:
        if self._spans is None:
            yield from ((*place, "") for place in self._query.places_in(text))
            return
        name = self._spans.labels.name_shown
        if self._query.clauses:
            touching = MarkIndex(spans, in_order=True).touching
            places = self._query.places_in(text) if spans else []
            found = [(place, span) for place in places for span in touching(*place)[:1]]
            if places and not found:
                # Words that stand together outside a span hide the places where they stand apart.
                met = (each for each in self._query.clauses if each.places_in(text))
                patterns = (term.pattern for clause in met for term in clause.terms)
                apart = {
                    m.span() for each in patterns for m in re.finditer(each, text, re.IGNORECASE)
                }
                found = [(place, span) for place in sorted(apart) for span in touching(*place)[:1]]
        else:
            found = [((span.start, span.end), span) for span in spans]
        for place, span in found:
            yield *place, f"{name(span.label)}{', suggested' * (not span.is_confirmed)}"


def _only(ids: Sequence[int], kept: set[int] | None) -> Sequence[int]:
    return ids if kept is None else list(filter(kept.__contains__, ids))
