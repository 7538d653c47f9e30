"""Fragments, attributes, codes and relations, through edits, imports, teams and removal."""

import shutil
from dataclasses import replace

import pytest

from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents, suggested_documents
from cner_desktop.project.corpus.whole_work import whole_work
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections, linking
from cner_desktop.project.review.notes import NoteFilter, note_ids, remove_note
from cner_desktop.project.review.suggestions import save_suggestions
from cner_desktop.project.scheme import labels
from cner_desktop.project.scheme.setting import add_to_scheme
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.project.team.agreement import measure_agreement
from cner_desktop.project.team.audit import audit_trail
from cner_desktop.project.team.corpus_report import corpus_report
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.merging.conflicts import conflicts
from cner_desktop.project.upkeep.checking import faults_in
from cner_model import Code, Document, Entity, Relation, Scheme
from cner_model.annotations.built_in import CHART_REVIEW
from cner_model.annotations.schemes import Attribute
from tests.project.helpers import add, label_id, merge, review

TEXT = "Stopped warfarin 5 big mg daily for left knee pain"
DRUG = Entity(8, 16, "treatment", {"use": "stopped"}, codes=(Code("RxNorm", "11289"),), id="T7")
DOSE = Entity(17, 25, "dose", gaps=((18, 23),), id="T2")
OFTEN = Entity(26, 31, "frequency", id="T3")
OF_DOSE, OF_OFTEN = Relation("detail", DRUG, DOSE, id="R4"), Relation("detail", DRUG, OFTEN)
NOTE = Document("a", TEXT, (DRUG, DOSE, OFTEN), (OF_DOSE, OF_OFTEN), kept={"brat": "#1 whatever"})
LINKS = {("warfarin", "5 mg"), ("warfarin", "daily")}


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "study.cner", "ana", CHART_REVIEW) as created:
        yield created


def gold(project, **options):
    (note,) = export_documents(project, Report(), **options)
    return note


def links(relations):
    return {(each.source.words(TEXT), each.target.words(TEXT)) for each in relations}


def content(note):
    bare = note.mapped(lambda each: each._replace(person=None, model=None))
    return (
        bare.entities,
        [each._replace(person=None, model=None) for each in bare.relations],
        note.kept,
    )


def changed(old, new):
    return NOTE.mapped(lambda each: new if each == old else each)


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


@pytest.mark.parametrize(
    ("other", "undecided"),
    [
        (replace(NOTE, relations=(OF_DOSE,)), (0, 1)),
        (changed(DRUG, DRUG.with_attribute("use", "given")), (1, 2)),
        (changed(DRUG, DRUG._replace(codes=(Code("RxNorm", "1"),))), (1, 2)),
        (changed(DOSE, DOSE._replace(gaps=())), (2, 2)),
    ],
)
def test_any_difference_is_a_dispute_and_adjudication_takes_the_rest(project, other, undecided):
    add(project, NOTE)
    add(project, replace(other, kept={}), annotator="ben")
    assert list(export_documents(project, Report())) == []
    judged = review(project, "a", Adjudication)
    assert (len(judged.open_suggestions), len(judged.open_relations)) == undecided
    corrections.accept(
        judged, [m for m in judged.open_suggestions if "ana" in judged.claims[m.key]]
    )
    linking.accept(judged, judged.open_relations)
    assert (judged.open_suggestions, judged.open_relations) == ([], [])
    corrections.finish(judged)
    final = gold(project)
    assert (links(final.relations), len(final.relations), final.kept) == (LINKS, 2, NOTE.kept)
    assert [each.id for each in final.entities] == ["T7", "T2", "T3"]


def test_a_relation_taken_as_agreed_is_open_again_when_a_later_version_lacks_it(project):
    add(project, NOTE)
    add(project, NOTE, annotator="ben")
    assert content(gold(project)) == content(NOTE)
    assert Adjudication(project, 1).open_relations == []
    add(project, replace(NOTE, relations=(OF_DOSE,)), annotator="cy")
    judged = Adjudication(project, 1)
    (disputed,) = judged.open_relations
    assert (links([disputed]), judged.makers_of(disputed)) == (
        {("warfarin", "daily")},
        ["ana", "ben"],
    )


def test_an_unset_flag_is_a_no_but_an_unset_choice_says_nothing(project):
    flagged = changed(OFTEN, OFTEN.with_attribute("Unsure", "true"))
    add(project, flagged)
    add(project, flagged.mapped(lambda each: each.with_attribute("use", None)), annotator="ben")
    assert content(gold(project)) == content(flagged)
    add(project, NOTE, annotator="cy")
    assert list(export_documents(project, Report())) == []


def test_agreement_covers_attributes_and_relations(project):
    add(project, NOTE)
    other = replace(changed(DRUG, DRUG.with_attribute("use", "given")), relations=(OF_DOSE,))
    add(project, other, annotator="ben")
    measured = measure_agreement(project)
    row = dict(zip(["name", "notes", *measured.columns], measured.rows("pair")[0], strict=True))
    assert (row["Exact F1"], row["use"], row["Relation F1"]) == ("1.000", "0.000", "0.667")
    assert measured.as_dict()["overall"]["attributes"]["use"]["compared"] == 1


def test_a_hand_out_carries_the_scheme_and_suggested_relations_and_brings_the_work_back(
    project, tmp_path
):
    add(project, replace(NOTE, finished=False, date="2024-03-18"))
    (handout,) = hand_out(project, {"ben": [1]}, tmp_path)
    assert b"2024-03-18" not in handout.path.read_bytes()
    with Project.open(handout.path, "ben") as theirs:
        assert theirs.scheme() == project.scheme()
        corrections.finish(review(theirs, "a"), accept_open=True)
    merge(project, handout.path)
    assert (content(gold(project)), conflicts(project)) == (content(NOTE), [])


def test_a_relation_changed_in_two_copies_waits_for_a_choice(project, tmp_path):
    add_to_scheme(project, Scheme(attributes=(Attribute("sure", ("yes",), relations=("detail",)),)))
    add(project, NOTE)
    laptop = shutil.copy(project.path, tmp_path / "laptop.cner")
    with Project.open(laptop, "ana") as copy:
        note = review(copy, "a")
        linking.set_attribute(note, note.relations[0], "sure", "yes")
    note = review(project, "a")
    linking.remove(note, note.relations[0])
    merge(project, laptop)
    (conflict,) = conflicts(project)
    assert conflict.question == "Note a: ana's relation was changed in two copies."
    kept = next(words for words in conflict.choices if "detail from “warfarin”" in words)
    conflict.choices[kept]()
    assert review(project, "a").relations[0].attributes == {"sure": "yes"}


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


SECRET = replace(
    changed(DRUG, DRUG.with_attribute("remark", "told to Zebedee on 2024-03-18")),
    kept={"brat": "#1 Zebedee"},
    date="1999-09-09",
)


def holds_the_secret(path):
    return any(word in path.read_bytes() for word in (b"Zebedee", b"1999-09-09"))


@pytest.mark.parametrize("accepted", [True, False])
def test_free_text_stays_out_of_the_history_and_goes_with_its_note(project, tmp_path, accepted):
    add(project, replace(SECRET, finished=False))
    if accepted:
        corrections.finish(review(project, "a"), accept_open=True)
    project.listeners.clear()
    assert "Zebedee" not in repr([*audit_trail(project), project.scheme(), corpus_report(project)])
    laptop = shutil.copy(project.path, tmp_path / "laptop.cner")
    unaware = shutil.copy(project.path, tmp_path / "unaware.cner")
    remove_note(project, 1)
    assert not holds_the_secret(project.path)
    with Project.open(laptop, "ana") as copy:
        merge(copy, project.path, unaware, unaware)
        assert (holds_the_secret(copy.path), conflicts(copy)) == (False, [])
    project.undo()
    assert content(gold(project, suggestions=True)) == content(SECRET)
    project.redo()
    assert not holds_the_secret(project.path)


def test_a_removal_that_the_lead_declines_erases_none_of_the_work_here(project, tmp_path):
    add(project, SECRET, annotator="ben")
    (handout,) = hand_out(project, {"ben": [1]}, tmp_path)
    with Project.open(handout.path, "ben") as theirs:
        remove_note(theirs, 1)
    merge(project, handout.path)
    (proposal,) = conflicts(project)
    proposal.choices["Decline"]()
    assert content(gold(project)) == content(SECRET)
