"""Attributes, codes and relations through adjudication, merges and the removal of notes."""

import shutil
from dataclasses import replace

import pytest

from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.errors import EditRefusedError, ReplacedProjectError
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections, linking
from cner_desktop.project.review.notes import remove_note
from cner_desktop.project.scheme import labels
from cner_desktop.project.scheme.setting import add_to_scheme, set_scheme
from cner_desktop.project.storage.backups import list_backups
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.project.team.agreement import measure_agreement
from cner_desktop.project.team.audit import audit_trail
from cner_desktop.project.team.corpus_report import corpus_report
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.merging.conflicts import conflicts
from cner_model import Code, Document, Entity, Scheme
from cner_model.annotations.built_in import CHART_REVIEW
from cner_model.annotations.scheme_files import from_toml
from cner_model.annotations.schemes import Attribute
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
from tests.project.helpers import add, label_id, merge, review


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "study.cner", "ana", CHART_REVIEW) as created:
        yield created


@pytest.mark.parametrize(
    ("other", "undecided"),
    [
        (replace(NOTE, relations=(OF_DOSE,)), (0, 1)),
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


@pytest.mark.parametrize(
    ("attribute", "kept", "agreement"),
    [
        ({"Unsure": "true"}, {}, 0.0),
        ({"Polarity": "NEG"}, {}, 0.0),
        ({"assertion": "absent"}, NOTE.kept, 0.0),
        ({"assertion": "present"}, NOTE.kept, 1.0),
        ({"assertion": "absent"}, {}, None),
    ],
)
def test_an_unset_attribute_disagrees_unless_its_format_may_have_had_no_place(
    project, attribute, kept, agreement
):
    pain = Entity(46, 50, "problem", attribute)
    add(project, Document("a", TEXT, (pain,), kept=kept))
    add(project, Document("a", TEXT, (pain._replace(attributes={}),), kept=kept), annotator="ben")
    assert measure_agreement(project).overall.of_attribute(*attribute)["agreement"] == agreement
    golds = [note.entities[0].attributes for note in export_documents(project, Report())]
    assert golds == ([] if agreement == 0 else [attribute])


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


def test_an_overruled_removal_erases_nothing_in_either_copy(project, tmp_path):
    add(project, SECRET)
    laptop = shutil.copy(project.path, tmp_path / "laptop.cner")
    add(project, SECRET, annotator="ben")
    with Project.open(laptop, "ana") as copy:
        remove_note(copy, 1)
        assert not holds_the_secret(copy.path)
    merge(project, laptop)
    (conflict,) = conflicts(project)
    conflict.choices["Keep the note"]()
    with Project.open(laptop, "ana") as copy:
        merge(copy, project.path)
        for each in (project, copy):
            assert (content(gold(each, annotator="ana")), conflicts(each)) == (content(SECRET), [])


def test_removing_a_note_again_by_redo_takes_its_words_out_of_the_search_index(project):
    add(project, Document("a", "Seen by zebedee"))
    remove_note(project, 1)
    project.undo()
    project.redo()
    assert b"zebedee" not in project.path.read_bytes()


def test_the_values_of_a_removed_attribute_go_into_no_hand_out(project, tmp_path):
    add(project, changed(DRUG, DRUG.with_attribute("who", "Zebedee")), Document("b", "Rash"))
    set_scheme(project, CHART_REVIEW, force=True)
    (handout,) = hand_out(project, {"ben": [2]}, tmp_path)
    assert not holds_the_secret(handout.path)


def test_what_was_taken_as_agreed_follows_later_versions(project):
    add(project, changed(DRUG, DRUG._replace(attributes={"use": "given"}, codes=())))
    Adjudication(project, 1)
    add(project, NOTE, replace=True)
    add(project, NOTE, annotator="ben")
    corrections.finish(Adjudication(project, 1))
    assert content(gold(project)) == content(NOTE)


@pytest.mark.parametrize("label", ["frequency", "problem"])
def test_the_adjudicator_keeps_the_relations_of_a_span_that_they_edit(project, label):
    add(project, NOTE)
    add(project, NOTE, annotator="ben")
    judged = review(project, "a", Adjudication)
    corrections.resize(judged, judged.marks[2], 26, 35)
    corrections.relabel(judged, judged.marks[2], label_id(project, label))
    again = Adjudication(project, 1)
    assert (len(again.confirmed_relations), again.open_relations) == (2, [])
    assert project.undoable


def test_the_adjudicators_own_relation_outlasts_a_late_dispute_over_its_end(project):
    bare = replace(NOTE, relations=())
    add(project, bare)
    add(project, bare, annotator="ben")
    judged = Adjudication(project, 1)
    linking.link(judged, "detail", *judged.marks[:2])
    add(
        project,
        bare.mapped(lambda each: each._replace(codes=(Code("RxNorm", "1"),) * bool(each.codes))),
        annotator="cy",
    )
    judged = review(project, "a", Adjudication)
    (disputed,) = judged.open_suggestions
    assert disputed.codes == DRUG.codes
    corrections.finish(judged, accept_open=True)
    assert links(gold(project).relations) == {("warfarin", "5 mg")}


def test_keeping_a_span_that_one_copy_deleted_keeps_its_relations(project, tmp_path):
    add(project, NOTE)
    laptop = shutil.copy(project.path, tmp_path / "laptop.cner")
    with Project.open(laptop, "ana") as copy:
        corrections.remove(note := review(copy, "a"), note.marks[0])
    corrections.set_attribute(note := review(project, "a"), note.marks[0], "use", "given")
    merge(project, laptop)
    (conflict,) = conflicts(project)
    next(choose for words, choose in conflict.choices.items() if "given" in words)()
    assert links(note.relations) == LINKS


TWINNED = replace(NOTE, entities=(Entity(8, 16, "test"), *NOTE.entities))


def test_a_relation_to_a_span_that_the_lead_merged_away_is_asked_about(project, tmp_path):
    add(project, replace(TWINNED, relations=()), annotator="ben")
    (handout,) = hand_out(project, {"ben": [1]}, tmp_path)
    with Project.open(handout.path, "ben") as theirs:
        note = review(theirs, "a")
        drug = next(each for each in note.marks if each.codes)
        linking.link(note, "detail", drug, note.marks[2])
        corrections.finish(note)
    labels.merge_labels(project, label_id(project, "treatment"), label_id(project, "test"))
    merge(project, handout.path)
    (conflict,) = conflicts(project)
    conflict.choices["Keep the relation"]()
    final = gold(project)
    assert (len(final.entities), links(final.relations)) == (3, {("warfarin", "5 mg")})


def test_nothing_that_a_hand_out_does_to_its_scheme_changes_gold_unasked(project, tmp_path):
    add(project, TWINNED, annotator="ben")
    before = content(gold(project))
    (handout,) = hand_out(project, {"ben": [1]}, tmp_path)
    with Project.open(handout.path, "ben") as theirs:
        with pytest.raises(EditRefusedError, match="only the lead"):
            set_scheme(theirs, from_toml('labels = ["problem"]'), force=True)
        labels.merge_labels(theirs, label_id(theirs, "treatment"), label_id(theirs, "test"))
    merge(project, handout.path)
    assert content(gold(project)) == before


def test_taking_two_peoples_new_values_adds_both(project, tmp_path):
    add(project, Document("a", TEXT))
    for handout, value in zip(
        hand_out(project, {"ben": [1], "cy": [1]}, tmp_path), ("held", "prn"), strict=True
    ):
        with Project.open(handout.path, handout.person) as theirs:
            add(theirs, changed(DRUG, DRUG.with_attribute("use", value)))
        merge(project, handout.path)
    for _ in range(2):
        conflicts(project)[0].choices["Take"]()
    assert (project.scheme().attribute("use").values[-3:], conflicts(project)) == (
        ("allergy", "held", "prn"),
        [],
    )


def test_work_saved_from_a_replaced_file_with_no_backup_has_its_whole_scheme(project, tmp_path):
    older = shutil.copy(project.path, tmp_path / "older.cner")
    add(project, NOTE)
    shutil.copy(older, project.path)
    with pytest.raises(ReplacedProjectError):
        labels.add_label(project, "site")
    with Project.open(list_backups(project.path)[0].path, "ana", read_only=True) as saved:
        assert (saved.scheme(), content(gold(saved))) == (project.scheme(), content(NOTE))
