"""Where the parts of a study meet in the window."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cner_desktop.project.project import Project
from cner_desktop.project.scheme.labels import add_label
from cner_desktop.project.team.handing_out import hand_out
from tests.notes import note
from tests.project.helpers import add, finish_with, merge
from tests.project.study import returned_study
from tests.ui.driver import LEFT, PLAIN, named
from tests.ui.test_adjudication import adjudicate, differing


def test_a_note_clicked_while_adjudicating_opens_at_its_first_dispute(reviewing):
    user = differing(reviewing, "ab")
    adjudicate(user)
    notes, other = named(user.window, "Notes"), int(user.note.name == "a")
    point = notes.visualRect(notes.model().index(other, 0)).center()
    QTest.mouseClick(notes.viewport(), LEFT, PLAIN, point)
    assert (user.note.name, user.selected) == ("ab"[other], "fever")


def test_after_a_merge_the_window_speaks_of_gold_and_offers_no_editing_keys(user, tmp_path):
    project, files = returned_study(tmp_path)
    user.work_on(project)
    user.notice("under the name")
    merge(project, *files)
    user.wait_for(lambda: user.sees("2 of 7 gold"), 20)
    assert not any(map(user.sees, ("under the name", "Space accept", "0 suggested")))


def test_a_new_labels_queue_does_not_count_its_notes_as_done(reviewing):
    user = reviewing(note("a", "[Rash|problem] and mole"))
    finish_with(user.project, "a", Rash="problem")
    add_label(user.project, "lesion")
    user.choose("label-queue")
    user.wait_for(lambda: user.sees("1 to go through"), 20)


def test_a_remark_does_not_outlast_the_next_edit(reviewing):
    user = reviewing(note("a", "[Rash|problem] and [mole|problem]"))
    user.press("Tab", "N", "Ctrl+Z")
    assert user.remark.startswith("Undo")
    user.press("U")
    assert user.remark == ""


def test_long_labels_go_to_the_menu_until_the_bar_has_room(reviewing):
    names = [f"Diagnostic_procedure_{letter}" for letter in "abcdefghijk"]
    user = reviewing(note("a", " ".join(f"[x|{name}]" for name in names)))

    def shown():
        QApplication.processEvents()
        return sum(each.isVisible() for each in user.label_bar.buttons[:-1])

    assert 0 < shown() < 3
    user.press("F9")
    user.wait_for(lambda: shown() == 3, 5)


def test_adjudication_opens_at_a_dispute_and_says_whom_another_note_waits_for(user, tmp_path):
    lead = Project.create(tmp_path / "lead.cner", "ana")
    add(lead, *(note(name, "[Rash|problem] and mole") for name in "ab"))
    for name in "ab":
        finish_with(lead, name, Rash="problem")
    (handout,) = hand_out(lead, {"ben": [1, 2]}, tmp_path / "out")
    with Project.open(handout.path, "ben") as ben:
        finish_with(ben, "b", mole="problem")
    merge(lead, handout.path)
    user.work_on(lead)
    user.wait_for(lambda: user.sees("1 disputed"), 20)
    adjudicate(user)
    assert user.note.name == "b"
    user.press("Ctrl+PgUp")
    assert user.sees("This note waits for ben.")
