"""Gold is what a person finished."""

from dataclasses import replace

import pytest

from cner_desktop.formats import WRITABLE, Report, read_documents, write_documents
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.scheme import labels
from cner_desktop.project.team import dealing
from cner_desktop.project.team.adjudication import Adjudication, notes_to_adjudicate
from cner_desktop.project.team.handing_out import hand_out
from cner_model import Document, Entity
from tests.project.helpers import add, finish_with, label_id, marked, merge, review

TEXT = "left knee pain and gout"
OUTER, INNER, GOUT = Entity(0, 14, "problem"), Entity(5, 9, "test"), Entity(19, 23, "problem")


def labelled(*spans):
    return Document("a", TEXT, spans)


def words(marks):
    return [TEXT[mark.start : mark.end] for mark in marks]


@pytest.fixture
def returned(project, tmp_path):
    """The note is dealt to Ben and Cy. This finishes one's version, and merges it."""
    add(project, Document("a", TEXT))
    files = {h.person: h.path for h in hand_out(project, {"ben": [1], "cy": [1]}, tmp_path)}

    def bring(person, **spans):
        with Project.open(files[person], person) as theirs:
            finish_with(theirs, "a", **spans)
        merge(project, files[person])

    return bring


def test_a_note_dealt_to_two_waits_for_both_and_is_counted(project, returned):
    returned("ben", gout="problem")
    report = Report()
    assert list(export_documents(project, report)) == []
    assert report.notices == {"Notes that are not gold yet, as they wait for cy": 1}
    returned("cy", gout="problem")
    assert marked(project) == {"a": {"gout": "problem"}}


def test_the_lead_may_stop_waiting_and_late_work_still_counts(project, returned):
    returned("ben", gout="problem")
    assert dealing.excuse(project, "CY") == 1
    assert marked(project) == {"a": {"gout": "problem"}}
    returned("cy", knee="problem")
    assert (marked(project), notes_to_adjudicate(project)) == ({}, [1])


def test_the_lead_may_decide_a_waiting_note(project, returned):
    returned("ben", gout="problem")
    assert notes_to_adjudicate(project) == [1]
    corrections.finish(review(project, "a", Adjudication))
    assert marked(project) == {"a": {"gout": "problem"}}


def test_what_was_agreed_before_a_version_arrived_is_disputed_after(project, returned):
    returned("ben", gout="problem")
    assert words(Adjudication(project, 1).annotations) == ["gout"]
    returned("cy", knee="problem")
    judged = Adjudication(project, 1)
    assert (judged.annotations, words(judged.open_suggestions)) == ([], ["knee", "gout"])


def test_reopening_a_disputed_note_does_not_make_the_other_version_gold(project):
    add(project, labelled(OUTER))
    add(project, labelled(GOUT), annotator="ben")
    corrections.reopen(review(project, "a"))
    assert marked(project) == {}


@pytest.mark.parametrize("first", [0, 1])
def test_taking_one_of_a_persons_nested_spans_leaves_the_other_open(project, first):
    add(project, labelled(OUTER, INNER), annotator="ben")
    add(project, labelled(Entity(10, 14, "problem")), annotator="cy")
    judged = review(project, "a", Adjudication)
    corrections.accept(judged, [judged.open_suggestions[first]])
    assert words(judged.open_suggestions) == [["knee"], ["left knee pain", "pain"]][first]


def test_so_does_correcting_one_of_a_files_nested_suggestions(project):
    add(project, replace(labelled(OUTER, INNER), finished=False))
    note = review(project, "a")
    corrections.resize(note, note.open_suggestions[0], 5, 14)
    assert words(note.open_suggestions) == ["knee"]


@pytest.mark.parametrize("format", ["jsonl", "brat", "i2b2", "conll", "xmi", "label-studio"])
def test_importing_our_own_export_changes_nothing(project, tmp_path, format):
    for person in ("ben", "cy"):
        add(project, labelled(GOUT.with_attribute("assertion", "absent")), annotator=person)
    out = tmp_path / f"out{getattr(WRITABLE[format].writer, 'suffix', '')}"
    write_documents(export_documents(project, Report()), out, WRITABLE[format], Report())
    assert add(project, *read_documents([out], Report())).faults == []
    for project.annotator in ("ben", "cy"):
        finish_with(project, "a", knee="test")
    corrected = {"a": {"knee": "test", "gout": "problem"}}
    assert marked(project) == corrected
    assert "differs from it" in add(project, *read_documents([out], Report())).faults[0]
    assert marked(project) == corrected


@pytest.mark.parametrize("name", ["(adjudicated)", "(agreed)"])
def test_gold_imported_into_a_new_project_can_be_corrected(project, name):
    add(project, replace(labelled(GOUT), annotator=name))
    finish_with(project, "a", knee="test")
    assert marked(project) == {"a": {"knee": "test", "gout": "problem"}}


@pytest.mark.parametrize("earlier", [(), (OUTER,)])
def test_labels_take_the_place_of_finished_work_only_when_asked(project, earlier):
    add(project, labelled(*earlier) if earlier else Document("a", TEXT))
    finish_with(project, "a")
    before = marked(project)
    assert "ana has other work on it" in "".join(add(project, labelled(GOUT)).faults)
    assert marked(project) == before
    add(project, labelled(GOUT), replace=True)
    assert marked(project) == {"a": {"gout": "problem"}}


def test_a_name_is_one_person_in_any_case(project, tmp_path):
    add(project, labelled(GOUT), annotator="Ben")
    add(project, Document("b", TEXT, ()), annotator="ben")
    add(project, Document("c", TEXT, (), annotator=" BEN"))
    assert list(marked(project, "Ben")) == list(marked(project, "bEN")) == ["a", "b", "c"]
    with Project.open(project.path, "ben", read_only=True) as theirs:
        assert theirs.user == "Ben"


def test_a_label_that_a_stopped_import_met_late_is_known_to_its_early_notes(project):
    early, late = labelled(GOUT), Document("b", TEXT, (Entity(5, 9, "site"),))
    add(project, early)
    labels.add_label(project, "unrelated")
    add(project, early, late)
    known = next(export_documents(project, Report())).known.labels
    assert known == {"problem", "test", "treatment", "site"}


def test_undo_stops_at_an_import_that_finished_the_note(project):
    add(project, Document("a", TEXT), Document("b", TEXT))
    corrections.set_flag(review(project, "a"), True)
    corrections.mark(review(project, "b"), 0, 4, label_id(project, "test"))
    add(project, labelled(GOUT))
    assert [bool(project.undo()) for _ in range(2)] == [True, False]
    assert marked(project) == {"a": {"gout": "problem"}}


@pytest.mark.parametrize("finished", [True, False])
def test_neither_undo_nor_redo_reaches_a_label_that_an_import_used(project, finished):
    site = replace(labelled(Entity(5, 9, "site")), finished=finished)
    labels.add_label(project, "site")
    labels.add_label(project, "side")
    project.undo()
    add(project, site, Document("b", TEXT, (Entity(0, 4, "side"),)))
    assert (project.undo(), project.redo()) == (None, None)
    assert [label.name for label in project.labels()][3:] == ["site", "side"]


def test_an_import_of_other_notes_leaves_undo_alone(project):
    add(project, Document("b", TEXT))
    corrections.mark(note := review(project, "b"), 0, 4, label_id(project, "test"))
    add(project, labelled(GOUT))
    assert (bool(project.undo()), note.annotations) == (True, [])
