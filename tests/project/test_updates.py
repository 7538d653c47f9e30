"""An update brings a hand-out up to date, and the hand-out still merges back cleanly."""

import shutil

import pytest

from cner_desktop.formats import Report
from cner_desktop.project.errors import EditRefusedError, ProjectError
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.review.comments import add_comment, comments_on
from cner_desktop.project.review.notes import note_ids, note_named, remove_note
from cner_desktop.project.scheme import labels
from cner_desktop.project.scheme.guide import read_guide, write_guide
from cner_desktop.project.scheme.setting import add_to_scheme, set_scheme
from cner_desktop.project.team import inbox
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.merging.conflicts import conflicts
from cner_desktop.project.team.merging.taking_back import take_back
from cner_desktop.project.team.updates.taking_in import take_update
from cner_desktop.project.team.updates.writing import write_updates
from cner_desktop.project.upkeep.checking import faults_in
from cner_model import Document
from cner_model.annotations.built_in import CHART_REVIEW
from cner_model.annotations.schemes import Attribute, Scheme
from tests.project.helpers import add, finish_with, label_id, marked, merge, review
from tests.project.test_proposals import RELEASED, TEXT, WORK, names, settle


@pytest.fixture
def lead(project):
    notes = (
        Document(n, f"{TEXT} Secret{n}", patient=f"Mrn{n}", meta={"ward": f"Ward{n}"})
        for n in "abcd"
    )
    add(project, *notes)
    write_guide(project, "One.\nTwo.\nThree.")
    return project


@pytest.fixture
def ben(lead, tmp_path):
    (handout,) = hand_out(lead, {"ben": [1, 2]}, tmp_path / "out")
    with Project.open(handout.path, "ben") as theirs:
        yield theirs


def update(lead, person="ben", **options):
    return write_updates(lead, [person], lead.path.parent / "updates", **options)[0].path


def questions(lead):
    return [each.question for each in conflicts(lead)]


def test_the_scheme_guide_replies_and_notes_arrive_and_nothing_false_comes_back(lead, ben):
    finish_with(ben, "a", **WORK)
    add_comment(ben, 1, "Is a mole a problem?")
    merge(lead, ben.path)
    finish_with(ben, "b", scan="test")
    inbox.reply(lead, inbox.read_inbox(lead).items[0], "Yes.")
    set_scheme(lead, CHART_REVIEW)
    labels.rename_label(lead, label_id(lead, "test"), "exam")
    write_guide(lead, "New.")
    work = marked(ben)
    arrived = take_update(ben, update(lead, hands={"ben": [3]}, blind=True, columns=["ward"]))
    assert arrived.parts == [
        "changes to the scheme",
        "changes to the guide",
        "1 reply",
        "1 new note",
    ]
    assert (ben.scheme(), read_guide(ben)) == (lead.scheme(), "New.")
    assert marked(ben) == {"a": work["a"] | {"scan": "exam"}, "b": {"scan": "exam"}}
    assert [each.byline for each in comments_on(ben, 1)] == ["ben", "ana to ben"]
    new = review(ben, "c")
    assert (new.dealt_blind, new.patient, new.meta) == (True, None, {"ward": "Wardc"})
    finish_with(ben, "c", pill="dose")
    labels.rename_label(lead, label_id(lead, "exam"), "study")
    write_guide(lead, "Newer.")
    (merged,) = take_back(lead, [ben.path], Report())
    assert (merged.has_proposals, questions(lead), list(faults_in(ben))) == (False, [], [])
    assert marked(lead)["c"] == {"pill": "dose"}
    assert b"Secretc" not in update(lead).read_bytes()


def test_an_update_holds_nothing_but_what_is_theirs(lead, ben, tmp_path):
    (handout,) = hand_out(lead, {"cyril": [1, 3]}, tmp_path / "out")
    with Project.open(handout.path, "cyril") as cyril:
        finish_with(cyril, "c", rash="problem")
        for note_id in (1, 2):
            add_comment(cyril, note_id, "Hush")
        write_guide(cyril, "Hush")
        labels.add_label(cyril, "Hush")
        finish_with(cyril, "a", mole="Hush")
    add_comment(ben, 1, "Why?")
    merge(lead, handout.path, ben.path)
    add_comment(lead, 3, "Hush")
    for item in inbox.read_inbox(lead).items:
        inbox.reply(lead, item, "Because." if item.person == "ben" else "Hush")
    (again,) = hand_out(lead, {"ben": [1]}, tmp_path / "again")
    content = update(lead, hands={"ben": [3]}).read_bytes()
    assert all(each in content for each in (b"Because.", b"Secretc"))
    for private in (b"Hush", b"cyril", b"Secreta", b"Secretb", b"Secretd", b"Mrn", b"Ward"):
        assert private not in content
    assert (b"Because." in again.path.read_bytes(), b"Hush" in again.path.read_bytes()) == (
        True,
        False,
    )


def test_twice_or_out_of_order_is_harmless_and_the_latest_is_enough(lead, ben):
    labels.rename_label(lead, label_id(lead, "test"), "exam")
    first = update(lead, hands={"ben": [3]})
    labels.rename_label(lead, label_id(lead, "exam"), "study")
    write_guide(lead, "New.")
    second = update(lead, hands={"ben": [4]})
    assert take_update(ben, second).notes == 2
    finish_with(ben, "c", rash="problem")
    remove_note(ben, note_named(ben, "d"))
    assert [take_update(ben, each).parts for each in (first, second)] == [[], []]
    assert (names(ben), read_guide(ben), len(note_ids(ben))) == (names(lead), "New.", 3)
    assert marked(ben) == {"c": {"rash": "problem"}}


def test_the_wrong_file_is_refused(lead, ben, tmp_path):
    hand_out(lead, {"cy": [3]}, tmp_path / "out")
    (junk := tmp_path / "junk.cner-update").write_text("junk" * 100)
    with Project.create(tmp_path / "other.cner", "ana") as other:
        for project, path, words in (
            (ben, update(lead, "cy"), "is for cy's file"),
            (lead, own := update(lead), "the project that it came from"),
            (other, own, "another project"),
            (ben, lead.path, "is a project"),
            (ben, junk, "not an update"),
        ):
            with pytest.raises(ProjectError, match=words):
                take_update(project, path)
    take_back(lead, [own], report := Report())
    assert "is an update for ben's file" in report.faults[0]
    with pytest.raises(EditRefusedError, match='No file was handed out to "di"'):
        update(lead, "di", hands={"di": [4]})


def test_waiting_proposals_outlive_updates_of_the_same_parts(lead, ben):
    problem = label_id(lead, "problem")
    labels.rename_label(ben, problem, "disorder")
    labels.add_label(ben, "lesion")
    write_guide(ben, "One.\nTwo.\nThree.\nMine.")
    merge(lead, ben.path)
    asked = questions(lead)
    labels.add_label(lead, "dose")
    for colour, opening in (("#112233", "First."), ("#445566", "Uno.")):
        labels.recolour_label(lead, problem, colour)
        write_guide(lead, f"{opening}\nTwo.\nThree.")
        take_update(ben, update(lead))
    assert {label.name: label.key for label in ben.labels()} == {
        "disorder": "1", "test": "2", "treatment": "3", "lesion": "4", "dose": "5",
    }  # fmt: skip
    assert (ben.labels()[problem].colour, read_guide(ben)) == (
        "#445566",
        "Uno.\nTwo.\nThree.\nMine.",
    )
    labels.recolour_label(lead, problem, "#778899")
    (merged,) = take_back(lead, [ben.path], Report())
    assert (merged.has_proposals, questions(lead), questions(ben)) == (False, asked, [])


@pytest.mark.parametrize("choice", ["Take", "Decline"])
def test_once_proposals_are_settled_the_hand_out_follows_the_lead(lead, ben, choice):
    finish_with(ben, "a", **WORK)
    labels.rename_label(ben, label_id(ben, "problem"), "disorder")
    labels.merge_labels(ben, label_id(ben, "test"), label_id(ben, "treatment"))
    write_guide(ben, "Mine.")
    merge(lead, ben.path)
    settle(lead, choice)
    take_update(ben, path := update(lead))
    assert (ben.scheme(), read_guide(ben), marked(ben)) == (
        lead.scheme(),
        read_guide(lead),
        marked(lead),
    )
    told = {item.messages[-1].text for item in inbox.read_inbox(ben).open_items}
    assert told == {"Taken." if choice == "Take" else "Declined."}
    write_guide(lead, "Later.")
    merge(lead, ben.path)
    assert questions(lead) == []
    labels.rename_label(ben, label_id(ben, "problem"), "illness")
    assert take_update(ben, path).parts == []
    merge(lead, ben.path)
    assert [each.split()[-1] for each in questions(lead)] == ["illness."]


def test_work_with_a_proposed_label_can_be_handed_out_again(lead, ben, tmp_path):
    labels.add_label(ben, "lesion")
    finish_with(ben, "a", mole="lesion")
    merge(lead, ben.path)
    (again,) = hand_out(lead, {"ben": [1]}, tmp_path / "again")
    settle(lead, "Take")
    with Project.open(again.path, "ben") as spare:
        take_update(spare, update(lead))
        assert marked(spare) == {"a": {"mole": "lesion"}}


def test_proposed_attributes_wait_through_the_leads_own_changes(lead, ben):
    def add_values(project, name, *values):
        add_to_scheme(project, Scheme(attributes=(Attribute(name, values, labels=("problem",)),)))

    add_values(ben, "side", "left")
    add_values(ben, "assertion", "mine")
    finish_with(ben, "a", **WORK)
    merge(lead, ben.path)
    asked = questions(lead)
    finish_with(ben, "b", scan="test")
    add_values(lead, "assertion", "leads")
    add_values(lead, "grade", "high")
    labels.merge_labels(lead, label_id(lead, "test"), label_id(lead, "treatment"))
    take_update(ben, update(lead))
    assert ben.labels().named("problem").attributes == ("assertion", "grade", "side")
    assert ben.scheme().attribute("assertion").values[-2:] == ("leads", "mine")
    merge(lead, ben.path)
    assert (len(asked), questions(lead), marked(ben)) == (2, asked, marked(lead))
    settle(lead, "Take")
    take_update(ben, update(lead))
    merge(lead, ben.path)
    assert (ben.scheme().attribute("side"), questions(lead)) == (
        lead.scheme().attribute("side"),
        [],
    )


def test_spans_of_a_label_that_the_lead_removed_are_kept_and_named(lead, ben):
    finish_with(ben, "a", **WORK)
    labels.remove_label(lead, label_id(lead, "test"))
    (remark,) = take_update(ben, update(lead)).remarks()
    assert remark.startswith("The label test was removed, but has 1 span.")
    assert len(review(ben, "a").annotations) == len(WORK)


def test_a_label_that_both_added_is_one_label(lead, ben):
    labels.add_label(ben, "lesion")
    finish_with(ben, "a", mole="lesion")
    merge(lead, ben.path)
    labels.add_label(lead, "lesion")
    take_update(ben, update(lead))
    merge(lead, ben.path)
    assert (names(ben), questions(ben), questions(lead)) == (names(lead), [], [])
    assert marked(ben) == marked(lead) == {"a": {"mole": "lesion"}}


def test_a_released_hand_out_takes_an_update(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "team")
    with (
        Project.open(folder / "lead.cner", "ana") as lead,
        Project.open(folder / "ben.cner", "") as ben,
    ):
        merge(lead, ben.path)
        asked, gold, own = questions(lead), marked(lead), marked(ben)
        labels.add_label(lead, "dose")
        labels.recolour_label(lead, label_id(lead, "problem"), "#112233")
        assert take_update(ben, update(lead)).new_labels == ["dose"]
        merge(lead, ben.path)
        assert (questions(lead), marked(lead), marked(ben)) == (asked, gold, own)


def test_the_inbox_opens_an_item_again_for_what_is_new(lead, ben):
    def waiting():
        merge(lead, ben.path)
        return [item.title for item in inbox.read_inbox(lead).open_items]

    note = review(ben, "a")
    corrections.set_flag(note, True)
    for raise_again in (
        lambda: add_comment(ben, 1, "And this?"),
        lambda: [corrections.set_flag(note, flagged) for flagged in (False, True)],
    ):
        assert waiting() == ["ben flagged a."]
        inbox.set_dealt_with(lead, inbox.read_inbox(lead).items[0], True)
        assert waiting() == []
        raise_again()
    assert (waiting(), questions(lead)) == (["ben flagged a."], [])
    corrections.mark(review(lead, "a"), 0, 4, label_id(lead, "problem"))
    assert inbox.read_inbox(lead) == ([], 1)


def test_removing_a_note_erases_its_replies_on_both_sides(lead, ben):
    add_comment(lead, 1, "Quillfeather", to="ben")
    take_update(ben, path := update(lead))
    assert b"Quillfeather" in ben.path.read_bytes()
    remove_note(ben, 1)
    take_update(ben, path)
    merge(lead, ben.path)
    (item,) = (each for each in inbox.read_inbox(lead).items if each.proposal)
    inbox.reply(lead, item, "Quillfeather again")
    item.proposal.settle(lead, take=True)
    assert not any(
        b"Quillfeather" in each.read_bytes() for each in (lead.path, ben.path, update(lead))
    )
