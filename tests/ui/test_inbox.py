from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.review.comments import add_comment
from cner_desktop.project.review.label_queue import label_queues
from cner_desktop.project.scheme.labels import add_label
from cner_desktop.project.team.handing_out import hand_out
from tests.notes import note
from tests.project.helpers import add, finish_with, merge, review
from tests.ui.driver import click_button, named, rows_in


def test_a_flag_is_answered_and_leads_to_the_note_as_it_was_marked(user, tmp_path):
    lead = Project.create(tmp_path / "lead.cner", "ana")
    add(lead, note("a", "[Rash|problem] and mole"))
    (handout,) = hand_out(lead, {"ben": [1]}, tmp_path / "out")
    with Project.open(handout.path, "ben") as ben:
        finish_with(ben, "a", mole="problem")
        corrections.set_flag(review(ben, "a"), True)
        add_comment(ben, 1, "<b>Mole?</b>")
    merge(lead, handout.path)
    user.work_on(lead)
    user.choose("inbox")
    inbox = user.dialog("Inbox")
    user.wait_for(lambda: rows_in(inbox, "Items"), 20)
    assert rows_in(inbox, "Items") == [("Flag", "ben", "a", "<b>Mole?</b>")]
    QTest.keyClicks(named(inbox, "Reply"), "Yes")
    QTest.keyClick(named(inbox, "Reply"), Qt.Key.Key_Return)
    user.wait_for(lambda: not rows_in(inbox, "Items"), 20)
    click_button(inbox, "&Undo")
    user.wait_for(lambda: rows_in(inbox, "Items"), 20)
    click_button(inbox, "&Open the note")
    assert [mark.words(user.text) for mark in user.marks] == ["mole"]
    assert named(user.window, "New comment").placeholderText().startswith("Reply to ben")


def test_the_key_finishes_a_note_for_a_new_label(reviewing):
    user = reviewing(note("a", "[Rash|problem] and mole"))
    finish_with(user.project, "a", Rash="problem")
    add_label(user.project, "lesion")
    user.choose("label-queue")
    user.wait_for(lambda: user.notices, 20)
    user.wait_for_dialogs()
    user.focus_text()
    user.press("Ctrl+Return")
    assert label_queues(user.project) == {}
