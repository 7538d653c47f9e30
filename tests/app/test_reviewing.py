from dataclasses import replace

import pytest

from cner_desktop.app.review.span_list import Column, Kind
from cner_desktop.app.review.wording import disputed_tags, in_full, tags_of
from cner_desktop.project.review.comments import comments_on
from cner_desktop.project.review.review import Status
from cner_desktop.project.scheme.labels import remove_label
from cner_model import Entity
from cner_model.annotations.built_in import CHART_REVIEW
from cner_model.annotations.entities import Code
from tests.notes import note
from tests.project.helpers import label_id

NOTE = note("a", "Has chest [pain|problem] and [cold|problem]. Gave [aspirin|test] after ECG.")
NOTES = (
    replace(NOTE, meta={"ward": "East"}),
    note("b", "[ECG|test] normal.", score=None),
    note("c", "The ECG shows [ischaemia|problem]."),
)


def test_a_note_is_corrected_and_finished(reviewing):
    user = reviewing(*NOTES)
    user.do("next-span", "start-left-word", "assert-absent", "next-span", "reject", "label-3")
    user.select("ECG")
    user.do("label-2")
    assert user.spans(confirmed=True) == [
        ("chest pain", "problem"),
        ("aspirin", "treatment"),
        ("ECG", "test"),
    ]
    first = user.session.note
    assert first.annotations[0].attributes == {"assertion": "absent"}
    user.do("finish")
    assert (first.status, user.session.note.name, user.selected) == (Status.FINISHED, "c", "")


def test_the_selection_follows_its_entity_and_falls_back_on_its_words(reviewing):
    user = reviewing(NOTE)
    selection = user.workspace.selection
    user.do("next-span")
    user.workspace.reviewer.accept(selection.entity)
    assert selection.entity.is_confirmed
    user.do("reject")
    assert (selection.entity, user.selected) == (None, "pain")
    user.do("undo")
    assert selection.entity.is_confirmed


def test_blind_mode_leaves_no_suggestion_to_act_on(reviewing):
    user = reviewing(NOTE)
    user.do("next-span", "blind", "accept", "accept-sentence", "finish")
    assert (user.session.note.status, user.session.note.annotations) == (Status.FINISHED, [])


def test_stepping_follows_the_list_only_while_that_leads(reviewing):
    user = reviewing(NOTE)
    spans = user.workspace.spans
    spans.sort(Column.TEXT)
    user.do("next-span", "next-span")
    spans.leads = True
    user.do("next-span")
    assert user.selected == "pain"
    spans.leads = False
    user.do("next-span", "accept")
    spans.filter(Kind.SUGGESTED, "PROB")
    assert [spans.cell(each, Column.TEXT) for each in spans.entities] == ["pain"]


def test_other_occurrences_are_offered_until_the_correction_is_undone(reviewing):
    user = reviewing(*NOTES)
    occurrences = user.workspace.occurrences
    user.select("ECG")
    user.do("label-2")
    user.wait()
    assert occurrences.offer == "“ECG” is not marked as test in 1 other place."
    user.do("undo")
    assert occurrences.offer == ""
    user.will_answer(list)
    user.do("redo", "occurrences")
    user.wait()
    user.do("next-note", "next-note")
    assert user.spans(confirmed=True) == [("ECG", "test")]


def test_paging_keeps_to_the_filter(reviewing):
    user = reviewing(*NOTES)
    notes = user.workspace.notes
    notes.filter_by_status("Unfinished")
    user.do("next-note")
    assert user.session.note.name == "c"
    notes.filter_by_words("ward: east")
    user.wait()
    assert (user.listed_notes(), notes.progress()) == (["a"], (1, 3))
    user.will_answer("Accept all and finish", "Accept all and finish")
    user.do("finish", "finish")
    assert (user.listed_notes(), notes.progress()) == ([], (3, 3))


def test_a_filter_ends_with_its_label(reviewing):
    user = reviewing(*NOTES)
    test = label_id(user.session.project, "test")
    user.workspace.notes.filter_by_label(test)
    assert user.listed_notes() == ["b"]
    remove_label(user.session.project, test)
    assert user.listed_notes() == ["a", "b", "c"]


def test_what_is_typed_outlasts_a_change_of_note_and_closing(reviewing):
    user = reviewing(*NOTES)
    path = user.session.project.path
    user.workspace.comments.set_draft("First")
    user.do("next-note")
    user.workspace.comments.set_draft("Second")
    user.workspace.guide.draft = "Ours"
    user.will_answer("Cancel", "Discard them")
    user.do("close")
    assert user.workspace.guide.draft == "Ours"
    user.do("close")
    user.app.open_project(path)
    assert [each.text for each in comments_on(user.session.project, 1)] == ["First"]
    assert [each.text for each in user.workspace.comments.listed] == ["Second"]


@pytest.mark.parametrize(
    ("attributes", "fullest", "shortest"),
    [
        ({"assertion": "present"}, "problem", "Pr"),
        ({"assertion": "associated_with_someone_else"}, "problem · someone else", "someone else"),
        (
            {"use": "not_given", "assertion": "absent"},
            "problem · absent · not given",
            "absent · not given",
        ),
        ({"Historical": "true"}, "problem · Historical", "Pr · Historical"),
        ({"x": "a\nb " * 20}, f"problem · {'a b ' * 6}…", f"Pr · {'a b ' * 6}…"),
    ],
)
def test_a_tag_says_every_value_but_a_default(attributes, fullest, shortest):
    tags = tags_of(Entity(0, 1, "id", attributes), "problem", CHART_REVIEW, {})
    assert (tags[0], tags[-1]) == (fullest, shortest)


def test_a_doubtful_assertion_is_marked_visited_and_not_accepted_in_bulk(reviewing):
    suggested = note("a", "Has [pain|problem], [gout|problem] and [rash|problem].", score=0.95)
    unsure = {"gout": 0.55}
    user = reviewing(
        suggested.mapped(
            lambda e: e._replace(scores={"assertion": unsure.get(e.words(suggested.text), 0.99)})
        )
    )
    user.do("next-doubtful")
    (gout,) = filter(user.session.is_doubtful, user.session.open_suggestions)
    assert (gout.words(suggested.text), user.selected) == ("gout", "gout")
    tags = tags_of(gout, "problem", CHART_REVIEW, gout.doubts(0.7))
    assert (tags[0], tags[-1]) == ("problem · present? 55%", "present?")
    user.workspace.reviewer.accept_scored_at_least(90)
    assert user.session.open_suggestions == [gout]


def test_codes_are_on_the_fullest_tag_and_in_the_details():
    drug = Entity(0, 1, "id", {"use": "stopped"}, codes=(Code("RxNorm", "11289", "warfarin"),))
    tags = tags_of(drug, "treatment", CHART_REVIEW, {})
    assert tags[:2] == ("treatment · stopped · RxNorm 11289", "treatment · stopped")
    assert in_full(drug, CHART_REVIEW) == ["use: stopped", "RxNorm 11289 (warfarin)"]


def test_a_disputed_tag_gives_each_person_only_the_values_that_differ():
    def tag(**uses):
        claims = {
            who: Entity(0, 1, "id", {"assertion": "absent", "use": use})
            for who, use in uses.items()
        }
        return disputed_tags(claims, "drug", CHART_REVIEW)[0]

    assert tag(ana="given", ben="given") == "drug · absent · given · by ana, ben"
    assert tag(ana="given", ben="not_given") == "drug · absent · ana given, ben not given"


def test_a_disputed_tag_does_not_seem_to_say_who_gave_a_drug():
    claims = {"ben": Entity(0, 1, "id", {"use": "given"})}
    assert disputed_tags(claims, "treatment", CHART_REVIEW)[0] == "treatment · by ben"
