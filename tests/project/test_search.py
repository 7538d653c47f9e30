import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cner_desktop.project.corpus import batches
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.review import search as searching
from cner_desktop.project.review.finding import narrowing
from cner_desktop.project.review.finding.ordering import Order, in_order
from cner_desktop.project.review.finding.query import Query
from cner_desktop.project.review.finding.spans import SpanFilter
from cner_desktop.project.review.notes import NoteFilter, note_ids, note_rows, remove_note
from cner_desktop.project.review.search import search
from cner_desktop.project.storage.backups import list_backups
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.upkeep.checking import faults_in
from cner_model import Document, Entity
from tests.project.helpers import add, label_id, review

TEXTS = (
    "Seen today.",
    "Atorvastatin 40mg/day. HbA1c 7.2%, s/p MI.",
    "Chest\n pain, and vomiting. Taken to OR.",
    "Pain in the chest. Statins declined. 5'11\" tall.",
    "\uf0b7Sjögren\u2019s ±ÉDEMA 10 µg, HLA-B*57 a_b",
)


@pytest.fixture
def notes(project, monkeypatch):
    """All but the first are reached through the index, as in a large project."""
    monkeypatch.setattr(searching, "_FIRST_STRIDE", 1)
    monkeypatch.setattr(narrowing, "FEW_NOTES", 0)
    add(project, *(Document(str(number), text) for number, text in enumerate(TEXTS)))
    return project


def found(project, typed, **options):
    return [f"{hit.note} {hit.words}" for hit in search(project, typed, **options)]


def test_what_a_search_finds(notes):
    expected = {
        "statin": ["1 statin", "3 Statin"],
        "*statin*": ["1 statin", "3 Statin"],
        "a1c": ["1 A1c"],
        "mg/d": ["1 mg/d"],
        "mi": ["1 MI", "2 mi"],
        '"mi"': ["1 MI"],
        "“chest pain”": ["2 Chest pain"],
        '"chest pa': ["2 Chest pa"],
        '"chest pa"': [],
        "chest pain": ["2 Chest pain", "3 Pain", "3 chest"],
        "chest AND declined": ["3 chest", "3 declined"],
        'a1c OR "chest pain" OR zebra': ["1 A1c", "2 Chest pain"],
        "chest vomit OR a1c": ["1 A1c", "2 Chest", "2 vomit"],
        "OR": ["2 OR"],
        "5'11\"": ["3 5'11\""],
        "sjögren": ["4 Sjögren"],
        "édema": ["4 ÉDEMA"],
        "±": ["4 ±"],
        "%": ["1 %"],
        "b*57": ["4 B*57"],
        '"" ': [],
    }
    assert {typed: found(notes, typed) for typed in expected} == expected


_FRAGMENTS = st.builds(
    lambda text, start, length: text[start : start + length],
    st.sampled_from(TEXTS),
    st.integers(0, 40),
    st.integers(1, 12),
)
_SYNTAX = st.sampled_from(['"', " OR ", " ", "*", "NEAR(", "\0", "\ud800", "^", "text:", "\\", "/"])


@settings(max_examples=150, suppress_health_check=list(HealthCheck), deadline=None)
@given(st.lists(_FRAGMENTS | _SYNTAX | st.text(max_size=3), max_size=4).map("".join))
def test_the_index_finds_what_reading_every_note_would(notes, typed):
    # The index takes a symbol font's bullet for a letter, so no word begins just after one.
    texts = TEXTS[:-1] if re.search('["“„]|OR', typed) else TEXTS
    read = [(n, *at) for n, text in enumerate(texts, 1) for at in Query(typed).places_in(text)]
    hits = search(notes, typed, among=range(1, len(texts) + 1))
    assert [hit.place for hit in hits] == read


def test_a_very_long_query_is_no_error(notes):
    assert found(notes, "a1c OR " * 3000)[0] == "1 A1c"
    assert found(notes, "q " * 3000) == []


def test_a_removed_notes_words_leave_the_file_and_come_back_with_undo(notes):
    remove_note(notes, 2)
    remove_note(notes, 5)
    content = notes.path.read_bytes().lower()
    assert [word for word in (b"atorvastatin", b"hba1c", b"sjogren") if word in content] == []
    assert (found(notes, "statin"), list(faults_in(notes))) == (["3 Statin"], [])
    notes.undo()
    notes.undo()
    assert (found(notes, "vastat"), list(faults_in(notes))) == (["1 vastat"], [])


def test_a_hand_out_is_searchable_and_has_no_other_notes_words(notes, tmp_path):
    (handout,) = hand_out(notes, {"ben": [1, 4]}, tmp_path / "out")
    assert b"vastatin" not in handout.path.read_bytes()
    with Project.open(handout.path, "ben") as theirs:
        assert found(theirs, "tatin") == ["3 tatin"]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM note_search_words WHERE word = 'hba1c'",
        "INSERT INTO note_search_words VALUES ('zebra')",
        "DELETE FROM note_search_docsize WHERE id = 2",
    ],
)
def test_check_verifies_the_index(notes, damage):
    with closing(sqlite3.connect(notes.path)) as connection, connection:
        connection.execute(damage)
    assert any("search" in fault for fault in faults_in(notes))


def test_a_search_within_spans(project):
    def fever(name, assertion, score):
        span = Entity(0, 5, "problem", {"assertion": assertion}, score=score)
        return Document(name, "Fever, then a fever chart.", (span,))

    add(project, fever("done", "absent", None), fever("had", "present", None))
    add(project, *(fever(name, "absent", 0.9) for name in ("open", "rejected", "accepted")))
    corrections.remove(note := review(project, "rejected"), note.open_suggestions[0])
    corrections.finish(review(project, "accepted"), accept_open=True)
    absent = SpanFilter(value=("assertion", "absent"))
    hits = search(project, "eve", within=replace(absent, suggestions=True))
    assert [(hit.note, hit.place.start, hit.remark) for hit in hits] == [
        ("done", 1, "problem"),
        ("open", 1, "problem, suggested"),
        ("accepted", 1, "problem"),
    ]
    assert found(project, "", within=absent) == ["done Fever", "accepted Fever"]
    assert found(project, "", within=replace(absent, label_id=label_id(project, "test"))) == []
    assert note_ids(project, NoteFilter(value=("assertion", "present"))) == [2]


def test_notes_sort_by_patient_and_by_their_own_date(project):
    add(
        project,
        Document("a", "Rash", patient="P10", date="2024-03-01"),
        Document("b", "Rash", meta={"Birth date": "1950-01-01"}),
        Document("c", "Rash", patient="P2", meta={"Note Date": "2024-05-01 10:30"}),
        Document("d", "Rash", patient="P2", meta={"date": "03/04/2020"}),
        Document("e", "Rash", patient="P2", date="2023-12-31"),
    )
    orders = {
        order: "".join(hit.note for hit in search(project, "rash", among=in_order(project, order)))
        for order in Order
    }
    assert orders == {"import": "abcde", "patient": "ecdab", "oldest": "eacbd", "newest": "caebd"}
    dates = [row.date for row in note_rows(project, [2, 3, 4]).values()]
    assert dates == ["", "2024-05-01", "03/04/2020"]


def test_too_many_notes_for_undo_go_after_a_backup(notes, monkeypatch):
    monkeypatch.setattr(batches, "MOST_UNDONE", 2)
    monkeypatch.setattr(batches, "_PAGE", 2)
    corrections.set_flag(review(notes, "0"), True)
    batches.remove_notes(notes, [2, 3, 4])
    assert (note_ids(notes), notes.undo(), list(faults_in(notes))) == ([1, 5], None, [])
    with Project.open(list_backups(notes.path)[0].path, "ana", read_only=True) as backup:
        assert len(note_ids(backup)) == len(TEXTS)
