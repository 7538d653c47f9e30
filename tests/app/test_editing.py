"""Links, attributes and fragments, through the commands."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from cner_desktop.app.commands.catalogue import actions_of
from cner_desktop.app.editing import attributes, links
from cner_desktop.app.host.screens import Screen
from cner_desktop.app.review.short_names import short_names
from cner_desktop.app.review.wording import tags_of
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.review.review import Review
from cner_desktop.project.review.suggestions import save_suggestions
from cner_model import Entity, Scheme
from cner_model.annotations.built_in import CHART_REVIEW, I2B2
from cner_model.annotations.schemes import FLAG, Attribute, Label, RelationType
from cner_model.description import read_description
from cner_resources import bundled_model
from tests.notes import marked
from tests.project.helpers import add

DRUGS = (
    "Takes [aspirin|treatment|detail>a|detail>b] [81 mg|dose|@a] [daily|frequency|@b], "
    "[warfarin|treatment] [5 mg|dose] [orally|route]. Has [gout|problem|assertion=present]."
)
OWN = Scheme(
    (Label("sign"), Label("site")),
    (
        Attribute("severity", ("mild", "moderate"), labels=("sign",), keys={"mild": "L"}),
        Attribute("historical", (FLAG,), labels=("sign",), relations=("at",)),
        Attribute("remark", free_text=True, labels=("sign",)),
    ),
    (RelationType("at", ("sign", "site"), ("sign", "site")),),
)


def suggested(text, name="n"):
    note = marked(name, text).mapped(lambda entity: entity._replace(score=0.9))
    relations = tuple(each._replace(score=0.8) for each in note.relations)
    return replace(note, relations=relations, finished=False)


@pytest.fixture
def charting(user, tmp_path):
    def begin(*texts, scheme=CHART_REVIEW):
        project = Project.create(tmp_path / "charts.cner", "ana", scheme=scheme)
        add(project, *(suggested(text, f"n{number}") for number, text in enumerate(texts)))
        user.app.work_on(project)
        return user

    return begin


def pick(user, words):
    text = user.session.note.text
    mark = next(each for each in user.session.index.marks if each.words(text) == words)
    user.workspace.selection.select(mark)


def linked(user, *, confirmed=True):
    relations = (each for each in user.session.relations if each.is_confirmed == confirmed)
    return [(*user.workspace.relations.ends_of(each), each.type) for each in relations]


def answer(choices, key):
    next(each for group in choices.values() for each in group if each.key == key).run()


def test_one_key_links_to_the_nearest_that_is_free_and_again_to_the_next(charting):
    user = charting(DRUGS)
    pick(user, "warfarin")
    user.do("link", "link")
    assert linked(user) == [("warfarin", "5 mg", "detail"), ("warfarin", "orally", "detail")]
    user.do("undo", "undo")
    assert (linked(user), user.spans(confirmed=True)) == ([], [])
    pick(user, "5 mg")
    user.do("link")
    assert linked(user) == [("warfarin", "5 mg", "detail")]
    pick(user, "gout")
    user.do("link")
    assert user.remarks[-1] == "No other span near this one can be linked to it."


def test_a_held_span_is_linked_to_any_other_that_the_scheme_permits(charting):
    user = charting(DRUGS)
    pick(user, "aspirin")
    user.do("hold")
    pick(user, "gout")
    user.do("link")
    assert user.remarks[-1] == "The scheme has no relation between treatment and problem."
    user.do("last-span", "link")
    assert (linked(user), user.selected) == ([("aspirin", "orally", "detail")], "aspirin")


def test_of_several_types_one_is_asked_for_and_can_be_changed(charting):
    user = charting("[Aspirin|treatment] for [pain|problem|assertion=present]", scheme=I2B2)
    user.do("next-span", "link")
    assert (user.screens[-1], linked(user)) == (Screen.RELATION_TYPE, [])
    answer(links.type_choices(user.workspace), "4")
    assert linked(user) == [("Aspirin", "pain", "TrAP")]
    user.do("relation-type")
    answer(links.type_choices(user.workspace), "1")
    user.do("reverse")
    assert user.remarks[-1] == "The scheme has no relation TrIP from problem to treatment."
    assert linked(user) == [("Aspirin", "pain", "TrIP")]
    user.do("undo")
    assert linked(user) == [("Aspirin", "pain", "TrAP")]


def test_a_reversed_suggestion_is_not_offered_again(charting):
    user = charting("[Rash|sign|at>a] on [arm|site|@a]", scheme=OWN)
    user.do("next-span", "next-relation", "reverse", "attributes")
    answer(attributes.choices(user.workspace), "H")
    assert (linked(user), linked(user, confirmed=False)) == ([("arm", "Rash", "at")], [])
    assert user.session.relations[0].attributes == {"historical": FLAG}


def test_a_drug_is_accepted_with_its_details_in_one_step(charting):
    user = charting(DRUGS)
    user.do("next-span", "accept-linked")
    assert [words for words, _ in user.spans(confirmed=True)] == ["aspirin", "81 mg", "daily"]
    assert (len(linked(user)), user.selected) == (2, "warfarin")
    user.do("undo")
    assert (linked(user), user.spans(confirmed=True)) == ([], [])


def test_accepting_goes_on_from_the_last_span_to_the_open_relations(charting):
    user = charting("[Aspirin|treatment|detail>a|detail>b] [81 mg|dose|@a] [daily|frequency|@b]")
    user.do(*["accept"] * 4, "reject", "accept")
    assert (linked(user), user.selected) == ([("Aspirin", "daily", "detail")], "Aspirin")
    assert user.remarks[-1].startswith("No suggestions are open")


def test_a_sentence_is_accepted_with_its_relations_only_while_they_are_drawn(charting):
    user = charting(DRUGS)
    user.do("next-span", "accept-sentence")
    assert linked(user) == []
    pick(user, "aspirin")
    user.do("all-arcs", "accept-sentence")
    assert len(linked(user)) == 2


def test_no_link_confirms_a_remembered_phrase_that_lacks_its_assertion(charting):
    user = charting(scheme=I2B2)
    found = suggested("Has gout. [Aspirin|treatment], but no gout.")
    add(user.session.project, found.unlabelled())
    save_suggestions(user.session.project, str(read_description(bundled_model()).id), {1: found})
    user.workspace.suggester.stop()
    user.session.open_note(1)
    user.wait()
    user.select("gout")
    user.do("label-1")
    pick(user, "Aspirin")
    user.do("link")
    assert user.remarks[-1].startswith("Set the assertion of “gout” first")
    assert (len(user.spans(confirmed=True)), user.selected) == (1, "gout")


def test_every_kind_of_attribute_is_set_and_unset_by_key(charting):
    user = charting("[Rash|sign]", scheme=OWN)
    user.do("next-span")
    user.will_answer(" since\nMay ", "")

    def after(*keys):
        for key in keys:
            answer(attributes.choices(user.workspace), key)
        return user.workspace.selection.entity.attributes

    assert after("M", "H", "T") == {
        "severity": "moderate",
        "historical": FLAG,
        "remark": "since May",
    }
    assert after("H", "T", "L") == {"severity": "mild"}
    assert after("0") == {}


def test_a_key_that_the_scheme_gives_a_value_is_that_values_alone(charting):
    user = charting("[Rash|sign]", scheme=OWN)
    assert [a.id for a in actions_of(user.app).values() if "L" in a.keys] == ["set-severity=mild"]
    user.do("next-span", "set-severity=mild")
    assert user.workspace.selection.entity.attributes == {"severity": "mild"}


def test_fragments_are_joined_and_split_and_leave_what_lies_between(charting):
    user = charting("[Left|sign] and [right|site] arm [pain|sign] today", scheme=OWN)
    user.do("next-span", "join")
    assert user.spans() == [("Left pain", "sign"), ("right", "site")]
    user.do("hold")
    user.select("arm")
    user.do("join")
    assert user.workspace.selection.entity.fragments == ((0, 4), (15, 23))
    user.select("pain")
    user.do("take-out", "split")
    assert user.spans(confirmed=True) == [("Left", "sign"), ("arm", "sign")]


def test_relations_kept_in_step_are_those_that_a_fresh_reading_finds(charting):
    user, chance = charting(DRUGS), random.Random(0)
    commands = ("accept", "accept-linked", "reject", "link", "join", "split", "merge", "undo")
    commands += ("undo", "end-right-word", "start-left-word", "label-3", "label-4", "next-relation")
    seen = set()
    for _ in range(150):
        if marks := user.session.index.marks:
            user.workspace.selection.select(chance.choice(marks))
        for command in chance.choices(commands, k=2) if len(marks) > 4 else ["undo"]:
            with suppress(EditRefusedError):
                actions_of(user.app)[command].command(user.app)
        kept = user.session.note
        fresh = Review(kept.project, kept.note_id, memory=kept.memory)
        fresh._offer(kept._offered)
        assert (kept.marks, kept.relations) == (fresh.marks, fresh.relations)
        assert list(map(kept.relations_of, kept.marks)) == list(map(fresh.relations_of, kept.marks))
        seen.add(tuple(each.key for each in kept.relations))
    assert len(seen) > 10


def test_no_short_name_stands_for_two_labels_or_spells_another_word():
    names = ("Biological_structure", "Biological_attribute", "Disease_disorder", "problem")
    names += ("Detailed_description", "procedure", "Severity", "Sex", "kind 1", "kind 12", "Ps")
    names += ("血圧測定値", "血圧測定日", "+++++", "test", "Test_", "TEST_")
    forms = short_names(names)
    shortened = [form for name in names for form in forms[name]]
    assert len(shortened) == len(set(shortened))
    assert forms["Biological_structure"][1:] == ("Biol. stru.", "BS")
    assert [forms[name][1:] for name in ("problem", "procedure")] == [("Pb",), ("Pc",)]


@pytest.mark.parametrize(
    ("held", "tag"),
    [
        ({"use": "given"}, "treatment"),
        ({"use": "stopped"}, "treatment · stopped"),
        ({}, "treatment · use?"),
    ],
)
def test_a_given_drug_is_told_from_one_whose_use_is_not_set(held, tag):
    assert tags_of(Entity(0, 1, "id", held), "treatment", CHART_REVIEW, {})[0] == tag


@pytest.mark.parametrize(("first", "joined"), [("present", "absent"), ("possible", None)])
def test_joining_never_loses_a_denial(reviewing, first, joined):
    text = f"[Chest|problem|assertion={first}] is without [pain|problem|assertion=absent]"
    note = reviewing(marked("n", text)).session.note
    with suppress(EditRefusedError):
        corrections.merge(note, *note.annotations, with_between=False)
    assert [each.assertion for each in note.annotations] == (
        [joined] if joined else [first, "absent"]
    )
