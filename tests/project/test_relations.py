"""Fragments, attributes, codes and relations, through edits and imports."""

from dataclasses import replace
from functools import partial

import pytest

from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import suggested_documents
from cner_desktop.project.corpus.whole_work import whole_work
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections, linking
from cner_desktop.project.review.notes import NoteFilter, note_ids
from cner_desktop.project.review.suggestions import save_suggestions
from cner_desktop.project.scheme import labels
from cner_desktop.project.scheme.setting import set_scheme
from cner_desktop.project.team.audit import audit_trail
from cner_desktop.project.upkeep.checking import faults_in
from cner_model import Code, Document, Entity
from cner_model.annotations.built_in import CHART_REVIEW
from cner_model.annotations.scheme_files import as_toml, from_toml
from tests.project.chart import (
    DOSE,
    DRUG,
    LINKS,
    NOTE,
    OF_DOSE,
    TEXT,
    changed,
    content,
    gold,
    links,
)
from tests.project.helpers import add, label_id, review


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "study.cner", "ana", CHART_REVIEW) as created:
        yield created


def test_all_of_a_document_comes_back_also_from_a_project_that_imported_the_project(
    project, tmp_path
):
    add(project, replace(NOTE, date="2024-03-18"))
    with Project.create(tmp_path / "other.cner", "ben") as other:
        assert add(other, *whole_work(project, Report())).faults == []
        for each in (project, other):
            assert (content(gold(each)), gold(each).date) == (content(NOTE), "2024-03-18")
            assert note_ids(each, NoteFilter(words="date: 2024-03")) == [1]
        assert other.scheme() == project.scheme()


EDITS = {
    "relabel": (
        lambda note: corrections.relabel(note, note.marks[0], label_id(note.project, "test")),
        LINKS,
    ),
    "move an edge": (
        lambda note: corrections.resize(note, note.marks[0], 0, 16),
        {("Stopped warfarin", "5 mg"), ("Stopped warfarin", "daily")},
    ),
    "move an edge into a gap": (
        lambda note: corrections.resize(note, note.marks[1], 17, 22),
        {("warfarin", "5"), ("warfarin", "daily")},
    ),
    "split": (
        lambda note: corrections.split(note, note.marks[1], 18, 19),
        {("warfarin", "5"), ("warfarin", "daily")},
    ),
    "merge": (
        lambda note: corrections.merge(note, *note.marks[1:]),
        {("warfarin", "5 mg daily")},
    ),
    "merge the ends": (
        lambda note: corrections.merge(note, *note.marks[:2]),
        {("warfarin 5 mg", "daily")},
    ),
    "delete an end": (lambda note: corrections.remove(note, note.marks[2]), {("warfarin", "5 mg")}),
    "remove a label": (
        lambda note: labels.remove_label(note.project, note.marks[2].label),
        {("warfarin", "5 mg")},
    ),
    "merge two labels": (
        lambda note: labels.merge_labels(note.project, note.marks[1].label, note.marks[2].label),
        LINKS,
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_keeps_what_it_does_not_touch_and_undo_brings_back_the_rest(project, name):
    add(project, NOTE)
    note, (edit, left) = review(project, "a"), EDITS[name]
    edit(note)
    corrections.finish(note)
    drug = gold(project).entities[0]
    assert (drug.attributes, drug.codes, drug.id) == (DRUG.attributes, DRUG.codes, "T7")
    assert (links(gold(project).relations), len(note.relations)) == (left, len(left))
    while project.undo():
        pass
    assert content(gold(project)) == content(NOTE)


def test_merging_labels_keeps_the_relations_and_attributes_of_a_span_that_had_both(project):
    twin = Entity(8, 16, "test")
    add(project, replace(NOTE, entities=(twin, *NOTE.entities)))
    labels.merge_labels(project, label_id(project, "treatment"), label_id(project, "test"))
    merged = gold(project)
    assert (len(merged.entities), links(merged.relations)) == (3, LINKS)
    assert merged.entities[0].attributes == {"use": "stopped"}


def test_a_suggested_relation_follows_its_ends(project):
    add(project, replace(NOTE, finished=False))
    note = review(project, "a")
    corrections.accept(note, note.marks[:1])
    corrections.resize(note, note.marks[2], 26, 35)
    assert links(note.open_relations) == {("warfarin", "5 mg"), ("warfarin", "daily for")}
    corrections.remove(note, note.marks[1])
    assert links(note.open_relations) == {("warfarin", "daily for")}
    corrections.relabel(note, note.marks[1], label_id(project, "problem"))
    assert note.relations == []


def test_an_accepted_suggestion_has_two_makers_and_keeps_its_file(project):
    add(project, replace(NOTE, finished=False))
    assert content(gold(project, suggestions=True)) == content(NOTE)
    corrections.finish(review(project, "a"), accept_open=True)
    note = gold(project)
    assert content(note) == content(NOTE)
    assert {(e.person, e.model) for e in note.entities + note.relations} == {("ana", "imported")}


def test_a_model_suggests_only_what_the_scheme_holds(tmp_path):
    with Project.create(tmp_path / "concepts.cner", "ana") as project:
        add(project, Document("a", TEXT))
        scheme = project.scheme()
        save_suggestions(project, "model", {1: NOTE})
        (note,) = suggested_documents(project)
        assert [(e.label, e.attributes) for e in note.entities] == [("treatment", {})]
        assert (note.relations, project.scheme()) == ((), scheme)


def test_an_edit_that_the_scheme_does_not_allow_is_refused(project):
    add(project, NOTE)
    note = review(project, "a")
    drug, dose, _ = note.marks
    for refused, cause in [
        (
            lambda: linking.link(note, "detail", dose, drug),
            "no relation detail from dose to treatment",
        ),
        (lambda: linking.link(note, "detail", drug, dose), "already"),
        (lambda: corrections.set_attribute(note, dose, "use", "given"), "A dose takes no use"),
        (lambda: corrections.set_attribute(note, drug, "use", "eaten"), "not a value of use"),
    ]:
        with pytest.raises(EditRefusedError, match=cause):
            refused()
    assert content(gold(project)) == content(NOTE)


@pytest.mark.parametrize(
    "other",
    [
        replace(NOTE, relations=(OF_DOSE,)),
        changed(DRUG, DRUG.with_attribute("use", "given")),
        changed(DRUG, DRUG._replace(codes=(Code("RxNorm", "1"),))),
        changed(DOSE, DOSE._replace(gaps=())),
        replace(NOTE, kept={"brat": "#1 something else"}),
    ],
)
def test_a_file_that_differs_in_anything_needs_replace(project, other):
    add(project, NOTE)
    assert add(project, NOTE).faults == []
    assert "--replace" in add(project, other).faults[0]
    assert content(gold(project)) == content(NOTE)
    add(project, other, replace=True)
    assert content(gold(project)) == content(other)


def test_the_history_words_relations_and_attributes(project):
    add(project, NOTE)
    note = review(project, "a")
    corrections.set_attribute(note, note.marks[0], "use", "given")
    corrections.remove(note, note.marks[1])
    deleted, changed, *_ = (entry.details for entry in audit_trail(project, 1))
    assert "use=stopped RxNorm:11289 (imported) → treatment 8-16 use=given" in changed
    assert "removed detail from 8-16 to 17-25" in deleted
    assert "removed dose 17-18,23-25" in deleted


def test_check_finds_a_relation_whose_end_is_missing(project):
    add(project, NOTE)
    with project.edit("Damage") as edit:
        edit.connection.exec_driver_sql("DELETE FROM entities WHERE file_id = 'T3'")
        edit.connection.exec_driver_sql(
            "UPDATE entities SET gaps = '[[18, 22]]' WHERE file_id = 'T2'"
        )
    assert list(faults_in(project)) == [
        "Note a: the confirmed span 17-25 does not lie on the text.",
        "Note a: a relation of ana has an end that is not their span.",
    ]


def test_a_suggested_relation_does_not_follow_a_span_marked_where_its_end_was_rejected(project):
    add(project, replace(NOTE, finished=False))
    note = review(project, "a")
    corrections.remove(note, note.marks[2])
    corrections.mark(note, 26, 35, label_id(project, "frequency"))
    assert links(note.open_relations) == {("warfarin", "5 mg")}


def test_what_a_model_said_of_one_label_does_not_pass_to_another(project):
    add(project, Document("a", TEXT))
    save_suggestions(project, "model", {1: replace(NOTE, kept={})})
    note, problem = review(project, "a"), label_id(project, "problem")
    for correct in (
        partial(corrections.mark, note, 0, 16),
        partial(corrections.relabel, note, note.marks[0]),
    ):
        correct(problem)
        assert [(e.attributes, e.codes) for e in note.annotations] == [
            ({"assertion": "present"}, ())
        ]
        project.undo()


def test_earlier_suggestions_keep_to_a_scheme_that_has_been_narrowed(project):
    add(project, replace(NOTE, finished=False))
    narrower = as_toml(CHART_REVIEW).replace('"stopped", ', "").replace('"frequency", ', "")
    set_scheme(project, from_toml(narrower))
    note = review(project, "a")
    assert (note.marks[0].attributes, links(note.relations)) == ({}, {("warfarin", "5 mg")})


def test_replace_believes_a_file_that_could_have_held_more_and_counts_what_goes(project):
    add(project, bare := replace(NOTE, kept={}))
    flat = replace(bare, relations=()).mapped(lambda each: each._replace(attributes={}, codes=()))
    assert any("file lacks" in each for each in add(project, flat, replace=True).notices)
    assert content(gold(project)) == content(bare)
    add(project, NOTE, replace=True)
    assert content(gold(project)) == content(NOTE)
    report = add(project, replace(flat, known=CHART_REVIEW.known), replace=True)
    assert content(gold(project)) == content(replace(flat, kept=NOTE.kept))
    assert report.notices["Relations deleted, as the file that replaced them has none"] == 2


def test_importing_a_project_skips_rejections_of_a_label_that_was_removed_here(project, tmp_path):
    add(project, replace(NOTE, finished=False))
    note = review(project, "a")
    corrections.remove(note, note.marks[2])
    save_suggestions(project, "imported", {1: Document("a", TEXT, ())})
    with Project.create(tmp_path / "other.cner", "ben", CHART_REVIEW) as other:
        labels.remove_label(other, label_id(other, "frequency"))
        assert add(other, *whole_work(project, Report())).faults == []
        assert other.people() == ["ana"]
