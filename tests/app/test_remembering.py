"""Corrections count at once, before any training."""

import pytest

from cner_desktop.app.commands.catalogue import actions_of
from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents, suggested_documents
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review import corrections
from cner_desktop.project.review.suggestions import save_suggestions
from cner_model.description import read_description
from cner_resources import bundled_model
from tests.notes import marked, note


@pytest.fixture
def suggested(reviewing):
    """Opens notes whose marks are a model's suggestions, and not imported ones."""

    def begin(*texts, gold=()):
        notes = [note(f"n{number}", text) for number, text in enumerate(texts)]
        user = reviewing(*(each.unlabelled() for each in notes), *gold)
        model = str(read_description(bundled_model()).id)
        save_suggestions(user.session.project, model, dict(enumerate(notes, 1)))
        user.workspace.suggester.stop()
        user.wait()
        return user

    return begin


def mark(user, words, key="1"):
    user.select(words)
    user.workspace.reviewer.apply_label_of_key(key)


def test_a_marked_phrase_is_suggested_here_and_elsewhere_until_that_is_undone(suggested):
    user = suggested("Has zorbitis. Mother had zorbitis.", "Denies zorbitis.")
    mark(user, "zorbitis")
    assert user.spans(confirmed=False) == [("zorbitis", "problem")]
    user.do("next-note")
    (found,) = user.session.open_suggestions
    assert found.attributes == {}
    assert user.workspace.spans.details_of(found) == [
        "↺ Suggested because you marked these words as problem once.",
        "Its assertion is not set: it depends on this sentence.",
    ]
    assert user.workspace.reviewer.scored_at_least(0) == []
    user.do("undo")
    user.session.open_note(2)
    assert user.spans() == []


def test_a_suggestion_that_keeps_being_rejected_stops(suggested):
    user = suggested(*["Feels [cold|problem]."] * 3)
    shown = []
    for note_id in (1, 2, 3):
        user.session.open_note(note_id)
        shown.append(len(user.spans()))
        for each in user.session.open_suggestions:
            user.workspace.reviewer.reject(each)
    assert shown == [1, 1, 0]


def test_it_never_shows_in_blind_work_or_for_another_person_or_when_switched_off(suggested):
    user = suggested("Uses a rollator.", gold=[note("gold", "A [rollator|treatment].", score=None)])
    user.session.open_note(1)
    for change, back in (
        (lambda: user.do("blind"), lambda: user.do("blind")),
        (lambda: user.do("remember"), lambda: user.do("remember")),
        (lambda: user.session.work_as("ben"), lambda: user.session.work_as("ana")),
    ):
        assert user.spans() == [("rollator", "treatment")]
        change()
        user.wait()
        assert user.spans() == []
        back()
        user.wait()


def test_it_is_exported_as_a_suggestion_and_never_scored_as_the_models(suggested):
    user = suggested("Uses a rollator.", "A rollator.")
    mark(user, "rollator", "3")
    corrections.finish(user.session.note)
    project, report = user.session.project, Report()
    _, draft = export_documents(project, report, suggestions=True)
    assert [(each[:3], each.score) for each in draft.entities] == [((2, 10, "treatment"), 0.4)]
    assert "repeat a phrase marked elsewhere: 1" in "".join(report.notice_lines())
    assert [each.entities for each in suggested_documents(project)] == [(), ()]


def test_imported_suggestions_stay_as_their_file_has_them(reviewing):
    user = reviewing(
        note("a", "A rollator, a [cane|treatment]."), note("b", "A [rollator|test].", score=None)
    )
    user.wait()
    user.session.open_note(1)
    assert user.spans() == [("cane", "treatment")]


def test_a_remembered_problem_never_passes_for_present(suggested):
    user = suggested("Has zorbitis.", "Denies zorbitis. Takes [aspirin|treatment].")
    mark(user, "zorbitis")
    user.do("next-note")
    reviewer, (zorbitis, _) = user.workspace.reviewer, user.session.open_suggestions
    finish = actions_of(user.app)["finish"].command
    for careless in (
        lambda: reviewer.accept(zorbitis),
        reviewer.accept_sentence,
        lambda: (reviewer.apply_label_of_key("1"), finish(user.app)),
    ):
        with pytest.raises(
            EditRefusedError, match="Set the assertion of “zorbitis” first: press P"
        ):
            careless()
    assert [each.attributes for each in user.session.note.annotations] == [{}]
    reviewer.set_attribute("assertion", "absent")
    user.will_answer("Accept all and finish")
    user.do("finish")
    (finished,) = export_documents(user.session.project, Report())
    assert finished.entities[0].assertion == "absent"


def test_rejecting_a_remembered_phrase_brings_back_what_it_replaced(suggested):
    gold = note("gold", "[CT of the head|test], [CT of the head|test]", score=None)
    user = suggested("A [CT|test] of the head.", gold=[gold])
    user.session.open_note(1)
    assert user.spans() == [("CT of the head", "test")]
    user.workspace.reviewer.reject(user.session.open_suggestions[0])
    assert user.spans() == [("CT", "test")]


@pytest.mark.parametrize("first", [0, 1])
def test_accepting_one_of_two_nested_phrases_leaves_the_other_open(first, suggested):
    user = suggested("An MRI biopsy.", gold=[marked("gold", "[[MRI|test] biopsy|treatment]")])
    user.session.open_note(1)
    both = user.spans()
    user.workspace.reviewer.accept(user.session.open_suggestions[first])
    assert (user.spans(confirmed=False), len(both)) == ([both[1 - first]], 2)


def test_reopening_a_finished_note_brings_up_no_phrase(suggested):
    user = suggested(
        gold=[note("gold", "A [cane|treatment], a [cane|treatment], a cane.", score=None)]
    )
    user.session.open_note(1)
    user.do("reopen")
    assert user.spans(confirmed=False) == []
