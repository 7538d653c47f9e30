"""The window loses nothing, and changes nothing that the user did not mean."""

import shutil
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cner_desktop.project.project import Project
from cner_desktop.project.review.review import Review
from cner_desktop.project.scheme import labels
from cner_desktop.project.storage.backups import list_backups
from cner_desktop.project.team.handing_out import hand_out
from cner_model import Document, Entity
from tests.notes import note
from tests.project.helpers import add, finish_with, label_id, marked, merge
from tests.ui.driver import LEFT, PLAIN, click_button, named

NOTE = note("n", "Has a [rash|problem] and [gout|problem] after an [MRI|test] scan.")
open_file_can_go = pytest.mark.skipif(sys.platform == "win32", reason="Windows holds an open file")


def test_closing_makes_a_backup_if_there_is_new_work(reviewing):
    user = reviewing(NOTE)
    path = user.project.path
    user.wait_for(lambda: list_backups(path))
    user.press("Tab", "Space")
    user.choose("close")
    backups = list_backups(path)
    with Project.open(backups[0].path, "ana", read_only=True) as backup:
        assert len(Review(backup, 1).annotations) == 1
    user.open(path)
    user.choose("close")
    assert list_backups(path) == backups


def replaced_after_two_edits(user, put_back):
    path = user.project.path
    copy = Path(shutil.copy(path, path.with_name("copy")))
    user.press("Tab", "Space", "Space")
    put_back(copy, path)
    return path


@open_file_can_go
@pytest.mark.parametrize("put_back", [shutil.copyfile, Path.replace])
@pytest.mark.parametrize("keys", [(), ("Space",)], ids=["idle", "editing"])
def test_a_replaced_file_is_noticed_and_both_are_brought_together(reviewing, put_back, keys):
    user = reviewing(NOTE)
    replaced_after_two_edits(user, put_back)
    user.will_answer("Bring both together")
    user.press(*keys)
    user.wait_for(lambda: "together again" in user.remark, seconds=30)
    assert user.spans(confirmed=True) == [("rash", "problem"), ("gout", "problem")]


@open_file_can_go
def test_the_offer_stands_until_it_is_answered(reviewing):
    user = reviewing(NOTE)
    path = replaced_after_two_edits(user, shutil.copyfile)
    user.choose("close")
    for answer in ("Decide later", "Keep this copy", None):
        user.will_answer(*filter(None, [answer]))
        user.open(path)
    assert (len(user.heard), user.spans(confirmed=True)) == (2, [])
    assert "before-replacement" in [backup.reason for backup in list_backups(path)]


@pytest.mark.parametrize("key", ["X", "Del", "Space", "2", "W", "Ctrl+Z"])
def test_no_key_acts_behind_a_menu_of_the_menu_bar(reviewing, key):
    user = reviewing(NOTE)
    user.press("Tab", "Space")
    before, bar = user.note.marks, user.window.menuBar()
    user.press("Alt+H")
    assert QApplication.activePopupWidget() is not None
    # Where a real display leaves the keyboard while a menu is open.
    for holder in (bar, named(user.window, "Note text")):
        holder.setFocus()
        QTest.keyClick(holder, *user.chord(key))
        assert user.note.marks == before
    if menu := QApplication.activePopupWidget():
        menu.close()


def test_a_letter_in_the_context_menu_picks_its_entry(reviewing):
    user = reviewing(NOTE)
    user.open_context_menu(user.edges("gout"))
    user.press("R")
    assert user.spans() == [("rash", "problem"), ("MRI", "test")]
    assert (user.spans(confirmed=True), QApplication.activePopupWidget()) == ([], None)


def test_delete_in_the_note_list_rejects_no_span(reviewing):
    user = reviewing(NOTE)
    table = named(user.window, "Notes")
    user.press("Tab")
    table.setFocus()
    user.press("Del")
    QTest.mouseClick(table.viewport(), LEFT, PLAIN, table.visualRect(table.currentIndex()).center())
    user.press("Del")
    assert len(user.spans()) == 3


def test_undo_says_that_an_import_stops_it(reviewing):
    user = reviewing(Document("n", "Has a rash"))
    user.wait_for_jobs()
    user.choose("flag")
    add(user.project, Document("n", "Has a rash", (Entity(6, 10, "problem"),)))
    user.press("Ctrl+Z")
    assert (user.note.status, user.remark) == (
        "finished",
        "Undo cannot go back past this: Import.",
    )


def test_a_files_labels_replace_finished_work_only_when_that_is_chosen(reviewing, tmp_path):
    user = reviewing(note("n", "Has a rash", score=None))
    (tmp_path / "n.txt").write_text("Has a rash")
    (tmp_path / "n.ann").write_text("T1\tproblem 6 10\trash")
    for answers, spans in (
        ([lambda dialog: QTest.keyClick(dialog, Qt.Key.Key_Return)], []),
        (["Import again, and replace", "OK"], [("rash", "problem")]),
    ):
        user.will_answer(*answers)
        user.drop(tmp_path / "n.ann")
        user.wait_for_jobs()
        assert user.spans(confirmed=True) == spans


def test_imported_suggestions_give_way_to_the_models_when_asked(reviewing):
    user = reviewing(note("n", "[She|test] denies chest pain."))
    user.will_answer("Replace them")
    user.choose("replace-imported")
    user.wait_for_jobs()
    assert user.spans() == [("chest pain", "problem")]


def test_the_lead_ticks_the_columns_to_send(reviewing, tmp_path):
    user = reviewing(Document("n", "Rash", patient="7", meta={"name": "Zebedee", "ward": "East"}))

    def deal(dialog):
        named(dialog, "People").setText("ben")
        (ward,) = named(dialog, "Also send").findItems("ward", Qt.MatchFlag.MatchExactly)
        ward.setCheckState(Qt.CheckState.Checked)
        click_button(dialog, "Choose")

    user.will_answer(deal, tmp_path, "OK")
    user.choose("deal")
    user.wait_for_dialogs()
    with Project.open(tmp_path / "study - ben.cner", "ben") as theirs:
        assert (Review(theirs, 1).patient, Review(theirs, 1).meta) == (None, {"ward": "East"})


def test_the_lead_sees_a_proposals_effect_and_may_stop_waiting(reviewing, tmp_path):
    user = reviewing(Document("n", "Has a rash"))
    lead = user.project
    bens, _ = hand_out(lead, {"ben": [1], "cy": [1]}, tmp_path)
    with Project.open(bens.path, "ben") as theirs:
        finish_with(theirs, "n", rash="problem")
        labels.rename_label(theirs, label_id(theirs, "problem"), "finding")
    merge(lead, bens.path)

    user.will_answer("Take", "Stop waiting")
    user.choose("conflicts")
    assert "That would rename 1 span (1 by ben)." in user.heard[0]
    assert marked(lead) == {}
    user.choose("excuse")
    assert marked(lead) == {"n": {"rash": "finding"}}


@open_file_can_go
def test_a_guide_that_is_being_typed_is_not_lost(reviewing):
    user = reviewing(NOTE)
    path = user.project.path
    copy = shutil.copy(path, path.with_name("copy"))
    user.press("Tab", "Space", "G")
    guide = user.dialog("Labelling guide")
    click_button(guide, "Edit")
    named(guide, "The guide, in Markdown").insertPlainText("Mark doses. ")
    user.will_answer("Cancel", "Decide later")
    user.choose("close")
    shutil.copyfile(copy, path)
    user.wait_for(lambda: "is now open" in user.remark, seconds=30)
    guide = user.dialog("Labelling guide")
    assert named(guide, "The guide, in Markdown").toPlainText().startswith("Mark doses. ")
