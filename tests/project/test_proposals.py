"""The lead owns the labels, the guide and the set of notes."""

import shutil
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.review.comments import add_comment, comments_on
from cner_desktop.project.review.notes import note_ids, remove_note
from cner_desktop.project.review.search import search
from cner_desktop.project.scheme import labels
from cner_desktop.project.scheme.guide import read_guide
from cner_desktop.project.storage.backups import list_backups
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.merging.conflicts import conflicts
from cner_desktop.project.upkeep.checking import faults_in
from cner_model import Document, Entity
from tests.project.helpers import add, finish_with, label_id, marked, merge, review

TEXT = "rash scan pill mole cyst"
WORK = {"rash": "problem", "scan": "test", "pill": "treatment"}
# Written by release 9a320a5. Note a is adjudicated. Ben has since finished b and c, merged test
# into problem, removed treatment, renamed problem, added lesion, rewritten the guide and removed c.
RELEASED = Path(__file__).parents[1] / "released/team-0001"


def names(project):
    return [label.name for label in project.labels()]


def settle(project, choice):
    while left := conflicts(project):
        left[0].choices[choice]()


@pytest.fixture
def ben(project, tmp_path):
    """Opens Ben's file, which holds the note "a", and merges it afterwards."""
    add(project, Document("a", TEXT))
    (handout,) = hand_out(project, {"ben": [1]}, tmp_path / "out")

    @contextmanager
    def working():
        with Project.open(handout.path, "ben") as theirs:
            yield theirs
        merge(project, handout.path)

    return working


@pytest.fixture
def released(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "team")
    with Project.open(folder / "lead.cner", "ana") as lead:
        merge(lead, folder / "ben.cner")
        yield lead, folder / "ben.cner"


def test_a_released_hand_out_changes_nothing_unasked_and_declining_loses_no_span(released):
    lead, returned = released
    gold = {"a": WORK | {"mole": "problem"}, "b": WORK, "c": {"rash": "problem"}}
    assert marked(lead) == gold
    assert {each.question: each.effect.splitlines()[-1] for each in conflicts(lead)[1:]} == {
        "ben proposes to remove the label treatment.": (
            "That would delete 4 spans (1 by the adjudicator, 2 by ben, 1 by cy)."
            ' ben finished "b" without that label.'
        ),
        "ben proposes to merge the label test into problem.": (
            "That would relabel 4 spans (1 by the adjudicator, 2 by ben, 1 by cy)."
            ' ben finished "b" without that label.'
        ),
        "ben proposes to rename the label problem to finding.": (
            "That would rename 7 spans (2 by the adjudicator, 3 by ben, 2 by cy)."
        ),
        "ben proposes to change the guide.": "+ Mark what you like.",
        "ben proposes to remove the note c.": (
            "That would erase its text and comments, and the work of ben."
        ),
    }
    settle(lead, "Decline")
    merge(lead, returned)
    assert (marked(lead), conflicts(lead), list(faults_in(lead))) == (gold, [], [])
    assert (names(lead), read_guide(lead)) == (list(WORK.values()), "Mark every problem.")
    assert marked(lead, "ben")["b"] == WORK | {"cyst": "lesion"}


def test_taking_every_proposal_gives_the_hand_outs_scheme_and_can_be_undone(released):
    lead, returned = released
    before = marked(lead), [each.question for each in conflicts(lead)]
    settle(lead, "Take")
    findings = {"rash": "finding", "scan": "finding"}
    gold = {"a": findings | {"mole": "finding"}, "b": findings | {"cyst": "lesion"}}
    assert (marked(lead), names(lead)) == (gold, ["finding", "lesion"])
    assert read_guide(lead) == "Mark what you like."
    while lead.undo():
        pass
    assert (marked(lead), [each.question for each in conflicts(lead)]) == before
    settle(lead, "Take")
    merge(lead, returned)
    assert (marked(lead), conflicts(lead)) == (gold, [])


label_edits = st.tuples(
    st.sampled_from(["merge", "remove", "rename", "undo", "redo", "return"]),
    st.integers(0, 2),
    st.integers(0, 2),
)


@settings(max_examples=20)
@given(st.lists(label_edits, min_size=1, max_size=6))
def test_no_run_of_label_edits_reaches_the_spans(tmp_path_factory, edits):
    folder = tmp_path_factory.mktemp("edits")
    with Project.create(folder / "lead.cner", "ana") as lead:
        add(lead, Document("a", TEXT))
        (handout,) = hand_out(lead, {"ben": [1]}, folder)
        with Project.open(handout.path, "ben") as theirs:
            finish_with(theirs, "a", **WORK, ras="test")
            theirs.forget_undo()
            for kind, first, second in edits:
                ids = [label.id for label in theirs.labels()] * 3
                with suppress(EditRefusedError):
                    if kind == "return":
                        merge(lead, handout.path)
                    elif kind in ("undo", "redo"):
                        getattr(theirs, kind)()
                    elif kind == "merge" and ids:
                        labels.merge_labels(theirs, ids[first], ids[second])
                    elif kind == "remove" and ids:
                        labels.remove_label(theirs, ids[first])
                    elif ids:
                        labels.rename_label(theirs, ids[first], f"name {second}")
        merge(lead, handout.path)
        assert (marked(lead), names(lead)) == ({"a": WORK | {"ras": "test"}}, list(WORK.values()))
        settle(lead, "Decline")
        assert marked(lead) == {"a": WORK | {"ras": "test"}}


def test_a_proposal_that_was_undone_is_withdrawn_and_one_that_was_not_made_is_not_put(project, ben):
    labels.rename_label(project, label_id(project, "test"), "investigation")
    with ben() as theirs:
        labels.recolour_label(theirs, label_id(theirs, "test"), "#123456")
        labels.rename_label(theirs, label_id(theirs, "problem"), "finding")
    assert len(conflicts(project)) == 2
    with ben() as theirs:
        labels.rename_label(theirs, label_id(theirs, "finding"), "problem")
    assert [each.question for each in conflicts(project)] == [
        "ben proposes to colour the label investigation #123456."
    ]


def test_two_labels_never_share_a_name_or_a_key(project, ben):
    labels.add_label(project, "Dose")
    labels.add_label(project, "site")
    with ben() as theirs:
        for name in ("route", "dose"):
            labels.add_label(theirs, name)
        labels.rename_label(theirs, label_id(theirs, "test"), "site")
        finish_with(theirs, "a", rash="route", pill="dose")
    assert marked(project) == {"a": {}}
    for conflict in conflicts(project):
        conflict.choices.get("Take", conflict.choices["Decline"])()
    assert marked(project) == {"a": {"rash": "route", "pill": "Dose"}}
    assert names(project) == ["problem", "test", "treatment", "Dose", "site", "route"]
    assert [label.key for label in project.labels()] == list("123456")


def test_nor_do_they_when_two_of_the_leads_copies_are_merged(project, tmp_path):
    laptop = shutil.copy(project.path, tmp_path / "laptop.cner")
    labels.add_label(project, "dose")
    labels.rename_label(project, label_id(project, "test"), "site")
    with Project.open(laptop, "ana") as copy:
        labels.add_label(copy, "site")
    merge(project, laptop)
    assert sorted(names(project)) == ["dose", "problem", "site", "site (2)", "treatment"]
    assert sorted(filter(None, (label.key for label in project.labels()))) == list("1234")


@pytest.mark.parametrize("choice", ["Take", "Decline"])
def test_a_note_that_a_hand_out_adds_waits_for_the_lead(project, ben, choice):
    with ben() as theirs:
        add(theirs, Document("extra", "Zebra fever", (Entity(6, 11, "problem"),)))
    assert (note_ids(project), search(project, "zebra")) == ([1], [])
    assert [each.question for each in conflicts(project)] == ["ben proposes to add 1 note."]
    settle(project, choice)
    with ben():
        pass
    assert marked(project) == ({"extra": {"fever": "problem"}} if choice == "Take" else {})
    assert (b"Zebra" in project.path.read_bytes(), conflicts(project)) == (choice == "Take", [])


def test_removing_a_note_in_a_hand_out_takes_neither_it_nor_its_comments(project, ben):
    with ben() as theirs:
        add_comment(theirs, 1, "Unsure")
    with ben() as theirs:
        remove_note(theirs, 1)
    assert [each.text for each in comments_on(project, 1, everyone=True)] == ["Unsure"]
    assert note_ids(project) == [1]


def test_a_hand_out_brings_nobody_elses_work(project, ben):
    add(project, Document("a", TEXT, (Entity(0, 4, "problem"),)), annotator="cy")
    with ben() as theirs:
        add(theirs, Document("a", TEXT, (Entity(5, 9, "test"),)), annotator="cy")
    assert (marked(project, "cy"), conflicts(project)) == ({"a": {"rash": "problem"}}, [])


def test_check_finds_what_a_released_undo_damaged_and_says_how_to_mend_it(cner, tmp_path):
    path = shutil.copy(RELEASED / "undone.cner", tmp_path / "undone.cner")
    done = cner("check", path)
    assert [line.split(". ")[0] for line in done.stderr.splitlines()] == [
        "The label dose was removed, but has 1 span",
        "Two labels are called lesion",
        "Note a: an undo went back past the import that finished it for ana",
    ]
    assert (done.returncode, "cner conflicts" in done.stderr) == (1, True)
    cner("conflicts", path, "--choose", "1=1", "--choose", "2=1")
    with Project.open(path, "ana") as project:
        finish_with(project, "a")
        assert [*marked(project).values()] == [
            {"rash": label} for label in ("problem", "lesion", "lesion", "dose")
        ]
    assert cner("check", path).returncode == 0


def test_a_suggestion_accepted_after_its_label_was_merged_keeps_that_label(project, tmp_path):
    add(project, Document("a", TEXT, (Entity(5, 9, "test", score=0.9),)))
    (handout,) = hand_out(project, {"ben": [1]}, tmp_path)
    with Project.open(handout.path, "ben") as theirs:
        labels.merge_labels(theirs, label_id(theirs, "test"), label_id(theirs, "problem"))
        corrections.finish(review(theirs, "a"), accept_open=True)
    merge(project, handout.path)
    assert marked(project) == {"a": {"scan": "test"}}
    assert conflicts(project)[0].effect.endswith('ben finished "a" without that label.')


def test_the_command_says_what_it_settled_and_makes_a_backup_first(cner, released):
    lead, _ = released
    lead.close()
    said = cner("conflicts", lead.path, "--choose", "6=2").stderr
    assert "remove the note c. Your choice: Take." in said
    with Project.open(list_backups(lead.path)[0].path, "ana", read_only=True) as before:
        assert list(marked(before)) == ["a", "b", "c"]
